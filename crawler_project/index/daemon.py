"""The child process of `following`. It reads its settings from its input, and finishes when that ends.

Invariant: the main thread does nothing slow, so that a change is searchable within two seconds. Rebuilds and link
signals run on one other thread.
"""

import importlib
import math
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial

import msgspec

from crawler_project import children
from crawler_project.config import Config
from crawler_project.errors import ZhuwangError
from crawler_project.index import indexer, link_signals
from crawler_project.index.follower import request_rebuild
from crawler_project.index.layout import Generation, Settings, index_errors
from crawler_project.index.writer import Writer
from crawler_project.locks import held
from crawler_project.store.database import open_database
from crawler_project.store.pages import Pages

_POLL = 0.1  # seconds, as are the next six
_COMMIT_GAP = 1.3  # each commit makes a segment, which must be merged later
_BURST_GAP = 2.5
_BULK_GAP = 10
_QUIET = 2  # link signals are made when the store has been still for this long,
_BUSY = 60  # or this often while it is not
_RETRY = 30
_REST, _BUSY_REST = 10, 40  # link signals take at most one part in this many of the time
_BULK = 3000  # changes
_PILE = 12  # small segments


class Daemon:
    def __init__(self, config: Config, ending: threading.Event) -> None:
        self.config = config
        self.ending = ending
        self.db = open_database(config.data)
        self.settings = Settings.of(config)
        self.background = ThreadPoolExecutor(1)
        self.job: Future[None] | None = None
        self.changed_at = self.started_at = time.monotonic()
        self.busy_until = self.started_at + _BUSY
        self.resting_until = self.retry_at = self.committed_at = self.tidied_at = -math.inf

    def run(self) -> None:
        generation = indexer.serving(self.db, self.settings)
        threading.Thread(target=self._check, args=(generation,), daemon=True).start()  # the end need not wait for it
        while not self.ending.is_set():
            try:
                with index_errors():
                    self._follow(generation)
            except ZhuwangError:  # it was damaged or removed, or was begun with a segmenter that does not load
                indexer.catch_up(self.db, self.settings)
            previous, generation = generation, indexer.serving(self.db, self.settings)
            if generation.folder != previous.folder:
                # The latest to start wins: two processes with different settings must not rebuild in turns for ever.
                self.settings = generation.recipe.settings
        self.background.shutdown()
        indexer.catch_up(self.db, self.settings, with_links=True)

    def _follow(self, generation: Generation) -> None:
        """Until the end, or until another generation serves."""
        pages = Pages(self.db)
        with ExitStack() as stack:
            writer = None
            while not self.ending.is_set():
                if not self._serves(generation):
                    return
                if is_behind := generation.cursor().revision < pages.revision():
                    self.changed_at = time.monotonic()
                is_untidy = self._is_untidy(generation)
                if not writer and (is_behind or is_untidy):
                    writer = self._take_turn(generation, stack)
                is_busy = self._write(writer) if writer else False
                if writer and is_untidy:
                    writer.compact()
                self._plan(generation)
                self.ending.wait(0 if is_busy else _POLL)
            self._finish(generation, writer)

    def _finish(self, generation: Generation, writer: Writer | None) -> None:
        """The user is waiting: use both cores, and leave merges to the next writer unless they have piled up."""
        self._start(self._link, generation)
        while writer and writer.advance():
            pass
        if writer:
            writer.commit()
            self.background.shutdown()
            indexer.sweep(self.db, generation)
            is_done = not indexer.needs_rebuild(self.db, generation, self.settings) and self._serves(generation)
            if is_done and not link_signals.are_stale(self.db, generation) and generation.segment_counts()[0] < _PILE:
                os._exit(0)

    def _serves(self, generation: Generation) -> bool:
        current = Generation.current(self.db)
        return current is not None and current.folder == generation.folder

    def _write(self, writer: Writer) -> bool:
        """For a moment. True if there is more to do."""
        until = time.monotonic() + _POLL
        while (is_busy := writer.advance()) and time.monotonic() < until:
            pass
        # Far behind, nothing new can be searchable soon anyway, and catching up sooner is worth more.
        gap = _BULK_GAP if is_busy and writer.backlog > _BULK else _BURST_GAP if writer.is_crawl_burst else _COMMIT_GAP
        if writer.has_uncommitted and time.monotonic() > self.committed_at + gap:
            self.committed_at = time.monotonic()
            writer.commit()
        return is_busy

    def _is_untidy(self, generation: Generation) -> bool:
        """True at most once after each spell of changes."""
        now = time.monotonic()
        is_changing = self.started_at < self.changed_at > now - _QUIET  # a server tidies while it warms up
        if self.tidied_at > self.changed_at or is_changing or now < self.tidied_at + _BUSY:
            return False
        self.tidied_at = now
        small, every = generation.segment_counts()
        return small > 2 or every >= 8

    def _take_turn(self, generation: Generation, stack: ExitStack) -> Writer | None:
        with ExitStack() as attempt:
            if not attempt.enter_context(held(generation.folder / "writer.lock", wait=False)):
                return None
            writer = attempt.enter_context(closing(Writer(self.db, generation)))
            stack.push(attempt.pop_all())
            return writer

    def _plan(self, generation: Generation) -> None:
        now = time.monotonic()
        if (self.job and not self.job.done()) or now < self.retry_at:
            return
        if "crawler_project.pagerank" not in sys.modules and link_signals.are_stale(self.db, generation):
            importlib.import_module("crawler_project.pagerank")  # now, rather than while the user waits for the end
        is_quiet = now > self.changed_at + _QUIET
        if indexer.needs_rebuild(self.db, generation, self.settings, tidy=is_quiet):
            self._start(partial(indexer.rebuild, self.db.folder, self.settings), generation)
        elif now > self.resting_until and (is_quiet or now > self.busy_until):
            if link_signals.are_stale(self.db, generation):
                self._start(self._link, generation)
            else:
                indexer.sweep(self.db, generation)

    def _start(self, job: Callable[[Generation], None], generation: Generation) -> None:
        def reporting() -> None:
            try:
                with index_errors():
                    job(generation)
            except Exception as error:  # search goes on with the index as it is
                if (generation.folder / "recipe").exists() and not self.ending.is_set():  # else it no longer matters
                    self.retry_at = time.monotonic() + _RETRY
                    print(f"zhuwang: {error}", file=sys.stderr)

        self.job = self.background.submit(reporting)

    def _check(self, generation: Generation) -> None:
        if not generation.is_intact():
            request_rebuild(self.config)

    def _link(self, generation: Generation) -> None:
        started = time.monotonic()
        link_signals.refresh(self.db.folder, generation)
        took = time.monotonic() - started
        self.resting_until = started + _REST * took
        self.busy_until = started + max(_BUSY, _BUSY_REST * took)


def main() -> int:
    children.die_with_parent()
    config = msgspec.json.decode(sys.stdin.buffer.readline(), type=Config)
    ending = threading.Event()

    def wait_for_the_end() -> None:
        sys.stdin.buffer.read()
        ending.set()

    threading.Thread(target=wait_for_the_end, daemon=True).start()
    try:
        with index_errors():
            Daemon(config, ending).run()
    except ZhuwangError as error:
        if not ending.is_set():  # at the end, the parent tries for itself and reports
            print(f"zhuwang: {error}", file=sys.stderr)
            ending.wait(_RETRY)
        return 1
    return 0


if __name__ == "__main__":
    os._exit(main())  # taking the interpreter apart would only delay the end of a crawl
