"""Takes pages out of the results, on evidence, unless so many would go that the site looks broken."""

from msgspec import Struct

from crawler_project.frontier.queue import under
from crawler_project.frontier.states import KNOWN, UNREACHED
from crawler_project.reasons import Reason
from crawler_project.store.database import Database
from crawler_project.store.links import Links
from crawler_project.store.pages import Pages

FEW = 5
MAX_SHARE = 0.2


class HeldRemoval(Struct):
    site: str
    url: str
    reason: str


def propose(db: Database, id: int) -> None:
    db.execute("REPLACE INTO removals SELECT id, site, 0 FROM pages WHERE id = ? AND source = 'crawl'", (id,))


def withdraw(db: Database, id: int) -> None:
    db.execute("DELETE FROM removals WHERE id = ?", (id,))


def witness(db: Database, site: str) -> int | None:
    """The site's oldest page with nothing against it, which is most often its home page."""
    query = "SELECT min(id) FROM pages WHERE site = ? AND source = 'crawl' AND id NOT IN (SELECT id FROM removals)"
    id: int | None = db.value(query, site)
    return id


def settle(db: Database, broken: set[str]) -> int:
    """Remove or hold each site's proposed removals, and count those that went. `broken` sites gave only 404s."""
    removed = 0
    with db.transaction():
        # A site that has given no new evidence stays as it is.
        for site, count in db.execute(
            "SELECT site, count(*) FROM removals GROUP BY site HAVING NOT min(is_held)"
        ).fetchall():
            stored = db.value("SELECT count(*) FROM pages WHERE site = ? AND source = 'crawl'", site)
            if count > max(FEW, stored * MAX_SHARE) or (site in broken and stored > FEW):
                db.execute("UPDATE removals SET is_held = 1 WHERE site = ?", (site,))
            else:
                removed += _remove(db, "site = ?", site)
    return removed


def held(db: Database, site: str | None = None, limit: int = -1) -> list[HeldRemoval]:
    rows = db.execute(
        "SELECT site, url, reason FROM removals JOIN urls USING (id) WHERE is_held AND site = coalesce(?, site)"
        " ORDER BY site, url LIMIT ?",
        (site, limit),
    )
    return [HeldRemoval(site, url, Reason[reason].value if reason else "") for site, url, reason in rows]


def confirm(db: Database, site: str) -> int:
    """Remove the pages that were held for a site. Returns how many."""
    with db.transaction():
        return _remove(db, "site = ? AND is_held", site)


def _remove(db: Database, condition: str, site: str) -> int:
    pages, links, removed = Pages(db), Links(db), 0
    for (id,) in db.execute(f"DELETE FROM removals WHERE {condition} RETURNING id", (site,)).fetchall():
        if db.value("SELECT source FROM pages WHERE id = ?", id) == "crawl":
            removed += pages.delete(id)
            if db.value("SELECT reason FROM urls WHERE id = ?", id) in (Reason.gone.name, Reason.robots.name):
                links.delete(id)
    return removed


def forget(db: Database, prefix: str) -> tuple[int, int]:
    """Undo the crawl of the URLs that start with `prefix`, given with no scheme. Counts the URLs and pages."""
    pages, links, url_count, page_count = Pages(db), Links(db), 0, 0
    with db.transaction():
        for bounds in (under(f"http://{prefix}"), under(f"https://{prefix}")):
            db.execute("DELETE FROM seeds WHERE url BETWEEN ? AND ?", bounds)
            # The rows stay, as other pages' links name their ids.
            reset = f"UPDATE urls SET state = {KNOWN}, depth = {UNREACHED}, host = 0, reason = '', detail = ''"
            for (id,) in db.execute(
                f"{reset} WHERE url BETWEEN ? AND ? AND state != {KNOWN} RETURNING id", bounds
            ).fetchall():
                url_count += 1
                if db.value("SELECT source FROM pages WHERE id = ?", id) == "crawl":
                    page_count += pages.delete(id)
                links.delete(id)
                withdraw(db, id)
                db.execute("DELETE FROM visits WHERE id = ?", (id,))
        db.execute("DELETE FROM hosts WHERE site || '/' = ?", (prefix,))
    return url_count, page_count
