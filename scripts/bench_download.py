"""CPU time for each download: the client and Scrapy's handler, against bare aiohttp. Needs nginx."""

import argparse
import asyncio
import socket
import subprocess
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import aiohttp
import uvloop
from scrapy import Request

from crawler_project.config import Config
from crawler_project.frontier.messages import Lease
from spiders.download.client import Client
from spiders.download.handler import DownloadHandler

AT_ONCE = 8
NGINX = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{ access_log off; client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
  scgi_temp_path .;
  server {{ listen 127.0.0.1:{port}; root .; gzip {gzip}; location / {{ try_files /a.html =404; }} }} }}"""


async def cost(fetch: Callable[[int], Awaitable[object]], count: int) -> float:
    async def work(first: int) -> None:
        for number in range(first, count, AT_ONCE):
            await fetch(number)

    started = time.process_time()
    await asyncio.gather(*map(work, range(AT_ONCE)))
    return (time.process_time() - started) / count


async def compare(origin: str, count: int) -> None:
    leases = [Lease(token=number, url=f"{origin}/{number}.html", named=True) for number in range(count)]
    requests = [Request(lease.url, meta={"lease": lease}) for lease in leases]
    crawler: Any = SimpleNamespace(spider=SimpleNamespace(config=Config()))
    session, client, handler = aiohttp.ClientSession(), Client(Config()), DownloadHandler(crawler)

    async def bare(number: int) -> bytes:
        async with session.get(leases[number].url) as response:
            return await response.read()

    ways: dict[str, Callable[[int], Awaitable[object]]] = {
        "bare aiohttp": bare,
        "client": lambda number: client.fetch(leases[number]),
        "handler": lambda number: handler.download_request(requests[number]),
    }
    rounds = [{name: await cost(fetch, count) for name, fetch in ways.items()} for _ in range(5)]
    best = {name: min(costs[name] for costs in rounds) for name in ways}
    for name, seconds in best.items():
        print(f"  {name:13} {seconds * 1e6:4.0f} µs  {seconds / best['bare aiohttp']:.2f}x")
    await asyncio.gather(session.close(), client.close(), handler.close())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path, help="an HTML file to serve")
    parser.add_argument("--requests", type=int, default=2000)
    args = parser.parse_args()
    for gzip in ("off", "on"):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        with tempfile.TemporaryDirectory() as folder:
            args.page.copy(Path(folder, "a.html"))
            Path(folder, "nginx.conf").write_text(NGINX.format(port=port, gzip=gzip))
            with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
                try:
                    while nginx.poll() is None and not Path(folder, "nginx.pid").exists():
                        time.sleep(0.02)
                    print(f"{args.page.stat().st_size:,} bytes, gzip {gzip}")
                    uvloop.run(compare(f"http://127.0.0.1:{port}", args.requests))
                finally:
                    nginx.terminate()


if __name__ == "__main__":
    main()
