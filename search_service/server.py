"""Runs the app on a listening socket. As a program, it is one more worker on its parent's socket."""

import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
import uvicorn

from crawler_project import children
from crawler_project.config import Config
from search_service.app import create_app
from search_service.protocol import JoiningProtocol

SHUTDOWN_SECONDS = 5


def create_server(config: Config) -> uvicorn.Server:
    options = uvicorn.Config(
        create_app(config),
        loop="uvloop",
        http=JoiningProtocol,
        ws="none",
        log_level="warning",
        access_log=False,  # it would hold visitors' addresses and queries
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(options)


@contextmanager
def stopped_by_signals(server: uvicorn.Server) -> Iterator[None]:
    """uvicorn raises its signal again once it has stopped, which would skip the caller's clean-up."""
    before = {number: signal.signal(number, server.handle_exit) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def extra_workers(config: Config, listener: socket.socket, count: int) -> Iterator[None]:
    descriptor = listener.fileno()
    workers = [
        children.start(__name__, str(descriptor), pass_fds=[descriptor], stdin=subprocess.PIPE) for _ in range(count)
    ]
    try:
        for worker in workers:
            assert worker.stdin
            with worker.stdin:
                worker.stdin.write(msgspec.json.encode(config))
        yield
    finally:
        for worker in workers:
            worker.terminate()
        for worker in workers:
            worker.wait()


if __name__ == "__main__":
    children.die_with_parent()
    inherited = socket.socket(fileno=int(sys.argv[1]))
    create_server(msgspec.json.decode(sys.stdin.buffer.read(), type=Config)).run([inherited])
