"""`zhuwang search`."""

import argparse
import re
import sys
from contextlib import closing
from functools import partial
from typing import Any, get_args

import msgspec

from crawler_project.config import load_config
from crawler_project.index import indexer
from crawler_project.index.layout import Settings
from crawler_project.search.model import Marked, Ranker, Request, Results, Sort
from crawler_project.search.searcher import Searcher
from crawler_project.store.database import open_database
from crawler_project.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="+", metavar="QUERY")
    parser.parse_known_args = partial(_parse_keeping_exclusions, parser)  # type: ignore[method-assign]
    parser.add_argument("--json", action="store_true", help="print one JSON object, as /api/search does")
    parser.add_argument("--limit", type=int, default=10, metavar="N")
    parser.add_argument("--offset", type=int, default=0, metavar="N")
    parser.add_argument("--sort", choices=get_args(Sort), default="relevance")
    parser.add_argument("--ranker", choices=get_args(Ranker), default="bm25")
    parser.add_argument("--field", action="append", default=[], metavar="NAME:VALUE", help="or NAME:LOW..HIGH")
    parser.add_argument("--facets", action="store_true", help="count by site, section, type, language, category, date")
    parser.add_argument("--explain", action="store_true", help="show the parts of each score")
    parser.add_argument("--private", action="store_true", help="include pages that were fetched with a login")


def _parse_keeping_exclusions(parser: argparse.ArgumentParser, arguments: list[str], namespace: Any) -> Any:
    """argparse takes `-word` for an option, unless it has a space in it."""
    spaced = [f" {each}" if re.match(r"-(?!h$)[^-]", each) else each for each in arguments]
    return argparse.ArgumentParser.parse_known_args(parser, spaced, namespace)


def run(args: argparse.Namespace) -> int:
    config = load_config(args.config, data=args.data)
    options = {key: getattr(args, key) for key in ("limit", "offset", "sort", "ranker", "field", "facets", "explain")}
    with closing(open_database(config.data, create=False)) as db:
        indexer.make_searchable(db, Settings.of(config))
    with closing(Searcher(config)) as searcher:
        results = searcher.search(Request(q=" ".join(args.query), **options), private=args.private)
    if args.json:
        sys.stdout.buffer.write(msgspec.json.encode(_flat(results)) + b"\n")
    else:
        _show(results, args.offset)
    return 0


def _flat(results: Results) -> dict[str, object]:
    flat: dict[str, Any] = msgspec.to_builtins(results)
    for hit in flat["hits"]:
        for name in ("title", "snippet"):
            hit[name], hit[f"{name}_marks"] = hit[name]["text"], hit[name]["marks"]
    return flat


def _show(results: Results, offset: int) -> None:
    for number, hit in enumerate(results.hits, offset + 1):
        notes = [hit.url, (hit.published or "")[:10], f"+{hit.duplicates} duplicates" * bool(hit.duplicates)]
        parts = ", ".join(f"{name} {part:.2f}" for name, part in (hit.explanation or {}).items())
        lines = [printable("  ".join(filter(None, notes))), _bold(hit.snippet), parts]
        print(f"{number}. {_bold(hit.title) or '(no title)'}", *filter(None, lines), sep="\n   ", end="\n\n")
    for name, counts in results.facets.items():
        if counts:
            print(printable(f"{name}: {', '.join(f'{each.value} ({each.count:,})' for each in counts[:10])}"))
    print(f"{results.total:,} result{'s' * (results.total != 1)}", file=sys.stderr)
    if results.correction:
        print(f"Did you mean: {printable(results.correction)}", file=sys.stderr)


def _bold(marked: Marked) -> str:
    style = "\x1b[1m{}\x1b[0m" if sys.stdout.isatty() else "{}"
    return "".join(
        style.format(printable(text)) if is_marked else printable(text) for text, is_marked in marked.pieces()
    )
