"""What a crawl says as it ends."""

import time
from collections.abc import Iterator

from crawler_project.crawl.progress import Progress
from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.states import DEFERRED, SKIPPED, WAITING
from crawler_project.reasons import FAILURES, Reason
from crawler_project.reports.status import site_health
from crawler_project.reports.why import why

_MAX_LISTED = 10


def emptiness(frontier: Frontier, progress: Progress) -> str:
    """Why the crawl counts as failed for having got nothing, if it does. Nothing being due is no failure."""
    activity, db = progress.activity, frontier.db
    if activity.stored or activity.unchanged or progress.reasons[Reason.noindex]:
        return ""
    hosts = [host for host in frontier.hosts.values() if host]
    has_pages = any(db.value("SELECT 1 FROM pages WHERE site = ?", host.site) for host in hosts)
    is_cut_off = any(host.troubles for host in hosts) and not any(host.robots for host in hosts)
    if has_pages and not is_cut_off and not (activity.failed > progress.reasons[Reason.gone] and not activity.done):
        return ""
    explained = [why(db, frontier.config, seed.url) for seed in frontier.seeds]
    first = next((each for each in explained if each.reason not in ("", "redirect")), explained[-1])
    if first.reason == "" and progress.examples:
        example = next(iter(progress.examples.values()))
        return f"no page could be fetched: {example.url}: {example.message}"
    problem = next((site.problem for site in site_health(db) if site.problem and site.site in first.url), "")
    return f"no page could be fetched: {first.url}: {problem or first.cause}"


def summary(frontier: Frontier, progress: Progress, verb: str) -> Iterator[str]:
    activity, db = progress.activity, frontier.db
    seconds = time.monotonic() - progress.started_at
    yield (
        f"{verb} after {seconds:,.1f} s: {activity.done + activity.failed:,} fetched"
        f" ({activity.pages_per_second:,.1f} pages/s), {activity.stored:,} stored, {activity.unchanged:,} unchanged,"
        f" {activity.failed:,} failed, {activity.removed:,} removed."
    )
    for reason, count in sorted(progress.reasons.items(), key=lambda item: (item[0] not in FAILURES, -item[1])):
        example = progress.examples[reason]
        yield f"  {count:>7,}  {reason.value}, such as {example.url}{example.message.removeprefix(reason.value)}"
    hosts = str([0, *(id for id, host in frontier.hosts.items() if host)])
    tallies = (
        "SELECT state, iif(state = ?, reason, ''), sum(count) FROM tallies"
        " WHERE host IN (SELECT value FROM json_each(?)) AND count AND state IN (?, ?, ?)"
        " GROUP BY 1, 2 ORDER BY 1 DESC, 3 DESC"
    )
    for state, name, count in db.execute(tallies, (SKIPPED, hosts, SKIPPED, DEFERRED, WAITING)).fetchall():
        label = f"skipped: {Reason[name].value}" if name else "put off" if state == DEFERRED else "still waiting"
        yield f"  {count:>7,}  {label}{'' if name else ' for the next crawl'}"
        if name == Reason.trap.name:
            traps = "SELECT detail, min(url) FROM urls WHERE reason = ? GROUP BY detail ORDER BY count(*) DESC LIMIT ?"
            yield from (f"           {detail}: {url[:120]}" for detail, url in db.execute(traps, (name, _MAX_LISTED)))
    if frontier.budget == 0:
        yield f"The budget of {frontier.config.max_pages:,} pages is spent."
    sites = {host.site for host in frontier.hosts.values() if host}
    warnings = [
        f"{site.site}: {warning}" for site in site_health(db) if site.site in sites for warning in site.warnings
    ]
    yield from (f"Warning: {warning}" for warning in warnings[:_MAX_LISTED])
    if len(warnings) > _MAX_LISTED:
        yield f"`zhuwang status` lists {len(warnings) - _MAX_LISTED:,} more warnings."
