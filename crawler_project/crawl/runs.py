"""The record of each crawl, through which other processes watch and steer it.

Invariant: a run is live only while its process holds the crawl lock, whatever its row says.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from crawler_project.errors import ZhuwangError
from crawler_project.locks import held
from crawler_project.store.database import Database

_LOCK = "crawl.lock"
_KEPT_RUNS = 1000

RunState = Literal["running", "paused", "finished", "stopped", "failed", "interrupted"]


class Event(Struct):
    at: float
    url: str
    status: int
    reason: str = ""  # the name of a Reason
    message: str = ""


class Worker(Struct):
    name: str
    pages: int
    pages_per_second: float
    last_heard_at: float


class Activity(Struct):
    done: int = 0
    failed: int = 0
    stored: int = 0
    unchanged: int = 0
    removed: int = 0
    bytes: int = 0
    running: int = 0
    pages_per_second: float = 0
    rates: list[float] = []  # one a second, oldest first
    latest: list[Event] = []
    errors: list[Event] = []
    workers: list[Worker] = []


class Run(Struct):
    id: int
    job: str
    started_at: float
    ended_at: float | None
    state: RunState
    message: str
    activity: Activity


@contextmanager
def crawl_lock(folder: Path) -> Iterator[None]:
    for _ in range(10):  # `is_crawling` holds it for an instant
        with held(folder / _LOCK, wait=False) as taken:
            if taken:
                yield
                return
        time.sleep(0.03)
    raise ZhuwangError(f"another crawl is already running in {folder}: wait for it, stop it, or use another --data")


def is_crawling(folder: Path) -> bool:
    with held(folder / _LOCK, wait=False, shared=True) as taken:
        return not taken


def recent_runs(db: Database, limit: int = 50) -> list[Run]:
    """The latest first."""
    query = "SELECT id, job, started_at, ended_at, state, message, activity FROM runs ORDER BY id DESC LIMIT ?"
    is_live = is_crawling(db.folder)
    runs = [Run(*row[:-1], msgspec.json.decode(row[-1], type=Activity)) for row in db.execute(query, (limit,))]  # type: ignore[call-arg]
    for run in runs:
        if run.ended_at is None and not (run is runs[0] and (is_live or is_crawling(db.folder))):
            run.state = "interrupted"
    return runs


class RunRecord:
    """Make it while holding the crawl lock."""

    def __init__(self, db: Database, job: str, revisits_all: bool) -> None:
        self.db = db
        self.started_at = time.time()
        with db.transaction():
            last = db.execute("SELECT state, job, spent, revisit_before FROM runs ORDER BY id DESC LIMIT 1").fetchone()
            resumes = last is not None and last[0] != "finished" and last[1] == job
            self.spent_before: int = last[2] if resumes else 0
            self.revisit_before: float = (resumes and last[3]) or (self.started_at if revisits_all else 0)
            db.execute("UPDATE runs SET state = 'interrupted' WHERE ended_at IS NULL")
            self.id = db.value(
                "INSERT INTO runs (job, started_at, state, spent, revisit_before) VALUES (?, ?, 'running', ?, ?)"
                " RETURNING id",
                *(job, self.started_at, self.spent_before, self.revisit_before),
            )
            db.execute("DELETE FROM runs WHERE id <= ?", (self.id - _KEPT_RUNS,))

    def spend(self, pages: int) -> None:
        self.db.execute("UPDATE runs SET spent = spent + ? WHERE id = ?", (pages, self.id))

    def report(self, activity: Activity) -> str:
        """Publish how it goes, and learn what is wished of it: "pause", "stop" or ""."""
        with self.db.transaction():
            wish: str = self.db.value(
                "UPDATE runs SET activity = ?, state = iif(wish = 'pause', 'paused', 'running') WHERE id = ?"
                " RETURNING wish",
                *(msgspec.json.encode(activity).decode(), self.id),
            )
        return wish

    def end(self, state: RunState, message: str, activity: Activity) -> None:
        with self.db.transaction():
            self.db.execute(
                "UPDATE runs SET state = ?, message = ?, activity = ?, ended_at = ? WHERE id = ?",
                (state, message, msgspec.json.encode(activity).decode(), time.time(), self.id),
            )
