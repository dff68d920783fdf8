#!/usr/bin/env python3
"""One coordinator's ceiling: ready-made outcomes with 80 links each, and nothing fetched. Needs Redis.

    commit   outcomes are decoded, checked and committed in one process
    redis    they come through Redis, from a worker that answers each lease at once
    index    the same while the indexer runs, until all is searchable

`per_cpu_second` counts the coordinator's process alone, and in `index` the indexer too. Pages are made of sentences
from the crawl in --sentences, or else of made-up words. Links follow a power law over all pages, with no shared menu.
"""

import cProfile
import gc
import multiprocessing
import random
import re
import resource
import tempfile
import time
from contextlib import closing, nullcontext
from pathlib import Path
from unittest.mock import patch

import msgspec
import uvloop
from local_fleet import LocalFleet
from measuring import disk_use, hardware, parser_for, report
from redis.asyncio import Redis
from synthetic_web import SyntheticWeb

from crawler_project.config import Config
from crawler_project.crawl.coordinator import Coordinator
from crawler_project.extract.likeness import shape_of
from crawler_project.fleet.checking import checked_outcome
from crawler_project.fleet.connection import CLIENT_OPTIONS, Connection
from crawler_project.fleet.dispatch import dispatch
from crawler_project.fleet.joining import Membership
from crawler_project.fleet.session import Session
from crawler_project.frontier.messages import Lease, Outcome
from crawler_project.model import Kind, Link, Page
from crawler_project.reasons import Reason
from crawler_project.sketch import sketch_of
from crawler_project.store.database import open_database
from crawler_project.store.originals import Original
from crawler_project.store.pages import Pages

LINKS = 80
TEXT_BYTES = 3000

type Answers = dict[str, bytes]  # outcomes as msgpack, by URL


def sentences_of(data: Path) -> list[str]:
    with closing(open_database(data, create=False)) as db:
        pages = filter(None, (Pages(db).get(id) for (id,) in db.execute("SELECT id FROM pages").fetchall()))
        found = (part for stored in pages for part in re.split(r"(?<=[。.!?])\s*", stored.page.text))
        return sorted({sentence for sentence in found if 20 < len(sentence) < 200})


def ready_made(web: SyntheticWeb, sentences: list[str]) -> Answers:
    chance, answers = random.Random(1), {}
    urls = [web.url(number) for number in range(web.pages)]
    for number, url in enumerate(urls):
        targets = set(web.graph[number])
        while len(targets) < LINKS:
            targets.add(chance.randrange(web.pages))
        text = "" if sentences else re.sub("<[^>]*>", " ", web.html(number))[:TEXT_BYTES]
        while sentences and len(text.encode()) < TEXT_BYTES:
            text += f"{chance.choice(sentences)} "
        page = Page(url=url, title=text[:30], text=text, sketch=sketch_of(text[:30], text))
        links = [Link(urls[target], f"page {target}") for target in targets]
        html = text + "".join(f'<a href="{link.url}">{link.text}</a>' for link in links)
        original = Original.of({"content-type": "text/html"}, html.encode())
        outcome = Outcome(token=0, status=200, page=page, original=original, links=links, shape=shape_of(page))
        outcome.size, outcome.digest = len(html), chance.randbytes(12)
        answers[url] = msgspec.msgpack.encode(outcome)
    return answers


def answer(answers: Answers, lease: Lease) -> msgspec.Raw:
    if lease.kind is not Kind.PAGE:
        return msgspec.Raw(msgspec.msgpack.encode(Outcome(token=lease.token, status=404, reason=Reason.gone)))
    fields = msgspec.msgpack.decode(answers[lease.url], type=dict[str, msgspec.Raw])
    return msgspec.Raw(msgspec.msgpack.encode({**fields, "token": lease.token}))


class InstantFetcher:
    def __init__(self, answers: Answers) -> None:
        self.answers = answers

    async def begin(self, session: Session, config: Config) -> None:
        self.session = session

    def fetch(self, leases: list[Lease]) -> None:
        for lease in leases:
            outcome = msgspec.msgpack.decode(answer(self.answers, lease), type=Outcome)
            if outcome.page:
                self.session.downloaded(Outcome(token=lease.token, status=200))
            self.session.submit(outcome)

    def abort(self) -> None:
        pass


def work(url: str, answers: Answers) -> None:
    connection = Connection(Redis.from_url(url, **CLIENT_OPTIONS), "worker")
    uvloop.run(Membership(connection, InstantFetcher(answers), connection.seeds_key, 0).run(0))


async def feed(coordinator: Coordinator, answers: Answers) -> None:
    def fetch(leases: list[Lease]) -> None:
        for lease in leases:
            coordinator.submit(checked_outcome(lease.token, answer(answers, lease)))

    await coordinator.run(fetch)


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def measure(way: str, web: SyntheticWeb, answers: Answers, strategy: str, profile: bool) -> None:
    no_indexer = patch("crawler_project.crawl.coordinator.following", lambda config: nullcontext())
    with tempfile.TemporaryDirectory() as folder, LocalFleet(Path(folder)) as fleet:
        if way != "commit":
            worker = multiprocessing.get_context("fork").Process(target=work, args=(fleet.url, answers))
            worker.start()
            fleet.callback(worker.join)
            fleet.callback(worker.kill)
        config = Config(data=f"{folder}/data", seeds=web.seeds, delay=0, per_host=4, redis=fleet.url, strategy=strategy)
        started, cpu_before = time.perf_counter(), cpu_seconds()
        with nullcontext() if way == "index" else no_indexer:
            coordinator = Coordinator(config)
        with cProfile.Profile() if profile else nullcontext() as profiler:
            uvloop.run(feed(coordinator, answers) if way == "commit" else dispatch(coordinator))
        coordinator.close()
        seconds, cpu = time.perf_counter() - started, cpu_seconds() - cpu_before
        sizes = disk_use(Path(config.data))
    if (stored := coordinator.progress.activity.stored) != web.pages:
        raise SystemExit(f"{stored} pages of {web.pages} were stored")
    report(way, pages=stored, pages_per_second=stored / seconds, per_cpu_second=stored / cpu, **sizes)
    if profiler:
        profiler.print_stats("cumulative")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("ways", nargs="*", choices=["commit", "redis", "index"], help="default: all three")
    parser.add_argument("--pages", type=int, default=20_000)
    parser.add_argument("--hosts", type=int, default=200)
    parser.add_argument("--strategy", default="bfs")
    parser.add_argument("--sentences", metavar="DATA", type=Path, help="a data folder with real pages")
    parser.add_argument("--profile", action="store_true")
    args = parser.parse_args()
    web = SyntheticWeb(hosts=args.hosts, pages=args.pages, links=LINKS - 10, words=TEXT_BYTES // 5)
    web.port = 8000
    answers = ready_made(web, sentences_of(args.sentences) if args.sentences else [])
    gc.freeze()  # as a crawl does once it is loaded
    gc.set_threshold(20_000)
    report("machine", hardware=hardware())
    for way in args.ways or ("commit", "redis", "index"):
        measure(way, web, answers, args.strategy, args.profile)


if __name__ == "__main__":
    main()
