"""Drives the real frontier in this process, with ready-made answers and a clock that skips the waiting."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from crawler_project.config import Config
from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.messages import Lease, Outcome
from crawler_project.frontier.scope import Seed
from crawler_project.model import Kind, Link, Page
from crawler_project.reasons import Reason
from crawler_project.store.database import open_database

type Answer = Callable[[Lease], Outcome]


def page_outcome(lease: Lease, links: list[str], text: str = "") -> Outcome:
    page = Page(url=lease.url, text=text)
    return Outcome(token=lease.token, status=200, page=page, links=list(map(Link, links)), digest=text.encode())


def _not_found(lease: Lease) -> Outcome:
    return Outcome(token=lease.token, status=404, reason=Reason.gone)


class SimulatedCrawl:
    """Its sites have no robots.txt and no sitemap."""

    def __init__(self, folder: Path, seeds: list[str], answer: Answer, **settings: Any) -> None:
        self.now = 1.8e9
        self.answer = answer
        self.db = open_database(folder)
        config = Config(delay=0, sitemaps=False, **settings)
        self.frontier = Frontier(self.db, config, [Seed(url, config.scope) for url in seeds], clock=lambda: self.now)

    def outcomes(self, leases: list[Lease]) -> list[Outcome]:
        return [self.answer(lease) if lease.kind is Kind.PAGE else _not_found(lease) for lease in leases]

    def run(self, at_once: int) -> Iterator[str]:
        """Fetch what is new or due, and yield each page's URL."""
        self.frontier.start()
        while (due := self.frontier.next_at) is not None:
            self.now = max(self.now, due)
            yield from (url for url, _ in self.frontier.commit(self.outcomes(self.frontier.lease(at_once))))
