"""`${VARIABLE}` in a setting. Settings hold only the name, so they are safe to show, store and send."""

import os
import re

from crawler_project.errors import BadInput

_VARIABLE = re.compile(r"\$\{(\w+)\}")


def reveal(text: str, setting: str) -> str:
    def value_of(variable: re.Match[str]) -> str:
        # A secret read from a file often ends in a line break.
        value = os.environ.get(variable[1], "").rstrip("\r\n")
        if not value:
            raise BadInput(f"{setting} needs the environment variable {variable[1]}, which is empty or not set")
        return value

    return _VARIABLE.sub(value_of, text)
