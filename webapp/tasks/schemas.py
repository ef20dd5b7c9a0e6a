from datetime import datetime

from ninja import Field, Schema

from webapp.tasks.models import State


class TaskOut(Schema):
    state: State
    stage: str
    fraction: float | None = Field(
        description="How much of the stage is done, where that is known."
    )
    log: str
    error: str = Field(description="Why it failed.")
    created: datetime
    started: datetime | None
    finished: datetime | None
