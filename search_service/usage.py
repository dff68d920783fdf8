"""The query log and the counters behind /metrics.

Invariant: a request only adds to counts in memory. They reach `usage.sqlite` in batches, as totals for a day, so no
search waits for a disk or for the crawl, and nothing ties a query to a person, an address or a time of day.
"""

import bisect
import logging
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec import Struct

from crawler_project.config.web import WebConfig
from crawler_project.errors import ZhuwangError

FILE_NAME = "usage.sqlite"
FLUSH_SECONDS = 2
MAX_ROWS = 500_000  # in each table; past it the oldest go before they expire
MAX_LOGGED_LENGTH = 200
LATENCY_BOUNDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, float("inf"))

_SCHEMA = """
PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS queries (day, query, found, count, UNIQUE (day, query, found));
CREATE TABLE IF NOT EXISTS clicks (day, query, url, count, UNIQUE (day, query, url));
CREATE TABLE IF NOT EXISTS counters (name PRIMARY KEY, count) WITHOUT ROWID;
"""
_ADD = "ON CONFLICT DO UPDATE SET count = count + excluded.count"
logger = logging.getLogger(__name__)


class QueryCount(Struct):
    query: str
    searches: int
    clicks: int


class ClickCount(Struct):
    url: str
    clicks: int


class UsageReport(Struct):
    enabled: bool
    days: int
    searches: int
    top: list[QueryCount]
    without_results: list[QueryCount]
    clicked: list[ClickCount]


class Usage:
    def __init__(self, folder: Path, settings: WebConfig) -> None:
        self._path = folder / FILE_NAME
        self._settings = settings
        self._lock = threading.Lock()
        self._queries: Counter[tuple[str, bool]] = Counter()
        self._clicks: Counter[tuple[str, str]] = Counter()
        self._latencies = [0] * len(LATENCY_BOUNDS)
        self._seconds = 0.0
        self._expired_on = 0
        self._closing = threading.Event()
        self._flusher = threading.Thread(target=self._keep_flushing, daemon=True)
        self._flusher.start()

    def timed(self, seconds: float) -> None:
        with self._lock:
            self._latencies[bisect.bisect_left(LATENCY_BOUNDS, seconds)] += 1
            self._seconds += seconds

    def searched(self, query: str, found: bool) -> None:
        if self._settings.query_log and (query := _logged(query)):
            with self._lock:
                self._queries[query, found] += 1

    def clicked(self, query: str, url: str) -> None:
        if self._settings.query_log:
            with self._lock:
                self._clicks[_logged(query), url] += 1

    def report(self, limit: int = 50) -> UsageReport:
        self._flush()
        top = """
            SELECT query, searches, coalesce(clicks, 0)
            FROM (SELECT query, sum(count) AS searches FROM queries WHERE found <= ? GROUP BY 1 ORDER BY 2 DESC LIMIT ?)
            LEFT JOIN (SELECT query, sum(count) AS clicks FROM clicks GROUP BY 1) USING (query) ORDER BY 2 DESC, 1"""
        clicked = "SELECT url, sum(count) FROM clicks GROUP BY 1 ORDER BY 2 DESC LIMIT ?"
        with self._connect() as db:
            return UsageReport(
                enabled=self._settings.query_log,
                days=self._settings.query_log_days,
                searches=int(db.execute("SELECT total(count) FROM queries").fetchone()[0]),
                top=[QueryCount(*row) for row in db.execute(top, (True, limit))],
                without_results=[QueryCount(*row) for row in db.execute(top, (False, limit))],
                clicked=[ClickCount(*row) for row in db.execute(clicked, (limit,))],
            )

    def latencies(self) -> tuple[list[int], float]:
        """How many searches of all workers fell within each of `LATENCY_BOUNDS`, and their seconds in all."""
        self._flush()
        with self._connect() as db:
            counters = dict(db.execute("SELECT name, count FROM counters"))
        return [counters.get(bound, 0) for bound in LATENCY_BOUNDS], counters.get("seconds", 0.0)

    def close(self) -> None:
        self._closing.set()
        self._flusher.join()

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=30)) as db, db:
                db.executescript(_SCHEMA)
                yield db
        except sqlite3.Error as error:
            raise ZhuwangError(f"cannot use the query log {FILE_NAME}: {error}; it is safe to delete") from error

    def _keep_flushing(self) -> None:
        last = False
        while not last:
            last = self._closing.wait(FLUSH_SECONDS)
            try:
                self._flush()
            except ZhuwangError as error:  # a full disk must not stop searches
                logger.warning("%s", error)

    def _flush(self) -> None:
        with self._lock:
            queries, self._queries = self._queries, Counter()
            clicks, self._clicks = self._clicks, Counter()
            counters = [*zip(LATENCY_BOUNDS, self._latencies, strict=True), ("seconds", self._seconds)]
            self._latencies, self._seconds = [0] * len(LATENCY_BOUNDS), 0.0
        today = int(time.time() // 86400)
        if not (queries or clicks or counters[-1][1]) and self._expired_on == today:
            return
        last_expired = today - self._settings.query_log_days if self._settings.query_log else today
        with self._connect() as db:
            db.executemany(f"INSERT INTO counters VALUES (?, ?) {_ADD}", counters)
            for table, counts in (("queries", queries), ("clicks", clicks)):
                rows = ((today, *key, count) for key, count in counts.items())
                db.executemany(f"INSERT INTO {table} VALUES (?, ?, ?, ?) {_ADD}", rows)
                db.execute(f"DELETE FROM {table} WHERE day <= ?", (last_expired,))
                db.execute(f"DELETE FROM {table} WHERE rowid <= (SELECT max(rowid) FROM {table}) - {MAX_ROWS}")
        self._expired_on = today


def _logged(query: str) -> str:
    return " ".join(query.lower().split())[:MAX_LOGGED_LENGTH]
