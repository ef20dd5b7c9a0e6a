"""How the API's lists are paged."""

from ninja import Field, Schema
from ninja.pagination import LimitOffsetPagination


class BoundedPages(LimitOffsetPagination):
    class Input(Schema):
        limit: int = Field(100, ge=1, le=1000)
        offset: int = Field(0, ge=0, lt=2**31)
