"""Filters, whether typed in the query or chosen from a facet."""

import re
import time

from tantivy import FieldType, Query

from crawler_project.errors import BadInput
from crawler_project.index.documents import completion_key, field_tag
from crawler_project.index.folding import fold
from crawler_project.index.schema import FACETS, PAGES, UNDATED, seconds_of
from crawler_project.search import queries
from crawler_project.search.model import Request

DAY = 86_400
PERIODS = {"day": 1, "week": 7, "month": 31, "year": 366}  # in days
_PARTIAL_DATE = re.compile(r"([12][0-9]{3})年?(?:[-/.]?([0-9]{1,2})月?)?")
_MAX_FIELDS = 20
_MAX_PREFIX = 500  # bytes; tantivy refuses a much longer pattern
_SAME_FILETYPE = {"htm": "html", "markdown": "md", "text": "txt"}
_LANGUAGES = {"中文": "zh", "cn": "zh", "chinese": "zh", "英文": "en", "english": "en", "jp": "ja", "kr": "ko"}


def typed_filter(name: str, value: str) -> Query | None:
    """None if the value makes no sense, and so is text."""
    if name in ("before", "after"):
        moment = _moment(value)
        return None if moment is None else _published(*((None, moment) if name == "before" else (moment, None)))
    key = completion_key(value.replace("。", "."))
    match name:
        case "site":
            return _site(value)
        case "filetype":
            return queries.term(name, _SAME_FILETYPE.get(key := key.lstrip("*."), key))
        case "lang":
            return queries.term(name, _LANGUAGES.get(key) or re.split("[-_]", key)[0])
    return queries.term("tag", f"category:{completion_key(value)}")


def chosen_filters(request: Request) -> list[Query]:
    """A facet's value picks just the pages that it counted."""
    if len(request.field) > _MAX_FIELDS:
        raise BadInput(f"there are more than the limit of {_MAX_FIELDS} `field` filters")
    chosen = [queries.term(name, value) for name in FACETS if (value := getattr(request, name))]
    if request.date in PERIODS:
        chosen.append(_published(start_of(request.date), None))
    elif request.date:
        chosen.append(queries.term("year", request.date))
    for name in ("after", "before"):
        if value := getattr(request, name):
            if (query := typed_filter(name, value)) is None:
                raise BadInput(f"`{name}` is not a date such as 2024-03-05")
            chosen.append(query)
    return [queries.unscored(query) for query in (*chosen, *map(_field, filter(None, request.field)))]


def start_of(period: str) -> int:
    """From midnight, as most pages give no time of day."""
    return (int(time.time()) // DAY - PERIODS[period]) * DAY


def _moment(text: str) -> int | None:
    from crawler_project.dates import parse_date

    if partial := _PARTIAL_DATE.fullmatch(text.strip()):
        text = f"{partial[1]}-{partial[2] or 1}-1"
    return seconds_of(iso) if (iso := parse_date(text)) else None


def _published(start: int | None, end: int | None) -> Query:
    start = UNDATED + 1 if start is None else start
    return Query.range_query(PAGES, "published", FieldType.Integer, start, end, include_upper=end is None)


def _site(value: str) -> Query | None:
    from crawler_project import urls

    try:
        url = urls.from_typed(value.replace("。", ".").lstrip("*."))
    except BadInput:
        return None
    site, path = url.split("/", 3)[2:]
    on_site = queries.term("tag", f"site:{site}")
    if not (path := path.rstrip("/")):
        return on_site
    below = _tagged(f"path:/{path}", "([/?].*)?") if len(path) <= _MAX_PREFIX else queries.term("tag", f"path:/{path}")
    return queries.all_of([on_site, below])


def _tagged(prefix: str, pattern: str) -> Query:
    return Query.regex_query(PAGES, "tag", "".join(f"\\x{{{ord(each):x}}}" for each in prefix) + pattern)


def _between(low: str, high: str) -> Query:
    """The tags of one field, from `low` to `high`. tantivy's binding has no ranges of text, so these are patterns."""
    size = low.rindex(":") + 1
    at_least = at_most = ".*"
    for character in reversed(low[size:]):
        at_least = f"({character}{at_least}|[{chr(ord(character) + 1)}-~].*)"
    for character in reversed(high[size:]):
        at_most = f"({character}{at_most}|[ -{chr(ord(character) - 1)}].*)"
    return queries.all_of([_tagged(low[:size], at_least), _tagged(low[:size], at_most)])


def _field(typed: str) -> Query:
    name, colon, value = typed.replace("：", ":", 1).partition(":")
    if not colon or len(fold(name).encode()) > _MAX_PREFIX:
        raise BadInput(f"`field` takes NAME:VALUE or NAME:LOW..HIGH, not {typed[:50]!r}")
    name, value = name.strip(), value.strip()
    low, is_range, high = value.partition("..")
    low, high = (low, high) if is_range else (value, value)
    choices = [queries.term("tag", field_tag(name, value))]
    try:
        ends = float(low or "-inf"), float(high or "inf")
    except ValueError:
        from crawler_project.dates import parse_date

        first, last = parse_date(low or "1000-01-01"), parse_date(high or "2999-12-31")
        if first and last:  # a date field is ISO 8601 text, which may go on with a time
            choices.append(_between(field_tag(name, first[:10]), field_tag(name, last[:10])))
    else:
        choices.append(_between(*(field_tag(name, end) for end in ends)))
    return queries.any_of(choices)
