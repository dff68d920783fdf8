#!/usr/bin/env python3
"""Crawl to searchable on real sites, against stock_stack.py: whole process against whole process.

    bench_crawl.py                                   the sites of realweb/sites.tsv
    bench_crawl.py --sites OTHER.tsv                 other Debian packages: a name, a tab and a folder on each line
    bench_crawl.py --small-sites 250 --saved DIR     sites of 5 pages each, from the saved pages and the sites

It also tells the memory and disk used, how much of trafilatura's text is kept, how many pages a word from a site's menu
matches, and what it costs to revisit it all unchanged. Needs what realweb.py needs.
"""

import argparse
import json
import random
import re
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import rjieba
import trafilatura
from bench_templates import share_kept
from measuring import IMPOLITE, SCRIPTS, ZHUWANG, Run, disk_use, exported, hardware, parser_for, report, timed
from real_pages import MAX_SMALL_SITES, REALWEB_SITES, saved_pages, site_roots, write_small_sites
from realweb import realweb
from selectolax.lexbor import LexborHTMLParser

from crawler_project.config import load_config
from crawler_project.extract.decoding import decode
from crawler_project.search.model import Request
from crawler_project.search.searcher import Searcher

_MENU_SAMPLE = 20  # pages of each site


def words_of(text: str) -> set[str]:
    return {word for word in rjieba.cut(text.lower()) if re.fullmatch(r"[a-z]{4,}|[\u4e00-\u9fff]{2,}", word)}


def menu_words(pages: list[bytes]) -> list[str]:
    """Those in the links of nearly all of these pages, and in trafilatura's title and text of nearly none."""
    in_links: Counter[str] = Counter()
    in_body: Counter[str] = Counter()
    for page in pages:
        tree = LexborHTMLParser(html := decode(page, "text/html")[0])
        in_links.update(words_of(" ".join(link.text(separator=" ") for link in tree.css("a"))))
        in_body.update(words_of(" ".join([trafilatura.extract(html) or "", *(t.text() for t in tree.css("title"))])))
    return sorted(word for word, count in in_links.items() if count >= 0.9 * len(pages) >= 9 * in_body[word])


def report_text(data: Path, rows: list[dict[str, Any]], roots: dict[str, Path], sample_size: int) -> None:
    chance = random.Random(0)
    files = {row["url"]: roots[(url := urlsplit(row["url"])).netloc] / unquote(url.path[1:]) for row in rows}
    files = {url: file for url, file in files.items() if file.suffix == ".html" and file.is_file()}
    sample = chance.sample(sorted(files), min(sample_size, len(files)))
    report("text kept", **share_kept(rows, {url: files[url].read_bytes() for url in sample}))
    shares = []
    with closing(Searcher(load_config(data=str(data)))) as searcher:
        for site in roots:
            own = [file for url, file in sorted(files.items()) if urlsplit(url).netloc == site]
            if len(own) >= _MENU_SAMPLE:
                every = searcher.search(Request(site=site)).total
                for word in menu_words([file.read_bytes() for file in chance.sample(own, _MENU_SAMPLE)]):
                    shares.append((searcher.search(Request(q=word, site=site)).total / every, word, site))
    if shares:
        worst, word, site = max(shares)
        median = sorted(shares)[len(shares) // 2][0]
        report("menu words", words=len(shares), median_share_matched=median, worst_share=worst, worst=f"{word} {site}")


class AccessLog:
    def __init__(self, path: Path) -> None:
        self.path, self._read = path, 0

    def since_last(self) -> dict[str, int]:
        lines = self.path.read_text().splitlines()[self._read :]
        self._read += len(lines)
        return {"requests": len(lines), "body_bytes": sum(int(line.split()[3]) for line in lines)}


def compare(roots: list[Path], scratch: Path, args: argparse.Namespace) -> None:
    data, log, seeds_file = args.data or scratch / "data", AccessLog(scratch / "access.log"), scratch / "seeds.txt"

    def crawl(*options: str) -> Run:
        return timed(*ZHUWANG, "crawl", "--seeds", seeds_file, "--data", data, *IMPOLITE, *options, cwd=scratch)

    with realweb.serve(roots, log.path) as seeds:
        seeds_file.write_text("\n".join(seeds))
        ours, traffic, disk, rows = crawl(), log.since_last(), disk_use(data), exported(data)
        report("zhuwang", pages=len(rows), pages_per_s=len(rows) / ours.seconds, **ours.figures(), **traffic)
        report("disk per page", **{part: size // len(rows) for part, size in disk.items()})
        for number in range(1, args.revisits + 1):
            again = crawl("--recrawl", "all")
            report(
                f"revisit {number}",
                seconds=again.seconds,
                share_of_time=again.seconds / ours.seconds,
                share_of_bytes=log.since_last()["body_bytes"] / traffic["body_bytes"],
                disk_against_first=sum(disk_use(data).values()) / sum(disk.values()),
            )
        if args.sample:
            report_text(data, rows, {urlsplit(s).netloc: r for s, r in zip(seeds, roots, strict=True)}, args.sample)
        if not args.no_stock:
            stock = timed(
                sys.executable, SCRIPTS / "realweb/stock_stack.py", seeds_file, args.stock_index or scratch / "stock"
            )
            pages = json.loads(stock.output)["pages"]
            report("stock", pages=pages, pages_per_s=pages / stock.seconds, **stock.figures(), **log.since_last())
            report("against stock", speed=stock.seconds / ours.seconds, by_cpu=stock.cpu_seconds / ours.cpu_seconds)


def main() -> None:
    parser = parser_for(__doc__)
    add = parser.add_argument
    add("--sites", type=Path, default=REALWEB_SITES, metavar="FILE")
    add("--small-sites", type=int, choices=range(1, MAX_SMALL_SITES + 1), metavar="N")
    add("--saved", type=Path, nargs="+", default=[], metavar="DIR", help="with .html or .html.gz files below it")
    add("--revisits", type=int, default=3, metavar="N")
    add("--sample", type=int, default=600, metavar="N", help="pages to compare with trafilatura; 0 for none")
    add("--no-stock", action="store_true", help="leave out the baseline, which takes most of the time")
    add("--data", type=lambda text: Path(text).absolute(), metavar="DIR", help="a new folder to keep the crawl in")
    add("--stock-index", type=Path, metavar="DIR", help="a new folder to keep the baseline's index in")
    args = parser.parse_args()
    if args.data and args.data.exists():
        parser.error(f"{args.data} exists, and the crawl must start from nothing")
    report("hardware", machine=hardware())
    with tempfile.TemporaryDirectory() as scratch:
        roots = site_roots(args.sites)
        if args.small_sites:
            roots = write_small_sites(Path(scratch, "sites"), args.small_sites, roots, saved_pages(args.saved))
        compare(roots, Path(scratch), args)


if __name__ == "__main__":
    main()
