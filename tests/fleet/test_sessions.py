"""A coordinator and its workers' sessions, with the messages carried by hand so that they can go astray."""

import asyncio
import math
import time
from contextlib import nullcontext

import msgspec
import pytest
from scrapy.exceptions import DownloadCancelledError
from websites import Site, page

from crawler_project.config import Config
from crawler_project.crawl.coordinator import Coordinator
from crawler_project.fleet.members import Members
from crawler_project.fleet.messages import VERSION, Announcement, Beat, Bye, Hello
from crawler_project.fleet.session import Session, now
from crawler_project.frontier.messages import Lease, Outcome
from crawler_project.model import Kind, Link, Page
from crawler_project.reasons import Reason
from spiders.shift import Shift


class Bench:
    def __init__(self, hosts=1, epoch="1" * 16, **settings):
        seeds = [f"http://site{number}.invalid/" for number in range(hosts)]
        self.coordinator = Coordinator(Config(seeds=seeds, sitemaps=False, cut_traps=False, **{"delay": 0} | settings))
        self.frontier, self.members = self.coordinator.frontier, Members(self.coordinator, epoch)
        self.crawl, self.sessions, self.leases = Announcement(VERSION, epoch, 15), {}, {}

    def tell(self, message):
        self.members.take(msgspec.msgpack.encode(message))

    def join(self, worker, number=1, connections=0):
        session = self.sessions[f"{worker:016x}"] = Session(self.crawl, f"{worker:016x}", number)
        self.leases[session] = []
        self.tell(Hello(*session.sender, f"worker {worker}", connections, "seeds", now()))
        return session

    def hand_out(self):
        self.coordinator._commit()
        self.members.allotment.add(self.frontier.lease(self.members.room()))
        for worker, orders in self.members.orders():
            if self.sessions[worker].accept(orders):
                self.leases[self.sessions[worker]] += orders.leases

    def answer(self, session, is_lost=False, **fields):
        for lease in self.leases[session]:
            own = {"page": Page(url=lease.url, text="words")} | fields if lease.kind is Kind.PAGE else {}
            session.submit(Outcome(token=lease.token, status=200, **own))
        self.leases[session] = []
        if report := session.next_report():
            session.report_sent()
            if not is_lost:
                self.tell(report)
        return report

    def turn(self, *sessions, **fields):
        self.hand_out()
        for session in sessions:
            self.answer(session, **fields)

    def kill(self, session):
        self.members.present[session.sender[1]].heard_at -= 17
        self.members.review(time.monotonic())

    def reason(self, url):
        self.coordinator._commit()
        return self.coordinator.db.value("SELECT reason FROM urls WHERE url = ?", url)

    def sites(self, session):
        return {lease.url.split("/")[2] for lease in self.leases[session]}

    def crash(self):
        self.coordinator._resources.close()


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.setattr("crawler_project.crawl.coordinator.following", lambda config: nullcontext())
    made = []
    yield lambda **settings: made.append(Bench(**settings)) or made[-1]
    for each in made:
        each.crash()


def test_hosts_are_spread_again_when_a_worker_joins(bench):
    crawl = bench(hosts=6)
    first = crawl.join(1)
    crawl.turn(first)
    second = crawl.join(2)
    crawl.hand_out()
    assert len(crawl.sites(first)) == len(crawl.sites(second)) == 3


def test_a_host_with_requests_under_way_moves_only_when_they_have_ended(bench):
    crawl = bench(per_host=2)
    small = crawl.join(1, connections=4)
    crawl.turn(small)
    crawl.turn(small, links=[Link(f"http://site0.invalid/{number}") for number in range(9)])
    crawl.hand_out()
    large, slow = crawl.join(2), crawl.leases[small].pop()
    crawl.answer(small)
    crawl.hand_out()
    assert not crawl.leases[small] and not crawl.leases[large]
    crawl.leases[small] = [slow]
    crawl.answer(small)
    crawl.hand_out()
    assert len(crawl.leases[large]) == 2


def test_no_more_is_in_transit_than_the_workers_connections_allow(bench):
    crawl = bench(hosts=50)
    worker = crawl.join(1, connections=4)
    for _ in range(3):
        crawl.hand_out()
    assert len(crawl.leases[worker]) == 10


def test_a_long_download_keeps_its_lease_while_its_worker_is_heard_from(bench):
    crawl = bench()
    worker = crawl.join(1)
    crawl.hand_out()
    for _ in range(100):
        crawl.members.present[worker.sender[1]].heard_at -= 14
        crawl.members.review(time.monotonic())
        crawl.tell(Beat(*worker.sender, now(), 0))
    assert worker.tokens == set(crawl.frontier.open) != set()


def test_a_lost_outcome_is_noticed_and_its_page_fetched_again(bench):
    crawl = bench()
    worker = crawl.join(1)
    crawl.turn(worker)
    crawl.turn(worker, is_lost=True)
    crawl.tell(Beat(*worker.sender, now(), worker.reports_sent))
    crawl.hand_out()
    assert not worker.is_live
    again = crawl.join(1, number=2)
    crawl.hand_out()
    assert [lease.url for lease in crawl.leases[again]] == ["http://site0.invalid/"]


def test_a_lost_lease_is_noticed_and_a_repeated_one_is_not_fetched_twice(bench):
    crawl = bench()
    worker = crawl.join(1)
    [(_, first)] = crawl.members.orders()
    assert worker.accept(first)
    assert not worker.accept(first) and worker.is_live
    crawl.members.allotment.add(crawl.frontier.lease(1))
    list(crawl.members.orders())
    crawl.tell(Beat(*worker.sender, now(), 0))
    crawl.hand_out()
    assert not worker.is_live


def test_a_worker_that_keeps_dying_takes_no_page_with_it(bench):
    crawl = bench(hosts=8)
    crawl.turn(steady := crawl.join(1, connections=1))
    for number in range(2, 40):
        dying = crawl.join(number)
        crawl.hand_out()
        crawl.kill(dying)
    for _ in range(20):
        crawl.turn(steady)
    assert crawl.coordinator.progress.activity.stored == 8


def test_of_the_pages_that_workers_die_with_only_the_cause_is_given_up(bench):
    crawl, poison = bench(hosts=5), "http://site2.invalid/"
    for number in range(1, 15):
        worker = crawl.join(number)
        for _ in range(10):
            crawl.hand_out()
            if poison in [lease.url for lease in crawl.leases[worker]]:
                break
            crawl.answer(worker)
        crawl.kill(worker)
    assert crawl.reason(poison) == "crashed"
    assert crawl.coordinator.progress.activity.stored == 4


@pytest.mark.parametrize("news", ["bye", "silence"])
def test_a_restarted_coordinator_waits_for_the_last_ones_workers_and_then_for_the_delay(bench, news):
    old = bench(delay=30)
    holder = old.join(1)
    old.hand_out()
    old.crash()
    new = bench(delay=30, epoch="2" * 16)
    new.join(2)
    new.members.roster.review(time.monotonic() + 10)
    assert new.members.room() == 0
    ended_at = time.time()
    if news == "bye":
        new.tell(Bye(*holder.sender))
    else:
        new.members.roster.review(time.monotonic() + 17)
    assert new.members.room() > 0
    assert not new.frontier.lease(1)
    assert new.frontier.next_at >= ended_at + 30


def test_the_delay_holds_across_a_stop_that_cut_a_request_off(bench):
    old = bench(delay=30)
    holder = old.join(1)
    old.hand_out()
    old.tell(Bye(*holder.sender))
    old.coordinator.close()
    assert not bench(delay=30, epoch="2" * 16).frontier.lease(1)


@pytest.mark.parametrize(
    "fields",
    [
        {"links": [Link("nonsense")]},
        {"links": [Link("http://a.invalid/\nhttp://b.invalid/")]},
        {"links": [Link("file:///etc/passwd")]},
        {"links": [Link("http://a.invalid/", kind=Kind.ROBOTS)]},
        {"links": [Link("http://a.invalid/", modified=math.nan)]},
        {"reason": Reason.redirect},
        {"retry_after": math.inf},
        {"size": 2**63},
        {"etag": 5},
        {"page": Page(url="", text="words", sketch=b"odd")},
        {"page": Page(url="", published="yesterday")},
        {"page": Page(url="", fields={"price": math.nan})},
    ],
    ids=str,
)
def test_a_bad_outcome_fails_its_page_and_not_the_crawl(bench, fields):
    crawl = bench()
    worker = crawl.join(1)
    crawl.turn(worker)
    crawl.turn(worker, **fields)
    assert crawl.reason("http://site0.invalid/") == "extraction"


def test_a_worker_that_was_frozen_while_it_connected_sends_no_request():
    site = Site({"*": page("any")})
    session = Session(Announcement(VERSION, "1" * 16, 15), "2" * 16, 1)

    async def download(path, is_frozen):
        shift, lease = Shift(session, Config()), Lease(token=1, url=f"{site.url}{path}", named=True)

        async def fetch():
            session.lapses_at -= 15 * is_frozen
            return await shift.client(None).fetch(lease)

        try:
            await shift.download(lease, fetch)
        finally:
            shift.abort()
            await shift.closing

    asyncio.run(download("/in-time", is_frozen=False))
    with pytest.raises(DownloadCancelledError):
        asyncio.run(download("/late", is_frozen=True))
    site.close()
    assert site.paths == ["/in-time"]
