"""Tells endless runs of URLs from large honest sites.

A count of URLs proves nothing, so a run is cut only when its URLs are malformed or its pages have stopped saying
anything new.
"""

import re
import time
from collections import Counter
from collections.abc import Callable

from crawler_project.frontier.messages import Outcome
from crawler_project.urls import MAX_URL_LENGTH

MAX_SEGMENTS = 30
MAX_KEY_REPEATS = 8
MAX_YEARS_AHEAD = 10
MAX_EMPTY_DATES = 100  # look-alike pages with a date in the URL
MAX_COPIES = 300  # of one text under one path, with different queries
MAX_CHAIN = 1_000  # look-alike pages, each found on the one before
MAX_ID_CHAIN = 10_000  # the same, where the query names a record
_MEMORY = 200_000

_REPEATED_SEGMENTS = re.compile(r"((?:/[^/]*[^/\d][^/]*){1,6}?)\1\1/")
_NUMBERED_PART = re.compile(r"(?<=/)[^/]*\d[^/]*")
_VALUES = re.compile(r"=[^&]*")
_RECORD_KEY = re.compile(r"[?&]\w*id=", re.I)
_YEAR = re.compile(r"[?&](?:\w*year|y|yr|nian)=(\d{4,})|(?<!\d)([12]\d{3})[-/](?:0?[1-9]|1[0-2])(?!\d)", re.I)
_DATED = re.compile(rf"[?&](?:\w*(?:year|month|week|day|date)|y|ym)=|calendar|{_YEAR.pattern}", re.I)


def malformation(url: str, strict: bool) -> str:
    """What shows that a URL grew from a link that adds to itself, if anything does."""
    if len(url) > MAX_URL_LENGTH:
        return f"the URL is longer than {MAX_URL_LENGTH} characters"
    if not strict:
        return ""
    address, _, query = url.partition("?")
    if (slashes := address.count("/")) > 5:
        if slashes - 2 > MAX_SEGMENTS:
            return f"the path has over {MAX_SEGMENTS} segments"
        segments = [segment for segment in address.split("/")[3:] if not segment.isdigit()]
        repeats = len(segments) - len(set(segments))
        if repeats > 1 and (_REPEATED_SEGMENTS.search(address) or max(Counter(segments).values()) > 3 or repeats > 4):
            return "the path repeats itself"
    if query.count("&") > 1:
        pairs = query.split("&")
        key, count = Counter(pair.partition("=")[0] for pair in pairs).most_common(1)[0]
        if count > MAX_KEY_REPEATS or len(pairs) - len(set(pairs)) > 1:
            return f"the query repeats `{key[:40]}`"
    if "%252525" in query or "amp;amp;amp;" in query:
        return "the query is escaped over and over"
    return ""


def pattern_of(url: str) -> str:
    """`example.org/news/#?page=`"""
    address, mark, query = url.partition("://")[2].partition("?")
    return _NUMBERED_PART.sub("#", address) + mark + _VALUES.sub("=", query)


class Traps:
    """Counts start again with each crawl, which only puts a cut off. Chains are stored with their URLs."""

    def __init__(self) -> None:
        self._seen: Counter[int] = Counter()
        self._last_year = time.gmtime().tm_year + MAX_YEARS_AHEAD

    def _count(self, *key: object) -> int:
        self._seen[hashed := hash(key)] += 1
        return self._seen[hashed]

    def watch(self, url: str, chain: int, outcome: Outcome) -> Callable[[str], tuple[int, str]]:
        """Note a fetched page. The result gives a new link's chain, and the trap that it is part of, if any."""
        if len(self._seen) > _MEMORY:
            self._seen = Counter({key: count for key, count in self._seen.items() if count > 2})
        pattern = pattern_of(url)
        path = pattern.partition("?")[0] + "?"
        is_alike = self._count(pattern, outcome.shape) > 1
        is_dated = bool(_DATED.search(url))
        empty_dates = self._count(pattern) if is_alike and is_dated else 0
        page = outcome.page
        copies = self._count(path, page.title, page.text, page.side_text) if page and "?" in url else 0
        max_chain = MAX_ID_CHAIN if _RECORD_KEY.search(url) else MAX_CHAIN

        def judge(link: str) -> tuple[int, str]:
            if not (is_alike or is_dated or copies > MAX_COPIES):
                return 0, ""
            its_pattern = pattern_of(link)
            if copies > MAX_COPIES and its_pattern.startswith(path):
                return 0, f"endless parameters at {path}"
            is_sibling = its_pattern == pattern
            year = _YEAR.search(link) if is_dated and is_sibling else None
            is_far_ahead = year is not None and int((year[1] or year[2])[:9]) > self._last_year
            if is_far_ahead or (empty_dates > MAX_EMPTY_DATES and _DATED.search(link)):
                return 0, f"a calendar at {pattern}"
            if is_alike and is_sibling:
                return chain + 1, f"endless look-alike pages at {pattern}" if chain >= max_chain else ""
            return 0, ""

        return judge
