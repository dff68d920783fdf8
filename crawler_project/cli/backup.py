"""`zhuwang backup`"""

import argparse
import sys
from pathlib import Path

from crawler_project.config.loading import load_config
from crawler_project.transfer.backup import back_up


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="a new or empty folder, which becomes a data folder")


def run(args: argparse.Namespace) -> int:
    count = back_up(load_config(args.config, data=args.data), Path(args.folder))
    print(
        f"Copied {count:,} pages. To restore them, run with --data {args.folder}, or move it into place.",
        file=sys.stderr,
    )
    return 0
