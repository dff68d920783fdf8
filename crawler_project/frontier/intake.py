"""Fills the queue as a crawl starts: its seeds, what changed settings now allow, and the pages that are due."""

from collections import Counter
from collections.abc import Iterator
from hashlib import blake2b
from typing import Any

import msgspec

from crawler_project.config import Config
from crawler_project.config.root import follows_rules
from crawler_project.frontier.discovery import PRIORITY, Discovery
from crawler_project.frontier.queue import under
from crawler_project.frontier.scope import Scope, Seed
from crawler_project.frontier.states import DONE, FAILED, SKIPPED, UNREACHED, WAITING
from crawler_project.model import Kind, Link
from crawler_project.store.database import Database
from crawler_project.store.pages import Pages
from crawler_project.urls import site_of

_ADMISSION_SETTINGS = ("depth", "include", "exclude", "sitemaps", "cut_traps", "max_pages_per_host")
_CHUNK = 10_000


def stored_seeds(db: Database) -> list[Seed]:
    return [Seed(*row) for row in db.execute("SELECT url, scope FROM seeds")]


def with_twins(db: Database, seeds: list[Seed]) -> list[Seed]:
    """The seeds, and where they have redirected to."""
    scopes = dict(seeds)
    for url, via in db.execute("SELECT url, via FROM seeds WHERE via != '' ORDER BY rowid"):
        if via in scopes:
            scopes.setdefault(url, scopes[via])
    return [Seed(*item) for item in scopes.items()]


def _digest(value: object) -> str:
    return blake2b(msgspec.json.encode(value, order="sorted"), digest_size=8).hexdigest()


class Intake:
    def __init__(self, db: Database, config: Config, discovery: Discovery) -> None:
        self.db, self.config, self.discovery = db, config, discovery
        self.scope: Scope = discovery.scope

    def _changed(self, fact: str, value: object) -> bool:
        before, digest = self.db.recall(fact), _digest(value)
        self.db.remember(fact, digest)
        return before is not None and before != digest

    def _rows(self, columns: str, condition: str) -> Iterator[tuple[Any, ...]]:
        """The id and `columns` of matching URLs, in flat memory, while the caller changes them."""
        last = 0
        query = f"SELECT id, {columns} FROM urls WHERE id > ? AND ({condition}) ORDER BY id LIMIT {_CHUNK}"
        while rows := self.db.execute(query, (last,)).fetchall():
            yield from rows
            last = rows[-1][0]

    def add_seeds(self, seeds: list[Seed], via: str = "") -> None:
        for seed in seeds:
            self.db.execute("INSERT INTO seeds VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET scope = ?2", (*seed, via))
            self.scope.add(seed)
        links = [
            Link(url, kind=Kind.LIST if follows_rules(self.scope.settings_of(site_of(url))) else Kind.PAGE)
            for url in dict(seeds)
        ]
        for link, (id, _, host) in zip(links, self.discovery.add(links, 0), strict=True):
            self.db.execute("UPDATE urls SET kind = max(kind, ?) WHERE id = ?", (int(link.kind), id))
            state, cash = self.db.execute("SELECT state, cash FROM urls WHERE id = ?", (id,)).fetchone()
            if state in (SKIPPED, FAILED):  # whoever names a URL wants it tried, whatever became of it before
                host = self.discovery.place(id, link.url, 0, link.kind)
            if state == WAITING and not cash and not via:
                self.discovery.credit((id, 0, host), cash=1)
        self.discovery.settle()

    def apply_scope(self) -> None:
        reach = [
            self.scope.is_open,
            sorted(self.scope.domains),
            {site: sorted(folders) for site, folders in self.scope.folders.items()},
        ]
        if self._changed("scope", reach):
            self._judge_again(f"state = {SKIPPED} AND reason = 'scope' OR state = {WAITING}")

    def apply_settings(self) -> None:
        sections = {"": self.config, **self.config.site}
        rules = {key: [getattr(site, name) for name in _ADMISSION_SETTINGS] for key, site in sections.items()}
        if self._changed("admission", rules):
            self._judge_again(f"state = {SKIPPED} AND reason NOT IN ('scope', 'robots') OR state = {WAITING}")
        if self._changed("strategy", self.config.strategy):
            self._score_again()
        for id, site, before in self.db.execute("SELECT id, site, reading FROM hosts WHERE reading != ''").fetchall():
            if before != self.reading_of(site):
                self._read_again(id, site)

    def reading_of(self, site: str) -> str:
        settings = self.scope.settings_of(site)
        return _digest([settings.is_private, settings.has_credentials, settings.render, settings.vertical])

    def _judge_again(self, condition: str) -> None:
        parent_depth = "(SELECT depth FROM urls AS parents WHERE parents.id = urls.parent)"
        for id, url, depth, kind, state, reason, above in self._rows(
            f"url, depth, kind, state, reason, {parent_depth}", condition
        ):
            if depth == UNREACHED and reason == "trap" and not self.scope.settings_of(site_of(url)).cut_traps:
                depth = above + 1
                self.db.execute("UPDATE urls SET depth = ? WHERE id = ?", (depth, id))
            refusal = self.scope.refusal(url, depth, kind)
            is_as_before = refusal[0].name == reason == "scope" if refusal else state == WAITING
            if depth < UNREACHED and not is_as_before:
                self.discovery.place(id, url, depth, kind)

    def _score_again(self) -> None:
        """The last strategy may not have kept cash or backlinks, so start from the stored links."""
        if self.discovery.strategy.counts_links:
            backlinks: Counter[int] = Counter()
            for _, targets in self.discovery.links.graph():
                backlinks.update(targets)
            share = len(self.scope.seeds) / max(1, self.db.value(f"SELECT count(*) FROM urls WHERE state = {WAITING}"))
            self.db.execute(f"UPDATE urls SET backlinks = 0, cash = iif(state = {WAITING}, ?, 0)", (share,))
            self.db.executemany("UPDATE urls SET backlinks = ?2 WHERE id = ?1", backlinks.items())
        self.rank_waiting()

    def rank_waiting(self) -> None:
        self.db.execute(f"UPDATE urls SET priority = {PRIORITY} WHERE state = {WAITING}")

    def _read_again(self, host: int, site: str) -> None:
        """An unchanged answer would now give another page. One that is to be private cannot wait for that."""
        for scheme in ("http", "https"):
            self.db.execute(
                "UPDATE visits SET etag = '', modified = '', digest = x'', due_at = 0"
                " WHERE id IN (SELECT id FROM urls WHERE url BETWEEN ? AND ?)",
                under(f"{scheme}://{site}/"),
            )
        if self.scope.settings_of(site).private:
            pages = Pages(self.db)
            for (id,) in self.db.execute(
                "SELECT id FROM pages WHERE site = ? AND source = 'crawl'", (site,)
            ).fetchall():
                if stored := pages.get(id):
                    pages.put(msgspec.structs.replace(stored.page, private=True), "crawl", pages.original(id))
        self.db.execute("UPDATE hosts SET reading = ? WHERE id = ?", (self.reading_of(site), host))

    def queue_due(self, scope: Scope, before: float, now: float) -> None:
        """Pages that are due by `now`, those with a held removal, and all that were fetched `before`."""
        due = (
            f"state IN ({DONE}, {FAILED}) AND (id IN (SELECT id FROM removals WHERE is_held) OR coalesce("
            f"(SELECT due_at <= {now} OR fetched_at < {before} FROM visits WHERE visits.id = urls.id), {before} > 0))"
        )
        for id, url, depth, kind in self._rows("url, depth, kind", due):
            if not scope.refusal(url, depth, kind):
                self.db.execute(f"UPDATE urls SET state = {WAITING}, priority = {PRIORITY} WHERE id = ?", (id,))
