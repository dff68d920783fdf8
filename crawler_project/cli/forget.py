"""`zhuwang forget`"""

import argparse
import sys

from crawler_project.config import load_config
from crawler_project.crawl.runs import crawl_lock
from crawler_project.errors import BadInput
from crawler_project.frontier.removals import forget
from crawler_project.index.follower import catch_up
from crawler_project.store.database import open_database
from crawler_project.urls import from_typed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("prefix", metavar="SITE", help="a site, or the start of some of its URLs")


def run(args: argparse.Namespace) -> int:
    config = load_config(args.config, data=args.data)
    db = open_database(config.data, create=False)
    prefix = from_typed(args.prefix).partition("://")[2]
    with crawl_lock(db.folder):
        urls, pages = forget(db, prefix)
    if not urls:
        raise BadInput(f"no crawled URL starts with {prefix}")
    catch_up(config)
    print(
        f"Forgot {urls:,} URLs and {pages:,} pages. A crawl that reaches them again brings them back.", file=sys.stderr
    )
    return 0
