"""A worker's time with one coordinator, from its hello to the first sign of trouble.

Invariant: requests are made only until one timeout after the worker sent something that the coordinator has answered.
The coordinator waits longer than that before it gives the leases to others. A session that lapses never revives.
"""

import asyncio
import time
from collections import deque

import msgspec

from crawler_project.fleet.checking import is_sound
from crawler_project.fleet.messages import Announcement, Orders, Report
from crawler_project.frontier.messages import Outcome
from crawler_project.reasons import Reason

_REPORT_BYTES = 1 << 20  # a report takes no further outcome once it is this large
_MAX_OUTCOME_MB = 400  # Redis takes no more than 512 at once
# Unlike the usual monotonic clock on Linux, it runs on while the machine is suspended.
_CLOCK = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)


def now() -> float:
    return time.clock_gettime(_CLOCK)


class Session:
    def __init__(self, crawl: Announcement, worker: str, number: int) -> None:
        self.crawl = crawl
        self.sender = crawl.epoch, worker, number  # how each of its messages begins
        self.started_at = now()
        self.lapses_at = self.started_at + crawl.timeout
        self.tokens: set[int] = set()
        self.has_news = asyncio.Event()
        self.reports_sent = 0
        self._is_ended = False
        self._orders = 0
        self._report: Report | None = None  # kept until Redis has taken it
        self._downloaded: list[tuple[int, msgspec.Raw]] = []
        self._outcomes: deque[tuple[int, msgspec.Raw]] = deque()

    @property
    def is_live(self) -> bool:
        self._is_ended |= now() >= self.lapses_at
        return not self._is_ended

    def end(self) -> None:
        self._is_ended = True

    def accept(self, orders: Orders) -> bool:
        """Whether they are new, and to be acted on."""
        if (orders.epoch, orders.session) != (self.sender[0], self.sender[2]) or orders.number <= self._orders:
            return False
        self._orders += 1
        is_in_order = orders.number == self._orders and (orders.number > 1 or bool(orders.settings))
        is_valid = self.started_at <= orders.heard <= now() and all(map(is_sound, orders.leases))
        if orders.is_dismissal or not (is_in_order and is_valid and self.is_live):
            self.end()
            return False
        self.lapses_at = max(self.lapses_at, orders.heard + self.crawl.timeout)
        self.tokens.update(lease.token for lease in orders.leases)
        return True

    def downloaded(self, outcome: Outcome) -> None:
        if outcome.token in self.tokens:
            self._downloaded.append((outcome.token, msgspec.Raw(msgspec.msgpack.encode(outcome))))
            self.has_news.set()

    def submit(self, outcome: Outcome) -> None:
        if outcome.token in self.tokens:
            self.tokens.remove(outcome.token)
            self._outcomes.append((outcome.token, msgspec.Raw(_encoded(outcome))))
            self.has_news.set()

    def next_report(self) -> Report | None:
        """The same one until `report_sent`."""
        if self._report is None and (self._downloaded or self._outcomes):
            self._report = Report(*self.sender, self.reports_sent + 1, self._downloaded, [])
            self._downloaded, size = [], 0
            while self._outcomes and size < _REPORT_BYTES:
                self._report.outcomes.append(entry := self._outcomes.popleft())
                size += len(entry[1])
        return self._report

    def report_sent(self) -> None:
        self._report = None
        self.reports_sent += 1


def _encoded(outcome: Outcome) -> bytes:
    try:
        data = msgspec.msgpack.encode(outcome)
        if len(data) <= _MAX_OUTCOME_MB << 20:
            return data
        reason, detail = Reason.too_large, f"a worker can send {_MAX_OUTCOME_MB} MB for one page"
    except (TypeError, ValueError, OverflowError) as error:  # a user's pipeline may have put anything in the page
        reason, detail = Reason.dropped, ascii(error)[:200]
    return msgspec.msgpack.encode(Outcome(token=outcome.token, status=outcome.status, reason=reason, detail=detail))
