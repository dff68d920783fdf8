"""A seeded web on loopback: many hosts, a power-law link graph, latency and faults, and a log of every request."""

import asyncio
import itertools
import multiprocessing
import os
import random
import resource
import socket
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from multiprocessing.connection import Connection
from typing import NamedTuple

import uvloop
from aiohttp import web

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
ROBOTS = "User-agent: *\nDisallow: /private/\n"


class Request(NamedTuple):
    started: float  # on the system's monotonic clock, as is `ended`
    ended: float
    host: int
    path: str
    status: int


@dataclass
class SyntheticWeb:
    """Page `n` is on host `n % hosts`. The first are the home pages, each leading to all of its host."""

    hosts: int = 4
    pages: int = 200
    links: int = 5  # on each page, besides those that keep it all reachable
    latency: float = 0  # seconds
    faults: float = 0  # the share of pages whose first request fails
    words: int = 120
    seed: int = 1
    port: int = field(default=0, init=False)

    @cached_property
    def graph(self) -> list[list[int]]:
        """Each page's links. Most copy the target of an earlier link, which gives a power law."""
        chance = random.Random(self.seed)
        graph: list[list[int]] = [[] for _ in range(self.pages)]
        for page in range(self.hosts, self.pages):
            graph[chance.randrange(page // self.hosts) * self.hosts + page % self.hosts].append(page)
        targets: list[int] = []
        for page in chance.sample(range(self.pages), self.pages):
            for _ in range(self.links):
                targets.append(
                    chance.choice(targets) if targets and chance.random() < 0.7 else chance.randrange(self.pages)
                )
                graph[page].append(targets[-1])
            chance.shuffle(graph[page])
        return [[target for target in dict.fromkeys(links) if target != page] for page, links in enumerate(graph)]

    def address(self, host: int) -> str:
        return f"127.3.{host // 250}.{host % 250 + 1}"

    def url(self, page: int) -> str:
        return f"http://{self.address(page % self.hosts)}:{self.port}/{f'page/{page}' if page >= self.hosts else ''}"

    @property
    def seeds(self) -> list[str]:
        return [self.url(page) for page in range(self.hosts)]

    def html(self, page: int) -> str:
        chance = random.Random(f"{self.seed} {page}")
        words = ["".join(chance.choices(_SYLLABLES, k=2)) for _ in range(self.words)]
        paragraphs = "".join(f"<p>{' '.join(words[start : start + 40])}.</p>" for start in range(0, self.words, 40))
        links = "".join(f'<li><a href="{self.url(target)}">page {target}</a></li>' for target in self.graph[page])
        return (
            f"<!doctype html><title>Page {page} {words[0]}</title><article>{paragraphs}</article>"
            f'<nav><ul>{links}<li><a href="/private/{page}">private</a></li></ul></nav>'
        )

    @contextmanager
    def serving(self) -> Iterator[Log]:
        """It runs in a process of its own, so that its clock readings do not wait for the caller."""
        with socket.create_server((self.address(0), 0)) as probe:
            self.port = probe.getsockname()[1]
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("spawn").Process(target=_serve, args=(self, theirs), daemon=True)
        process.start()
        theirs.close()
        try:
            ours.recv()
            yield Log(ours, process.pid or 0)
        finally:
            process.kill()
            process.join()


class Log:
    def __init__(self, pipe: Connection, pid: int) -> None:
        self._pipe, self.pid = pipe, pid
        self._requests: list[Request] = []

    def requests(self) -> list[Request]:
        """All that have been answered so far."""
        self._pipe.send(None)
        self._requests += map(Request._make, self._pipe.recv())
        return sorted(self._requests)

    def clear(self) -> None:
        self.requests()
        self._requests.clear()

    def shortest_gap(self) -> float:
        """Between the starts of two requests to one host."""
        starts: defaultdict[int, list[float]] = defaultdict(list)
        for request in self.requests():
            starts[request.host].append(request.started)
        return min(later - earlier for each in starts.values() for earlier, later in itertools.pairwise(each))


def _serve(site: SyntheticWeb, pipe: Connection) -> None:
    log: list[tuple[float, float, int, str, int]] = []
    tries: Counter[int] = Counter()
    hosts = {f"{site.address(host)}:{site.port}": host for host in range(site.hosts)}

    def answer(host: int, path: str) -> web.Response:
        if path == "/robots.txt":
            return web.Response(text=ROBOTS)
        number = path.removeprefix("/page/")
        page = host if path == "/" else int(number) if number.isdigit() else site.pages
        if page >= site.pages or page % site.hosts != host:
            return web.Response(status=404)
        tries[page] += 1
        chance = random.Random(f"{site.seed} fault {page}")
        if tries[page] == 1 and chance.random() < site.faults:
            return web.Response(status=chance.choice([429, 500, 503]))
        return web.Response(text=site.html(page), content_type="text/html")

    async def handle(request: web.BaseRequest) -> web.Response:
        started, host = time.monotonic(), hosts[request.host]
        await asyncio.sleep(site.latency)
        response = answer(host, request.path)
        log.append((started, time.monotonic(), host, request.path, response.status))
        return response

    def report() -> None:
        try:
            pipe.recv()
        except EOFError:
            raise SystemExit from None
        pipe.send(log)
        log.clear()

    async def main() -> None:
        loop, server = asyncio.get_running_loop(), web.Server(handle, access_log=None)
        for host in range(site.hosts):
            await loop.create_server(server, site.address(host), site.port)
        loop.add_reader(pipe.fileno(), report)
        os.set_blocking(pipe.fileno(), True)  # uvloop undid this, and a long log does not fit in the pipe
        pipe.send(len(site.graph))
        await asyncio.Event().wait()

    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 65_536) if most > 0 else 10_000, most))
    uvloop.run(main())
