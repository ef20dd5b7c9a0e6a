"""Completes the API's schema with what holds for many routes: refusals, files and tus's header."""

from functools import cached_property
from typing import Any

from ninja import NinjaAPI
from ninja.openapi.schema import OpenAPISchema
from ninja.operation import Operation

from webapp.api_input import LARGEST_INTEGER
from webapp.datasets import tus

Json = dict[str, Any]

REFUSALS = {
    400: "The request cannot be read.",
    401: "There is no valid token.",
    403: "Your role does not allow it.",
    404: "It does not exist, or is in a project that you are not in.",
    422: "The input is wrong, or does not fit the state of things.",
    503: "The database or the storage is away. Try again.",
}
TUS_REFUSALS = {
    409: "The upload is at another offset.",
    412: f"Tus-Resumable is not {tus.VERSION}.",
    413: "The file is too large.",
    415: f"A chunk's Content-Type is {tus.CHUNK_TYPE}.",
    507: tus.NO_ROOM,
}
_REFUSAL = {
    "type": "object",
    "properties": {"detail": {"type": "string", "description": "The cause, and often the mend."}},
    "required": ["detail"],
}
_TUS_HEADER = {
    "in": "header",
    "name": "Tus-Resumable",
    "required": True,
    "schema": {"type": "string", "enum": [tus.VERSION]},
}
_FILE: Json = {"*/*": {}}
_REF = "#/components/schemas/"


class DocumentedApi(NinjaAPI):
    def get_openapi_schema(self, **_: Any) -> OpenAPISchema:
        return self._schema

    @cached_property
    def _schema(self) -> OpenAPISchema:
        """Made once, since anyone may ask for it and it takes half a second."""
        schema = _Schema(self, self.get_root_path({}))
        schema["components"]["schemas"]["Refusal"] = _REFUSAL
        for methods in schema["paths"].values():
            for method, operation in methods.items():
                _complete(method, operation)
        return schema


class _Schema(OpenAPISchema):
    def operation_details(self, operation: Operation) -> Json:
        """Enums are written out in place. Many are called State or Kind, and one would win."""
        shared, self.schemas = self.schemas, {}
        details = super().operation_details(operation)
        own, self.schemas = self.schemas, shared
        enums = {_REF + name: own.pop(name) for name in list(own) if "enum" in own[name]}
        shared.update(_written_out(own, enums))
        return _written_out(details, enums)


def _written_out(node: Any, enums: Json) -> Any:
    if isinstance(node, list):
        return [_written_out(inner, enums) for inner in node]
    if not isinstance(node, dict):
        return node
    node = {key: _written_out(inner, enums) for key, inner in node.items()}
    # A tuple of one type says as much with `items` and its lengths, which more tools can read.
    if (parts := node.get("prefixItems")) and parts.count(parts[0]) == len(parts):
        node["items"] = node.pop("prefixItems")[0]
    return enums[node.pop("$ref")] | node if node.get("$ref") in enums else node


def _complete(method: str, operation: Json) -> None:
    refusals, responses = REFUSALS, operation["responses"]
    if operation["tags"] == tus.router.tags and "requestBody" not in operation:
        refusals = REFUSALS | TUS_REFUSALS
        operation["parameters"] += [_TUS_HEADER] * (method != "options")
    if method == "get" and 200 in responses:
        responses[200].setdefault("content", _FILE)
    for status, meaning in refusals.items():
        refusal = {"application/json": {"schema": {"$ref": f"{_REF}Refusal"}}}
        body = {} if method == "head" else {"content": refusal}
        responses.setdefault(status, {"description": meaning} | body)
    for parameter in operation["parameters"]:
        if parameter["in"] == "path" and parameter["schema"].get("type") == "integer":
            parameter["schema"] = {"minimum": 0, "maximum": LARGEST_INTEGER} | parameter["schema"]
