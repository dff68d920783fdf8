"""`zhuwang serve`"""

import argparse
import errno
import socket
import sys
from collections.abc import Callable
from pathlib import Path

import msgspec

from crawler_project.config import Config, load_config
from crawler_project.errors import BadInput, ZhuwangError
from crawler_project.index.follower import following
from crawler_project.store.database import open_database

MAX_WORKERS = 64


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", metavar="H", help="the address to listen on (default: 127.0.0.1)")
    parser.add_argument("--port", metavar="N", type=int, help="the port; 0 picks a free one (default: 8080)")
    parser.add_argument("--workers", metavar="N", type=int, default=1, help="processes that answer (default: 1)")


def run(args: argparse.Namespace) -> int:
    serve(with_address(load_config(args.config, data=args.data), args), args.workers)
    return 0


def with_address(config: Config, args: argparse.Namespace) -> Config:
    """Lay `--host` and `--port` over the settings."""
    if args.port is not None and not 0 <= args.port <= 65535:
        raise BadInput(f"--port is {args.port}, and must be from 0 to 65535")
    flags = {name: value for name in ("host", "port") if (value := getattr(args, name)) not in (None, "")}
    return msgspec.structs.replace(config, web=msgspec.structs.replace(config.web, **flags))


def serve(config: Config, workers: int = 1, on_ready: Callable[[str], None] | None = None) -> None:
    """Answer until SIGINT or SIGTERM. `on_ready` gets the address; requests wait on the socket until it returns."""
    if not 1 <= workers <= MAX_WORKERS:
        raise BadInput(f"--workers is {workers}, and must be from 1 to {MAX_WORKERS}")
    with _listen(config.web.host, config.web.port) as listener:
        from search_service import server
        from search_service.access import TOKEN_FILE

        open_database(config.data).close()
        main = server.create_server(config)
        address = _address_of(listener)
        print(f"Search:  {address}", flush=True)
        print(f"Console: {address}admin (sign in with the token in {Path(config.data, TOKEN_FILE)})", file=sys.stderr)
        with (
            following(config, finish=False),
            server.extra_workers(config, listener, workers - 1),
            server.stopped_by_signals(main),
        ):
            if on_ready:
                on_ready(address)
            main.run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host.strip("[]"), port), family=family, backlog=2048)
    except OSError as error:
        in_use = error.errno == errno.EADDRINUSE
        cause = "the port is in use; choose another with --port" if in_use else str(error.strerror).partition(" (")[0]
        raise ZhuwangError(f"cannot listen on {host}:{port}: {cause}") from None


def _address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
