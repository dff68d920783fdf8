#!/usr/bin/env python3
"""The cost of leasing and committing with many URLs waiting, against few.

    bench_frontier.py [--sizes 50000 5000000] [--strategies bfs opic] [--folder DIR]

The URLs are on 1,000 hosts, and go in through the frontier's own discovery. A new process then crawls with ready-made
answers and durable commits. Each page has 20 links: one new URL, so that as many stay waiting, 14 of its site's menu,
and 5 to waiting URLs anywhere. With --folder the filled frontiers are kept for the next run.
"""

import itertools
import random
import shutil
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
from measuring import hardware, parser_for, ratios, report
from simulated_crawl import SimulatedCrawl, page_outcome

from crawler_project.frontier.messages import Lease, Outcome
from crawler_project.model import Link

HOSTS = 1000
SEEDS = [f"http://www{host}.example.org/" for host in range(HOSTS)]
BATCH = 64  # leases to a commit
WARM_UP = 8000  # pages: the caches fill, and each host's robots.txt is read


def url_of(number: int) -> str:
    """In no order within their site, as a crawl meets them."""
    return f"{SEEDS[number % HOSTS]}news/{number * 2654435761 % 2**32:08x}.html"


def answers(waiting: int) -> Callable[[Lease], Outcome]:
    chance, new = random.Random(1), itertools.count(waiting)

    def answer(lease: Lease) -> Outcome:
        home = lease.url[: lease.url.index("/", 8) + 1]
        menu = [f"{home}section{number}/" for number in range(14)]
        return page_outcome(lease, [url_of(next(new)), *menu, *map(url_of, chance.sample(range(waiting), 5))])

    return answer


def fill(folder: Path, waiting: int, strategy: str) -> None:
    crawl = SimulatedCrawl(draft := folder.with_suffix(".draft"), SEEDS, answers(waiting), strategy=strategy)
    with closing(crawl.db):
        crawl.frontier.start()
        crawl.db.executescript("PRAGMA cache_size = -1000000; PRAGMA synchronous = OFF")
        with crawl.db.transaction():
            for numbers in itertools.batched(range(waiting), 10_000, strict=False):
                crawl.frontier.discovery.add([Link(url_of(number)) for number in numbers], depth=1)
    draft.rename(folder)


def measure(folder: Path, waiting: int, strategy: str, pages: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory(dir=folder.parent) as copy:
        shutil.copytree(folder, copy, dirs_exist_ok=True)
        crawl = SimulatedCrawl(Path(copy), SEEDS, answers(waiting), strategy=strategy)
        with closing(crawl.db):
            fetched, started = crawl.run(BATCH), time.perf_counter()
            next(fetched)
            start_seconds = time.perf_counter() - started
            sum(1 for _ in itertools.islice(fetched, WARM_UP))
            started, cpu_before = time.perf_counter(), time.process_time()
            count = sum(1 for _ in itertools.islice(fetched, pages))
            return {
                "us_a_page": 1e6 * (time.perf_counter() - started) / count,
                "cpu_us_a_page": 1e6 * (time.process_time() - cpu_before) / count,
                "rss_mb": psutil.Process().memory_info().rss / 1e6,
                "seconds_to_first_page": start_seconds,
            }


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[50_000, 5_000_000], metavar="URLS")
    parser.add_argument("--strategies", nargs="+", default=["bfs"], metavar="NAME")
    parser.add_argument("--pages", type=int, default=30_000, metavar="N", help="to time at each size")
    parser.add_argument("--folder", type=Path, metavar="DIR")
    args = parser.parse_args()
    report("hardware", machine=hardware())
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh_process:
        for strategy in args.strategies:
            results = []
            for waiting in args.sizes:
                folder = Path(args.folder or scratch, f"frontier-{strategy}-{waiting}")
                if not folder.exists():
                    fresh_process.submit(fill, folder, waiting, strategy).result()
                results.append(fresh_process.submit(measure, folder, waiting, strategy, args.pages).result())
                report(strategy, waiting=waiting, **results[-1])
            report(f"{strategy}, many against few", **ratios(*results))


if __name__ == "__main__":
    main()
