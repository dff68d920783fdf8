"""How the reports print."""

import sys
import time
from collections.abc import Iterable

import msgspec

from crawler_project.terminal import printable


def print_json(value: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line))


def moment(timestamp: float | None) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(timestamp)) if timestamp else "never"
