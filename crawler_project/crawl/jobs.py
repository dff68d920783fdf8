"""Scheduled crawls.

Invariant: one thread runs them all, so they never overlap. A job is owed one run if its schedule has struck since it
last began, however often, so a run that was missed is made up once.
"""

import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger
from cronsim import CronSim
from msgspec.structs import replace
from tzlocal import get_localzone

from crawler_project import control
from crawler_project.config import Config
from crawler_project.config.root import Job
from crawler_project.crawl.runs import is_crawling
from crawler_project.store.database import open_database
from crawler_project.terminal import printable

HOURLY = Job(name="hourly", cron="17 * * * *")  # when the settings have no job, so that search stays fresh


class Cron(BaseTrigger):  # type: ignore[misc]
    """APScheduler's own reading of cron counts weekdays from Monday, and wants both day fields to match."""

    def __init__(self, expression: str) -> None:
        self.expression = expression

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime | None:
        return next(CronSim(self.expression, now), None)


class Jobs:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.jobs = config.job or [HOURLY]
        self._ending = threading.Event()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Crawl at once, then keep to the schedule."""
        scheduler = BackgroundScheduler(
            executors={"default": ThreadPoolExecutor(1)},
            job_defaults={"coalesce": True, "misfire_grace_time": None, "max_instances": sys.maxsize},
        )
        scheduler.add_job(self._begin)
        for job in self.jobs:
            scheduler.add_job(self.run_owed, Cron(job.cron))
        scheduler.start()
        try:
            yield
        finally:
            self._ending.set()
            control.stop_own_crawls()
            scheduler.shutdown()

    def _begin(self) -> None:
        with closing(open_database(self.config.data)) as db, db.transaction():
            for job in self.jobs:
                if job is HOURLY or db.recall(f"job {job.name}") is None:
                    db.remember(f"job {job.name}", time.time())
        self._crawl(self.config, "", also_stored=True)
        self.run_owed()

    def run_owed(self) -> None:
        with closing(open_database(self.config.data)) as db:
            for job in self.jobs:
                last = datetime.fromtimestamp(db.recall(f"job {job.name}"), get_localzone())
                due = next(CronSim(job.cron, last), None)
                if due and due.timestamp() <= time.time() and (began := self._run(job)):
                    db.remember(f"job {job.name}", began)

    def _run(self, job: Job) -> float | None:
        config = replace(self.config, recrawl=job.recrawl, max_pages=job.max_pages or self.config.max_pages)
        if job.seeds:
            config = replace(config, seeds=job.seeds, ranges=[])
        return self._crawl(config, job.name, also_stored=not job.seeds)

    def _crawl(self, config: Config, job: str, also_stored: bool) -> float | None:
        """When it began. None if it was cut short by the end of the program, and so is still owed."""
        while is_crawling(Path(config.data)) and not self._ending.wait(1):
            pass
        with closing(open_database(config.data)) as db:
            has_work = config.seeds or config.ranges or config.site or db.value("SELECT 1 FROM seeds")
        began = time.time()
        if has_work and not self._ending.is_set():
            failure, _ = control.spawn(config, job, also_stored, stdout=subprocess.PIPE).communicate()
            if failure:
                print(f"zhuwang: {printable(failure.decode().strip())}", file=sys.stderr)
        return None if self._ending.is_set() else began
