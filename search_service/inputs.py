"""Turns query strings and bodies into checked structs."""

import functools
from collections.abc import Hashable, Iterable
from typing import Any, cast
from urllib.parse import parse_qsl

import msgspec.inspect
from starlette.exceptions import HTTPException
from starlette.requests import Request

from crawler_project.errors import BadInput

MAX_BODY_BYTES = 20 << 20  # from the owner
MAX_VISITOR_BODY_BYTES = 32 << 10


def from_pairs[T](pairs: Iterable[tuple[str, str]], shape: type[T]) -> T:
    """Names that `shape` lacks are ignored. Only a list may be given more than once."""
    lists = list_fields(cast(Hashable, shape))
    values: dict[str, Any] = {}
    for name, value in pairs:
        if name in lists:
            values.setdefault(name, []).append(value)
        else:
            values[name] = [values[name], value] if name in values else value
    try:
        return msgspec.convert(values, shape, strict=False)
    except msgspec.ValidationError as error:
        raise _explained(error) from None


def from_json[T](body: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(body, type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise _explained(error) from None
    except UnicodeDecodeError:
        raise BadInput("the body is not UTF-8") from None


async def read_body(request: Request, limit: int) -> bytes:
    too_large = HTTPException(413, f"the body is over the limit of {limit:,} bytes")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    return bytes(body)


async def read_form(request: Request, limit: int) -> list[tuple[str, str]]:
    return parse_qsl((await read_body(request, limit)).decode(errors="replace"), keep_blank_values=True)


@functools.cache
def list_fields(shape: Any) -> frozenset[str]:
    fields = msgspec.inspect.type_info(shape).fields  # type: ignore[attr-defined]
    return frozenset(f.name for f in fields if isinstance(getattr(f.type, "type", f.type), msgspec.inspect.ListType))


def _explained(error: Exception) -> BadInput:
    problem, _, place = str(error).partition(" - at `$.")
    return BadInput(f"bad value for `{place}: {problem}" if place else problem)
