#!/usr/bin/env python3
"""Load the server with wrk: during a crawl of realweb, during an index rebuild, and at rest beside stock_search.py.

    bench_load.py [--data DIR]      with a folder that holds pages already, the crawl is left out

Exits 1 if any request fails. Needs wrk, and what realweb.py needs.
"""

import argparse
import json
import random
import re
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote
from urllib.request import Request, urlopen

import rjieba
import tantivy
from realweb import realweb

ZHUWANG = [sys.executable, "-m", "crawler_project"]
REALWEB = Path(realweb.__file__).parent
EVERYDAY = ["install", "create index", "configuration file", "数据", "安装 软件包", "如何设置网络", "json", "表格"]
WRK_SCRIPT = """
local paths, at = {}, 0
function init(args) for path in io.lines(args[1]) do paths[#paths + 1] = wrk.format(nil, path) end end
function request() at = at % #paths + 1 return paths[at] end
function done(summary, latency)
  local errors = summary.errors
  print(string.format('{"requests": %d, "seconds": %f, "failed": %d, "p50_ms": %.1f, "p99_ms": %.1f}',
    summary.requests, summary.duration / 1e6, errors.connect + errors.read + errors.write + errors.status + errors.timeout,
    latency:percentile(50) / 1000, latency:percentile(99) / 1000))
end
"""


@contextmanager
def running(*command: object) -> Iterator[tuple[str, int]]:
    """Start a server whose last argument is its port. Yield its address and process id."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([*map(str, command), str(port)], stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                try:
                    urlopen(f"http://127.0.0.1:{port}/api/search?q=a").close()
                    break
                except OSError:
                    time.sleep(0.1)
            yield f"http://127.0.0.1:{port}", server.pid
        finally:
            server.terminate()


@contextmanager
def loaded(
    name: str, server: tuple[str, int], paths: list[str], scratch: Path, connections: int = 16
) -> Iterator[dict[str, Any]]:
    """wrk runs for as long as the block does. The dictionary then holds its figures."""
    (scratch / "load.lua").write_text(WRK_SCRIPT)
    (scratch / "paths").write_text("\n".join(paths))
    address, pid = server
    command = f"wrk -t1 -c{connections} -d1h --timeout 10s -s load.lua {address} -- paths".split()
    figures: dict[str, Any] = {"run": name}
    cpu_before = cpu_seconds(pid)
    with subprocess.Popen(command, cwd=scratch, stdout=subprocess.PIPE, text=True) as wrk:
        try:
            yield figures
        finally:
            wrk.send_signal(signal.SIGINT)
        figures |= json.loads(wrk.communicate()[0].splitlines()[-1])
    figures["per_second"] = round(figures["requests"] / figures["seconds"])
    figures["cpu_ms_each"] = round(1000 * (cpu_seconds(pid) - cpu_before) / figures["requests"], 2)
    print(json.dumps(figures), flush=True)


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / 100


def admin(address: str, data: Path, method: str, path: str, **body: str) -> Any:
    headers = {"Authorization": f"Bearer {(data / 'admin-token').read_text().strip()}"}
    content = json.dumps(body).encode() if body else None
    with urlopen(Request(f"{address}/api/admin/{path}", content, headers, method=method)) as reply:
        return json.load(reply)


def rebuild(address: str, data: Path) -> None:
    admin(address, data, "POST", "index/rebuild")
    while admin(address, data, "GET", "index")["status"]["rebuilding"]:
        time.sleep(1)
    time.sleep(1)  # the server changes over to the new index under load too


def crawl(address: str, data: Path, seeds: list[str]) -> dict[str, Any]:
    """Meanwhile add a document each second, and time it from the request until a search finds it."""
    command = [*ZHUWANG, "crawl", *seeds, "--data", str(data), "--delay", "0", "--per-host", "8"]
    waits: list[float] = []
    with subprocess.Popen(command, stdout=sys.stderr) as crawler:
        while crawler.poll() is None:
            word, started = f"added{len(waits)}", time.monotonic()
            admin(address, data, "POST", "documents", url=f"https://added.test/{word}", title=word)
            while not json.load(urlopen(f"{address}/api/search?q=%22{word}%22"))["total"]:
                time.sleep(0.05)
            waits.append(round(time.monotonic() - started, 2))
            time.sleep(1)
    if crawler.returncode:
        sys.exit("the crawl failed")
    return {"documents": len(waits), "searchable_p50_s": statistics.median_low(waits), "searchable_max_s": max(waits)}


def build_stock_index(pages: list[dict[str, Any]], folder: Path) -> None:
    """As stock_stack.py makes it, but of the same text that Zhuwang holds."""
    schema = tantivy.SchemaBuilder()
    for name, tokenizer in (("url", "raw"), ("title", "default"), ("body", "default")):
        schema.add_text_field(name, stored=True, tokenizer_name=tokenizer)
    folder.mkdir()
    writer = tantivy.Index(schema.build(), path=str(folder)).writer()
    for page in pages:
        title, body = (" ".join(rjieba.cut(page[part])) for part in ("title", "text"))
        writer.add_document(tantivy.Document(url=page["url"], title=title, body=body))
    writer.commit()
    writer.wait_merging_threads()


def draw_queries(pages: list[dict[str, Any]]) -> list[str]:
    """From each page, one to three words that follow each other in it."""
    chance = random.Random(0)
    queries = []
    for page in pages:
        if words := [word for word in rjieba.cut(page["text"][:3000]) if re.fullmatch(r"\w{2,}", word)]:
            start = chance.randrange(len(words))
            queries.append(" ".join(words[start : start + chance.randint(1, 3)]))
    chance.shuffle(queries)
    return list(dict.fromkeys(queries))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--seconds", type=float, default=10, help="of each run at rest")
    args = parser.parse_args()
    mixed = [f"{path}?q={quote(q)}" for q in EVERYDAY for path in ("/api/search", "/search", "/api/suggest")]
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        data = args.data or scratch / "data"
        with running(*ZHUWANG, "serve", "--data", data, "--port") as ours:
            if not args.data:
                sites = realweb.serve(realweb.site_roots(REALWEB / "sites.tsv"))
                with sites as seeds, loaded("during a crawl", ours, mixed, scratch) as run:
                    run |= crawl(ours[0], data, seeds)
                runs.append(run)
            with loaded("during a rebuild", ours, mixed, scratch) as run:
                rebuild(ours[0], data)
            runs.append(run)
            exported = subprocess.check_output([*ZHUWANG, "export", "--data", str(data)])
            pages = [json.loads(line) for line in exported.splitlines()]
            build_stock_index(pages, scratch / "stock")
            distinct = [f"/api/search?q={quote(q)}" for q in draw_queries(pages)]
            with running(sys.executable, REALWEB / "stock_search.py", scratch / "stock") as stock:
                for name, server in (("zhuwang", ours), ("stock", stock)):
                    with loaded(name, server, distinct, scratch) as run:
                        time.sleep(args.seconds)
                    runs.append(run)
    print(f"{len(pages):,} pages; {runs[-2]['per_second'] / runs[-1]['per_second']:.2f}x the requests/s of stock")
    return int(any(run["failed"] for run in runs))


if __name__ == "__main__":
    sys.exit(main())
