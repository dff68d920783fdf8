"""`zhuwang status`"""

import argparse
import time
from collections.abc import Iterator

from crawler_project.cli.output import moment, print_json, print_lines
from crawler_project.config import load_config
from crawler_project.crawl.runs import Run, recent_runs
from crawler_project.reports.status import Status, status
from crawler_project.store.database import open_database


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print it as JSON")
    parser.add_argument("--runs", action="store_true", help="list past crawls and jobs instead")


def run(args: argparse.Namespace) -> int:
    db = open_database(load_config(args.config, data=args.data).data, create=False)
    report = recent_runs(db) if args.runs else status(db)
    if args.json:
        print_json(report)
    else:
        print_lines(map(_run_line, report) if isinstance(report, list) else _lines(report))
    return 0


def _run_line(run: Run) -> str:
    activity = run.activity
    counts = f"{activity.done:,} done, {activity.failed:,} failed, {activity.removed:,} removed"
    return f"{moment(run.started_at)}  {run.job or 'crawl'} {run.state}: {counts}. {run.message}".rstrip()


def _lines(report: Status) -> Iterator[str]:
    yield (
        f"{report.pages:,} pages stored. URLs: {report.waiting:,} waiting, {report.running:,} running,"
        f" {report.done:,} done, {report.failed:,} failed, {report.skipped:,} skipped."
    )
    if report.run:
        yield f"{_run_line(report.run)} {report.activity.pages_per_second:,.1f} pages/s."
    for worker in report.activity.workers:
        heard = f"last heard from {max(0, time.time() - worker.last_heard_at):,.0f} s ago"
        yield f"Worker {worker.name}: {worker.pages:,} pages, {worker.pages_per_second:,.1f} pages/s, {heard}"
    if report.sites:
        width = max(len(site.site) for site in report.sites)
        yield ""
        yield f"{'site':<{width}}     pages   waiting    failed   skipped  last fetched"
        for site in report.sites:
            counts = "".join(f"{count:>10,}" for count in (site.pages, site.waiting, site.failed, site.skipped))
            yield f"{site.site:<{width}}{counts}  {moment(site.crawled_at)}"
            yield from (f"  Warning: {warning}" for warning in site.warnings)
