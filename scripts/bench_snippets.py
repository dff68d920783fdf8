#!/usr/bin/env python3
"""Time a search whose one hit has its best passage at the very end, for pages of growing size."""

import random
import tempfile
import time
from contextlib import closing

from crawler_project.config import load_config
from crawler_project.index.follower import catch_up
from crawler_project.model import Page
from crawler_project.search.model import Request
from crawler_project.search.searcher import Searcher
from crawler_project.store.database import open_database
from crawler_project.store.pages import Pages

ROUNDS = 200


def main() -> None:
    generator = random.Random(1)
    words = [*("".join(generator.choices("abcdefghij", k=6)) for _ in range(5000)), "dust", "图书馆", "的"]
    print("| Characters | CPU ms a search |\n|---|---|")
    for size in (5_000, 50_000, 500_000, 5_000_000):
        with tempfile.TemporaryDirectory() as data, closing(open_database(data)) as db:
            text = " ".join(generator.choices(words, k=size // 7)) + " The comet sheds dust."
            Pages(db).put(Page(url="https://example.org/", text=text), "user")
            catch_up(config := load_config(data=data))
            with closing(Searcher(config)) as searcher:
                request = Request(q="comet dust")
                assert "comet sheds dust" in searcher.search(request).hits[0].snippet.text
                started = time.thread_time()
                for _ in range(ROUNDS):
                    searcher.search(request)
                print(f"| {size:,} | {1000 * (time.thread_time() - started) / ROUNDS:.2f} |")


if __name__ == "__main__":
    main()
