"""Each host's URLs, best first.

Invariant: a URL is marked leased, and the attempt counted, before anyone fetches it.
"""

from crawler_project.frontier.discovery import PRIORITY
from crawler_project.frontier.hosts import Ticket
from crawler_project.frontier.scope import Refusal
from crawler_project.frontier.states import DEFERRED, FAILED, LEASED, SET_ASIDE, SKIPPED, WAITING
from crawler_project.model import Kind
from crawler_project.reasons import Reason
from crawler_project.store.database import Database

MAX_LOST_LEASES = 8
_BEST_FIRST = f"host = ? AND state = {WAITING} ORDER BY tier DESC, priority DESC, urls.id"


def under(prefix: str) -> tuple[str, str]:
    """Bounds for `url BETWEEN`, which reads only that part of the index."""
    return prefix, f"{prefix}\x7f"


class Queue:
    def __init__(self, db: Database) -> None:
        self.db = db

    def best(self, host: int) -> tuple[int, float, int] | None:
        """The tier, priority and id of the URL that `take` would give."""
        query = f"SELECT tier, priority, id FROM urls WHERE {_BEST_FIRST} LIMIT 1"
        row: tuple[int, float, int] | None = self.db.execute(query, (host,)).fetchone()
        return row

    def waiting(self, host: int) -> int:
        return int(self.db.value(f"SELECT total(count) FROM tallies WHERE host = ? AND state = {WAITING}", host))

    def take(self, host: int, count: int) -> list[Ticket]:
        rows = self.db.execute(
            "SELECT urls.id, url, kind, tier, priority, anchor, hops, chain, listed_at, pages.id IS NOT NULL,"
            " fetched_at, etag, modified, digest, verdict, watched, changes, is_listing"
            f" FROM urls LEFT JOIN visits USING (id) LEFT JOIN pages USING (id) WHERE {_BEST_FIRST} LIMIT ?",
            (host, count),
        )
        tickets = [Ticket(*row[:10]) if row[10] is None else Ticket(*row) for row in rows]
        for ticket in tickets:
            if not (ticket.is_stored or ticket.verdict or ticket.kind >= Kind.SITEMAP):  # its page was deleted
                ticket.etag, ticket.modified, ticket.digest = "", "", b""
        self.db.executemany(
            f"UPDATE urls SET state = {LEASED}, attempts = attempts + 1 WHERE id = ?",
            [(ticket.id,) for ticket in tickets],
        )
        return tickets

    def give_back(self, tickets: list[Ticket]) -> None:
        """They were never requested."""
        self.db.executemany(
            f"UPDATE urls SET state = {WAITING}, attempts = attempts - 1 WHERE id = ?",
            [(ticket.id,) for ticket in tickets],
        )

    def recover(self, condition: str = SET_ASIDE, *parameters: object) -> None:
        """Queue again the URLs whose leases were lost, or that were put off."""
        self.db.execute(
            f"UPDATE urls SET state = {FAILED}, reason = '{Reason.crashed.name}', detail = '', attempts = 0"
            f" WHERE {condition} AND attempts >= {MAX_LOST_LEASES}",
            parameters,
        )
        self.db.execute(f"UPDATE urls SET state = {WAITING}, priority = {PRIORITY} WHERE {condition}", parameters)

    def skip(self, ticket: Ticket, reason: Reason) -> None:
        self.db.execute(
            f"UPDATE urls SET state = {SKIPPED}, reason = ?, detail = '', attempts = 0 WHERE id = ?",
            (reason.name, ticket.id),
        )

    def defer(self, host: int, origin: str, trouble: Refusal) -> None:
        self.db.execute(
            f"UPDATE urls INDEXED BY urls_waiting SET state = {DEFERRED}, reason = ?, detail = ?"
            f" WHERE host = ? AND state = {WAITING} AND url BETWEEN ? AND ?",
            (trouble[0].name, trouble[1], host, *under(f"{origin}/")),
        )
