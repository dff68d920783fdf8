"""`zhuwang import`"""

import argparse
import sys
from itertools import chain
from pathlib import Path

from crawler_project.config.loading import load_config
from crawler_project.errors import BadInput
from crawler_project.transfer.importing import Importer
from crawler_project.transfer.sources import Sources
from crawler_project.urls import from_typed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, a folder, or - for standard input")
    parser.add_argument("--format", choices=("jsonl", "csv", "warc", "file"), help="(default: told from the content)")
    parser.add_argument("--encoding", help="of JSON Lines and CSV, such as gbk (default: told from the content)")
    parser.add_argument("--dates", choices=("dmy", "mdy"), help="how to read a date such as 03/05/2024")
    parser.add_argument("--base-url", metavar="URL", help="where the files are on the web (default: file: URLs)")
    parser.add_argument(
        "--private", action=argparse.BooleanOptionalAction, help="show these documents only to the admin"
    )


def run(args: argparse.Namespace) -> int:
    config = load_config(args.config, data=args.data)
    if missing := next((path for path in args.paths if path != "-" and not Path(path).exists()), None):
        raise BadInput(f"there is no file or folder {missing!r}")
    try:
        "".encode(args.encoding or "utf-8")
    except LookupError:
        raise BadInput(f"--encoding: {args.encoding!r} is not an encoding") from None
    day_first = args.dates == "dmy" if args.dates else None
    sources = Sources(config, args.format, args.encoding, day_first, args.base_url and from_typed(args.base_url))
    importer = Importer(config, args.private)
    importer.run(chain.from_iterable(map(sources.items, args.paths)))
    summary = [f"Imported {importer.stored:,} document{'' if importer.stored == 1 else 's'}"]
    if importer.refused:
        summary.append(f"{importer.refused:,} refused")
    if passed_over := importer.passed_over + sources.passed_over:
        summary.append(f"{passed_over:,} passed over, as they are not pages or documents")
    print("; ".join(summary), file=sys.stderr)
    return 1 if importer.refused else 0
