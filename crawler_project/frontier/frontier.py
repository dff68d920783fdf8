"""The durable frontier: it hands out leases and takes back outcomes, whatever carries them.

Invariant: a lease is spent once, in the transaction that stores its outcome. An outcome for a spent lease changes
nothing. After a failed transaction memory and store may differ, so the frontier must not be used again.
"""

import itertools
import time
from collections import deque
from collections.abc import Callable, Iterable

from msgspec import Struct

from crawler_project.config import Config
from crawler_project.frontier import removals
from crawler_project.frontier.discovery import Discovery
from crawler_project.frontier.hosts import Host, Ticket
from crawler_project.frontier.intake import Intake, stored_seeds, with_twins
from crawler_project.frontier.messages import Lease, Outcome
from crawler_project.frontier.preparation import Preparation
from crawler_project.frontier.queue import Queue
from crawler_project.frontier.recording import MAX_HOPS, Recorder
from crawler_project.frontier.schedule import Schedule
from crawler_project.frontier.scope import Refusal, Scope, Seed, are_twins, folder_of
from crawler_project.frontier.states import DEFERRED, LEASED, SET_ASIDE
from crawler_project.frontier.strategies import strategy_named
from crawler_project.frontier.topic import Topic
from crawler_project.model import Kind, Link
from crawler_project.reasons import TRANSIENT, Reason
from crawler_project.store.database import Database
from crawler_project.urls import origin_of

_SECOND_CHANCE = 600  # seconds after which a crawl that is still running tries a troubled host again
_FAILURES_BEFORE_CHECK = 4
_STEPS_PER_CALL = 2000  # a long run of forbidden URLs must not hold up the event loop


class _Open(Struct):
    host: Host
    ticket: Ticket  # for robots.txt or a probe, the URL that is waiting for it
    kind: Kind
    is_downloading: bool = True


class Frontier:
    """It crawls the sites of `seeds`, and with `also_stored` every other that the store has had."""

    def __init__(
        self,
        db: Database,
        config: Config,
        seeds: list[Seed],
        also_stored: bool = False,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self.db, self.config, self.clock = db, config, clock
        self.budget = config.max_pages  # pages that may still be leased
        self.open: dict[int, _Open] = {}
        self.hosts: dict[int, Host | None] = {}  # None: not part of this crawl
        self.strategy = strategy_named(config.strategy)
        given = with_twins(db, seeds)
        every = [Seed(*seed) for seed in dict([*stored_seeds(db), *given]).items()]
        self.seeds = every if also_stored else given
        self.own_scope = Scope(config, self.seeds)
        self.scope = Scope(config, every)
        self.discovery = Discovery(db, self.scope, self.strategy)
        self.queue = Queue(db)
        self.schedule = Schedule(self.queue, self.strategy, self._host)
        self.discovery.touched_hosts = self.schedule.changed
        self.intake = Intake(db, config, self.discovery)
        self.preparation = Preparation(db, self.discovery)
        self.recorder = Recorder(db, self.discovery, Topic(config.topic) if config.topic else None, clock())
        self._tokens = itertools.count(time.time_ns() // 1000)
        self._troubled: deque[tuple[float, Host]] = deque()

    def start(self, revisit_before: float = 0) -> None:
        """Queue the seeds, what is due, and whatever was fetched before `revisit_before`."""
        self.db.executescript("PRAGMA cache_size = -32000; PRAGMA wal_autocheckpoint = 8000")
        with self.db.transaction():
            # A request may have reached its host just before the last crawl died.
            in_flight = f"SELECT host FROM urls WHERE {SET_ASIDE} AND state = {LEASED}"
            self.db.execute(
                f"UPDATE hosts SET next_at = max(next_at, ? + gap) WHERE id IN ({in_flight})", (self.clock(),)
            )
            self.queue.recover()
            self.intake.apply_settings()
            self.intake.apply_scope()
            self.intake.add_seeds(self.seeds)
            self.intake.queue_due(self.own_scope, revisit_before, self.clock())
        self._review_every_host()

    def add_seeds(self, seeds: list[Seed], via: str = "") -> None:
        with self.db.transaction():
            for seed in seeds:
                self.own_scope.add(seed)
            self.seeds += seeds
            self.intake.add_seeds(seeds, via)
            self.intake.apply_scope()
        self.hosts = {id: host for id, host in self.hosts.items() if host}
        self._review_every_host()

    def _review_every_host(self) -> None:
        self.schedule.changed.update(id for (id,) in self.db.execute("SELECT id FROM hosts"))

    def _host(self, id: int) -> Host | None:
        if id not in self.hosts:
            row = self.db.execute("SELECT site, next_at FROM hosts WHERE id = ?", (id,)).fetchone()
            self.hosts[id] = None
            if row and self.own_scope.has_site(site := row[0]):
                host = self.hosts[id] = Host(id, site, self.scope.settings_of(site), row[1])
                self.db.execute("UPDATE hosts SET reading = ? WHERE id = ?", (self.intake.reading_of(site), id))
                if limit := host.settings.max_pages_per_host:
                    host.budget = limit - self.db.value(
                        "SELECT count(*) FROM pages WHERE site = ? AND source = 'crawl'", site
                    )
        return self.hosts[id]

    @property
    def next_at(self) -> float | None:
        """When `lease` may next give something, other than by an outcome. None and nothing open: the crawl is over."""
        return None if self.budget == 0 else self.schedule.next_at

    def lease(self, limit: int) -> list[Lease]:
        leases: list[Lease] = []
        now = self.clock()
        with self.db.transaction():
            while self._troubled and self._troubled[0][0] <= now:
                self._try_again(self._troubled.popleft()[1])
            for _ in range(_STEPS_PER_CALL):
                if len(leases) >= limit or self.budget == 0 or not (host := self.schedule.pop(now)):
                    break
                if lease := self._next(host, now):
                    leases.append(lease)
        return leases

    def _next(self, host: Host, now: float) -> Lease | None:
        if not host.reserve:
            # Taking several at once saves a write for each, where the order is loose anyway.
            host.reserve.extend(self.queue.take(host.id, 1 if host.gap else host.window))
        ticket = host.reserve[0]
        origin = origin_of(ticket.url)
        if host.is_https_only and origin.startswith("http:"):
            self._move_to_https(host, host.reserve.popleft(), now)
            return None
        if trouble := host.trouble(origin, now):
            self._put_off(host, origin, trouble, now)
            return None
        robots = host.robots.get(origin)
        if robots is None or robots.expires_at < now:
            url, named = self.preparation.robots_url(host, origin)
            return self._issue(host, ticket, Lease(token=0, url=url, kind=Kind.ROBOTS, named=named), now)
        named = self.scope.is_named(host.site)
        is_page = ticket.kind < Kind.SITEMAP
        if not robots.allows(ticket.url):
            self.queue.skip(host.reserve.popleft(), Reason.robots)
            removals.propose(self.db, ticket.id)
            return None
        if host.budget is not None and host.budget <= 0 and is_page and not ticket.is_stored:
            self.queue.skip(host.reserve.popleft(), Reason.budget)
            return None
        if is_page and (probe := self.preparation.probe_url(host, ticket.url)):
            return self._issue(host, ticket, Lease(token=0, url=probe, kind=Kind.PROBE, named=named), now)
        host.reserve.popleft()
        self._spend(host, ticket, 1)
        lease = Lease(token=0, url=ticket.url, kind=Kind(ticket.kind), named=named, anchor=ticket.anchor)
        lease.etag, lease.modified, lease.digest = ticket.etag, ticket.modified, ticket.digest
        if host.missing_look and ticket.url not in self.scope.seeds and ticket.url != f"{origin}/":
            lease.missing_look = host.missing_look
        return self._issue(host, ticket, lease, now)

    def _move_to_https(self, host: Host, ticket: Ticket, now: float) -> None:
        outcome = Outcome(token=0, reason=Reason.redirect, location=ticket.url.replace("http", "https", 1))
        if ticket.url in self.scope.seeds:
            self._note_seed(host, ticket, outcome)
        self.recorder.record(host, ticket, outcome, now)
        self.discovery.settle()

    def _issue(self, host: Host, ticket: Ticket, lease: Lease, now: float) -> Lease:
        lease.token, lease.delay = next(self._tokens), host.gap
        host.is_preparing = lease.kind >= Kind.ROBOTS
        host.start(now)
        self.open[lease.token] = _Open(host, ticket, lease.kind)
        return lease

    def _spend(self, host: Host, ticket: Ticket, pages: int) -> None:
        if ticket.kind < Kind.SITEMAP:
            if self.budget is not None:
                self.budget -= pages
            if host.budget is not None and not ticket.is_stored:
                host.budget -= pages

    def _put_off(self, host: Host, origin: str, trouble: Refusal, now: float) -> None:
        self._empty_reserve(host)
        self.queue.defer(host.id, origin, trouble)
        self.db.execute("UPDATE hosts SET problem = ?, detail = ? WHERE id = ?", (trouble[0].name, trouble[1], host.id))
        if trouble[0] in TRANSIENT and not host.is_put_off:
            host.is_put_off = True
            self._troubled.append((now + _SECOND_CHANCE, host))

    def _try_again(self, host: Host) -> None:
        host.troubles.clear()
        host.failures, host.is_put_off = 0, False
        self.queue.recover(f"{SET_ASIDE} AND state = {DEFERRED} AND host = ?", host.id)
        self.schedule.changed.add(host.id)

    def _empty_reserve(self, host: Host) -> None:
        self.queue.give_back(list(host.reserve))
        host.reserve.clear()

    def downloaded(self, token: int, outcome: Outcome | None) -> None:
        """Free the host early, while the answer is being extracted. Optional: `commit` does it otherwise."""
        if (entry := self.open.get(token)) and entry.is_downloading:
            entry.is_downloading = False
            entry.host.finish(outcome, self.clock())
            self.schedule.changed.add(entry.host.id)

    def _close(self, token: int, outcome: Outcome | None) -> _Open | None:
        self.downloaded(token, outcome)
        if entry := self.open.pop(token, None):
            entry.host.uncommitted -= 1
            entry.host.is_preparing &= entry.kind < Kind.ROBOTS
            self.schedule.changed.add(entry.host.id)
        return entry

    def commit(self, outcomes: Iterable[Outcome]) -> list[tuple[str, Outcome]]:
        """Store outcomes in one transaction. Returns the URL and outcome of each page that is done with."""
        finished: list[tuple[str, Outcome]] = []
        hosts: set[Host] = set()
        now = self.clock()
        with self.db.transaction():
            for outcome in outcomes:
                if entry := self._close(outcome.token, outcome):
                    hosts.add(entry.host)
                    if self._record(entry, outcome, now):
                        finished.append((entry.ticket.url, outcome))
            self.discovery.settle()
            if self.strategy.review(self.db, len(finished)):
                self.intake.rank_waiting()
                self._review_every_host()
            for host in hosts:
                self._save(host)
        return finished

    def _record(self, entry: _Open, outcome: Outcome, now: float) -> bool:
        host, ticket = entry.host, entry.ticket
        if entry.kind is Kind.ROBOTS:
            self.preparation.take_robots(host, origin_of(ticket.url), outcome, now)
            return False
        if entry.kind is Kind.PROBE:
            host.missing_look = outcome.look
            return False
        if outcome.reason in (Reason.network, Reason.timeout) and host.failures >= _FAILURES_BEFORE_CHECK:
            host.robots.pop(origin_of(ticket.url), None)  # asking again tells a dead host from a few bad pages
        if ticket.url in self.scope.seeds:
            self._note_seed(host, ticket, outcome)
        is_final = self.recorder.record(host, ticket, outcome, now)
        if entry.kind < Kind.SITEMAP and (not is_final or outcome.reason is Reason.redirect):
            self._spend(host, ticket, -1)
        return is_final and ticket.kind < Kind.SITEMAP

    def _note_seed(self, host: Host, ticket: Ticket, outcome: Outcome) -> None:
        if outcome.page:
            self.db.execute(
                "UPDATE hosts SET is_shell = ? WHERE id = ?", (outcome.is_shell and not host.settings.render, host.id)
            )
        target = outcome.location
        if outcome.reason is not Reason.redirect or target in self.scope.seeds or ticket.hops >= MAX_HOPS:
            return
        scope = self.db.value("SELECT scope FROM seeds WHERE url = ?", ticket.url)
        if are_twins(ticket.url, target) and (scope != "prefix" or folder_of(target).startswith(folder_of(ticket.url))):
            # Recorded first, so that it carries the count of hops.
            self.discovery.add([Link(target, kind=Kind(ticket.kind))], 0, ticket.id, ticket.hops + 1)
            self.add_seeds([Seed(target, scope)], via=ticket.url)

    def revoke(self, tokens: Iterable[int], blame: bool = True) -> None:
        """Take back leases whose fetcher is lost. It must be past the time by which that could still make them."""
        with self.db.transaction():
            for token in tokens:
                if not (entry := self._close(token, None)):
                    continue
                self._save(entry.host)
                if entry.kind < Kind.ROBOTS:
                    self._spend(entry.host, entry.ticket, -1)
                    if blame:
                        self.queue.recover(f"id = ? AND state = {LEASED}", entry.ticket.id)
                    else:
                        self.queue.give_back([entry.ticket])

    def stop(self) -> None:
        """Queue again whatever is still out, with no attempt counted against it."""
        with self.db.transaction():
            self.revoke(list(self.open), blame=False)
            for host in filter(None, self.hosts.values()):
                self._empty_reserve(host)

    def settle_removals(self) -> int:
        hosts = filter(None, self.hosts.values())
        return removals.settle(self.db, {host.site for host in hosts if host.has_lost_pages and not host.has_answered})

    def _save(self, host: Host) -> None:
        """So that its rest holds for the next crawl too."""
        values = host.next_at, host.gap, self.clock(), host.id
        self.db.execute("UPDATE hosts SET next_at = ?, gap = ?, crawled_at = ? WHERE id = ?", values)
