"""Tells the user of a row, file or page."""

import sys

from crawler_project.terminal import printable


def tell(place: str, message: str) -> None:
    print(printable(f"zhuwang: {place}: {message}"), file=sys.stderr)
