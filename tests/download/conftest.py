import asyncio
import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest
import uvloop
from aiohttp.abc import AbstractResolver

from crawler_project.config import load_config
from crawler_project.frontier.messages import Lease
from spiders.download.client import Client
from spiders.download.failure import DownloadFailure


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        entry = SimpleNamespace(
            at=time.monotonic(), method=self.command, path=self.path, headers=self.headers, body=self.body
        )
        self.server.log.append(entry)
        routes = self.server.routes
        route = routes.get(self.path.partition("?")[0], routes.get("*", (404, {}, "no")))
        answer = route(self) if callable(route) else route
        if answer is None:
            self.close_connection = True
            return
        status, headers, body = answer if isinstance(answer, tuple) else (200, {}, answer)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        kind = "text/javascript" if self.path.endswith(".js") else "text/html"
        for name, value in ({"Content-Type": kind, "Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_PUT = do_CONNECT = do_GET

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    """A route is a body, a (status, headers, body), or a function of the request; `None` hangs up."""

    request_queue_size = 128

    def __init__(self, routes, tls):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes, self.log, self.connections, self.tls = routes, [], 0, tls
        self.port = self.server_address[1]
        self.site = f"127.0.0.1:{self.port}"
        self.url = f"{'https' if tls else 'http'}://{self.site}"
        self.stopping = threading.Event()

    @property
    def paths(self):
        return [entry.path for entry in self.log]

    def finish_request(self, request, address):
        self.connections += 1
        with suppress(OSError), self.tls.wrap_socket(request, server_side=True) if self.tls else request as connection:
            super().finish_request(connection, address)


@pytest.fixture
def serve():
    servers = []

    def start(routes, tls=None):
        servers.append(server := Server(routes, tls))
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        return server

    yield start
    for server in servers:
        server.stopping.set()
        server.shutdown()
        server.server_close()


class FakeResolver(AbstractResolver):
    def __init__(self, names):
        self.names = names

    async def resolve(self, host, port=0, family=socket.AF_INET):
        if host not in self.names:
            raise OSError(None, "unknown name")
        return [
            {"hostname": host, "host": ip, "port": port, "family": 0, "proto": 0, "flags": 0} for ip in self.names[host]
        ]

    async def close(self):
        pass


class Fetcher:
    """A client that tests can call without being coroutines."""

    def __init__(self, settings, names, hooks):
        Path("zhuwang.toml").write_text(settings if "delay" in settings else f"delay = 0\n{settings}")
        self.runner = asyncio.Runner(loop_factory=uvloop.new_event_loop)

        async def start():
            return Client(load_config(), FakeResolver(names), **hooks)

        self.client = self.runner.run(start())

    def get(self, url, headers={}, proxy=None, **lease):  # noqa: B006
        return self.runner.run(self.client.fetch(Lease(token=1, url=url, **{"named": True} | lease), headers, proxy))

    def get_all(self, urls):
        async def fetch():
            return await asyncio.gather(*(self.client.fetch(Lease(token=1, url=url, named=True)) for url in urls))

        return self.runner.run(fetch())

    def failure(self, url, **options):
        with pytest.raises(DownloadFailure) as caught:
            self.get(url, **options)
        return caught.value


@pytest.fixture
def fetcher():
    """Call with the text of a zhuwang.toml, and the only host names that resolve."""
    started = []

    def start(settings="", names=None, **hooks):
        started.append(Fetcher(settings, names or {}, hooks))
        return started[-1]

    yield start
    for one in started:
        with one.runner:
            one.runner.run(one.client.close())


@pytest.fixture
def browser(program, missing):
    program("chromium")
    if not find_spec("scrapy_playwright"):
        missing("scrapy-playwright")
