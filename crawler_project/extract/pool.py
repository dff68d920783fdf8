"""Extraction on every core.

Invariant: a process answers its jobs in order, so when it dies the oldest one is to blame, and only that one is lost.
"""

import asyncio
import os
import signal
import socket
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress

import msgspec

from crawler_project import children
from crawler_project.config import Config
from crawler_project.extract.jobs import Extracted, Job, frame
from crawler_project.reasons import Reason

_MAX_DEFAULT_PROCESSES = 8  # one crawling process cannot feed more
_SENT_AHEAD = 8  # keeps a process busy while the event loop is
_RESTART_PAUSE = 1  # seconds, for a process that died with nothing to do
_decode = msgspec.msgpack.Decoder(Extracted).decode

type _Task = tuple[Job, asyncio.Future[Extracted]]


class _Process:
    def __init__(self, pool: ExtractorPool) -> None:
        self.pool = pool
        self.backlog: deque[_Task] = deque()
        self.sent: deque[_Task] = deque()
        self.writer: asyncio.StreamWriter | None = None
        self._spawn()
        self.task = asyncio.create_task(self._run())

    def _spawn(self) -> None:
        self.socket, theirs = socket.socketpair()
        with theirs:
            self.child = children.start("crawler_project.extract.worker", stdin=theirs, stdout=theirs)

    def feed(self) -> None:
        """Work from the own backlog first: its sites are those whose templates this process has learned."""
        while self.writer and len(self.sent) < _SENT_AHEAD:
            backlog = self.backlog or max((other.backlog for other in self.pool.processes), key=len)
            if not backlog:
                return
            self.sent.append(task := backlog.popleft())
            self.writer.write(frame(task[0]))

    async def _run(self) -> None:
        while True:
            reader, self.writer = await asyncio.open_connection(sock=self.socket, limit=1 << 20)
            self.writer.write(frame(self.pool.config))
            with suppress(asyncio.IncompleteReadError, ConnectionError):
                while True:
                    self.feed()
                    size = int.from_bytes(await reader.readexactly(4))
                    self._answer(_decode(await reader.readexactly(size)))
            timed_out = self.end() == -signal.SIGALRM
            if self.sent:
                limit = f"it took over {self.pool.config.extract_timeout} s (`extract_timeout`)"
                self._answer(Extracted(reason=Reason.extraction, detail=limit if timed_out else "the extractor died"))
            else:
                await asyncio.sleep(_RESTART_PAUSE)
            self.backlog.extendleft(reversed(self.sent))
            self.sent.clear()
            self._spawn()

    def _answer(self, result: Extracted) -> None:
        future = self.sent.popleft()[1]
        if not future.done():
            future.set_result(result)

    def end(self) -> int:
        with suppress(ProcessLookupError):
            os.killpg(self.child.pid, signal.SIGKILL)
        if self.writer:
            self.writer.transport.abort()
        self.writer = None
        return self.child.wait()


class ExtractorPool:
    """Make and use it inside one event loop. Processes beyond the first start when there is work for them."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.size = config.extractors or min(os.process_cpu_count() or 1, _MAX_DEFAULT_PROCESSES)
        self.processes = [_Process(self)]
        self._homes: dict[str, _Process] = {}

    def extract(self, job: Job) -> asyncio.Future[Extracted]:
        if len(self.processes) < self.size and all(process.backlog for process in self.processes):
            self.processes.append(_Process(self))
            self._homes.clear()
        site = job.url.split("/", 3)[2]
        if (home := self._homes.get(site)) is None:
            home = self._homes[site] = self.processes[len(self._homes) % len(self.processes)]
        future = asyncio.get_running_loop().create_future()
        home.backlog.append((job, future))
        home.feed()
        if home.backlog:
            min(self.processes, key=lambda process: len(process.sent)).feed()
        return future

    def close(self) -> None:
        for process in self.processes:
            process.task.cancel()
            process.end()


def extract_all(config: Config, jobs: Iterable[Job]) -> Iterator[tuple[Job, Extracted]]:
    """The pool, for callers with no event loop. Results come in the order of the jobs."""
    pending: deque[_Task] = deque()
    pools: list[ExtractorPool] = []

    async def start(job: Job) -> None:
        if not pools:
            pools.append(ExtractorPool(config))
        pending.append((job, pools[0].extract(job)))

    def oldest() -> tuple[Job, Extracted]:
        job, future = pending.popleft()
        return job, loop.run_until_complete(future)

    with asyncio.Runner() as runner:
        loop = runner.get_loop()
        try:
            for job in jobs:
                loop.run_until_complete(start(job))
                room = 2 * _SENT_AHEAD * pools[0].size
                while len(pending) > room or sum(len(job.body) for job, _ in pending) > 100 << 20:
                    yield oldest()
            while pending:
                yield oldest()
        finally:
            for pool in pools:
                pool.close()
