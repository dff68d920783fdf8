"""Runs a crawl's frontier in an event loop, for fetchers in this process or elsewhere.

Invariant: outcomes wait in memory only briefly, and their leases stay open until they are committed.
"""

import asyncio
import sqlite3
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress

from crawler_project.config import Config
from crawler_project.crawl.progress import Progress
from crawler_project.crawl.runs import RunRecord, RunState, crawl_lock
from crawler_project.crawl.seeds import seeds_of
from crawler_project.crawl.summary import emptiness, summary
from crawler_project.errors import BadInput, ZhuwangError
from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.messages import Lease, Outcome
from crawler_project.frontier.scope import Seed
from crawler_project.frontier.states import WAITING
from crawler_project.index.follower import following
from crawler_project.store.database import open_database
from crawler_project.terminal import printable

_REPORT_PERIOD = 1  # seconds
_MAX_GATHERING = 0.05  # seconds that an outcome may wait for others to share its commit
_MIN_PAUSE = 0.002  # between looks at the schedule, so that hosts that fall due together share a write


class Coordinator:
    """Call `run`, give each lease's outcome to `submit`, and call `close` once whatever happens."""

    def __init__(self, config: Config, job: str = "", also_stored: bool = False) -> None:
        self.config = config
        self.progress = Progress()
        self.failure: Exception | None = None
        self.is_complete = False
        self._outcomes: list[Outcome] = []
        self._commit_at = self._report_at = 0.0
        self._wish = ""
        self._wake = asyncio.Event()
        seeds = seeds_of(config)
        with ExitStack() as stack:
            self.db = stack.enter_context(closing(open_database(config.data)))
            stack.enter_context(crawl_lock(self.db.folder))
            self.frontier = Frontier(self.db, config, seeds, also_stored=also_stored or not seeds)
            if not self.frontier.seeds and not self.db.value("SELECT 1 FROM new_seeds"):
                raise BadInput("there is nothing to crawl: name a URL, or set `seeds` in zhuwang.toml")
            self.record = RunRecord(self.db, job, revisits_all=config.recrawl == "all")
            if config.max_pages:
                self.frontier.budget = max(0, config.max_pages - self.record.spent_before) or config.max_pages
            self._indexing = stack.enter_context(ExitStack())
            self._indexing.enter_context(following(config))
            self.frontier.start(self.record.revisit_before)
            self._resources = stack.pop_all()

    async def run(self, fetch: Callable[[list[Lease]], None], room: Callable[[], int] | None = None) -> None:
        """Hand out leases until the crawl is over. `room` tells how many more the fetchers can take."""
        frontier = self.frontier
        try:
            while not self.failure:
                self._wake.clear()
                now = time.time()
                if self._outcomes and (now >= self._commit_at or 2 * len(self._outcomes) >= len(frontier.open)):
                    self._commit()
                is_drained = not frontier.open and frontier.next_at is None
                if now >= self._report_at or is_drained:
                    self._report(now)
                if self._wish == "stop":
                    return
                free = 0 if self._wish else room() if room else self.config.connections - len(frontier.open)
                if free > 0 and (due := frontier.next_at) is not None and due <= now:
                    fetch(frontier.lease(free))
                if is_drained and not frontier.open and frontier.next_at is None:
                    self.is_complete = True
                    return
                await self._sleep(has_room=free > 0)
        except (ZhuwangError, sqlite3.Error) as error:
            self.failure = error

    async def _sleep(self, has_room: bool) -> None:
        due = self.frontier.next_at
        is_drained = due is None and not self.frontier.open
        moments = [0 if is_drained else self._report_at]
        moments += [self._commit_at] if self._outcomes else []
        moments += [due] if has_room and due is not None else []
        timer = asyncio.get_running_loop().call_later(max(min(moments) - time.time(), _MIN_PAUSE), self._wake.set)
        try:
            await self._wake.wait()
        finally:
            timer.cancel()

    def wake(self) -> None:
        """Tell it that the fetchers have more room."""
        self._wake.set()

    def downloaded(self, outcome: Outcome) -> None:
        self.frontier.downloaded(outcome.token, outcome)
        self._wake.set()

    def submit(self, outcome: Outcome) -> None:
        is_open = outcome.token in self.frontier.open
        if not is_open:
            return
        self.frontier.downloaded(outcome.token, outcome)
        if not self._outcomes:
            self._commit_at = time.time() + min(_MAX_GATHERING, len(self.frontier.open) / 1000)
        self._outcomes.append(outcome)
        self._wake.set()

    def _commit(self) -> None:
        outcomes, self._outcomes = self._outcomes, []
        with self.db.transaction():
            finished = self.frontier.commit(outcomes)
            if self.config.max_pages:
                self.record.spend(sum(not outcome.location for _, outcome in finished))
        for url, outcome in finished:
            self.progress.count(url, outcome)

    def _report(self, now: float) -> None:
        self._report_at = now + _REPORT_PERIOD
        waiting = int(self.db.value(f"SELECT total(count) FROM tallies WHERE state = {WAITING}"))
        self.progress.show(waiting, len(self.frontier.open))
        with self.db.transaction():
            self._wish = self.record.report(self.progress.activity)
            if seeds := [Seed(*row) for row in self.db.execute("DELETE FROM new_seeds RETURNING url, scope")]:
                self.frontier.add_seeds(seeds)

    def close(self) -> None:
        """Store what is left, wait until all is searchable, and tell how it went. Raises if the crawl failed."""
        with self._resources:
            self.progress.end()
            if self.failure:
                with suppress(ZhuwangError):
                    self.record.end("failed", str(self.failure), self.progress.activity)
                raise self.failure if isinstance(self.failure, ZhuwangError) else ZhuwangError(str(self.failure))
            self._commit()
            self.frontier.stop()
            if self.is_complete:
                self.progress.activity.removed = self.frontier.settle_removals()
            self._indexing.close()
            self.progress.end()
            failure = emptiness(self.frontier, self.progress) if self.is_complete else ""
            state: RunState = "failed" if failure else "finished" if self.is_complete else "stopped"
            self.record.end(state, failure, self.progress.activity)
            for line in summary(self.frontier, self.progress, "Finished" if self.is_complete else "Stopped"):
                print(printable(line), file=sys.stderr)
            if failure:
                raise ZhuwangError(printable(failure))
