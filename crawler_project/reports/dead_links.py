"""Broken URLs, and the pages that link to them."""

from msgspec import Struct

from crawler_project.frontier.states import DEFERRED, FAILED
from crawler_project.reasons import Reason
from crawler_project.store.database import Database
from crawler_project.store.links import Links

_BROKEN = (
    f"kind < 2 AND (state = {FAILED} AND reason IN ('gone', 'server', 'network', 'timeout', 'dns', 'tls', 'loop')"
    f" OR state = {DEFERRED} AND reason = 'dns' OR reason = 'soft_404')"
)


class DeadLink(Struct):
    url: str
    status: int | None
    reason: str  # the name of a Reason
    message: str
    linked_from: list[str]


def dead_links(db: Database, limit: int = -1, offset: int = 0) -> list[DeadLink]:
    rows = db.execute(
        "SELECT urls.id, parent, url, nullif(status, 0), reason, detail FROM urls LEFT JOIN visits USING (id)"
        f" WHERE {_BROKEN} ORDER BY +url LIMIT ? OFFSET ?",
        (limit, offset),
    ).fetchall()
    sources: dict[int, list[int]] = {row[0]: [] for row in rows}
    for source, targets in Links(db).graph() if rows else ():
        for target in sources.keys() & targets:
            sources[target].append(source)
    dead = []
    for id, parent, url, status, reason, detail in rows:
        # A sitemap's links are not in the graph.
        query = "SELECT url FROM urls WHERE id IN (SELECT value FROM json_each(?)) OR id = ? AND kind > 1 ORDER BY url"
        linked_from = [source for (source,) in db.execute(query, (str(sources[id]), parent))]
        dead.append(DeadLink(url, status, reason, Reason[reason].with_detail(detail), linked_from))
    return dead
