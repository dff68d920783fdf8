#!/usr/bin/env python3
"""How fast site templates are, and how much of trafilatura's own output they keep.

    bench_templates.py FOLDER... [--sample 100]

Each folder is one site's saved pages. All are extracted in one process, as a crawl's worker would; a sample of each
site is then given to plain trafilatura. Prints one JSON line for each site, and one for all.
"""

import argparse
import json
import random
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import trafilatura
from score import TOKEN, shingles

from crawler_project.config.root import Config
from crawler_project.extract.decoding import decode
from crawler_project.extract.html.page import HtmlExtractor
from crawler_project.extract.html.parsing import parse

type Row = Mapping[str, Any]


def share_kept(rows: Iterable[Row], html_of: Mapping[str, str | bytes]) -> dict[str, float]:
    """The share of trafilatura's words that are in the rows' `text`: of all of them, and the mean by page.

    A Han character is a word. `kept_in_order` counts runs of four words instead, so it also falls wherever our text has
    something, such as a heading, that trafilatura dropped. Rows whose URL is not in `html_of` are passed over.
    """
    words, runs = [], []
    for row in rows:
        html = html_of.get(row["url"])
        theirs = getattr(trafilatura.bare_extraction(html), "text", "") if html else ""
        if their_runs := shingles(theirs):
            their_words, our_words = (Counter(TOKEN.findall(text)) for text in (theirs, row["text"]))
            words.append(((their_words & our_words).total(), their_words.total()))
            runs.append(((their_runs & shingles(row["text"])).total(), their_runs.total()))
    return {
        "compared": len(words),
        "kept": _share(words),
        "kept_by_page": round(sum(kept / total for kept, total in words) / max(1, len(words)), 4),
        "kept_in_order": _share(runs),
    }


def _share(counts: list[tuple[int, int]]) -> float:
    return round(sum(kept for kept, _ in counts) / max(1, sum(total for _, total in counts)), 4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--sample", type=int, default=100, help="pages of each site to compare with trafilatura")
    args = parser.parse_args()
    extractor, chooser = HtmlExtractor(Config()), random.Random(0)
    all_rows: list[Row] = []
    all_html: dict[str, str | bytes] = {}
    all_seconds = 0.0
    for number, folder in enumerate(args.folders):
        files = [file for file in sorted(folder.rglob("*.html")) if file.is_file()]
        bodies = {f"http://site{number}.test/{file.relative_to(folder)}": file.read_bytes() for file in files}
        rows: list[Row] = []
        started, before = time.process_time(), extractor.counts["template"]
        for url, body in bodies.items():
            html = decode(body, "text/html")[0]
            rows.append({"url": url, "text": extractor.extract(url, html, parse(html)).text})
        seconds = time.process_time() - started
        sample = dict(chooser.sample(list(bodies.items()), min(args.sample, len(bodies))))
        _report(str(folder), rows, sample, seconds, extractor.counts["template"] - before)
        all_rows += rows
        all_html |= sample
        all_seconds += seconds
    _report("all", all_rows, all_html, all_seconds, extractor.counts["template"])


def _report(site: str, rows: list[Row], sample: Mapping[str, str | bytes], seconds: float, by_template: int) -> None:
    speed = {"pages": len(rows), "by_template": by_template, "cpu_ms_a_page": round(1000 * seconds / len(rows), 2)}
    print(json.dumps({"site": site} | speed | share_kept(rows, sample)), flush=True)


if __name__ == "__main__":
    main()
