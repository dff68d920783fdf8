"""The OpenAPI description, made from the operations themselves."""

import functools
from importlib.metadata import version
from typing import Any

import msgspec

from search_service.api.operation import Operation
from search_service.failures import Failure

_ERRORS = {
    400: "The request does not fit this description, or is past a limit",
    404: "There is no such thing",
    503: "The store or the index cannot be used just now",
}
_OWNER_ERRORS = {
    401: "The admin token is missing or wrong",
    409: "It cannot be done in the present state",
    413: "The body is too large",
    422: "A value has the right type but no meaning, such as a URL, a date or a pattern that does not parse",
}


@functools.cache
def describe(*operations: Operation) -> dict[str, Any]:
    shapes = list({Failure, *(shape for each in operations for shape in (each.takes, each.returns) if shape)})
    references, components = msgspec.json.schema_components(shapes, ref_template="#/components/schemas/{name}")
    schemas = dict(zip(shapes, references, strict=True))
    paths: dict[str, dict[str, Any]] = {}
    for operation in operations:
        errors = _ERRORS | _OWNER_ERRORS if operation.for_owner else _ERRORS
        described = paths.setdefault(operation.path, {})[operation.method.lower()] = {
            "operationId": operation.function.__name__,
            "summary": operation.description,
            "tags": [operation.function.__module__.rpartition(".")[2]],
            "security": [{"token": []}] if operation.for_owner else [{}, {"token": []}],
            "responses": {"200": {"description": "Success", **_json(schemas[operation.returns])}}
            | {str(status): {"description": text, **_json(schemas[Failure])} for status, text in errors.items()},
        }
        if operation.takes and operation.has_body:
            described["requestBody"] = {"required": True, **_json(schemas[operation.takes])}
        elif operation.takes:
            described["parameters"] = _parameters(components[schemas[operation.takes]["$ref"].rpartition("/")[2]])
    return {
        "openapi": "3.1.0",
        "info": {"title": "Zhuwang", "version": version("zhuwang")},
        "paths": paths,
        "components": {
            "schemas": dict(sorted(components.items())),
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}


def _parameters(shape: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {"name": name, "in": "query", "required": name in shape["required"], "schema": schema}
        for name, schema in shape["properties"].items()
    ]
