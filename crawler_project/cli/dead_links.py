"""`zhuwang dead-links`"""

import argparse
import sys

from crawler_project.cli.output import print_json, print_lines
from crawler_project.config import load_config
from crawler_project.reports.dead_links import dead_links
from crawler_project.store.database import open_database


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print them as JSON")


def run(args: argparse.Namespace) -> int:
    dead = dead_links(open_database(load_config(args.config, data=args.data).data, create=False))
    if args.json:
        print_json(dead)
        return 0
    for link in dead:
        print_lines([f"{link.url}  {link.message}", *(f"    linked from {source}" for source in link.linked_from)])
    print(f"{len(dead):,} dead links.", file=sys.stderr)
    return 0
