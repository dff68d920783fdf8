#!/usr/bin/env python3
"""Time /api/search beside realweb/stock_search.py: one process each, the same distinct queries, no result cache.

    bench_search.py DATA [--stock-index DIR] [--queries N] [--wrk SECONDS]

DATA is a crawl of realweb. Without an index made by stock_stack.py, the baseline gets one of the same pages, made in
the same way. A third of the queries are titles; the rest are one to four words in a row from a page's text.
"""

import argparse
import random
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import mean, quantiles
from urllib.parse import urlencode

import rjieba
import tantivy

from crawler_project.model import Page
from crawler_project.store.database import open_database
from crawler_project.store.pages import Pages

WARM_UP = 50
WRK_SCRIPT = """
local paths, at = {}, 0
for line in io.lines("%s") do paths[#paths + 1] = line end
request = function() at = at %% #paths + 1; return wrk.format(nil, paths[at]) end
"""


def distinct_queries(pages: list[Page], count: int, seed: int = 1) -> list[str]:
    generator = random.Random(seed)
    queries: dict[str, None] = {}
    for _ in range(100 * count):
        page = generator.choice(pages)
        start = generator.randrange(len(page.text) + 1)
        words = [word for word in rjieba.cut(page.text[start : start + 80]) if word.isalnum()][1:]
        text = " ".join(words[: generator.randint(1, 4)])
        query = page.title[:60] if generator.random() < 1 / 3 else re.sub(r"(?<=[一-鿿]) (?=[一-鿿])", "", text)
        if query and len(queries) < count:
            queries[query] = None
    return list(queries)


def build_stock_index(pages: list[Page], folder: Path) -> None:
    schema = tantivy.SchemaBuilder().add_text_field("url", stored=True, tokenizer_name="raw")
    schema.add_text_field("title", stored=True).add_text_field("body", stored=True)
    folder.mkdir()
    writer = tantivy.Index(schema.build(), path=str(folder)).writer()
    for page in pages:
        title, body = (" ".join(rjieba.cut(text)) for text in (page.title, page.text))
        writer.add_document(tantivy.Document(url=page.url, title=title, body=body))
    writer.commit()
    writer.wait_merging_threads()


@contextmanager
def serving(*command: object) -> Iterator[tuple[int, int]]:
    """Run the command with a free port as its last argument. Yield the port and the process id."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([sys.executable, *map(str, command), str(port)], stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with socket.socket() as attempt:
                    if attempt.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield port, server.pid
        finally:
            server.terminate()


def cpu_seconds(process: int) -> float:
    user, system = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / 100


def timed(connection: HTTPConnection, path: str) -> float:
    started = time.perf_counter()
    connection.request("GET", path)
    reply = connection.getresponse()
    reply.read()
    if reply.status != 200:
        sys.exit(f"{path} answered {reply.status}")
    return 1000 * (time.perf_counter() - started)


def requests_per_second(port: int, script: Path, seconds: int) -> float:
    command = ["wrk", "-t1", "-c8", f"-d{seconds}s", "-s", str(script), f"http://127.0.0.1:{port}"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    if "Non-2xx" in report or "Socket errors" in report:
        sys.exit(report)
    return float(report.partition("Requests/sec:")[2].split()[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--stock-index", type=Path)
    parser.add_argument("--queries", type=int, default=2000)
    parser.add_argument("--wrk", type=int, default=10, metavar="SECONDS", help="0 skips it")
    args = parser.parse_args()
    pages = [stored.page for stored in Pages(open_database(args.data, create=False))]
    paths = [f"/api/search?{urlencode({'q': query})}" for query in distinct_queries(pages, WARM_UP + args.queries)]
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if not args.stock_index:
            build_stock_index(pages, scratch / "stock")
        stock = Path(__file__).parent / "realweb/stock_search.py", args.stock_index or scratch / "stock"
        ours = "-m", "crawler_project", "serve", "--data", args.data, "--port"
        servers = [stack.enter_context(serving(*command)) for command in (stock, ours)]
        connections = [HTTPConnection("127.0.0.1", port) for port, _ in servers]
        for path in paths[:WARM_UP]:
            for connection in connections:
                timed(connection, path)
        before = [cpu_seconds(process) for _, process in servers]
        times = list(zip(*([timed(each, path) for each in connections] for path in paths[WARM_UP:]), strict=True))
        used = [cpu_seconds(process) - start for (_, process), start in zip(servers, before, strict=True)]
        table = {
            "mean, ms": [mean(each) for each in times],
            "p50, ms": [quantiles(each, n=100)[49] for each in times],
            "p99, ms": [quantiles(each, n=100)[98] for each in times],
            "server CPU, ms a query": [1000 * seconds / len(times[0]) for seconds in used],
        }
        if args.wrk:
            (scratch / "paths").write_text("\n".join(paths))
            (scratch / "wrk.lua").write_text(WRK_SCRIPT % (scratch / "paths"))
            table["wrk, requests/s"] = [requests_per_second(port, scratch / "wrk.lua", args.wrk) for port, _ in servers]
    print(f"| {len(times[0]):,} queries, {len(pages):,} pages | stock | zhuwang | zhuwang / stock |\n|---|---|---|---|")
    for name, (theirs, own) in table.items():
        print(f"| {name} | {theirs:.2f} | {own:.2f} | {own / theirs:.2f} |")


if __name__ == "__main__":
    main()
