"""`zhuwang import` against bare tantivy, each a whole process on the same JSON Lines file. Needs Linux.

    python scripts/bench_import.py CORPUS.jsonl... [--rows N] [--sentences N]

Rows are made of sentences from the corpora, which have a `text` on each line. There are two baselines, and neither
checks rows, stores them or groups duplicates:
- same fields: tantivy is given the very documents that Zhuwang's index holds. This is the one to compare with.
- title and text: just those two fields, cut by jieba, as the least that any search over these rows needs.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Run(NamedTuple):
    wall: float
    cpu: float
    memory: list[int]  # each process's peak of private memory in MB, the first being the command's own


def write_rows(corpora: list[Path], target: Path, count: int, length: int) -> None:
    rng = random.Random(1)
    pools = []
    for path in corpora:
        texts = (json.loads(line)["text"] for line in path.read_bytes().splitlines())
        pools.append([part for text in texts for part in re.split(r"(?<=[。！？])|(?<=\. )", text) if len(part) > 10])
    pools = [pool for pool in pools if pool]  # a corpus may have titles alone
    with target.open("w", encoding="utf-8") as file:
        for number in range(count):
            title, *body = rng.choices(rng.choice(pools), k=1 + rng.randint(1, 2 * length - 1))
            row = {
                "url": f"https://site{number % 200}.example.org/news/{number}.html",
                "title": title[:40],
                "text": "".join(body),
                "published": f"{2015 + number % 10}-{1 + number % 12:02}-{1 + number % 28:02}",
            }
            print(json.dumps(row, ensure_ascii=False), file=file)


def index_same_fields(rows: Path, folder: Path) -> None:
    from crawler_project.index import schema
    from crawler_project.index.analyser import Analyser
    from crawler_project.index.documents import page_document
    from crawler_project.model import Page, StoredPage

    writer, analyser = schema.create_index(schema.PAGES, folder).writer(), Analyser()
    with rows.open("rb") as file:
        for id, line in enumerate(file, 1):
            writer.add_document(page_document(StoredPage(id, Page(**json.loads(line)), "user", 0, id), "", analyser))
    writer.commit()
    writer.wait_merging_threads()


def index_title_and_text(rows: Path, folder: Path) -> None:
    import rjieba
    import tantivy

    builder = tantivy.SchemaBuilder().add_text_field("url", stored=True, tokenizer_name="raw")
    for name in ("title", "text"):
        builder.add_text_field(name, stored=True, tokenizer_name="en_stem")
    folder.mkdir()
    writer = tantivy.Index(builder.build(), str(folder)).writer()
    with rows.open("rb") as file:
        for row in map(json.loads, file):
            title, text = (
                row[name] if row[name].isascii() else " ".join(rjieba.cut(row[name])) for name in ("title", "text")
            )
            writer.add_document(tantivy.Document(url=row["url"], title=title, text=text))
    writer.commit()
    writer.wait_merging_threads()


BASELINES = {"same fields": index_same_fields, "title and text": index_title_and_text}


def timed(*arguments: str | Path) -> Run:
    started = time.monotonic()
    child = subprocess.Popen([sys.executable, *arguments], stderr=subprocess.DEVNULL)
    peaks: Counter[str] = Counter()
    while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
        with suppress(OSError):
            for pid in [str(child.pid), *Path(f"/proc/{child.pid}/task/{child.pid}/children").read_text().split()]:
                private = Path(f"/proc/{pid}/status").read_text().partition("RssAnon:")[2].split()
                peaks[pid] = max(peaks[pid], int(private[0]) // 1024 if private else 0)
        time.sleep(0.02)
    child.returncode = ended[1]
    if child.returncode:
        sys.exit(f"failed: {arguments}")
    return Run(time.monotonic() - started, ended[2].ru_utime + ended[2].ru_stime, list(peaks.values()))


def megabytes(path: Path, pattern: str) -> float:
    return sum(file.stat().st_size for file in path.glob(pattern) if file.is_file()) / 1e6


def main() -> None:
    if sys.argv[1:2] == ["--baseline"]:
        BASELINES[sys.argv[2]](*map(Path, sys.argv[3:]))
        return
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--rows", type=int, default=50_000)
    parser.add_argument("--sentences", type=int, default=10, help="in a row's text, on average")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        rows, data = Path(name, "rows.jsonl"), Path(name, "data")
        write_rows(args.corpora, rows, args.rows, args.sentences)
        print(f"{args.rows:,} rows, {rows.stat().st_size / 1e6:.0f} MB")
        runs = []
        for label in ("import", "the same again"):
            runs.append(run := timed("-m", "crawler_project", "import", rows, "--data", data))
            print(
                f"{label}: {run.wall:.1f} s, {run.cpu:.1f} CPU-s, {args.rows / run.wall:,.0f} rows/s;"
                f" memory {' + '.join(map(str, run.memory))} MB;"
                f" store {megabytes(data, 'store.*'):.1f} MB, index {megabytes(data, 'index/**'):.1f} MB"
            )
        for label in BASELINES:
            run = timed(__file__, "--baseline", label, rows, Path(name, label))
            print(
                f"bare tantivy, {label}: {run.wall:.1f} s, {run.cpu:.1f} CPU-s;"
                f" import takes {runs[0].wall / run.wall:.2f}x the time and {runs[0].cpu / run.cpu:.2f}x the CPU"
            )


if __name__ == "__main__":
    main()
