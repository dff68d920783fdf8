"""One site's politeness and health.

Invariant: a request starts no sooner than one gap after the last one started, and after the last one ended.
"""

from collections import deque

from msgspec import Struct

from crawler_project.config import Site
from crawler_project.frontier.messages import Outcome
from crawler_project.frontier.robots import Robots
from crawler_project.frontier.scope import Refusal
from crawler_project.reasons import TRANSIENT, Reason

MAX_REST = 300  # seconds: a crawl does not wait for a host that asks for more
MAX_FAILURES = 30  # in a row, before a host is left for later
_SLOW_ANSWER = 1
_MAX_SLOW_GAP = 30
_AHEAD = 4  # times `per_host`: leases that may be open while earlier answers are extracted


class Ticket(Struct, gc=False):
    """A URL that is taken from the queue, with what its last visit left."""

    id: int
    url: str
    kind: int
    tier: int = 0
    priority: float = 0
    anchor: str = ""
    hops: int = 0
    chain: int = 0
    listed_at: float = 0
    is_stored: bool = False
    fetched_at: float | None = None
    etag: str = ""
    modified: str = ""
    digest: bytes = b""
    verdict: str = ""
    watched: float = 0
    changes: float = 0
    is_listing: bool = False


class Host:
    def __init__(self, id: int, site: str, settings: Site, next_at: float) -> None:
        self.id, self.site, self.settings, self.next_at = id, site, settings, next_at
        self.crawl_delay = 0.0
        self.downloading = 0
        self.uncommitted = 0
        self.failures = 0
        self.reserve: deque[Ticket] = deque()
        self.robots: dict[str, Robots] = {}  # by origin
        self.robots_tries = 0
        self.robots_redirect: tuple[str, int] | None = None  # where the file has moved, and after how many hops
        self.is_trying_https = False  # for robots.txt, as http did not answer
        self.is_https_only = False
        self.troubles: dict[str, Refusal] = {}  # by origin; "" stands for all of them
        self.missing_look: bytes | None = None  # None until it is probed
        self.is_preparing = False  # robots.txt or the probe is on its way
        self.has_answered = False  # with a page, in this crawl
        self.has_lost_pages = False
        self.is_put_off = False
        self.budget: int | None = None
        self.turn = 0  # only the latest entry in the schedule counts

    @property
    def gap(self) -> float:
        return max(self.settings.delay, self.crawl_delay)

    @property
    def width(self) -> int:
        return 1 if self.crawl_delay or self.failures > 1 else self.settings.per_host

    @property
    def window(self) -> int:
        """One request at a time also waits for its commit, so that the next is chosen knowing its links."""
        return self.width * _AHEAD if self.width > 1 else 1

    @property
    def has_room(self) -> bool:
        return not self.is_preparing and self.downloading < self.width and self.uncommitted < self.window

    def start(self, now: float) -> None:
        self.downloading += 1
        self.uncommitted += 1
        self.next_at = now + self.gap

    def finish(self, outcome: Outcome | None, now: float) -> None:
        """A download has ended. With no outcome, its lease was lost."""
        self.downloading -= 1
        rest = self.gap
        if outcome and outcome.reason in TRANSIENT:
            self.failures += 1
            backoff = min(max(rest, 0.05) * 2 ** min(self.failures, 8), max(8 * rest, 1))
            rest = max(rest, min(backoff, 60), outcome.retry_after)
        elif outcome:
            self.failures = 0
            if rest and outcome.seconds > _SLOW_ANSWER:
                rest = max(rest, min(outcome.seconds, _MAX_SLOW_GAP))
        self.next_at = max(self.next_at, now + rest)
        if outcome and outcome.reason and self.failures >= MAX_FAILURES:
            self.troubles[""] = outcome.reason, f"{self.failures} requests in a row failed"

    def trouble(self, origin: str, now: float) -> Refusal | None:
        if (rest := self.next_at - now) > max(MAX_REST, self.settings.delay):
            return Reason.busy, f"it asks for a rest of {rest / 60:.0f} minutes"
        return self.troubles.get("") or self.troubles.get(origin)
