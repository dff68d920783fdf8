"""What must be known of a site before its pages are fetched: its robots.txt, and how it answers for unknown paths."""

import secrets

from crawler_project.config.root import follows_rules
from crawler_project.frontier.discovery import PRIORITY, Discovery
from crawler_project.frontier.hosts import Host
from crawler_project.frontier.messages import Outcome
from crawler_project.frontier.queue import under
from crawler_project.frontier.robots import MAX_REDIRECTS, Robots
from crawler_project.frontier.scope import are_twins, folder_of
from crawler_project.frontier.states import DONE, FAILED, SKIPPED, WAITING
from crawler_project.model import Kind, Link
from crawler_project.reasons import TRANSIENT, Reason
from crawler_project.store.database import Database
from crawler_project.urls import host_of, normalize, origin_of, site_of

_ROBOTS_TRIES = 3


class Preparation:
    def __init__(self, db: Database, discovery: Discovery) -> None:
        self.db, self.discovery, self.scope = db, discovery, discovery.scope

    def robots_url(self, host: Host, origin: str) -> tuple[str, bool]:
        """Where to ask, and whether that may be a private address."""
        url = host.robots_redirect[0] if host.robots_redirect else f"{origin}/robots.txt"
        is_own = are_twins(url, f"{origin}/") and self.scope.is_named(host.site)
        return url, is_own or self.scope.is_named(site_of(url))

    def take_robots(self, host: Host, origin: str, outcome: Outcome, now: float) -> None:
        hops = host.robots_redirect[1] if host.robots_redirect else 0
        host.robots_redirect = None
        if host.is_trying_https:
            host.is_trying_https = False
            if outcome.status or outcome.reason is Reason.tls:
                host.is_https_only, host.robots_tries = True, 0
            return
        if outcome.reason is Reason.redirect and hops < MAX_REDIRECTS:
            host.robots_redirect = outcome.location, hops + 1
            return
        # Any other answer, a 4xx or one redirect too many, means that there are no rules.
        if outcome.reason and (outcome.reason in TRANSIENT or not outcome.status):
            host.robots_tries += 1
            host.next_at = max(host.next_at, now + host.robots_tries)
            if host.robots_tries >= _ROBOTS_TRIES or outcome.reason not in TRANSIENT:
                host.robots_tries, host.failures, host.next_at = 0, 0, max(now + host.gap, now + outcome.retry_after)
                cause = f"robots.txt could not be read: {outcome.detail}" if outcome.reason in TRANSIENT else ""
                host.troubles[origin] = outcome.reason, cause or outcome.detail
            elif host.robots_tries == 1 and not (hops or outcome.status) and self._may_lack_http(host, origin):
                host.is_trying_https, host.robots_redirect = True, (f"https://{host.site}/robots.txt", 0)
            return
        host.robots_tries = 0
        robots = host.robots[origin] = Robots(outcome.robots, now)
        host.crawl_delay = max(known.delay for known in host.robots.values())
        host.next_at = max(host.next_at, now + host.gap) if host.crawl_delay else host.next_at
        if not host.troubles:
            self.db.execute("UPDATE hosts SET problem = '', detail = '' WHERE id = ?", (host.id,))
        self._apply_new_rules(origin, robots, outcome.robots)
        if host.settings.sitemaps and host.settings.depth != 0 and not follows_rules(host.settings):
            listed = dict.fromkeys(normalize(url, f"{origin}/") for url in robots.sitemaps or ["/sitemap.xml"])
            # On a site that no seed names, a sitemap must not make its pages seem shallow.
            first = host.reserve[0].id if host.reserve and host.site not in self.scope.folders else 0
            depth = self.db.value("SELECT depth FROM urls WHERE id = ?", first) or 0
            self.discovery.add([Link(url, kind=Kind.SITEMAP) for url in listed if url], depth + 1)

    def _may_lack_http(self, host: Host, origin: str) -> bool:
        """A bare host is taken for http, but some have nothing on port 80. One that has answered there is only down."""
        is_bare = origin == f"http://{host_of(f'{origin}/')}" and self.scope.is_named(host.site)
        return is_bare and not self.db.value("SELECT 1 FROM robots WHERE origin = ?", origin)

    def _apply_new_rules(self, origin: str, robots: Robots, text: str) -> None:
        """Queue what was forbidden, and what now is, so that each is judged again."""
        before = self.db.value("SELECT text FROM robots WHERE origin = ?", origin)
        if before == text:
            return
        self.db.execute("REPLACE INTO robots VALUES (?, ?)", (origin, text))
        if before is None:
            return
        rows = self.db.execute(
            f"SELECT id, url, state = {SKIPPED} FROM urls WHERE url BETWEEN ? AND ? AND (state = {SKIPPED} AND"
            f" reason = 'robots' OR state IN ({DONE}, {FAILED}) AND id IN (SELECT id FROM pages))",
            under(f"{origin}/"),
        )
        changed = [(id,) for id, url, was_forbidden in rows if robots.allows(url) == bool(was_forbidden)]
        self.db.executemany(f"UPDATE urls SET state = {WAITING}, priority = {PRIORITY} WHERE id = ?", changed)

    def probe_url(self, host: Host, url: str) -> str | None:
        """A path that cannot exist, if one should be tried before `url`."""
        if host.missing_look is not None or url in self.scope.seeds:
            return None
        origin, name = origin_of(url), f"zhuwang-no-such-page-{secrets.token_hex(4)}"
        for probe in (f"{origin}/{name}", f"{origin}{folder_of(url).rpartition('/')[0]}/{name}"):
            if host.settings.cut_traps and self.scope.has(probe) and host.robots[origin].allows(probe):
                return probe
        host.missing_look = b""
        return None
