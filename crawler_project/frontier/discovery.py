"""Takes in the URLs that a crawl meets. Meeting one again is an update: less depth, more cash, more backlinks.

Invariant: `_known` has each URL's true id and host, and a depth no less than its true one.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence

import msgspec

from crawler_project.frontier.scope import Refusal, Scope
from crawler_project.frontier.states import KNOWN, MAP_TIER, RETRY_TIER, SKIPPED, UNREACHED, WAITING
from crawler_project.frontier.strategies import Candidate, Strategy
from crawler_project.model import Kind, Link
from crawler_project.reasons import Reason
from crawler_project.store.database import Database
from crawler_project.store.links import Links
from crawler_project.urls import MAX_URL_LENGTH, site_of

PRIORITY = "strategy_priority(url, depth, cash, backlinks)"
_CACHED_URLS = 100_000

type Known = tuple[int, int, int]  # id, depth, host
type TrapJudge = Callable[[str], tuple[int, str]]


class Discovery:
    def __init__(self, db: Database, scope: Scope, strategy: Strategy) -> None:
        self.db, self.scope, self.strategy = db, scope, strategy
        self.links = Links(db)
        self.touched_hosts: set[int] = set()  # whose best URL may have changed
        self._host_ids: dict[str, int] = {}
        self._known: dict[str, Known] = {}
        self._older: dict[str, Known] = {}
        self._credit: defaultdict[int, list[float]] = defaultdict(lambda: [0.0, 0, RETRY_TIER])  # cash, links, tier
        # After a dive that would take quadratic time, so there it is done only when a limit depends on it.
        sections = (scope.config, *scope.config.site.values())
        self._lifts_all_below = not strategy.dives or any(section.depth is not None for section in sections)
        db.create_function("strategy_priority", 4, lambda *row: strategy.priority(Candidate(*row)))

    def add(
        self, links: Sequence[Link], depth: int, parent: int = 0, hops: int = 0, trap: TrapJudge | None = None
    ) -> list[Known]:
        """Record links at `depth`. Sitemaps and feeds are a level above: only their entries are pages."""
        known = self._look_up(links)
        found: list[Known] = []
        rows: list[tuple[object, ...]] = []
        next_id = 0
        for link in links:
            seen = known.get(link.url)
            its_depth = max(0, depth - 1) if link.kind >= Kind.SITEMAP else depth
            if seen is None or its_depth < seen[1]:
                chain, withheld = self._withholding(link, trap)
                if seen is None:
                    next_id = next_id + 1 if next_id else self.db.value("SELECT coalesce(max(id), 0) + 1 FROM urls")
                    host, state, reason, detail = self.placement(link.url, its_depth, link.kind, withheld)
                    its_depth = UNREACHED if withheld else its_depth
                    tier = MAP_TIER if link.kind >= Kind.SITEMAP else 0
                    priority = self.strategy.priority(Candidate(link.url, its_depth, 0, 0))
                    place = (next_id, link.url, host, state, int(link.kind), reason, detail, its_depth)
                    rows.append((*place, parent, link.text, tier, priority, hops, chain))
                    seen = known[link.url] = next_id, its_depth, host
                elif not withheld:
                    self._insert(rows)  # it may be among them
                    seen = known[link.url] = self._lift(seen[0], its_depth, parent, link)
            found.append(seen)
        self._insert(rows)
        return found

    def _insert(self, rows: list[tuple[object, ...]]) -> None:
        self.db.executemany(
            "INSERT INTO urls (id, url, host, state, kind, reason, detail, depth, parent, anchor, tier, priority, hops,"
            " chain) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            rows,
        )
        rows.clear()

    def _look_up(self, links: Sequence[Link]) -> dict[str, Known]:
        if len(self._known) > _CACHED_URLS:
            self._known, self._older = {}, self._known
        known, unknown = self._known, []
        for link in links:
            if link.url not in known:
                if seen := self._older.get(link.url):
                    known[link.url] = seen
                else:
                    link.url = link.url[: MAX_URL_LENGTH + 1]
                    unknown.append(link.url)
        if unknown:
            query = "SELECT url, urls.id, depth, host FROM json_each(?) CROSS JOIN urls ON url = value"
            for url, id, depth, host in self.db.execute(query, (msgspec.json.encode(unknown).decode(),)):
                known[url] = id, depth, host
        return known

    def _withholding(self, link: Link, trap: TrapJudge | None) -> tuple[int, Refusal | None]:
        """Why this one link is not followed, though another to the same URL may be."""
        if not link.follow:
            return 0, (Reason.nofollow, "")
        chain, name = trap(link.url) if trap else (0, "")
        return chain, (Reason.trap, name) if name else None

    def placement(self, url: str, depth: int, kind: int, withheld: Refusal | None = None) -> tuple[int, int, str, str]:
        """The host, state, reason and detail of a URL that is not being fetched."""
        refusal = self.scope.refusal(url, depth, kind) or withheld
        host = 0 if refusal and refusal[0] is Reason.scope else self.host_id(site_of(url))
        if refusal:
            return host, SKIPPED, refusal[0].name, refusal[1]
        self.touched_hosts.add(host)
        return host, WAITING, "", ""

    def host_id(self, site: str) -> int:
        if (id := self._host_ids.get(site)) is None:
            self.db.execute("INSERT OR IGNORE INTO hosts (site) VALUES (?)", (site,))
            id = self._host_ids[site] = self.db.value("SELECT id FROM hosts WHERE site = ?", site)
        return id

    def place(self, id: int, url: str, depth: int, kind: int) -> int:
        placement = self.placement(url, depth, kind)
        self.db.execute(
            f"UPDATE urls SET host = ?, state = ?, reason = ?, detail = ?, priority = {PRIORITY} WHERE id = ?",
            (*placement, id),
        )
        if url in self._known or url in self._older:
            self._known[url] = id, depth, placement[0]
        return placement[0]

    def _lift(self, id: int, depth: int, parent: int, link: Link) -> Known:
        """Give a URL a shallower depth, and so too the pages below it."""
        self.db.execute(
            "UPDATE urls SET kind = max(kind, ?), anchor = coalesce(nullif(anchor, ''), ?) WHERE id = ?",
            (int(link.kind), link.text, id),
        )
        pending = deque([(id, depth, parent)])
        while pending:
            target, its_depth, source = pending.popleft()
            lifted = self.db.execute(
                "UPDATE urls SET depth = ?1, parent = ?2, priority = strategy_priority(url, ?1, cash, backlinks)"
                " WHERE id = ?3 AND depth > ?1 AND (depth < ?4 OR id = ?5) RETURNING url, host, state, kind, reason",
                (its_depth, source, target, UNREACHED, id),
            ).fetchall()
            for url, host, state, kind, reason in lifted:
                self.touched_hosts.add(host)
                if state == KNOWN or (state == SKIPPED and reason not in ("robots", "budget")):
                    self.place(target, url, its_depth, kind)
                if self._lifts_all_below:
                    step = 0 if reason == "redirect" else 1
                    pending.extend((below, its_depth + step, target) for below in self.links.targets(target))
        known: Known = self.db.execute("SELECT id, depth, host FROM urls WHERE id = ?", (id,)).fetchone()
        return known

    def credit(self, target: Known, cash: float = 0, backlinks: int = 0, tier: int = RETRY_TIER) -> None:
        """Gathered until `settle`, as most pages of a site link to the same few."""
        entry = self._credit[target[0]]
        entry[0] += cash
        entry[1] += backlinks
        entry[2] = max(entry[2], tier)
        self.touched_hosts.add(target[2])

    def settle(self) -> None:
        self.db.executemany(
            "UPDATE urls SET cash = cash + ?2, backlinks = backlinks + ?3, tier = iif(tier < 0, tier, max(tier, ?4)),"
            f" priority = iif(state = {WAITING}, strategy_priority(url, depth, cash + ?2, backlinks + ?3), priority)"
            " WHERE id = ?1",
            ((id, *entry) for id, entry in self._credit.items()),
        )
        self._credit.clear()
