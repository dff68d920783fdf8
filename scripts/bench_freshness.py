#!/usr/bin/env python3
"""Adaptive revisits against a fixed interval with the same number of fetches, in simulated time.

Pages change at random, each at its own rate. The real frontier is run every hour and fetches what is due. Freshness is
the share of pages whose stored copy is current, averaged over the whole time, the first days of learning included.
"""

import bisect
import itertools
import random
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import mean

from measuring import parser_for, report
from simulated_crawl import SimulatedCrawl, page_outcome

from crawler_project.frontier.messages import Lease, Outcome

HOUR, DAY = 3600, 86_400
HOME = "http://site.test/"

# Each draws a page's mean time between changes.
WEBS: dict[str, Callable[[random.Random], float]] = {
    "an hour to a year, evenly on a log scale": lambda chance: HOUR * (365 * 24) ** chance.random(),
    "daily, weekly, monthly or yearly": lambda chance: DAY * chance.choice([1, 7, 30, 365]),
    "an archive, a tenth of it live": lambda chance: DAY * (2 if chance.random() < 0.1 else 1000),
    "a quarter changes at every visit": lambda chance: (
        HOUR / 2 if chance.random() < 0.25 else DAY * 100 ** chance.random()
    ),
}


def change_times(chance: random.Random, between: float, span: float) -> list[float]:
    moments = itertools.accumulate(chance.expovariate(1 / between) for _ in itertools.count())
    return list(itertools.takewhile(lambda moment: moment < span, moments))


def freshness(changes: list[float], fetches: list[float], span: float) -> float:
    changes = [*changes, span]
    stretches = itertools.pairwise([*fetches, span])
    return sum(min(end, changes[bisect.bisect(changes, start)]) - start for start, end in stretches) / span


def adaptive_fetches(changes: dict[str, list[float]], span: float) -> dict[str, list[float]]:
    """When each page was fetched. The server gives no dates, so the frontier has only what it sees."""
    fetches: dict[str, list[float]] = {url: [] for url in changes}

    def answer(lease: Lease) -> Outcome:
        version = f"version {bisect.bisect(changes.get(lease.url, []), crawl.now - began)}"
        fetches.get(lease.url, []).append(crawl.now - began)
        if lease.digest == version.encode():
            return Outcome(token=lease.token, status=304, unchanged=True)
        return page_outcome(lease, list(changes) if lease.url == HOME else [], version)

    with tempfile.TemporaryDirectory() as folder:
        crawl = SimulatedCrawl(Path(folder), [HOME], answer, per_host=8)
        began = crawl.now
        with closing(crawl.db), crawl.db.transaction():
            for hour in range(int(span / HOUR)):
                crawl.now = began + hour * HOUR
                list(crawl.run(at_once=100))
    return fetches


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--pages", type=int, default=300)
    parser.add_argument("--days", type=int, default=120)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    span = args.days * DAY
    for name, between_changes in WEBS.items():
        chance = random.Random(args.seed)
        changes = {f"{HOME}{page}": change_times(chance, between_changes(chance), span) for page in range(args.pages)}
        fetches = adaptive_fetches(changes, span)
        each = mean(map(len, fetches.values()))
        counts = [int(each * (page + 1)) - int(each * page) for page in range(args.pages)]
        evenly = [[span * number / count for number in range(count)] for count in counts]
        adaptive = mean(freshness(changes[url], fetches[url], span) for url in changes)
        fixed = mean(freshness(*page, span) for page in zip(changes.values(), evenly, strict=True))
        report(name, fetches_a_page=each, adaptive=adaptive, fixed=fixed, stale_ratio=(1 - adaptive) / (1 - fixed))


if __name__ == "__main__":
    main()
