"""Refuses, for every API route at once, the input that no route can mean."""

import json
import math
import re
from collections.abc import Callable
from functools import wraps
from typing import Any

import pydantic
from django.http import HttpRequest
from ninja.errors import ValidationError
from ninja.parser import Parser

from webapp.projects.api import Body

# What both databases can compare an integer with.
LARGEST_INTEGER = 2**63 - 1
_MISTYPED = ("bool_type", "int_type", "float_type")


class StorableJson(Parser):
    """Python reads more than JSON allows, and JSON allows more than a database holds."""

    def parse_body(self, request: HttpRequest) -> Any:
        body = json.loads(request.body, parse_float=_finite, parse_constant=_finite)
        # Only an escape can spell either, and most bodies have none.
        if b"\\u" in request.body:
            text = json.dumps(body, ensure_ascii=False).replace("\\\\", "")
            if b"\\u0000" in text.encode():  # Encoding fails on half of a surrogate pair.
                raise ValueError("Text cannot hold a NUL.")
        if re.search(rb"\d{19}", request.body):
            json.loads(request.body, parse_int=_storable)
        return body


def typed_strictly(view: Callable[..., Any]) -> Callable[..., Any]:
    """Pydantic takes 1 for true, and true or "1" for 1. The schema says otherwise."""

    @wraps(view)
    def check_then_call(request: HttpRequest, **arguments: Any) -> Any:
        for name, value in arguments.items():
            if isinstance(value, Body):
                _check_types(name, type(value), request.body)
        return view(request, **arguments)

    return check_then_call


def _check_types(name: str, model: type[Body], body: bytes) -> None:
    try:
        model.model_validate_json(body, strict=True)
    except pydantic.ValidationError as error:
        faults = [
            {"loc": ("body", name, *fault["loc"]), "msg": fault["msg"]}
            for fault in error.errors()
            # To JSON, 1.0 is an integer.
            if fault["type"] in _MISTYPED
            and not (fault["type"] == "int_type" and isinstance(fault["input"], float))
        ]
        if faults:
            raise ValidationError(faults) from error


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number.")
    return number


def _storable(text: str) -> int:
    if abs(number := int(text)) > LARGEST_INTEGER:
        raise ValueError(f"{text} is too large.")
    return number
