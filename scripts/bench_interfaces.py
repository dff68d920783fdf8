#!/usr/bin/env python3
"""Times every `zhuwang` command from start to exit, `scrapy crawl`, a worker, and every route and page of the server.

    bench_interfaces.py --shared DIR [--sizes small large]

Small is 30 real pages and 100 rows. Large is the documentation of Git, SQLite and Django, which nothing was tuned on,
with all the saved pages and documents, and 20,000 rows. Exits 1 if a command or an API operation was missed.
"""

import json
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from urllib.parse import urlencode

from bench_search import serving
from local_fleet import LocalFleet, wait_for
from measuring import IMPOLITE, SCRIPTS, ZHUWANG, hardware, parser_for, report, timed
from real_pages import Sentences, saved_pages, site_roots, write_small_sites
from realweb import realweb

from crawler_project.cli.main import COMMANDS
from crawler_project.store.database import open_database
from search_service.api.routes import OPERATIONS
from search_service.console.screens import SCREENS

OTHER_SITES = SCRIPTS / "realweb/other_sites.tsv"
QUERIES = [
    "data",
    "create table index",
    "中国 大学",
    '"the first" -file',
    "datbase",
    "zhongguo",
    "如何提高速度",
]
NOTE = "https://notes.example.org/{}"
DOCUMENTS = (".pdf", ".docx", ".xlsx", ".pptx")
EXAMPLES = "topics-thucnews/dev.jsonl"


class Inputs(NamedTuple):
    seeds: Path
    rows: Path
    documents: Path  # a folder of PDFs and Office files
    examples: Path  # for `train`


def report_start_up(data: Path) -> None:
    commands = {
        "import scrapy": [sys.executable, "-c", "import scrapy"],
        "--help": [*ZHUWANG, "--help"],
        "status": [*ZHUWANG, "status", "--data", str(data)],
    }
    rounds = [[timed(*command).seconds for command in commands.values()] for _ in range(9)]
    scrapy, help, status = map(median, zip(*rounds, strict=True))
    report("start-up", scrapy_s=scrapy, help_s=help, status_s=status, help=scrapy / help, status=scrapy / status)


def commands(inputs: Inputs, page: str) -> Iterator[Sequence[object]]:
    """In an order in which each can run on what the first crawl left."""
    yield ["crawl", *IMPOLITE]
    yield ["crawl", "--recrawl", "all", *IMPOLITE]
    yield from (["status"], ["why", page], ["dead-links"], ["removals"], ["inspect", page])
    yield from (["search", query] for query in QUERIES[1:5])
    yield from (["export", "--output", f"export.{kind}"] for kind in ("jsonl", "csv", "warc.gz"))
    yield from (["import", path] for path in (inputs.rows, inputs.documents))
    yield ["import", "export.warc.gz", "--data", "from-warc"]
    yield ["doc", "add", NOTE.format(0), "--text", "蜘蛛 silk"]
    yield from (["doc", action, NOTE.format(0)] for action in ("show", "delete", "block", "unblock"))
    yield from (["reindex"], ["reextract"], ["backup", "backup"], ["train", inputs.examples])
    yield ["search", QUERIES[0], "--data", "backup"]  # a backup has no index, so this builds it
    yield ["forget", page.split("/")[2], "--data", "backup"]


def requests(page: dict[str, Any], number: int) -> Iterator[tuple[str, str, dict[str, Any]]]:
    q, note = {"q": QUERIES[number % len(QUERIES)]}, {"url": NOTE.format(number)}
    for path in ("/api/search", "/api/suggest", "/search", "/embed", "/feed", "/opensearch-suggest"):
        yield "GET", path, q
    for path in ("/api/similar", "/api/cached", "/similar", "/cached"):
        yield "GET", path, {"id": page["id"]}
    for path in ("/", "/opensearch.xml", "/healthz", "/metrics", "/api/openapi.json", "/static/search.css"):
        yield "GET", path, {}
    yield from (("GET", f"/admin/{screen}", {"url": page["url"]} if screen == "document" else {}) for screen in SCREENS)
    for name in ("status", "crawls", "dead-links", "removals", "pages", "blocked", "rules", "index", "queries"):
        yield "GET", f"/api/admin/{name}", {}
    yield "GET", "/api/admin/why", {"url": page["url"]}
    yield "POST", "/api/admin/documents", note | {"text": "蜘蛛 silk"}
    yield "PATCH", "/api/admin/documents", note | {"title": "Silk"}
    yield from ((method, "/api/admin/documents", note) for method in ("GET", "DELETE"))
    yield from ((method, "/api/admin/blocked", note) for method in ("POST", "DELETE"))
    yield "POST", "/api/admin/rules/synonyms", {"words": [f"web{number}", f"net{number}"]}
    yield "POST", "/api/admin/rules/pins", {"query": f"web{number}", "urls": [page["url"]]}


class Client:
    def __init__(self, port: int, token: str) -> None:
        self.connection, self.headers = HTTPConnection("127.0.0.1", port), {"Authorization": f"Bearer {token}"}
        self.times: dict[str, list[float]] = {}

    def call(self, method: str, path: str, values: dict[str, Any]) -> Any:
        body = json.dumps(values) if method in ("POST", "PATCH") else None
        started = time.perf_counter()
        self.connection.request(method, path if body else f"{path}?{urlencode(values)}", body, self.headers)
        content = (reply := self.connection.getresponse()).read()
        self.times.setdefault(f"{method} {path}", []).append(1000 * (time.perf_counter() - started))
        if reply.status != 200:
            sys.exit(f"{method} {path} answered {reply.status}: {content[:300]!r}")
        return json.loads(content) if path.startswith("/api/") else None

    def finds(self, query: str) -> Any:
        return self.call("GET", "/api/search", {"q": query})["hits"]


def time_server(size: str, data: Path, seed: str) -> set[str]:
    started = time.perf_counter()
    with serving(*ZHUWANG[1:], "serve", "--data", data, "--port") as (port, _):
        page = Client(port, "").finds(QUERIES[0])[0]
        report("zhuwang serve, to its first answer", size=size, seconds=time.perf_counter() - started)
        client = Client(port, (data / "admin-token").read_text().strip())
        for number in range(2 * len(QUERIES)):
            for request in requests(page, number):
                client.call(*request)
        # These change too much to be repeated.
        client.call("POST", "/api/admin/crawls", {"seeds": [seed], "recrawl": "all"})
        wait_for(lambda: client.call("GET", "/api/admin/crawls", {})["runs"][0]["state"] == "running")
        for action in ("pause", "resume", "stop"):
            client.call("POST", f"/api/admin/crawls/{action}", {})
        with closing(open_database(data)) as db:
            db.execute("REPLACE INTO removals SELECT id, site, 1 FROM pages WHERE site = ?", (seed.split("/")[2],))
        client.call("POST", "/api/admin/removals/confirm", {"site": seed.split("/")[2]})
        rule = client.call("POST", "/api/admin/rules/categories", {"name": "Web", "keywords": ["web"]})
        client.call("DELETE", "/api/admin/rules", rule)
        client.call("POST", "/api/admin/index/rebuild", {})
    for route, times in client.times.items():
        report(route, size=size, median_ms=median(times), worst_ms=max(times))
    return set(client.times)


def time_other_crawls(size: str, inputs: Inputs, folder: Path) -> None:
    arguments = ["-a", f"seeds={inputs.seeds}", "-a", "delay=0", "-a", "per_host=8", "-s", f"DATA_DIR={folder}/scrapy"]
    run = timed(sys.executable, "-m", "scrapy", "crawl", "web", *arguments, cwd=SCRIPTS.parent)
    report("scrapy crawl web", size=size, **run.figures())
    with LocalFleet(folder / "fleet") as fleet:
        started = time.perf_counter()
        fleet.workers(1)
        ready = time.perf_counter() - started
        run = timed(*ZHUWANG, "crawl", "--seeds", inputs.seeds, "--redis", fleet.url, *IMPOLITE, cwd=fleet.folder)
        report("zhuwang worker, and its crawl", size=size, seconds=run.seconds, seconds_to_start=ready)
    started = time.perf_counter()
    up = "up", "--seeds", inputs.seeds, *IMPOLITE, "--data", folder / "up"
    with serving(*ZHUWANG[1:], *up, "--port") as (port, _):
        client = Client(port, "")
        wait_for(lambda: client.finds(QUERIES[0]))
        report("zhuwang up, to its first result", size=size, seconds=time.perf_counter() - started)


def time_all(size: str, inputs: Inputs, folder: Path) -> set[str]:
    """Returns the names of the commands and routes that it timed."""
    seed = inputs.seeds.read_text().split()[0]
    done = {"serve", "up", "worker"}

    def run(*arguments: object) -> str:
        result = timed(*ZHUWANG, *arguments, cwd=folder)
        words = [word.name if isinstance(word, Path) else str(word) for word in arguments if word not in IMPOLITE]
        report(" ".join(["zhuwang", *words]), size=size, **result.figures())
        done.add(words[0])
        return result.output

    run("crawl", "--seeds", inputs.seeds, *IMPOLITE)
    rows = list(map(json.loads, run("export").split("\n")[:-1]))
    report("pages crawled", size=size, pages=len(rows))
    for arguments in commands(inputs, rows[len(rows) // 2]["url"]):
        run(*arguments)
    report_start_up(folder / "zhuwang-data")
    time_other_crawls(size, inputs, folder)
    return done | time_server(size, folder / "zhuwang-data", seed)


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--shared", type=Path, required=True, metavar="DIR", help="the saved pages and corpora")
    parser.add_argument("--sizes", nargs="+", choices=("small", "large"), default=["small", "large"])
    args = parser.parse_args()
    report("hardware", machine=hardware())
    shared, other_roots = args.shared.absolute(), site_roots(OTHER_SITES)
    sentences, saved, done = Sentences([], shared), saved_pages([shared]), set()
    files = sorted(file for root in (shared, realweb.CACHE) for file in root.rglob("*") if file.suffix in DOCUMENTS)
    for size in args.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            folder, is_large = Path(scratch), size == "large"
            inputs = Inputs(folder / "seeds.txt", folder / "rows.jsonl", folder / "documents", shared / EXAMPLES)
            sentences.write_rows(inputs.rows, range(20_000 if is_large else 100))
            inputs.documents.mkdir()
            for file in files if is_large else files[:1]:
                shutil.copy(file, inputs.documents)
            roots = write_small_sites(folder / "sites", 60 if is_large else 6, [], saved)
            with realweb.serve(other_roots + roots if is_large else roots) as seeds:
                inputs.seeds.write_text("\n".join(seeds))
                done |= time_all(size, inputs, folder)
    if missed := {*COMMANDS, *(f"{operation.method} {operation.path}" for operation in OPERATIONS)} - done:
        report("not timed", names=sorted(missed))
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
