"""Writes many pages while searches and a crawl go on.

Invariant: the write lock is held only while a batch that is ready is stored, so other writers get their turn.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack

from crawler_project.config import Config
from crawler_project.index.follower import catch_up, following
from crawler_project.store.database import Database
from crawler_project.transfer.items import Entry

_PAGES = 2000
_BYTES = 4_000_000


def store_all(config: Config, db: Database, entries: Iterable[Entry], store: Callable[[Entry], None]) -> None:
    """Returns once all is searchable. Less than a batch is not worth an indexer process of its own."""
    db.execute("PRAGMA cache_size = -32000")  # in KB: room for a batch, which is otherwise written out piecemeal
    with ExitStack() as stack:
        is_followed = False
        for batch, is_last in _batches(entries):
            if not is_last and not is_followed:
                stack.enter_context(following(config))
                is_followed = True
            with db.transaction():
                for entry in batch:
                    store(entry)
    if not is_followed:
        catch_up(config)


def _batches(entries: Iterable[Entry]) -> Iterator[tuple[list[Entry], bool]]:
    batch, size = [], 0
    for entry in entries:
        batch.append(entry)
        size += (
            len(entry.page.text) + len(entry.page.side_text) + len(entry.original.compressed if entry.original else "")
        )
        if len(batch) == _PAGES or size > _BYTES:
            yield batch, False
            batch, size = [], 0
    yield batch, True
