"""With three workers, whatever fails, the crawl stores what one machine would and keeps every delay."""

import itertools
import signal
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from local_fleet import wait_for
from synthetic_web import SyntheticWeb

from crawler_project.crawl.runs import recent_runs
from crawler_project.store.database import open_database
from crawler_project.store.pages import Pages

DELAY = 0.1
SETTINGS = f"delay = {DELAY}\nextractors = 1\n[fleet]\nworker_timeout = 1.5\n"


def stored(folder):
    with closing(open_database(folder / "zhuwang-data")) as db:
        pages = [Pages(db).get(id).page for (id,) in db.execute("SELECT id FROM pages").fetchall()]
    return {page.url: (page.title, page.text) for page in pages}


@pytest.fixture(scope="module")
def site(fleet):
    web = SyntheticWeb(hosts=6, pages=120, latency=0.03)
    with web.serving() as log:
        alone = fleet.start("zhuwang", "crawl", *web.seeds, "--delay", 0)
        assert alone.wait(90) == 0, alone.output
        yield web, log, stored(fleet.folder)


@pytest.fixture(scope="module")
def crew(fleet):
    return []


class Crawl:
    """Under way, with three workers."""

    def __init__(self, fleet, site, crew, folder):
        self.fleet, (self.web, self.log, self.expected), self.folder = fleet, site, folder
        crew[:] = [worker for worker in crew if worker.poll() is None]
        crew += fleet.workers(3 - len(crew))
        self.workers = crew
        self.log.clear()
        Path(folder, "zhuwang.toml").write_text(SETTINGS)
        self.start()
        wait_for(lambda: len(self.log.requests()) >= 45 and self.coordinator.output.count("has joined") >= 3)

    def start(self):
        self.coordinator = self.fleet.coordinator(*self.web.seeds, folder=self.folder)

    def ends_as_on_one_machine(self):
        assert self.coordinator.wait(90) == 0, self.coordinator.output
        assert stored(self.folder) == self.expected
        assert len(self.expected) == self.web.pages
        requests = self.log.requests()
        assert self.log.shortest_gap() >= DELAY
        for host in range(self.web.hosts):
            own = [request for request in requests if request.host == host]
            assert all(earlier.ended <= later.started for earlier, later in itertools.pairwise(own))
        assert not any(request.path.startswith("/private") for request in requests)
        repeats = Counter((request.host, request.path) for request in requests)
        assert max(repeats.values()) <= 4
        for process in (self.coordinator, *self.workers):
            assert "Traceback" not in process.output
            assert "open-sesame" not in process.output


@pytest.fixture
def crawl(fleet, site, crew, tmp_path):
    crawl = Crawl(fleet, site, crew, tmp_path)
    yield crawl
    crawl.coordinator.end()


def test_a_worker_is_frozen_past_its_lease_and_then_resumed(crawl):
    frozen = crawl.workers[0]
    frozen.send_signal(signal.SIGSTOP)
    try:
        crawl.coordinator.wait_until_it_says(f":{frozen.pid} has been silent")
    finally:
        frozen.send_signal(signal.SIGCONT)
    crawl.ends_as_on_one_machine()
    assert frozen.poll() is None


def test_the_coordinator_is_killed_and_restarted(crawl):
    crawl.coordinator.end()
    crawl.start()
    crawl.ends_as_on_one_machine()


def test_redis_is_restarted_empty(crawl):
    crawl.fleet.server.end()
    crawl.fleet.start_redis()
    crawl.ends_as_on_one_machine()
    redis = crawl.fleet.redis
    assert all(redis.ttl(key) != -1 for key in redis.scan_iter())  # nothing stays for good


def test_a_worker_is_killed_and_status_lists_all_three(crawl, zhuwang):
    crawl.workers[0].end()
    crawl.ends_as_on_one_machine()
    with closing(open_database(crawl.folder / "zhuwang-data")) as db:
        shown = recent_runs(db)[0].activity.workers
    assert sum(worker.pages for worker in shown) == crawl.web.pages
    lines = [line for line in zhuwang("status").stdout.splitlines() if "pages/s, last heard from" in line]
    assert {line.split(":")[1] for line in lines} == {str(worker.pid) for worker in crawl.workers}
