"""Starts and steers crawls from another process, such as the server."""

import atexit
import signal
import subprocess
import tempfile
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from crawler_project import children
from crawler_project.config import Config
from crawler_project.config.root import Recrawl, ScopeName
from crawler_project.crawl.runs import is_crawling
from crawler_project.errors import BadInput, ZhuwangError
from crawler_project.store.database import open_database
from crawler_project.urls import from_typed

_START_SECONDS = 20
_STOP_SECONDS = 15
_crawls: list[subprocess.Popen[bytes]] = []


def spawn(config: Config, job: str = "", also_stored: bool = False, **options: object) -> subprocess.Popen[bytes]:
    """A crawl with exactly these settings, in a child process."""
    with tempfile.TemporaryFile() as settings:
        settings.write(msgspec.json.encode([config, job, also_stored]))
        settings.seek(0)
        child = children.start("crawler_project.cli.child_crawl", stdin=settings, **options)
    _crawls[:] = [child, *(other for other in _crawls if other.poll() is None)]
    return child


@atexit.register
def stop_own_crawls() -> None:
    """Let them store what they hold, before their parent's exit kills them."""
    for child in _crawls:
        child.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            child.wait(_STOP_SECONDS)


def start(
    config: Config,
    seeds: list[str] | None = None,
    *,
    recrawl: Recrawl = "due",
    scope: ScopeName | None = None,
    depth: int | None = None,
    max_pages: int | None = None,
) -> None:
    """Crawl `seeds`, or with none every known site. A running crawl takes new seeds in, under its own limits."""
    urls = [from_typed(seed) for seed in seeds or ()]
    with closing(open_database(config.data)) as db:
        if is_crawling(db.folder):
            if not urls:
                raise ZhuwangError("a crawl is already running")
            with db.transaction():
                db.executemany("REPLACE INTO new_seeds VALUES (?, ?)", [(url, scope or config.scope) for url in urls])
            return
        given = {"recrawl": recrawl, "scope": scope, "depth": depth, "max_pages": max_pages}
        changes = {key: value for key, value in given.items() if value is not None}
        wanted = msgspec.structs.replace(config, **changes, **({"seeds": urls, "ranges": []} if urls else {}))
        last = db.value("SELECT max(id) FROM runs")
        with tempfile.TemporaryFile() as refusal:
            child = spawn(wanted, also_stored=not urls, stdout=refusal)
            deadline = time.monotonic() + _START_SECONDS
            while db.value("SELECT max(id) FROM runs") == last and time.monotonic() < deadline:
                if child.poll():
                    refusal.seek(0)
                    kind = BadInput if child.returncode == 2 else ZhuwangError
                    raise kind(refusal.read().decode().strip() or "the crawl did not start")
                time.sleep(0.05)
        threading.Thread(target=child.wait, daemon=True).start()


def _wish(config: Config, wish: str) -> None:
    with closing(open_database(config.data)) as db:
        if not is_crawling(Path(config.data)):
            raise ZhuwangError("no crawl is running")
        with db.transaction():
            db.execute(
                "UPDATE runs SET wish = ?1, state = iif(?1 = 'pause', 'paused', 'running')"
                " WHERE state IN ('running', 'paused')",
                (wish,),
            )


def pause(config: Config) -> None:
    _wish(config, "pause")


def resume(config: Config) -> None:
    _wish(config, "")


def stop(config: Config) -> None:
    _wish(config, "stop")
