#!/usr/bin/env python3
"""How often the page about a thing comes first, on a crawl of realweb, and what each signal adds.

    bench_known_page.py DATA [--misses]

The queries and their pages are in known_pages.tsv. Every second one was used to tune the weights.
"""

import argparse
import re
from pathlib import Path
from statistics import mean

from bench_relevance import without

from crawler_project.config import load_config
from crawler_project.search.model import Ranker, Request
from crawler_project.search.ranking import WEIGHTS
from crawler_project.search.searcher import Searcher

LINES = Path(__file__).with_name("known_pages.tsv").read_text(encoding="utf-8").splitlines()
KNOWN = [line.split("\t") for line in LINES if not line.startswith("#")]


def reciprocal_ranks(searcher: Searcher, ranker: Ranker = "bm25") -> list[float]:
    def of(query: str, pattern: str) -> float:
        hits = searcher.search(Request(q=query, ranker=ranker)).hits
        return next((1 / rank for rank, hit in enumerate(hits, 1) if re.search(rf"({pattern})\.html$", hit.url)), 0)

    return [of(query, pattern) for query, pattern in KNOWN]


def report(name: str, ranks: list[float]) -> None:
    figures = (f"{mean(rank == 1 for rank in part):.2f} | {mean(part):.3f}" for part in (ranks[::2], ranks[1::2]))
    print(f"| {name}", *figures, sep=" | ", end=" |\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--misses", action="store_true", help="list the queries whose page is not first")
    args = parser.parse_args()
    searcher = Searcher(load_config(data=args.data))
    print(f"| {len(KNOWN)} queries | tuning: first | MRR@10 | held out: first | MRR@10 |\n|---|---|---|---|---|")
    report("default", ranks := reciprocal_ranks(searcher))
    report("cosine", reciprocal_ranks(searcher, "cosine"))
    report("jaccard", reciprocal_ranks(searcher, "jaccard"))
    for signal in WEIGHTS:
        with without(signal):
            report(f"without {signal}", reciprocal_ranks(searcher))
    for (query, _), rank in zip(KNOWN, ranks, strict=True) if args.misses else ():
        if rank < 1:
            print(f"{query}: {rank:.2f}, after", *(hit.url for hit in searcher.search(Request(q=query, limit=1)).hits))


if __name__ == "__main__":
    main()
