"""Runs today's extractor over the stored bytes."""

from collections import Counter, deque
from collections.abc import Iterator

from crawler_project.config import Config
from crawler_project.extract.jobs import Job
from crawler_project.extract.pool import extract_all
from crawler_project.model import Kind, StoredPage
from crawler_project.store.database import open_database
from crawler_project.store.pages import Pages
from crawler_project.transfer.batches import store_all
from crawler_project.transfer.items import Entry
from crawler_project.transfer.reporting import tell


def reextract(config: Config, prefix: str) -> Counter[str]:
    """Counts the pages under `prefix` that were `changed`, `unchanged` or `failed`. Those that fail keep their text."""
    pages = Pages(open_database(config.data, create=False))
    counts: Counter[str] = Counter()
    sent: deque[StoredPage] = deque()
    changed: deque[StoredPage] = deque()

    def jobs() -> Iterator[Job]:
        id = 0
        # A query for each page: one left open would keep a running crawl's log from being emptied.
        while id := pages.next_with_original(id, prefix):
            if (stored := pages.get(id)) and (original := pages.original(id)):
                sent.append(stored)
                kind = Kind(pages.db.value("SELECT kind FROM urls WHERE id = ?", id))
                yield Job(stored.page.url, original.headers, original.body, pages.anchor_of(id), kind)

    def entries() -> Iterator[Entry]:
        for _, result in extract_all(config, jobs()):
            stored = sent.popleft()
            old, new = stored.page, result.page
            if new is None or (new.note and old.text and not new.text):
                counts["failed"] += 1
                tell(old.url, f"kept as it was: {new.note if new else result.error}")
                continue
            # These come from the user or the crawl, and not from the bytes.
            new.private, new.category = old.private, old.category
            new.noarchive |= old.noarchive
            counts["unchanged" if new == old else "changed"] += 1
            if new != old:
                changed.append(stored)
                yield Entry(new, old.url)

    store_all(config, pages.db, entries(), lambda entry: pages.revise(changed.popleft(), entry.page))
    return counts
