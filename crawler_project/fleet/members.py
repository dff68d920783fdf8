"""The coordinator's view of its workers: their sessions, what they send, and what they are to be sent.

Invariant: a lease is revoked only after its worker has said that it stopped, or has been silent for longer than it may
fetch without an answer. Only durations are compared, each on one machine's own clock.
"""

import time
from collections import deque
from collections.abc import Iterator

import msgspec

from crawler_project.crawl.coordinator import Coordinator
from crawler_project.crawl.runs import Worker
from crawler_project.fleet.allotment import Allotment, Holder
from crawler_project.fleet.checking import checked_outcome
from crawler_project.fleet.connection import tell
from crawler_project.fleet.messages import Beat, Bye, Hello, Orders, Report, beat_period
from crawler_project.fleet.roster import Roster
from crawler_project.fleet.sharing import shared_settings
from crawler_project.model import Kind
from crawler_project.terminal import printable

_MARGIN = 1.1  # for clocks that run at different rates, and a request that is on its way
_MISSED_BEATS = 3  # after which a worker gets no new hosts
_KEPT_GONE = 20  # workers that `status` still lists
_RATE_SECONDS = 5
_decode = msgspec.msgpack.Decoder(Hello | Beat | Report | Bye).decode


class Member(Holder):
    """One session of one worker."""

    def __init__(self, hello: Hello, connections: int, shown: Worker) -> None:
        super().__init__(hello.connections or connections)
        self.id, self.session, self.seeds_key, self.shown = hello.worker, hello.session, hello.seeds_key, shown
        self.sent_at = hello.sent_at
        self.heard_at = time.monotonic()
        self.reports = self.orders = 0
        self.is_dismissed = False
        self.is_owed_answer = True
        self.marks = deque([(self.heard_at, shown.pages)])

    def dismiss(self) -> None:
        self.is_dismissed, self.is_owed_answer, self.is_responsive = True, True, False


class Members:
    def __init__(self, coordinator: Coordinator, epoch: str) -> None:
        config = coordinator.config
        self._coordinator, self._epoch = coordinator, epoch
        self._settings = shared_settings(config)
        self._patience = config.fleet.worker_timeout * _MARGIN
        self._lateness = _MISSED_BEATS * beat_period(config.fleet.worker_timeout)
        self.allotment = Allotment()
        self.roster = Roster(coordinator.db, config, epoch, self._patience)
        self.present: dict[str, Member] = {}
        self._shown: dict[str, Worker] = {}
        self._has_told_of_garbage = False

    def room(self) -> int:
        return 0 if self.roster.is_waiting else self.allotment.room()

    def take(self, data: bytes) -> None:
        try:
            message = _decode(data)
        except ValueError, RecursionError:
            if not self._has_told_of_garbage:
                self._has_told_of_garbage = True
                tell("zhuwang: Redis brought a message that is no worker's; such messages are left out")
            return
        last_ended = message.session - (not isinstance(message, Bye))
        self.roster.has_ended(message.worker, last_ended)
        member = self.present.get(message.worker)
        if member and member.session <= last_ended:
            problem = message.problem if isinstance(message, Bye) else ""
            self._remove(member, has_died=False, news=f"cannot work: {problem}" if problem else "")
            member = None
        if message.epoch != self._epoch:
            return
        if isinstance(message, Hello) and member is None:
            self._admit(message)
        elif isinstance(message, Beat | Report) and member and member.session == message.session:
            self._hear(member, message)

    def _admit(self, hello: Hello) -> None:
        if hello.worker not in self._shown:
            tell(f"Worker {hello.name} has joined.")
        shown = self._shown.pop(hello.worker, None) or Worker(printable(hello.name), 0, 0, 0)
        shown.last_heard_at = time.time()
        self._shown[hello.worker] = shown
        member = self.present[hello.worker] = Member(hello, self._coordinator.config.connections, shown)
        self.allotment.holders.append(member)
        self.save_roster()

    def _hear(self, member: Member, message: Beat | Report) -> None:
        expected = message.reports if isinstance(message, Beat) else message.number - 1
        if expected > member.reports and not member.is_dismissed:  # Redis has lost a report
            member.dismiss()
        if not member.is_dismissed:
            member.heard_at, member.shown.last_heard_at, member.is_responsive = time.monotonic(), time.time(), True
        if isinstance(message, Beat):
            member.is_owed_answer = True
            if not member.is_dismissed:
                member.sent_at = message.sent_at
        elif expected == member.reports:
            member.reports += 1
            self._take_outcomes(member, message)

    def _take_outcomes(self, member: Member, report: Report) -> None:
        now = time.monotonic()
        for token, data in report.downloaded:
            if token in member.leases:
                member.extracting.add(token)
                self._coordinator.downloaded(checked_outcome(token, data))
        for token, data in report.outcomes:
            if token in member.leases:
                member.shown.pages += member.leases[token][1].kind < Kind.SITEMAP
                self.allotment.settle(member, token, now)
                self._coordinator.submit(checked_outcome(token, data))

    def review(self, as_of: float) -> None:
        """Call when all that was sent before `as_of` has been taken: a silence is then the worker's, not ours."""
        self.roster.review(as_of)
        for member in list(self.present.values()):
            silence = as_of - member.heard_at
            if silence > self._patience:
                self._remove(member, not member.is_dismissed, f"has been silent for {silence:.0f} s, and is given up")
            elif silence > self._lateness:
                member.is_responsive = False

    def _remove(self, member: Member, has_died: bool, news: str) -> None:
        if news:
            tell(f"Worker {member.shown.name} {news}.")
        del self.present[member.id]
        member.shown.pages_per_second = 0
        innocent, blamed = self.allotment.remove(member, time.monotonic(), has_died)
        with self._coordinator.db.transaction():
            self._coordinator.frontier.revoke(innocent, blame=False)
            self._coordinator.frontier.revoke(blamed)
        self.save_roster()

    def save_roster(self, only_busy: bool = False) -> None:
        self.roster.save({id: member.session for id, member in self.present.items() if member.leases or not only_busy})

    def orders(self) -> Iterator[tuple[str, Orders]]:
        """What is due to each worker, by its id."""
        self.allotment.unpark(time.monotonic())
        for member in self.present.values():
            if member.unsent or member.is_owed_answer:
                member.orders += 1
                orders = Orders(self._epoch, member.session, member.orders, member.sent_at)
                orders.settings = self._settings if member.orders == 1 else b""
                orders.leases, orders.is_dismissal = member.unsent, member.is_dismissed
                member.unsent, member.is_owed_answer = [], False
                yield member.id, orders

    def publish(self) -> None:
        """Bring up to date what `status` and the console show."""
        now = time.monotonic()
        for member in self.present.values():
            while len(member.marks) > 1 and member.marks[0][0] < now - _RATE_SECONDS:
                member.marks.popleft()
            then, before = member.marks[0]
            member.shown.pages_per_second = round((member.shown.pages - before) / max(now - then, 0.1), 1)
            member.marks.append((now, member.shown.pages))
        for id in [id for id in self._shown if id not in self.present][:-_KEPT_GONE]:
            del self._shown[id]
        self._coordinator.progress.activity.workers = sorted(self._shown.values(), key=lambda worker: worker.name)
