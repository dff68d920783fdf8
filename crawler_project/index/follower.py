"""How the rest of the program keeps the index up to date. Light to import."""

import subprocess
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from crawler_project import children
from crawler_project.config import Config
from crawler_project.errors import ZhuwangError
from crawler_project.store.database import open_database

BUILD_LOCK = "index.lock"
REBUILD_REQUEST = "index.rebuild"  # exists until the rebuild is done, so one that is killed is begun again
_RESTART_PAUSE = 2  # seconds
# By default glibc keeps what each thread has freed, so every merge and every pass over the links would add to it.
_FRUGAL = {"MALLOC_ARENA_MAX": "2", "MALLOC_MMAP_THRESHOLD_": "262144"}


def catch_up(config: Config) -> None:
    """Return once all that is stored is searchable, whichever process does the writing."""
    from crawler_project.index import indexer, layout

    with closing(open_database(config.data)) as db:
        indexer.catch_up(db, layout.Settings.of(config))


def rebuild(config: Config) -> None:
    """Build the index anew, while the old one serves."""
    from crawler_project.index import indexer, layout

    with layout.index_errors():
        indexer.rebuild(Path(config.data), layout.Settings.of(config))


def request_rebuild(config: Config) -> None:
    """Have the process that is `following` rebuild it."""
    Path(config.data, REBUILD_REQUEST).touch()


@contextmanager
def following(config: Config, finish: bool = True) -> Iterator[None]:
    """Keep the index within about a second of the store. With `finish`, a normal exit waits until all is searchable."""
    open_database(config.data).close()
    ending, turn = threading.Event(), threading.Lock()
    child = _start(config)

    def restart_if_it_dies() -> None:
        nonlocal child
        while child.wait() and not ending.wait(_RESTART_PAUSE):
            with turn:
                if not ending.is_set():
                    _release(child)
                    child = _start(config)

    threading.Thread(target=restart_if_it_dies, daemon=True).start()
    try:
        try:
            yield
        finally:
            with turn:
                ending.set()
        if finish:
            _release(child)
            if child.wait():
                catch_up(config)  # which fails too, with the cause, unless the child was only killed
    finally:
        child.kill()
        child.wait()
        _release(child)


def _start(config: Config) -> subprocess.Popen[bytes]:
    child = children.start(
        "crawler_project.index.daemon", stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0, env=_FRUGAL
    )
    assert child.stdin
    needed = {key: getattr(config, key) for key in ("data", "file", "segmenter", "pkuseg_model", "search")}
    try:
        child.stdin.write(msgspec.json.encode(needed) + b"\n")
    except BrokenPipeError:
        raise ZhuwangError("the indexer did not start") from None
    return child


def _release(child: subprocess.Popen[bytes]) -> None:
    """The end of its input tells it to finish."""
    assert child.stdin
    with suppress(BrokenPipeError):
        child.stdin.close()
