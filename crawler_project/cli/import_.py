"""`zhuwang import`"""

import argparse
from pathlib import Path

import msgspec

from crawler_project.config.loading import load_config
from crawler_project.index.follower import catch_up
from crawler_project.store.database import open_database
from crawler_project.store.pages import Pages
from crawler_project.user_content import page_from_row


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH")


def run(args: argparse.Namespace) -> int:
    config = load_config(args.config, data=args.data)
    db = open_database(config.data)
    pages = Pages(db)
    for path in args.paths:
        with Path(path).open("rb") as file, db.transaction():
            for line in filter(bytes.strip, file):
                pages.put(page_from_row(msgspec.json.decode(line)), "user")
    catch_up(config)
    return 0
