"""What one server process holds, for all of its requests."""

import time
from contextlib import closing
from pathlib import Path
from typing import Literal

from starlette.requests import Request

from crawler_project.config import Config
from crawler_project.crawl.runs import recent_runs
from crawler_project.search import model
from crawler_project.search.searcher import Searcher
from crawler_project.store.database import Database, open_database
from search_service.access import Access
from search_service.lanes import Lanes
from search_service.usage import Usage

type Filling = Literal["", "empty", "filling"]


class Service:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.access = Access(Path(config.data))
        self.usage = Usage(Path(config.data), config.web)
        self.searcher = Searcher(config)
        self._filling: tuple[float, Filling] = float("-inf"), ""
        self.lanes = Lanes()

    def search(self, asked: model.Request, private: bool, is_new: bool = True) -> tuple[model.Results, float]:
        """The results and the seconds that they took. Only the first page of a new search is logged."""
        started = time.perf_counter()
        results = self.searcher.search(asked, private=private)
        seconds = time.perf_counter() - started
        self.usage.timed(seconds)
        if is_new and not asked.offset and asked.duplicates_of is None:
            self.usage.searched(asked.q, results.total > 0)
        return results, seconds

    def filling(self) -> Filling:
        """Why results may be missing. Every page asks, so the answer is kept for a second."""
        if time.monotonic() - self._filling[0] > 1:
            index = self.searcher.status()
            with self.database() as db:
                crawls = [run.activity for run in recent_runs(db, 1) if run.state == "running"]
            is_growing = index.waiting > 100 or any(crawl.stored > crawl.unchanged for crawl in crawls)
            is_starting = not index.pages and (index.waiting or crawls)
            self._filling = time.monotonic(), "filling" if is_growing or is_starting else "" if index.pages else "empty"
        return self._filling[1]

    def database(self) -> closing[Database]:
        return closing(open_database(self.config.data))

    def close(self) -> None:
        self.lanes.close()
        self.usage.close()
        self.searcher.close()


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
