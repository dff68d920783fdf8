"""`zhuwang removals`"""

import argparse
import sys

from crawler_project.cli.output import print_lines
from crawler_project.config import load_config
from crawler_project.errors import BadInput
from crawler_project.frontier import removals
from crawler_project.index.follower import catch_up
from crawler_project.store.database import open_database
from crawler_project.urls import from_typed, site_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--confirm", metavar="SITE", help="remove the pages that are held for this site")


def run(args: argparse.Namespace) -> int:
    config = load_config(args.config, data=args.data)
    db = open_database(config.data, create=False)
    if not args.confirm:
        held = removals.held(db)
        print_lines(f"{removal.url}  {removal.reason}" for removal in held)
        print(f"{len(held):,} removals are held.", file=sys.stderr)
        return 0
    site = site_of(from_typed(args.confirm))
    if not (count := removals.confirm(db, site)):
        raise BadInput(f"no removal is held for {site}")
    catch_up(config)
    print(f"Removed {count:,} pages of {site}.", file=sys.stderr)
    return 0
