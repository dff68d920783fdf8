"""`zhuwang reindex`."""

import argparse
import sys
from contextlib import closing

from crawler_project.config import load_config
from crawler_project.index.follower import rebuild
from crawler_project.store.database import open_database
from crawler_project.store.pages import Pages


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "A running server goes on answering from the old index until the new one is whole."


def run(args: argparse.Namespace) -> int:
    config = load_config(args.config, data=args.data)
    with closing(open_database(config.data, create=False)) as db:
        rebuild(config)
        print(f"Indexed {Pages(db).count():,} pages with {config.segmenter}.", file=sys.stderr)
    return 0
