"""Rows from JSON Lines, or from one JSON array."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

import msgspec

from crawler_project.errors import BadInput

type Row = tuple[int, dict[str, Any] | str]  # its line, and its values or what is wrong with it

MAX_ARRAY = 200_000_000

_decode = msgspec.json.Decoder().decode
_lenient = json.JSONDecoder(strict=False)  # takes Python's NaN and raw tabs, and says where a line goes wrong


def json_rows(lines: Iterator[str]) -> Iterator[Row]:
    started = False
    for number, line in enumerate(lines, 1):
        if line.isspace() or not line:
            continue
        if not started and (line.strip() in ("[", "{") or line.lstrip().startswith(("[{", "[ {", "[]"))):
            yield from _whole(chain([line], lines), number)
            return
        started = True
        yield number, json_row(line)


def json_row(line: str) -> dict[str, Any] | str:
    try:
        return _checked(_decode(line))
    except ValueError, RecursionError:
        pass
    try:
        return _checked(_lenient.decode(line.lstrip("\ufeff").rstrip(", \r\n")))  # joined files have BOMs inside
    except (ValueError, RecursionError) as error:
        return _fault(error)


def _whole(lines: Iterator[str], number: int) -> Iterator[Row]:
    """An array, or objects that are spread over several lines."""
    parts, size = [], 0
    for line in lines:
        parts.append(line)
        if (size := size + len(line)) > MAX_ARRAY:
            raise BadInput(f"a JSON array may hold up to {MAX_ARRAY:,} characters: write one object a line instead")
    text = "".join(parts)
    start = end = 0
    while True:
        while end < len(text) and text[end] in "[], \t\r\n":
            end += 1
        if end == len(text):
            return
        number, start = number + text.count("\n", start, end), end
        try:
            value, end = _lenient.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            yield number, f"{_fault(error)}; the rest of the file was not read"
            return
        yield number, _checked(value)


def _checked(value: object) -> dict[str, Any] | str:
    return value if isinstance(value, dict) else 'not a JSON object, such as {"url": …, "title": …, "text": …}'


def _fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
    return "not valid JSON: it is nested too deeply, or has a number that is too long"
