"""Remembers who may hold leases, so that a restarted coordinator does not overlap with the last one's workers.

Invariant: a worker is in the store's list before its session gets a lease, and until it can no longer use one.
"""

import time

import msgspec
from msgspec import Struct

from crawler_project.config import Config
from crawler_project.frontier.hosts import MAX_REST
from crawler_project.store.database import Database

_FACT = "fleet"


class _Saved(Struct):
    epoch: str = ""
    patience: float = 0
    sessions: dict[str, int] = {}


class Roster:
    def __init__(self, db: Database, config: Config, epoch: str, patience: float) -> None:
        """`patience`: seconds of silence after which a worker has surely stopped."""
        self._db, self._config, self._epoch, self._patience = db, config, epoch, patience
        self._last = msgspec.json.decode(db.recall(_FACT) or "{}", type=_Saved)
        self._started_at = time.monotonic()
        self.last_epoch = self._last.epoch

    @property
    def is_waiting(self) -> bool:
        """Whether workers of the last coordinator may still be fetching."""
        return bool(self._last.sessions)

    def save(self, sessions: dict[str, int]) -> None:
        patience = max(self._patience, self._last.patience if self.is_waiting else 0)
        with self._db.transaction():
            saved = _Saved(self._epoch, patience, self._last.sessions | sessions)
            self._db.remember(_FACT, msgspec.json.encode(saved))

    def has_ended(self, worker: str, session: int) -> None:
        if worker in self._last.sessions and self._last.sessions[worker] <= session:
            self._strike([worker])

    def review(self, now: float) -> None:
        if self.is_waiting and now > self._started_at + self._last.patience:
            self._strike(list(self._last.sessions))

    def _strike(self, workers: list[str]) -> None:
        for worker in workers:
            del self._last.sessions[worker]
        if not self.is_waiting:
            self._rest_hosts()

    def _rest_hosts(self) -> None:
        """Any host may have had a request just now. The frontier reads these times when it first leases."""
        now = time.time()
        with self._db.transaction():
            rests = [
                (now + max(min(gap, MAX_REST), self._config.for_site(site).delay), id)
                for id, site, gap in self._db.execute("SELECT id, site, gap FROM hosts")
            ]
            self._db.executemany("UPDATE hosts SET next_at = max(next_at, ?) WHERE id = ?", rests)
