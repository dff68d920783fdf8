"""A Redis server and Zhuwang's processes on this machine, for tests and benchmarks."""

import itertools
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from os import environ
from pathlib import Path
from urllib.parse import quote

from redis import Redis


def wait_for[T](condition: Callable[[], T], seconds: float = 90) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"not true after {seconds} s")
        time.sleep(0.02)
    return result


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port: int = probe.getsockname()[1]
        return port


class Process(subprocess.Popen[bytes]):
    """All that it prints goes to a file."""

    def __init__(self, command: list[str], folder: Path, log: Path, env: Mapping[str, str]) -> None:
        self._log = log
        path = f"{Path(sys.executable).parent}:{environ['PATH']}"
        with log.open("wb") as file:
            super().__init__(command, cwd=folder, stdout=file, stderr=file, env={**environ, "PATH": path, **env})

    @property
    def output(self) -> str:
        return self._log.read_text()

    def wait_until_it_says(self, text: str) -> None:
        wait_for(lambda: text in self.output or self.poll() is not None)
        if text not in self.output:
            raise RuntimeError(f"{self.args!r} ended with: {self.output}")

    def end(self) -> None:
        self.kill()
        self.wait()


class LocalFleet(ExitStack):
    """On exit it ends every process that it started."""

    def __init__(self, folder: Path, *redis_options: str, password: str = "") -> None:
        super().__init__()
        self.folder, self.port = folder, free_port()
        self.url = f"redis://{f':{quote(password, safe="")}@' if password else ''}127.0.0.1:{self.port}/0"
        self.redis = Redis.from_url(self.url)
        self.callback(self.redis.close)
        self._options = ["--bind", "127.0.0.1", "--save", "", "--requirepass", password, *redis_options]
        self._numbers = itertools.count()
        (folder / "worker").mkdir(parents=True)
        self.start_redis()

    def start(self, *command: object, folder: Path | None = None, **env: str) -> Process:
        log = self.folder / f"{next(self._numbers)}.log"
        process = Process(list(map(str, command)), folder or self.folder, log, env)
        self.callback(process.end)
        return process

    def start_redis(self) -> None:
        self.server = self.start("redis-server", "--port", self.port, *self._options)
        self.server.wait_until_it_says("Ready to accept")

    def worker(self, *arguments: object, **env: str) -> Process:
        """In a folder with no settings and no data."""
        return self.start("zhuwang", "worker", "--redis", self.url, *arguments, folder=self.folder / "worker", **env)

    def workers(self, count: int, *arguments: object) -> list[Process]:
        workers = [self.worker(*arguments) for _ in range(count)]
        for worker in workers:
            worker.wait_until_it_says("Waiting for a crawl")
        return workers

    def coordinator(self, *arguments: object, folder: Path | None = None) -> Process:
        return self.start("zhuwang", "crawl", "--redis", self.url, *arguments, folder=folder)
