#!/usr/bin/env python3
"""nDCG@10 on judged collections, for the default ranker, the other two, and the default without each signal.

    bench_relevance.py DATA/cmrc2018 DATA/scifact ... [--signals]

Each folder has corpus.jsonl, queries.jsonl and qrels.tsv. The queries are those that score.py takes. Every second one
was used to tune the weights; "held out" is the others.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from urllib.parse import quote

from score import gain, rows

from crawler_project.config import load_config
from crawler_project.search.model import Ranker, Request
from crawler_project.search.ranking import WEIGHTS
from crawler_project.search.searcher import Searcher

type Judged = list[tuple[str, dict[str, int]]]  # each query, with its grades by URL


def url(identifier: str) -> str:
    return f"https://corpus.test/{quote(identifier, safe='')}"


def judged_queries(folder: Path) -> Judged:
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    for line in (folder / "qrels.tsv").read_text().splitlines()[1:]:
        query, document, grade = line.split("\t")
        grades[query][url(document)] = int(grade)
    found = [(row["text"], grades[row["_id"]]) for row in rows((folder / "queries.jsonl").read_bytes())]
    found = [query for query in found if any(query[1].values())]
    return found[:: max(1, len(found) // 1000)]


def load(folder: Path, data: Path) -> Searcher:
    documents = [row for row in rows((folder / "corpus.jsonl").read_bytes()) if row["title"] or row["text"]]
    lines = (json.dumps({"url": url(row["_id"]), "title": row["title"], "text": row["text"]}) for row in documents)
    command = [sys.executable, "-m", "crawler_project", "import", "-", "--data", str(data)]
    subprocess.run(command, input="\n".join(lines).encode(), check=True, stderr=subprocess.DEVNULL)
    return Searcher(load_config(data=data))


def ndcg(searcher: Searcher, queries: Judged, ranker: Ranker = "bm25") -> float:
    return mean(
        gain([grades.get(hit.url, 0) for hit in searcher.search(Request(q=query, ranker=ranker)).hits])
        / gain(sorted(grades.values(), reverse=True))
        for query, grades in queries
    )


@contextmanager
def without(signal: str) -> Iterator[None]:
    weight, WEIGHTS[signal] = WEIGHTS[signal], 0
    yield
    WEIGHTS[signal] = weight


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--signals", action="store_true", help="also leave out each signal in turn")
    args = parser.parse_args()
    table: dict[str, list[float]] = defaultdict(list)
    for folder in args.folders:
        with tempfile.TemporaryDirectory() as scratch:
            searcher, queries = load(folder, Path(scratch)), judged_queries(folder)
            held_out = queries[1::2]
            table["all queries"].append(ndcg(searcher, queries))
            table["held out"].append(ndcg(searcher, held_out))
            table["held out, cosine"].append(ndcg(searcher, held_out, "cosine"))
            table["held out, jaccard"].append(ndcg(searcher, held_out, "jaccard"))
            for signal in WEIGHTS if args.signals else ():
                with without(signal):
                    table[f"held out, without {signal}"].append(ndcg(searcher, held_out))
    print("| nDCG@10", *(folder.name for folder in args.folders), "mean |", sep=" | ")
    print("|---" * (len(args.folders) + 2) + "|")
    for name, scores in table.items():
        print(f"| {name}", *(f"{score:.4f}" for score in [*scores, mean(scores)]), sep=" | ", end=" |\n")


if __name__ == "__main__":
    main()
