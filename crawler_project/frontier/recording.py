"""Writes down what became of a page's lease: the visit, the page, its links and its cash."""

from collections import Counter
from email.utils import mktime_tz, parsedate_tz

from crawler_project.frontier import removals
from crawler_project.frontier.discovery import PRIORITY, Discovery, Known
from crawler_project.frontier.freshness import History
from crawler_project.frontier.hosts import Host, Ticket
from crawler_project.frontier.messages import Outcome
from crawler_project.frontier.states import DONE, FAILED, RETRY_TIER, UNREACHED, WAITING
from crawler_project.frontier.topic import Topic
from crawler_project.frontier.traps import Traps
from crawler_project.model import Kind, Link
from crawler_project.reasons import FAILURES, TRANSIENT, Reason
from crawler_project.store.database import Database
from crawler_project.store.pages import Pages

MAX_HOPS = 10
MAX_TRIES = {Reason.busy: 5, Reason.network: 3, Reason.server: 3, Reason.timeout: 2}
_LOOP_TRIES = 3  # a redirect back to the start may only have wanted a cookie set
_WITH_CONTENT = (None, Reason.noindex, Reason.unreadable, Reason.dropped)
_PERMANENT = (301, 308)


class Recorder:
    def __init__(self, db: Database, discovery: Discovery, topic: Topic | None, started_at: float) -> None:
        self.db, self.discovery, self.topic, self.started_at = db, discovery, topic, started_at
        self.pages = Pages(db)
        self.traps = Traps()
        self._tries: Counter[int] = Counter()
        self._loops: Counter[str] = Counter()

    def record(self, host: Host, ticket: Ticket, outcome: Outcome, now: float) -> bool:
        """False if the URL is to be tried again."""
        if outcome.reason in TRANSIENT:
            self._tries[ticket.id] += 1
            if self._tries[ticket.id] < MAX_TRIES[outcome.reason]:
                self._mark(ticket, WAITING, outcome)
                return False
        self._tries.pop(ticket.id, None)
        if outcome.unchanged:
            outcome.reason = Reason[ticket.verdict] if ticket.verdict else None
        elif outcome.reason is None and outcome.page is None:
            ticket.kind = max(ticket.kind, Kind.SITEMAP)  # a link to a page turned out to be a sitemap or feed
        loops_back = outcome.reason is Reason.redirect and self._check_redirect(ticket, outcome)
        depth, cash = self._mark(ticket, FAILED if outcome.reason in FAILURES else DONE, outcome)
        changed = self._store(host, ticket, outcome)
        self._note_visit(host, ticket, outcome, changed, depth, now)
        if outcome.reason is Reason.redirect:
            onward = Link(outcome.location, ticket.anchor, Kind(ticket.kind))
            targets = self.discovery.add([onward], depth + (ticket.kind >= Kind.SITEMAP), ticket.id, ticket.hops + 1)
            self._link(ticket, cash, [onward], targets, [ticket.tier] if self.topic else None)
            if loops_back:
                self._queue_again([targets[0]])
        elif outcome.unchanged:
            self._share(ticket, cash, self._old_targets(ticket) if cash else [])
        elif outcome.reason in _WITH_CONTENT:
            self._follow(host, ticket, outcome, depth, cash)
        else:
            self._share(ticket, cash, [])
        return True

    def _mark(self, ticket: Ticket, state: int, outcome: Outcome) -> tuple[int, float]:
        tier = RETRY_TIER if outcome.reason in TRANSIENT else max(ticket.tier, 0)
        reason = outcome.reason.name if outcome.reason else ""
        rows: list[tuple[int, float]] = self.db.execute(
            "UPDATE urls SET state = ?, reason = ?, detail = ?, kind = ?, tier = ?, attempts = 0 WHERE id = ?"
            " RETURNING depth, cash",
            (state, reason, outcome.detail, int(ticket.kind), tier, ticket.id),
        ).fetchall()
        return rows[0]

    def _check_redirect(self, ticket: Ticket, outcome: Outcome) -> bool:
        """Whether it leads back to itself and deserves another round. Past the limits it becomes a failure."""
        url, hops = outcome.location, 0
        while url and url != ticket.url and hops < MAX_HOPS:
            url = self.db.value("SELECT location FROM visits JOIN urls USING (id) WHERE url = ?", url)
            hops += 1
        if url == ticket.url:
            self._loops[ticket.url] += 1
        if ticket.hops >= MAX_HOPS or self._loops[ticket.url] > _LOOP_TRIES:
            outcome.reason = Reason.loop
            outcome.detail = f"over {MAX_HOPS} redirects" if ticket.hops >= MAX_HOPS else ""
            return False
        return url == ticket.url

    def _store(self, host: Host, ticket: Ticket, outcome: Outcome) -> bool:
        """Whether the page's content changed."""
        is_evidence = outcome.reason in (Reason.gone, Reason.noindex) or (
            outcome.reason is Reason.redirect and outcome.status in _PERMANENT
        )
        host.has_answered |= outcome.reason is None and ticket.kind < Kind.SITEMAP
        if ticket.is_stored and is_evidence:
            removals.propose(self.db, ticket.id)
            if outcome.reason is Reason.gone and not host.has_lost_pages:
                host.has_lost_pages = True
                # Few pages may be due in one crawl, so ask for another to tell a lost page from a broken site.
                if not host.has_answered and (witness := removals.witness(self.db, host.site)):
                    self._queue_again([(witness, 0, host.id)])
        elif ticket.is_stored and outcome.reason is None:
            removals.withdraw(self.db, ticket.id)
        if outcome.page is None:
            return not outcome.unchanged and outcome.reason in _WITH_CONTENT
        outcome.page.url, outcome.page.private = ticket.url, outcome.page.private or host.settings.is_private
        before = self.pages.revision() if ticket.is_stored else None
        self.pages.put(outcome.page, "crawl", outcome.original)
        outcome.unchanged = False
        return before is None or self.pages.revision() != before

    def _note_visit(self, host: Host, ticket: Ticket, outcome: Outcome, changed: bool, depth: int, now: float) -> None:
        is_listing = outcome.page.is_listing if outcome.page else ticket.is_listing or outcome.reason is Reason.noindex
        is_listing = is_listing or depth == 0 or ticket.kind != Kind.PAGE
        if ticket.fetched_at is None:
            modified = parsedate_tz(outcome.modified) if outcome.modified else None
            changed_at = ticket.listed_at or (mktime_tz(modified) if modified and 1970 < modified[0] < 9999 else 0)
            history = History.first(now - changed_at if changed_at else None, is_listing)
        else:
            history = History(ticket.watched, ticket.changes).after(now - ticket.fetched_at, changed)
        is_always_due = ticket.kind >= Kind.SITEMAP and depth == 0
        may_pass = outcome.reason in FAILURES and outcome.reason not in (Reason.gone, Reason.refused, Reason.extraction)
        due_at = now if is_always_due or may_pass else now + history.interval(host.settings, is_listing)
        content = ticket.etag, ticket.modified, ticket.digest, ticket.verdict
        if outcome.reason in _WITH_CONTENT and outcome.status != 304 and outcome.reason is not Reason.dropped:
            content = outcome.etag, outcome.modified, outcome.digest, outcome.reason.name if outcome.reason else ""
        self.db.execute(
            "REPLACE INTO visits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (ticket.id, outcome.status, now, due_at, outcome.location, *content, *history, is_listing),
        )

    def _follow(self, host: Host, ticket: Ticket, outcome: Outcome, depth: int, cash: float) -> None:
        links = outcome.links
        if ticket.kind >= Kind.SITEMAP:
            links = [link for link in links if link.kind is Kind.PAGE or ticket.hops < MAX_HOPS]
            is_index = any(link.kind is Kind.SITEMAP for link in links)
            targets = self.discovery.add(links, depth + 1, ticket.id, ticket.hops + 1 if is_index else 0)
            self._heed_dates(links, targets)
        else:
            trap = self.traps.watch(ticket.url, ticket.chain, outcome) if host.settings.cut_traps else None
            targets = self.discovery.add(links, depth + 1, ticket.id, trap=trap)
        page_fit = self.topic.of_page(outcome.page) if self.topic else 0
        tiers = [self.topic.of_link(link, page_fit) for link in links] if self.topic else None
        self._link(ticket, cash, links, targets, tiers)

    def _link(
        self, ticket: Ticket, cash: float, links: list[Link], found: list[Known], tiers: list[int] | None
    ) -> None:
        for target, tier in zip(found, tiers or (), strict=False):
            if tier > 0:
                self.discovery.credit(target, tier=tier)
        followed = {
            target: link.text
            for link, target in zip(links, found, strict=True)
            if link.follow and link.kind < Kind.SITEMAP and target[0] != ticket.id
        }
        if self.discovery.strategy.counts_links:
            self._share(ticket, cash, list(followed))
        if ticket.kind >= Kind.SITEMAP:  # it lists every page, so its links say nothing of their worth
            return
        if self.discovery.strategy.counts_links:
            before = set(self._old_targets(ticket))
            before_ids, ids = ({target[0] for target in targets} for targets in (before, followed))
            for target in followed:
                self.discovery.credit(target, backlinks=target[0] not in before_ids)
            for target in before:
                self.discovery.credit(target, backlinks=-(target[0] not in ids))
        self.discovery.links.replace(ticket.id, [target[0] for target in followed], list(followed.values()))

    def _old_targets(self, ticket: Ticket) -> list[Known]:
        ids = self.discovery.links.targets(ticket.id).tolist() if ticket.fetched_at else []
        query = "SELECT urls.id, depth, host FROM json_each(?) CROSS JOIN urls ON urls.id = value"
        return self.db.execute(query, (str(ids),)).fetchall() if ids else []

    def _share(self, ticket: Ticket, cash: float, targets: list[Known]) -> None:
        """Split a page's cash among its links in scope. With none it keeps the cash, so that the total holds."""
        heirs = [target for target in targets if target[2] and target[1] < UNREACHED]
        if cash and heirs and self.discovery.strategy.counts_links:
            self.discovery.credit((ticket.id, 0, 0), cash=-cash)
            for heir in heirs:
                self.discovery.credit(heir, cash=cash / len(heirs))

    def _heed_dates(self, links: list[Link], targets: list[Known]) -> None:
        """Fetch again what a sitemap or feed says has changed since it was last listed, or last fetched."""
        changed = []
        for link, target in zip(links, targets, strict=True):
            query = "SELECT listed_at, fetched_at FROM urls LEFT JOIN visits USING (id) WHERE id = ? AND listed_at < ?"
            for listed_at, fetched_at in self.db.execute(query, (target[0], link.modified)).fetchall():
                self.db.execute("UPDATE urls SET listed_at = ? WHERE id = ?", (link.modified, target[0]))
                if fetched_at and fetched_at < self.started_at and (listed_at or link.modified > fetched_at):
                    changed.append(target)
        self._queue_again(changed)

    def _queue_again(self, targets: list[Known]) -> None:
        self.discovery.touched_hosts.update(target[2] for target in targets)
        self.db.executemany(
            f"UPDATE urls SET state = {WAITING}, priority = {PRIORITY} WHERE id = ? AND state IN ({DONE}, {FAILED})",
            [target[:1] for target in targets],
        )
