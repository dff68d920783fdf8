"""Which host is next: the best of those that are due.

Invariant: a host that could take a lease is in `_ready`, in `_resting` or in `changed`.
"""

import heapq
from collections.abc import Callable

from crawler_project.frontier.hosts import MAX_REST, Host
from crawler_project.frontier.queue import Queue
from crawler_project.frontier.strategies import Strategy


class Schedule:
    def __init__(self, queue: Queue, strategy: Strategy, host_with_id: Callable[[int], Host | None]) -> None:
        self.queue, self.strategy, self.host_with_id = queue, strategy, host_with_id
        self.changed: set[int] = set()
        self._ready: list[tuple[int, float, int, int, Host]] = []
        self._resting: list[tuple[float, int]] = []
        self._wakes: dict[int, float] = {}
        self._weighs_size = type(strategy).host_priority is not Strategy.host_priority
        self._tidy_at = 1000

    def pop(self, now: float) -> Host | None:
        while self._resting and self._resting[0][0] <= now:
            wake, id = heapq.heappop(self._resting)
            if self._wakes.get(id) == wake:
                del self._wakes[id]
                self.changed.add(id)
        while self.changed:
            if host := self.host_with_id(self.changed.pop()):
                self._place(host, now)
        if len(self._ready) > self._tidy_at:
            self._ready = sorted(entry for entry in self._ready if entry[3] == entry[4].turn)
            self._tidy_at = 1000 + 2 * len(self._ready)
        while self._ready:
            *_, turn, host = heapq.heappop(self._ready)
            if turn == host.turn:
                self.changed.add(host.id)
                return host
        return None

    def _place(self, host: Host, now: float) -> None:
        host.turn += 1
        if not host.has_room:
            return
        first = host.reserve[0] if host.reserve else None
        best = (first.tier, first.priority, first.id) if first else self.queue.best(host.id)
        if best is None:
            return
        # A host that asks for too long a rest goes on, to have its URLs put off.
        if now < host.next_at <= now + max(MAX_REST, host.settings.delay):
            if host.id not in self._wakes:
                self._wakes[host.id] = host.next_at
                heapq.heappush(self._resting, (host.next_at, host.id))
            return
        tier, priority, id = best
        waiting = self.queue.waiting(host.id) + len(host.reserve) if self._weighs_size else 0
        heapq.heappush(self._ready, (-tier, -self.strategy.host_priority(priority, waiting), id, host.turn, host))

    @property
    def next_at(self) -> float | None:
        """When `pop` may next give a host. None if no host has anything waiting."""
        if self.changed or self._ready:
            return 0
        return self._resting[0][0] if self._resting else None
