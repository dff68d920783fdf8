"""The order of a crawl. A strategy only scores: leases, politeness and scope are the same under each."""

import pkgutil
from typing import NamedTuple

from crawler_project.errors import BadInput
from crawler_project.frontier.states import DONE, WAITING
from crawler_project.store.database import Database
from crawler_project.store.links import Links


class Candidate(NamedTuple):
    url: str
    depth: int
    cash: float
    backlinks: int


class Strategy:
    """The highest priority goes first. Among equals, the URL that was found first does."""

    counts_links = True  # False spares the upkeep of `cash` and `backlinks`
    dives = False  # True if most links lead back to pages that it first reached by a long way round

    def priority(self, candidate: Candidate) -> float:
        raise NotImplementedError

    def host_priority(self, best: float, waiting: int) -> float:
        """Among hosts that are due, given the priority of each one's best URL and its number of waiting pages."""
        return best

    def review(self, db: Database, fetched: int) -> bool:
        """Called after each `fetched` pages are committed. True if it changed the cash of waiting URLs."""
        return False


class BreadthFirst(Strategy):
    counts_links = False

    def priority(self, candidate: Candidate) -> float:
        return -candidate.depth


class DepthFirst(Strategy):
    counts_links = False
    dives = True

    def priority(self, candidate: Candidate) -> float:
        return candidate.depth


class LargeSiteFirst(BreadthFirst):
    def host_priority(self, best: float, waiting: int) -> float:
        return waiting


class Backlinks(Strategy):
    def priority(self, candidate: Candidate) -> float:
        return candidate.backlinks


class Opic(Strategy):
    def priority(self, candidate: Candidate) -> float:
        return candidate.cash


class PartialPageRank(Opic):
    """Sets cash to the PageRank of the graph so far. Until the next time, fetched pages pass theirs on as in OPIC."""

    MIN_PERIOD = 20
    GROWTH = 0.1  # a period that grows with the graph keeps the total cost linear

    def __init__(self) -> None:
        self.until_next = self.MIN_PERIOD

    def review(self, db: Database, fetched: int) -> bool:
        self.until_next -= fetched
        if self.until_next > 0:
            return False
        from crawler_project.pagerank import pagerank

        ranks = pagerank(*Links(db).edges(), db.value("SELECT max(id) + 1 FROM urls"), tolerance=1e-4)
        waiting = db.execute(f"SELECT id FROM urls WHERE state = {WAITING}").fetchall()
        db.executemany("UPDATE urls SET cash = ? WHERE id = ?", ((float(ranks[id]), id) for (id,) in waiting))
        done = db.value(f"SELECT total(count) FROM tallies WHERE state = {DONE}")
        self.until_next = max(self.MIN_PERIOD, int(max(done, len(waiting) / 10) * self.GROWTH))
        return True


STRATEGIES: dict[str, type[Strategy]] = {
    "bfs": BreadthFirst,
    "dfs": DepthFirst,
    "opic": Opic,
    "large-site": LargeSiteFirst,
    "backlinks": Backlinks,
    "pagerank": PartialPageRank,
}


def strategy_named(name: str) -> Strategy:
    """One of ours, or a user's own as `module:Class`."""
    if kind := STRATEGIES.get(name.lower()):
        return kind()
    if ":" not in name:
        raise BadInput(f"bad value for `strategy`: {name!r} is not one of {', '.join(STRATEGIES)}, or module:Class")
    try:
        kind = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise BadInput(f"cannot load the strategy {name!r}: {error}") from None
    if not (isinstance(kind, type) and issubclass(kind, Strategy)):
        raise BadInput(f"the strategy {name!r} is not a subclass of Strategy")
    return kind()
