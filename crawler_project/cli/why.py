"""`zhuwang why`"""

import argparse
import time
from collections.abc import Iterator

from crawler_project.cli.output import moment, print_json, print_lines
from crawler_project.config import load_config
from crawler_project.reports.why import Explanation, why
from crawler_project.store.database import open_database


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL")
    parser.add_argument("--json", action="store_true", help="print it as JSON")


def run(args: argparse.Namespace) -> int:
    config = load_config(args.config, data=args.data)
    told = why(open_database(config.data, create=False), config, args.url)
    if args.json:
        print_json(told)
    else:
        print_lines(_lines(told))
    return 0


def _lines(told: Explanation) -> Iterator[str]:
    yield told.url
    yield f"{'In' if told.is_in_results else 'Not in'} the results: {told.cause}."
    yield from told.notes
    if told.found_on:
        yield f"Found on {told.found_on}" + (f", at depth {told.depth}." if told.depth is not None else ".")
    if told.fetched_at and told.due_at is not None:
        yield f"Last fetched {moment(told.fetched_at)}" + (f", with status {told.status}." if told.status else ".")
        yield f"Next fetch: {'at the next crawl' if told.due_at <= time.time() else moment(told.due_at)}."
