"""The crawl as a whole, and each site's health. It reads only counts, so it is quick at any size."""

from collections import Counter, defaultdict
from typing import Literal

from msgspec import Struct

from crawler_project.crawl.runs import Activity, Run, recent_runs
from crawler_project.frontier.states import DEFERRED, DONE, FAILED, LEASED, SKIPPED, WAITING
from crawler_project.reasons import Reason
from crawler_project.store.database import Database


class SiteHealth(Struct):
    site: str
    pages: int  # stored
    waiting: int
    done: int
    failed: int
    skipped: int
    reasons: dict[str, int]  # for no page, by the name of the Reason
    held_removals: int
    crawled_at: float | None
    problem_reason: str
    problem: str
    is_shell: bool
    warnings: list[str]


class Status(Struct):
    state: Literal["idle", "running", "paused"]
    pages: int
    waiting: int
    running: int
    done: int
    failed: int
    skipped: int
    held_removals: int
    activity: Activity  # of the running crawl, or the last
    run: Run | None
    sites: list[SiteHealth]


def site_health(db: Database) -> list[SiteHealth]:
    states: defaultdict[int, Counter[int]] = defaultdict(Counter)
    reasons: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for host, state, reason, count in db.execute("SELECT * FROM tallies WHERE count"):
        states[host][state] += count
        if reason and state not in (WAITING, LEASED):
            reasons[host][reason] += count
    pages = dict(db.execute("SELECT site, count FROM site_sizes"))
    held = dict(db.execute("SELECT site, count(*) FROM removals WHERE is_held GROUP BY site"))
    sites = []
    for id, site, crawled_at, name, detail, is_shell in db.execute(
        "SELECT id, site, crawled_at, problem, detail, is_shell FROM hosts ORDER BY site"
    ):
        counts, stored = states[id], pages.get(site, 0)
        problem = Reason[name].with_detail(detail) if name else ""
        warnings = []
        if problem:
            kept = f"; its {stored:,} stored pages stay" if stored else ""
            warnings.append(f"{problem}{kept}; the next crawl tries again")
        if site in held:
            warnings.append(
                f"{held[site]:,} of its {stored:,} pages seem to be gone, so their removal is held;"
                f" to confirm it, run `zhuwang removals --confirm {site}`"
            )
        if is_shell:
            warnings.append(f'it looks like an empty script shell; set `render = true` under [site."{site}"]')
        waiting = counts[WAITING] + counts[LEASED] + counts[DEFERRED]
        tally = stored, waiting, counts[DONE], counts[FAILED], counts[SKIPPED], dict(reasons[id]), held.get(site, 0)
        sites.append(SiteHealth(site, *tally, crawled_at, name, problem, bool(is_shell), warnings))
    return sites


def status(db: Database) -> Status:
    run = next(iter(recent_runs(db, 1)), None)
    sites = site_health(db)
    is_live = run is not None and run.state in ("running", "paused")
    activity = run.activity if run else Activity()
    running = activity.running if is_live else 0
    return Status(
        state="idle" if not (run and is_live) else "paused" if run.state == "paused" else "running",
        pages=int(db.value("SELECT total(count) FROM site_sizes")),
        waiting=max(0, sum(site.waiting for site in sites) - running),
        running=running,
        done=sum(site.done for site in sites),
        failed=sum(site.failed for site in sites),
        skipped=int(db.value(f"SELECT total(count) FROM tallies WHERE state = {SKIPPED}")),
        held_removals=sum(site.held_removals for site in sites),
        activity=activity,
        run=run,
        sites=sites,
    )
