"""Why a URL is or is not in the results."""

from msgspec import Struct

from crawler_project.config import Config
from crawler_project.frontier import states
from crawler_project.frontier.intake import stored_seeds
from crawler_project.frontier.robots import Robots
from crawler_project.frontier.scope import Scope
from crawler_project.model import StoredPage
from crawler_project.reasons import Reason
from crawler_project.store.database import Database
from crawler_project.store.pages import Pages
from crawler_project.urls import origin_of, site_of
from crawler_project.user_content import document_url

_HINTS = {
    "scope": "name its site as a seed, or widen --scope",
    "depth": "raise --depth",
    "trap": "if it is no trap, set `cut_traps = false` for the site",
    "budget": "raise `max_pages_per_host`",
}


class Explanation(Struct, kw_only=True):
    url: str
    is_in_results: bool = False
    code: str = ""  # indexed, private, duplicate, waiting, unknown, deleted, or the name of a Reason
    reason: str = ""  # the name of the Reason that the crawl last had for no page
    cause: str = ""
    notes: list[str] = []
    duplicate_of: str | None = None
    redirects_to: str | None = None
    found_on: str | None = None
    depth: int | None = None
    status: int | None = None
    fetched_at: float | None = None
    due_at: float | None = None


def why(db: Database, config: Config, typed: str) -> Explanation:
    told = Explanation(url=document_url(typed))
    pages = Pages(db)
    id = pages.id_of(told.url)
    if id is None and "://" not in typed:
        secure = told.url.replace("http", "https", 1)
        told.url, id = (secure, found) if (found := pages.id_of(secure)) else (told.url, None)
    state = _tell_crawl(db, told, id) if id else states.KNOWN
    if pages.is_blocked(told.url):
        told.code, told.cause = Reason.blocked.name, Reason.blocked.value
    elif id and (stored := pages.get(id)):
        _tell_page(db, told, stored)
    elif state in (states.WAITING, states.LEASED, states.DEFERRED):
        last_try = f"; last time: {told.cause}" if told.cause else ""
        told.code, told.cause = "waiting", f"waiting to be fetched{last_try}"
    elif state == states.KNOWN:
        _tell_unmet(db, config, told)
    elif not told.code:
        is_map = db.value("SELECT kind > 1 FROM urls WHERE id = ?", id)
        told.code = "map" if is_map else "deleted"
        told.cause = "a sitemap or feed, read for its links" if is_map else "deleted; its next visit brings it back"
    if hint := _HINTS.get(told.code):
        told.notes.append(hint.capitalize() + ".")
    return told


def _tell_crawl(db: Database, told: Explanation, id: int) -> int:
    state, told.reason, detail, depth, told.found_on, told.status, told.fetched_at, told.due_at, location = db.execute(
        "SELECT state, reason, detail, depth, (SELECT url FROM urls AS parents WHERE parents.id = urls.parent),"
        " nullif(status, 0), fetched_at, due_at, location FROM urls LEFT JOIN visits USING (id) WHERE id = ?",
        (id,),
    ).fetchone()
    told.depth = depth if depth < states.UNREACHED else None
    if told.reason == Reason.robots.name:
        detail = _robots_rule(db, told.url)
    elif told.reason == Reason.redirect.name:
        told.redirects_to = location
        elsewhere = db.value("SELECT reason = 'scope' FROM urls WHERE url = ?", location)
        detail = f"to {location}{', which is out of scope' if elsewhere else ''}"
    if told.reason:
        told.code, told.cause = told.reason, Reason[told.reason].with_detail(detail)
    elif detail:
        told.notes.append(f"{detail.capitalize()}.")
    return int(state)


def _robots_rule(db: Database, url: str) -> str:
    robots = Robots(db.value("SELECT text FROM robots WHERE origin = ?", origin_of(url)) or "", 0)
    return "" if robots.allows(url) else robots.rule_against(url)


def _tell_page(db: Database, told: Explanation, stored: StoredPage) -> None:
    if told.cause:
        told.notes.append(f"The stored copy stays, though the last try gave: {told.cause}.")
    if db.value("SELECT is_held FROM removals WHERE id = ?", stored.id):
        told.notes.append(f"Its removal is held: `zhuwang removals --confirm {site_of(told.url)}` confirms it.")
    if stored.page.note:
        told.notes.append(stored.page.note)
    told.is_in_results, told.code = True, "indexed"
    told.cause = "added by the owner" if stored.source == "user" else "crawled and indexed"
    if stored.group != stored.id:
        told.duplicate_of = db.value("SELECT url FROM urls WHERE id = ?", stored.group)
        told.is_in_results, told.code = False, "duplicate"
        told.cause = f"a duplicate of {told.duplicate_of}, and listed under that page"
    elif stored.page.private:
        told.code, told.cause = "private", "private, so only a searcher with the token sees it"


def _tell_unmet(db: Database, config: Config, told: Explanation) -> None:
    told.code, told.cause = "unknown", "never linked from a crawled page, sitemap or feed"
    if not told.url.startswith("http"):
        told.cause = "never imported, or deleted since"
    elif refusal := Scope(config, stored_seeds(db)).refusal(told.url, 0):
        told.code, told.cause = refusal[0].name, f"{refusal[0].with_detail(refusal[1])}, and {told.cause}"
    elif rule := _robots_rule(db, told.url):
        told.code, told.cause = Reason.robots.name, f"{Reason.robots.with_detail(rule)}, and {told.cause}"
