"""Counts what a crawl does, and shows it: one live line on a terminal, a line now and then elsewhere."""

import sys
import time
from collections import Counter, deque

from crawler_project.crawl.runs import Activity, Event
from crawler_project.frontier.messages import Outcome
from crawler_project.reasons import FAILURES, Reason

_PLAIN_PERIOD = 5  # seconds
_KEPT_EVENTS = 15
_KEPT_RATES = 120


class Progress:
    def __init__(self) -> None:
        self.activity = Activity()
        self.reasons: Counter[Reason] = Counter()
        self.examples: dict[Reason, Event] = {}
        self.started_at = self._printed_at = time.monotonic()
        self._marks = deque([(self.started_at, 0)], maxlen=4)
        self._latest: deque[Event] = deque(maxlen=_KEPT_EVENTS)
        self._errors: deque[Event] = deque(maxlen=_KEPT_EVENTS)
        self._is_live = sys.stderr.isatty()

    def count(self, url: str, outcome: Outcome) -> None:
        activity, reason = self.activity, outcome.reason
        event = Event(time.time(), url, outcome.status)
        self._latest.appendleft(event)
        activity.bytes += outcome.size
        activity.stored += outcome.page is not None
        activity.unchanged += outcome.unchanged
        if reason in FAILURES:
            activity.failed += 1
            self._errors.appendleft(event)
        else:
            activity.done += 1
        if reason:
            event.reason, event.message = reason.name, reason.with_detail(outcome.detail or outcome.location)
            self.reasons[reason] += 1
            self.examples.setdefault(reason, event)

    def show(self, waiting: int, running: int) -> None:
        activity, now = self.activity, time.monotonic()
        self._marks.append((now, activity.done + activity.failed))
        (then, before), (_, total) = self._marks[0], self._marks[-1]
        activity.running, activity.pages_per_second = running, round((total - before) / max(now - then, 1e-3), 1)
        activity.rates = [*activity.rates[1 - _KEPT_RATES :], activity.pages_per_second]
        activity.latest, activity.errors = list(self._latest), list(self._errors)
        line = (
            f"{activity.pages_per_second:,.1f} pages/s, {waiting:,} waiting, {running:,} running,"
            f" {activity.done:,} done, {activity.failed:,} failed"
        )
        if self._is_live:
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)
        elif now - self._printed_at >= _PLAIN_PERIOD:
            self._printed_at = now
            print(line, file=sys.stderr, flush=True)

    def end(self) -> None:
        activity = self.activity
        activity.running, activity.rates, activity.latest, activity.errors = (
            0,
            [],
            list(self._latest),
            list(self._errors),
        )
        activity.pages_per_second = round((activity.done + activity.failed) / (time.monotonic() - self.started_at), 1)
        if self._is_live:
            print("\r\x1b[K", end="", file=sys.stderr)
