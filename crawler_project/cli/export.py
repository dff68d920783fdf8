"""`zhuwang export`"""

import argparse
import sys

import msgspec

from crawler_project.config.loading import load_config
from crawler_project.store.database import open_database
from crawler_project.store.pages import Pages


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    for stored in Pages(open_database(load_config(args.config, data=args.data).data, create=False)):
        row = msgspec.structs.asdict(stored.page) | {"duplicate_of": None}
        del row["sketch"]
        sys.stdout.buffer.write(msgspec.json.encode(row) + b"\n")
    return 0
