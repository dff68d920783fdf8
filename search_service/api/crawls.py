"""Starting, steering and watching crawls."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from msgspec import Meta, Struct
from starlette.exceptions import HTTPException

from crawler_project import control
from crawler_project.config.root import Job, Recrawl, ScopeName
from crawler_project.crawl.runs import Run, recent_runs
from crawler_project.errors import BadInput, ZhuwangError
from crawler_project.frontier import removals
from crawler_project.reports.dead_links import DeadLink, dead_links
from crawler_project.reports.status import Status, status
from crawler_project.reports.why import Explanation, why
from search_service.api.documents import Address
from search_service.api.operation import Body, Caller, Done, Operation, Url, Window, found


class CrawlBody(Body):
    seeds: Annotated[list[Url], Meta(max_length=10_000, description="With none, every known site")] = []
    recrawl: Recrawl = "due"
    scope: ScopeName | None = None
    depth: Annotated[int, Meta(ge=0, le=10_000)] | None = None
    max_pages: Annotated[int, Meta(ge=1, le=10**12)] | None = None


class Crawls(Struct):
    jobs: list[Job]
    runs: list[Run]


class DeadLinks(Struct):
    links: list[DeadLink]
    has_more: bool


class RemovalsQuery(Struct):
    site: str = ""
    limit: Annotated[int, Meta(ge=1, le=10_000)] = 50


class HeldRemovals(Struct):
    pages: list[removals.HeldRemoval]


class SiteBody(Body):
    site: str


class Removed(Struct):
    removed: int


def get_status(caller: Caller) -> Status:
    """Show the crawl, its workers and each site's health."""
    with caller.service.database() as db:
        return status(db)


def list_crawls(caller: Caller) -> Crawls:
    """List the jobs in the settings, and the latest 50 crawls."""
    with caller.service.database() as db:
        return Crawls(caller.service.config.job, recent_runs(db))


def start_crawl(caller: Caller, body: CrawlBody) -> Done:
    """Start a crawl. One that is running takes the seeds in, under its own limits."""
    with _refusal_is_conflict():
        limits = {"depth": body.depth, "max_pages": body.max_pages}
        control.start(caller.service.config, body.seeds, recrawl=body.recrawl, scope=body.scope, **limits)
    return Done()


def pause_crawl(caller: Caller) -> Done:
    """Pause the crawl, whichever process started it."""
    with _refusal_is_conflict():
        control.pause(caller.service.config)
    return Done()


def resume_crawl(caller: Caller) -> Done:
    """Resume a paused crawl."""
    with _refusal_is_conflict():
        control.resume(caller.service.config)
    return Done()


def stop_crawl(caller: Caller) -> Done:
    """Stop the crawl. The next one goes on from there."""
    with _refusal_is_conflict():
        control.stop(caller.service.config)
    return Done()


def explain_url(caller: Caller, asked: Address) -> Explanation:
    """Tell why a URL is or is not in the results."""
    with caller.service.database() as db:
        return why(db, caller.service.config, asked.url)


def list_dead_links(caller: Caller, asked: Window) -> DeadLinks:
    """List broken URLs, and the pages that link to them."""
    with caller.service.database() as db:
        links = dead_links(db, asked.limit + 1, asked.offset)
    return DeadLinks(links[: asked.limit], len(links) > asked.limit)


def list_removals(caller: Caller, asked: RemovalsQuery) -> HeldRemovals:
    """List pages that seem to be gone, and stay because so many of their site's went at once."""
    with caller.service.database() as db:
        return HeldRemovals(removals.held(db, asked.site or None, asked.limit))


def confirm_removals(caller: Caller, body: SiteBody) -> Removed:
    """Remove the pages that were held for a site."""
    with caller.service.database() as db:
        return Removed(found(removals.confirm(db, body.site) or None, "site with held removals"))


@contextmanager
def _refusal_is_conflict() -> Iterator[None]:
    try:
        yield
    except BadInput:
        raise
    except ZhuwangError as error:
        raise HTTPException(409, str(error)) from None


OPERATIONS = [
    Operation("GET", "/api/admin/status", get_status),
    Operation("GET", "/api/admin/crawls", list_crawls),
    Operation("POST", "/api/admin/crawls", start_crawl),
    Operation("POST", "/api/admin/crawls/pause", pause_crawl),
    Operation("POST", "/api/admin/crawls/resume", resume_crawl),
    Operation("POST", "/api/admin/crawls/stop", stop_crawl),
    Operation("GET", "/api/admin/why", explain_url),
    Operation("GET", "/api/admin/dead-links", list_dead_links),
    Operation("GET", "/api/admin/removals", list_removals),
    Operation("POST", "/api/admin/removals/confirm", confirm_removals),
]
