"""Text from pages stays text on a terminal."""

import re

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """One line, with nothing that moves the cursor or reorders what follows."""
    return _CONTROL.sub(" ", text)
