#!/usr/bin/env python3
"""What size costs: queries over many pages against few, and a crawl late against early. Pages are of real sentences.

    bench_scale.py queries --folder DIR [--shared DIR] [--sizes 100000 1000000]
    bench_scale.py crawl [--shared DIR] [--sizes 20000 200000]

`queries` imports the pages into DIR, where a later run finds them, and asks /api/search of both sizes in turn for the
same distinct queries. `crawl` crawls a synthetic web, and compares the stretch of pages around each size.
"""

import argparse
import html
import tempfile
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from statistics import mean, median, quantiles
from typing import NamedTuple
from urllib.parse import urlencode

import bench_search
import psutil
from measuring import IMPOLITE, ZHUWANG, cpu_used, disk_use, family, hardware, parser_for, ratios, report, timed, total
from real_pages import Sentences, site_roots
from synthetic_web import SyntheticWeb

from crawler_project.config import load_config
from crawler_project.frontier.states import DONE
from crawler_project.index.follower import catch_up
from crawler_project.model import Page
from crawler_project.store.database import open_database
from crawler_project.store.pages import Pages

_ROWS_PER_IMPORT = 100_000
_WARM_UP = 100  # queries


def build(data: Path, size: int, sentences: Sentences) -> None:
    """Goes on from what an earlier run left."""
    with closing(open_database(data)) as db, tempfile.TemporaryDirectory() as scratch:
        while (start := Pages(db).count()) < size:
            numbers = range(start, min(size, start + _ROWS_PER_IMPORT))
            sentences.write_rows(rows := Path(scratch, "rows.jsonl"), numbers)
            report("import", up_to=numbers.stop, **timed(*ZHUWANG, "import", rows, "--data", data).figures())
    catch_up(load_config(data=str(data)))
    report("disk per page", pages=size, **{part: used // size for part, used in disk_use(data).items()})


def compare_queries(args: argparse.Namespace, sentences: Sentences) -> None:
    sizes = args.sizes or (100_000, 1_000_000)
    folders = [args.folder / str(size) for size in sizes]
    for data, size in zip(folders, sizes, strict=True):
        build(data, size, sentences)
    sample = [Page(url="", title=title, text="".join(body)) for title, body in map(sentences.page, range(sizes[0]))]
    queries = bench_search.distinct_queries(sample, _WARM_UP + args.queries)
    paths = [f"/api/search?{urlencode({'q': query})}" for query in queries]
    with ExitStack() as stack:
        commands = [(*ZHUWANG[1:], "serve", "--data", data, "--port") for data in folders]
        servers = [stack.enter_context(bench_search.serving(*command)) for command in commands]
        for _, pid in servers:
            _wait_until_idle(pid)
        connections = [HTTPConnection("127.0.0.1", port) for port, _ in servers]
        times = [[bench_search.timed(connection, path) for connection in connections] for path in paths][_WARM_UP:]
        memory = [total(family(pid), _private_mb) for _, pid in servers]
    percentiles = []
    for size, each, megabytes in zip(sizes, zip(*times, strict=True), memory, strict=True):
        percentiles.append(cuts := quantiles(each, n=100))
        report("queries", pages=size, mean_ms=mean(each), p50_ms=cuts[49], p99_ms=cuts[98], private_mb=megabytes)
    few, many = percentiles
    report("queries, many against few", p50=many[49] / few[49], p99=many[98] / few[98])


def _wait_until_idle(pid: int) -> None:
    """A server checks its index as it starts."""
    used = -1.0
    while (now := total(family(pid), cpu_used)) - used > 0.1:
        used = now
        time.sleep(1)


def _private_mb(process: psutil.Process) -> float:
    """Without mapped files, which the system takes back when it needs the room."""
    memory = process.memory_info()
    return float(memory.rss - getattr(memory, "shared", 0)) / 1e6


@dataclass(kw_only=True)
class WrittenWeb(SyntheticWeb):
    sentences: Sentences

    def html(self, page: int) -> str:
        title, body = self.sentences.page(page)
        paragraphs = "".join(f"<p>{html.escape(sentence)}</p>" for sentence in body)
        links = "".join(
            f'<li><a href="{self.url(target)}">{html.escape(self.sentences.page(target)[0])}</a></li>'
            for target in self.graph[page]
        )
        return f"<!doctype html><title>{html.escape(title)}</title><article>{paragraphs}</article><ul>{links}</ul>"


class Moment(NamedTuple):
    pages: int
    at: float
    cpu_seconds: float
    rss_mb: float
    private_mb: float


def compare_crawl(args: argparse.Namespace, sentences: Sentences) -> None:
    sizes = args.sizes or (20_000, 200_000)
    reach = sizes[0] // 2  # to each side of a size
    web = WrittenWeb(hosts=50, pages=2 * sizes[1], sentences=sentences)
    moments: list[Moment] = []
    with tempfile.TemporaryDirectory() as data, closing(open_database(data)) as db, web.serving():

        def watch(processes: list[psutil.Process]) -> None:
            pages = int(db.value(f"SELECT total(count) FROM tallies WHERE state = {DONE}"))
            measures = cpu_used, lambda process: process.memory_info().rss / 1e6, _private_mb
            moments.append(Moment(pages, time.monotonic(), *(total(processes, measure) for measure in measures)))

        options = "--data", data, *IMPOLITE, "--max-pages", sizes[1] + reach + 1000
        run = timed(*ZHUWANG, "crawl", *web.seeds, *options, watch=watch)
        fetched_at = next(moment.at for moment in moments if moment.pages == moments[-1].pages)
        report("whole crawl", pages=moments[-1].pages, **run.figures(), indexing_after=moments[-1].at - fetched_at)
    stretches = [_figures([moment for moment in moments if abs(moment.pages - size) <= reach]) for size in sizes]
    for size, figures in zip(sizes, stretches, strict=True):
        report("crawl", around_page=size, **figures)
    report("crawl, late against early", **ratios(*stretches))


def _figures(moments: list[Moment]) -> dict[str, float]:
    first, last = moments[0], moments[-1]
    return {
        "pages_per_s": (last.pages - first.pages) / (last.at - first.at),
        "cpu_ms_a_page": 1000 * (last.cpu_seconds - first.cpu_seconds) / (last.pages - first.pages),
        "rss_mb": median(moment.rss_mb for moment in moments),
        "private_mb": median(moment.private_mb for moment in moments),
    }


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("part", choices=("queries", "crawl"))
    parser.add_argument("--shared", type=Path, metavar="DIR", help="corpora to take sentences from, besides realweb")
    parser.add_argument("--sizes", type=int, nargs=2, metavar="PAGES")
    parser.add_argument("--folder", type=Path, metavar="DIR", help="needs 3 GB for a million pages")
    parser.add_argument("--queries", type=int, default=2000, metavar="N")
    args = parser.parse_args()
    if args.part == "queries" and not args.folder:
        parser.error("`queries` needs --folder")
    sentences = Sentences(site_roots(), args.shared)
    report("hardware", machine=hardware(), sentences=sum(map(len, sentences.pools)))
    (compare_queries if args.part == "queries" else compare_crawl)(args, sentences)


if __name__ == "__main__":
    main()
