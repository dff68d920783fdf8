"""What a reader makes of a file, and the limits that all readers share."""

import re
from collections.abc import Iterable

from msgspec import Struct

MAX_CHARACTERS = 2_000_000
MAX_UNPACKED_MB = 200
MAX_TAGS = 5_000_000
MAX_MEMORY_MB = 1000
MAX_SECONDS = 45  # under the default `extract_timeout`, so that a slow file keeps its name and link text

ENCRYPTED = "the file is encrypted with a password"

_FULL_LINE = 20  # characters; a shorter line is a heading or a cell, and did not wrap
_HAN_WRAP = re.compile(rf"\n(?<=[^\n]{{{_FULL_LINE - 1}}}[\u3400-\u9fff，、]\n)(?=[\u3400-\u9fff])")


class Reading(Struct, kw_only=True):
    text: str = ""
    title: str = ""
    author: str = ""
    date: str = ""
    headings: list[str] = []
    note: str = ""


class Unreadable(Exception):
    """Its message becomes the page's note."""


def reading_of(lines: Iterable[str]) -> Reading:
    """Stops taking lines at the limit, so a reader that yields them does no more work than is kept."""
    kept = []
    size = 0
    for line in filter(None, map(str.strip, lines)):
        kept.append(line)
        size += len(line) + 1
        if size > MAX_CHARACTERS:
            note = f"only its first {MAX_CHARACTERS:,} characters were read"
            return Reading(text="\n".join(kept)[:MAX_CHARACTERS], note=note)
    return Reading(text="\n".join(kept))


def unwrapped(text: str) -> str:
    """Chinese wraps in the middle of words, with no mark."""
    return _HAN_WRAP.sub("", text.replace("\r\n", "\n"))
