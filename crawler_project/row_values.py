"""Reads the values in a user's row. A `ValueError` finishes a sentence that starts with the value's name."""

import datetime
import json
import math
import re
import unicodedata
from collections.abc import Mapping

MAX_TEXT = 2_000_000
MAX_LINE = 10_000

_FLAGS = dict.fromkeys(("true", "yes", "y", "1", "是"), True) | dict.fromkeys(("false", "no", "n", "0", "否"), False)
_NO_DATE = frozenset(("", "-", "--", "—", "/", "n/a", "#n/a", "na", "nan", "nat", "none", "null", "\\n", "无", "未知"))
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:[-+]\d\d:\d\d)?)?", re.A)
# 007 and long ids stay text.
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14}|[1-9]\d{0,2}(?:,\d{3}){1,4})(?:\.\d{1,17}(?:[eE][-+]\d\d)?)?", re.A)
_COUNT = re.compile(r"(\d{5}|\d{9,10}|\d{12,13})(?:\.\d+)?", re.A)
_SPREADSHEET_EPOCH = datetime.datetime(1899, 12, 30)


def long_text(value: object, limit: int = MAX_TEXT) -> str:
    if not isinstance(value, str):
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise ValueError("must be text")
        value = str(value)
    if len(value) > limit:
        raise ValueError(f"is longer than the limit of {limit:,} characters")
    if not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            raise ValueError("has bytes that are not text in this encoding") from None
    value = value.replace("\0", "")  # the padding of fixed-width columns
    return (value.replace("\r\n", "\n").replace("\r", "\n") if "\r" in value else value).strip()


def line(value: object) -> str:
    if isinstance(value, list):  # several authors, say
        value = ", ".join(lines(value))
    return long_text(value, MAX_LINE)


def lines(value: object) -> list[str]:
    if isinstance(value, str):
        value = value.split("\n") if "\n" in value else re.split("[,;，；、]", value)
    if not isinstance(value, list) or len(value) > MAX_LINE:
        raise ValueError(f"must be a list of up to {MAX_LINE:,} texts")
    return [text for item in value if (text := long_text(item, MAX_LINE))]


def flag(value: object) -> bool:
    if (found := _FLAGS.get(str(value).strip().lower())) is None:
        raise ValueError(f"must be true or false, not {str(value)[:40]!r}")
    return found


def fields(value: object) -> dict[str, str | float]:
    if not isinstance(value, Mapping):
        raise ValueError("must be an object of names and values")
    return {long_text(name, 200): _field(item) for name, item in value.items() if item not in (None, "")}


def _field(value: object) -> str | float:
    if isinstance(value, str):
        return long_text(value)
    # A float would change the last digits of a long id.
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e15 and math.isfinite(value):
        return float(value)
    return long_text(json.dumps(value, ensure_ascii=False))


def number_or_text(typed: str, may_have_decimal_comma: bool = False) -> str | float:
    """For an extra field from where all values are text. What could be two numbers, as 1,200 can, stays text."""
    text = unicodedata.normalize("NFKC", typed.strip()) if len(typed) < 40 else ""
    if may_have_decimal_comma and text.count(",") == 1 and "." not in text.partition(",")[2]:
        whole, _, fraction = text.partition(",")
        if len(fraction) == 3 and whole.lstrip("-").isdigit() and len(whole.lstrip("-")) <= 3:
            return typed
        text = f"{re.sub('[. ]', ',', whole)}.{fraction}"
    return float(text.replace(",", "")) if _NUMBER.fullmatch(text) else typed


def date(value: object, day_first: bool | None) -> str | None:
    """In ISO 8601."""
    text = long_text(value, 100)
    try:
        if _ISO_DATE.fullmatch(text):
            datetime.datetime.fromisoformat(text)
            return text
    except ValueError:
        raise ValueError(f"is {text!r}, and there is no such date") from None
    if text.lower() in _NO_DATE:
        return None
    from crawler_project.dates import parse_date

    if found := parse_date(text, day_first) or _counted_date(text):
        return found if "T" in text else found.removesuffix("T00:00:00")  # spreadsheets add midnight to a plain date
    if parse_date(text, True):
        raise ValueError(
            f"is {text!r}, which could be two dates: write it as YYYY-MM-DD, or import with --dates dmy or mdy"
        )
    raise ValueError(f"is {text!r}, which is not a date: write it as YYYY-MM-DD")


def _counted_date(text: str) -> str | None:
    """A spreadsheet's days since 1900, or Unix time in seconds or milliseconds."""
    if not (count := _COUNT.fullmatch(text)):
        return None
    if len(count[1]) == 5:
        return (_SPREADSHEET_EPOCH + datetime.timedelta(seconds=round(float(text) * 86400))).isoformat()
    return datetime.datetime.fromtimestamp(
        int(count[1]) // (1000 if len(count[1]) > 10 else 1), datetime.UTC
    ).isoformat()
