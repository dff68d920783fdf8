#!/usr/bin/env python3
"""Load the server with wrk during a crawl of realweb, and then during a rebuild of the index.

The load is searches, results pages and suggestions in equal parts. During the crawl a document is added each second,
and timed from its request until a search finds it. Exits 1 if a request fails.
Needs wrk, and what realweb.py needs.
"""

import json
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

from bench_search import serving
from measuring import ENVIRONMENT, IMPOLITE, ZHUWANG, parser_for, report
from real_pages import site_roots
from realweb import realweb

QUERIES = ["install", "create index", "configuration file", "json", "数据", "安装 软件包", "如何设置网络", "表格"]
PATHS = [f"{path}?q={quote(query)}" for query in QUERIES for path in ("/api/search", "/search", "/api/suggest")]
WRK_SCRIPT = """
local paths, at = {"PATHS"}, 0
function request() at = at % #paths + 1 return wrk.format(nil, paths[at]) end
function done(summary, latency)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  print(string.format('{"seconds": %f, "requests": %d, "failed": %d, "p50_ms": %f, "p99_ms": %f}',
    summary.duration / 1e6, summary.requests, failed, latency:percentile(50) / 1000, latency:percentile(99) / 1000))
end
""".replace("PATHS", '", "'.join(PATHS))


class Server:
    def __init__(self, port: int, data: Path) -> None:
        self.address = f"http://127.0.0.1:{port}"
        self.data = data
        self._opener = build_opener(ProxyHandler({}))
        self._opener.open(f"{self.address}/healthz").close()
        self._headers = {"Authorization": f"Bearer {(data / 'admin-token').read_text().strip()}"}

    def call(self, method: str, path: str, **body: str) -> Any:
        content = json.dumps(body).encode() if body else None
        with self._opener.open(Request(f"{self.address}/api/{path}", content, self._headers, method=method)) as reply:
            return json.load(reply)


def crawl(server: Server) -> dict[str, Any]:
    waits: list[float] = []
    with realweb.serve(site_roots()) as seeds:
        command = [*ZHUWANG, "crawl", *seeds, "--data", str(server.data), *IMPOLITE]
        with subprocess.Popen(command, stdout=sys.stderr, env=ENVIRONMENT) as crawler:
            while crawler.poll() is None:
                word, started = f"added{len(waits)}", time.monotonic()
                server.call("POST", "admin/documents", url=f"https://added.test/{word}", title=word)
                while not server.call("GET", f"search?q=%22{word}%22")["total"]:
                    time.sleep(0.05)
                waits.append(time.monotonic() - started)
                time.sleep(1)
    if crawler.returncode:
        sys.exit("the crawl failed")
    return {"documents": len(waits), "searchable_p50_s": statistics.median(waits), "searchable_max_s": max(waits)}


def rebuild(server: Server) -> dict[str, Any]:
    server.call("POST", "admin/index/rebuild")
    while (status := server.call("GET", "admin/index")["status"])["rebuilding"]:
        time.sleep(1)
    time.sleep(1)  # the server changes over to the new index under load too
    return {"pages": status["pages"]}


def under_load(work: Callable[[Server], dict[str, Any]], server: Server, connections: int) -> dict[str, Any]:
    if not connections:
        return work(server)
    script = server.data.with_name("load.lua")
    script.write_text(WRK_SCRIPT)
    command = ["wrk", "-t1", f"-c{connections}", "-d1h", "--timeout", "10s", "-s", str(script), server.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
        try:
            figures = work(server)
        finally:
            wrk.send_signal(signal.SIGINT)
        figures.update(json.loads(wrk.communicate()[0].splitlines()[-1]))
    return figures


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--connections", type=int, default=16, help="wrk's; 0 times the documents with no load")
    connections = parser.parse_args().connections
    failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "data")
        with serving("-m", "crawler_project", "serve", "--data", data, "--port") as (port, _):
            server = Server(port, data)
            for work in (crawl, rebuild):
                figures = under_load(work, server, connections)
                report(f"serving during a {work.__name__}", connections=connections, **figures)
                failed += figures.get("failed", 0)
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
