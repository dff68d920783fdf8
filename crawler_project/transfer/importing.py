"""Stores what the sources of an import hold, and reports the rest."""

from collections import deque
from collections.abc import Iterable, Iterator

from crawler_project.config import Config
from crawler_project.extract.jobs import Job
from crawler_project.reasons import Reason
from crawler_project.store.database import open_database
from crawler_project.store.pages import Pages
from crawler_project.transfer.batches import store_all
from crawler_project.transfer.items import Download, Entry, Item, Problem
from crawler_project.transfer.reporting import tell
from crawler_project.urls import site_of


class Importer:
    def __init__(self, config: Config, private: bool | None = None) -> None:
        self.config = config
        self.private = private
        self.pages = Pages(open_database(config.data))
        self.stored = self.refused = self.passed_over = 0
        self._seen = bytearray()  # a byte for each page id

    def run(self, items: Iterable[Item]) -> None:
        """Returns once all is searchable."""
        store_all(self.config, self.pages.db, self._entries(iter(items)), self._store)

    def _entries(self, items: Iterator[Item]) -> Iterator[Entry]:
        for item in items:
            if isinstance(item, Entry):
                yield item
            elif isinstance(item, Problem):
                self._refuse(*item)
            else:
                yield from self._extracted(item, items)

    def _extracted(self, first: Download, items: Iterator[Item]) -> Iterator[Entry]:
        """One pool serves all downloads up to the next long run of rows, and the order is kept."""
        from crawler_project.extract.pool import extract_all

        waiting: deque[Entry | Download] = deque([first])

        def jobs() -> Iterator[Job]:
            yield first.job
            while len(waiting) < 2000 and (item := next(items, None)):
                if isinstance(item, Problem):
                    self._refuse(*item)
                    continue
                waiting.append(item)
                if isinstance(item, Download):
                    yield item.job

        for _, result in extract_all(self.config, jobs()):
            while isinstance(item := waiting.popleft(), Entry):
                yield item
            if page := result.page:
                page.private = item.private
                if page.note:
                    tell(item.place, page.note)
                yield Entry(page, item.place, item.source, result.original)
            elif item.source == "user" or result.reason is Reason.extraction:
                self._refuse(item.place, result.error or "it is a sitemap or a feed")
            else:  # an archive's pictures, scripts and `noindex` pages
                self.passed_over += 1
        yield from (item for item in waiting if isinstance(item, Entry))

    def _store(self, entry: Entry) -> None:
        page = entry.page
        if self.private is not None:
            page.private = self.private
        elif self.config.site:
            page.private |= self.config.for_site(site_of(page.url)).is_private
        id = self.pages.put(page, entry.source, entry.original, keep_private=self.private is None)
        if id is None:
            cause = "is blocked" if self.pages.is_blocked(page.url) else "holds your own text, which an archive leaves"
            self._refuse(entry.place, f"{page.url} {cause}")
            return
        if id >= len(self._seen):
            self._seen += bytes(id)
            self._seen.append(0)
        if not self._seen[id]:
            self.stored += 1
        elif entry.source == "user":
            tell(entry.place, f"replaces an earlier document with the same URL, {page.url}")
        self._seen[id] = 1

    def _refuse(self, place: str, message: str) -> None:
        self.refused += 1
        tell(place, message)
