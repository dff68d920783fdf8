"""Reads dates as people write them in Chinese and English."""

import datetime
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
_HAN_DIGITS = str.maketrans("〇○零OoΟ一二三四五六七八九", "000000123456789")
_HAN = "[一二三四五六七八九十]{1,3}"
_DATE = re.compile(
    rf"""(?<![0-9])(?:
        (?P<y1>[12]\d\d\d)(?:\ ?[-/.年년]\ ?)(?P<m1>\d\d?)(?:\ ?[-/.月월]\ ?)
        (?P<d1>\d\d?)(?!\d(?!\d:\d\d))(?:\ ?[日号號일])?
      | (?P<d2>\d\d?)(?:st|nd|rd|th)?[-\ ./]{{0,2}}(?:of\ )?(?P<m2>{_MONTH})
        (?:[-\ ,/]{{0,3}}(?P<y2>[12]\d\d\d)|-(?P<short2>\d\d))(?!\d)
      | (?<![a-z])(?P<m3>{_MONTH})[-\ /]?(?P<d3>\d\d?)(?:st|nd|rd|th)?[-\ ,/]{{1,3}}(?P<y3>[12]\d\d\d)(?!\d)
      | (?<![.])(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<y4>[12]\d\d\d)(?!\.?\d)
      | (?P<y8>[12]\d\d\d)[-\ /](?P<m8>{_MONTH})[-\ /](?P<d8>\d\d?)(?!\d)
      | (?P<y5>[一二][〇○零OΟ一二三四五六七八九]{{3}})\ ?年\ ?(?P<m5>{_HAN})\ ?月\ ?(?P<d5>{_HAN})\ ?[日号號]
      | 民[国國]\ ?(?P<republic>\d{{2,3}})\ ?年\ ?(?P<m6>\d\d?)\ ?月\ ?(?P<d6>\d\d?)\ ?日
      | (?P<short7>\d\d)年(?P<m7>\d\d?)月(?P<d7>\d\d?)日
    )""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_TIME = re.compile(
    r"""(?:T|,?\ {0,3}(?:at\ |[-|@]\ )?)(?P<before>上午|下午|晚上)?\ ?(?P<hour>\d\d?)[:时時](?P<minute>\d\d)分?
    (?::?(?P<second>\d\d)(?:\.\d+)?秒?)?(?:\ ?(?P<after>[ap])\.?m\b\.?)?
    (?:\ ?(?P<utc>Z\b|GMT|UTC)?(?:(?P<sign>[-+])(?P<hours>[01]\d)(?::?(?P<minutes>[0-5]\d))?(?![\d:]))?)""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:T?(\d\d)(\d\d)(\d\d)?(Z)?)?")


class FoundDate(NamedTuple):
    iso: str
    start: int
    end: int


def parse_date(text: str, day_first: bool | None = None) -> str | None:
    """The first date in `text`, in ISO 8601, with its time if it has one.

    03/05/2024 could be either of two days, so it is no date unless `day_first` says which.
    """
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    if compact := _COMPACT.fullmatch(text):
        year, month, day, hour, minute, second, utc = compact.groups("")
        text = f"{year}-{month}-{day}" + (f" {hour}:{minute}:{second or '00'}{utc}" if hour else "")
    return next((found.iso for found in find_dates(text, day_first)), None)


def find_dates(text: str, day_first: bool | None = None) -> Iterator[FoundDate]:
    """Every date in `text`, whose spaces must be single and whose digits must be ASCII."""
    for match in _DATE.finditer(text):
        try:
            day = _day(match, day_first)
        except ValueError:
            continue
        time = _TIME.match(text, match.end())
        moment = _moment(day, time) if time else None
        yield FoundDate((moment or day).isoformat(), match.start(), time.end() if time and moment else match.end())


def _day(match: re.Match[str], day_first: bool | None) -> datetime.date:
    if match["y1"]:
        return datetime.date(int(match["y1"]), int(match["m1"]), int(match["d1"]))
    if name := match["m2"] or match["m3"] or match["m8"]:
        year = int(match["y2"] or match["y3"] or match["y8"] or _full_year(match["short2"]))
        return datetime.date(year, _MONTHS.index(name[:3].lower()) + 1, int(match["d2"] or match["d3"] or match["d8"]))
    if match["y4"]:
        first, second = int(match["first"]), int(match["second"])
        if first > 12 or second > 12 or first == second:
            day_first = first > 12
        elif match["mark"] == ".":  # no country writes month.day.year
            day_first = True
        elif day_first is None:
            raise ValueError("ambiguous")
        return datetime.date(int(match["y4"]), *((second, first) if day_first else (first, second)))
    if match["y5"]:
        return datetime.date(int(match["y5"].translate(_HAN_DIGITS)), _han(match["m5"]), _han(match["d5"]))
    if match["republic"]:
        return datetime.date(1911 + int(match["republic"]), int(match["m6"]), int(match["d6"]))
    return datetime.date(_full_year(match["short7"]), int(match["m7"]), int(match["d7"]))


def _full_year(digits: str) -> int:
    return int(digits) + (1900 if digits >= "69" else 2000)  # as POSIX does


def _han(number: str) -> int:
    tens, ten, units = number.translate(_HAN_DIGITS).partition("十")
    return 10 * int(tens or 1) + int(units or 0) if ten else int(tens)


def _moment(day: datetime.date, time: re.Match[str]) -> datetime.datetime | None:
    hour = int(time["hour"])
    if half := (time["after"] or time["before"] or "").lower():
        hour = hour if hour > 12 else hour % 12 + (0 if half in ("a", "上午") else 12)
    zone = datetime.UTC if time["utc"] else None
    is_span = time["sign"] == "-" and not (time["second"] or time["utc"] or time[0].startswith("T"))  # 14:00-16:00
    if time["sign"] and not is_span:
        offset = datetime.timedelta(hours=int(time["hours"]), minutes=int(time["minutes"] or 0))
        zone = datetime.timezone(offset if time["sign"] == "+" else -offset)
    try:
        return datetime.datetime.combine(day, datetime.time(hour, int(time["minute"]), int(time["second"] or 0)), zone)
    except ValueError:
        return None
