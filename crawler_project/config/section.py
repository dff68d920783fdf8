"""What every section of the settings is made of."""

import re
from typing import Annotated

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]
Duration = Annotated[float, Meta(ge=0, le=1e9)]


class Section(Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    """A `ValueError` from `__post_init__` reaches the user as a one-line error."""


def check_patterns(key: str, patterns: list[str]) -> None:
    for pattern in patterns:
        try:
            re.compile(pattern)
        except re.PatternError as error:
            raise ValueError(f"`{key}` has a bad regular expression {pattern!r}: {error}") from None
