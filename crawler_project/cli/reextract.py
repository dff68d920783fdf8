"""`zhuwang reextract`"""

import argparse
import sys

from crawler_project.config.loading import load_config
from crawler_project.transfer.reextracting import reextract
from crawler_project.user_content import document_url


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("prefix", nargs="?", metavar="URL", help="only pages whose URL starts with this")


def run(args: argparse.Namespace) -> int:
    counts = reextract(load_config(args.config, data=args.data), document_url(args.prefix) if args.prefix else "")
    print(", ".join(f"{counts[name]:,} {name}" for name in ("changed", "unchanged", "failed")), file=sys.stderr)
    return 1 if counts["failed"] else 0
