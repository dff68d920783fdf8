import pytest
from msgspec.structs import replace

from crawler_project.config import Config
from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.messages import Outcome
from crawler_project.frontier.scope import Seed
from crawler_project.model import Kind, Link, Page
from crawler_project.reasons import Reason
from crawler_project.store.database import open_database


class Simulation:
    """The real frontier and store, on a made-up clock. `web` maps a URL to its links, or to its outcome's fields."""

    def __init__(self, folder, web, seeds, robots="", scope="host", **settings):
        self.db = open_database(folder)
        self.db.execute("PRAGMA synchronous = OFF")
        self.web, self.seeds, self.robots = web, [Seed(url, scope) for url in seeds], robots
        self.config = Config(**{"delay": 0, "sitemaps": False} | settings)
        self.now = 1e9
        self.restart()

    def restart(self, **settings):
        self.config = replace(self.config, **settings)
        self.frontier = Frontier(self.db, self.config, self.seeds, clock=lambda: self.now)
        self.frontier.start()
        self.order, self.requests = [], []
        return self

    def outcome(self, lease):
        self.requests.append((self.now, lease.url))
        if lease.kind is Kind.ROBOTS:
            return Outcome(token=lease.token, status=200, robots=self.robots)
        answer = None
        if lease.kind is not Kind.PROBE:
            self.order.append(lease.url)
            answer = self.web(lease.url) if callable(self.web) else self.web.get(lease.url)
        if answer is None:
            return Outcome(token=lease.token, status=404, reason=Reason.gone)
        if isinstance(answer, dict):
            return Outcome(token=lease.token, **answer)
        links = [Link(link) if isinstance(link, str) else link for link in answer]
        page = Page(url=lease.url, text=lease.url)
        return Outcome(token=lease.token, status=200, page=page, links=links, shape=lease.url.encode())

    def run(self, at_once=1, after_each=lambda: None):
        while self.frontier.next_at is not None:
            self.now = max(self.now, self.frontier.next_at)
            self.frontier.commit([self.outcome(lease) for lease in self.frontier.lease(at_once)])
            after_each()
        self.frontier.stop()
        return self.order

    def column(self, name):
        return dict(self.db.execute(f"SELECT url, {name} FROM urls"))


@pytest.fixture(scope="session")
def simulate(tmp_path_factory):
    return lambda *arguments, **settings: Simulation(tmp_path_factory.mktemp("frontier"), *arguments, **settings)
