#!/usr/bin/env python3
"""How often the page about a thing comes first, on a crawl of realweb, and what each signal adds.

    bench_known_page.py DATA [--misses]

The queries and their pages are in known_pages.tsv. Every second one was used to tune the weights. A second test pastes
a few words from a random page, without quotes, and wants a page that has them in a row.
"""

import argparse
import random
import re
from pathlib import Path
from statistics import mean

from bench_relevance import without

from crawler_project.config import load_config
from crawler_project.index.folding import fold
from crawler_project.search.model import Ranker, Request
from crawler_project.search.ranking import WEIGHTS
from crawler_project.search.searcher import Searcher
from crawler_project.store.database import open_database
from crawler_project.store.pages import Pages

LINES = Path(__file__).with_name("known_pages.tsv").read_text(encoding="utf-8").splitlines()
KNOWN = [line.split("\t") for line in LINES if not line.startswith("#")]
STRING = re.compile(r"[一-鿿]{4,7}|(?<= )(?:[a-z]+ ){2,3}[a-z]+(?= )")


def reciprocal_ranks(searcher: Searcher, ranker: Ranker = "bm25") -> list[float]:
    def of(query: str, pattern: str) -> float:
        hits = searcher.search(Request(q=query, ranker=ranker)).hits
        return next((1 / rank for rank, hit in enumerate(hits, 1) if re.search(rf"({pattern})\.html$", hit.url)), 0)

    return [of(query, pattern) for query, pattern in KNOWN]


def pasted_strings(pages: Pages) -> list[str]:
    generator = random.Random(1)
    found = [generator.choice(strings) for stored in pages if (strings := STRING.findall(stored.page.text[:5000]))]
    return generator.sample(found, min(300, len(found)))


def has_string_first(searcher: Searcher, string: str, ranker: Ranker) -> bool:
    hits = searcher.search(Request(q=string, limit=1, ranker=ranker)).hits
    page = searcher.cached(hits[0].id) if hits else None
    return page is not None and fold(string) in fold(f"{page.title.text}\n{page.text.text}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--misses", action="store_true", help="list the queries whose page is not first")
    args = parser.parse_args()
    searcher, strings = Searcher(load_config(data=args.data)), pasted_strings(Pages(open_database(args.data)))

    def report(name: str, ranker: Ranker = "bm25") -> None:
        ranks = reciprocal_ranks(searcher, ranker)
        figures = (f"{mean(rank == 1 for rank in part):.2f} | {mean(part):.3f}" for part in (ranks[::2], ranks[1::2]))
        pasted = mean(has_string_first(searcher, string, ranker) for string in strings)
        print(f"| {name}", *figures, f"{pasted:.3f} |", sep=" | ")

    print(f"| {len(KNOWN)} queries | tuning: first | MRR@10 | held out: first | MRR@10 | pasted string: first |")
    print("|---" * 6 + "|")
    report("default")
    report("cosine", "cosine")
    report("jaccard", "jaccard")
    for signal in WEIGHTS:
        with without(signal):
            report(f"without {signal}")
    for (query, _), rank in zip(KNOWN, reciprocal_ranks(searcher), strict=True) if args.misses else ():
        if rank < 1:
            print(f"{query}: {rank:.2f}, after", *(hit.url for hit in searcher.search(Request(q=query, limit=1)).hits))


if __name__ == "__main__":
    main()
