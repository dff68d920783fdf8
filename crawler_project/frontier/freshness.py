"""When to fetch a page again.

Revisiting in proportion to the rate of change wastes fetches on pages that are stale again at once, and does worse
than a fixed interval. So the interval grows with the square root of the time between changes. For a page that changes
too often to be kept fresh it grows again, though never to a whole day.
"""

import math
from typing import NamedTuple

from crawler_project.config import Site

HOUR = 3600
_PIVOT = 8 * HOUR  # a page that changes this often is fetched this often
_LISTING_PIVOT = HOUR / 4  # a stale list page hides new pages too
_RESTLESS = 2.5  # times the pivot: the longest interval for a page that changes more often than that
_FIRST_GUESS = 36 * HOUR
_MAX_CHANGES = 10  # counted at one visit, so that a page that calms down is soon noticed
_MEMORY = 0.9  # the weight that a page's past keeps at each change


class History(NamedTuple):
    watched: float  # seconds
    changes: float

    @classmethod
    def first(cls, age: float | None, is_listing: bool) -> History:
        """`age` is the time since the server or a sitemap says that the page changed."""
        guess = _FIRST_GUESS / 18 if is_listing else _FIRST_GUESS
        return cls(guess if age is None else min(max(age / 2, guess / 8), guess * 10), 0)

    def after(self, elapsed: float, changed: bool) -> History:
        if not changed:
            return History(self.watched + elapsed, self.changes)
        # A visit cannot tell one change from many, so count as many as are likely, given that there was one.
        expected = min(elapsed / self._between_changes, _MAX_CHANGES)
        likely = expected / -math.expm1(-expected) if expected > 0 else 1
        return History(self.watched * _MEMORY + elapsed, self.changes * _MEMORY + likely)

    @property
    def _between_changes(self) -> float:
        return max(self.watched, 1) / (self.changes + 0.5)

    def interval(self, settings: Site, is_listing: bool) -> float:
        pivot = _LISTING_PIVOT if is_listing else _PIVOT
        ratio = self._between_changes / pivot
        seconds = pivot * (math.sqrt(ratio) if ratio >= 1 else min(1 / ratio, _RESTLESS))
        return min(max(seconds, settings.revisit_min_hours * HOUR), settings.revisit_max_hours * HOUR)
