"""Picks the command, and turns failures into one line.

A command is a module with `add_arguments(parser)` and `run(args) -> int`. Only the one that is asked for is imported.
"""

import argparse
import importlib
import os
import sys

from crawler_project.errors import BadInput, ZhuwangError

COMMANDS = {
    "up": ("up", "crawl, serve search and run the scheduled jobs"),
    "crawl": ("crawl", "fetch new pages and those that are due"),
    "worker": ("worker", "fetch for a crawl that is coordinated through Redis"),
    "search": ("search", "search from the terminal"),
    "serve": ("serve", "serve the search page, the console and the API"),
    "status": ("status", "show the crawl and each site's health"),
    "why": ("why", "tell why a URL is or is not in the results"),
    "dead-links": ("dead_links", "list broken URLs and the pages that link to them"),
    "removals": ("removals", "list or confirm removals that were held back"),
    "forget": ("forget", "stop crawling a site, and delete its pages"),
    "inspect": ("inspect", "show what would be extracted from one page"),
    "import": ("import_", "add documents from JSON Lines, CSV, WARC, files or folders"),
    "export": ("export", "write every stored page as JSON Lines, CSV or WARC"),
    "doc": ("doc", "add, change, show, delete or block one document"),
    "train": ("train", "learn categories from examples"),
    "reindex": ("reindex", "rebuild the index from the store"),
    "reextract": ("reextract", "extract every page again from its stored bytes"),
    "backup": ("backup", "take a consistent copy of the data folder"),
}


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="zhuwang", description="Crawl sites and search them, in Chinese and English.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, (module_name, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary.capitalize())
        if argv[:1] == [name]:
            module = importlib.import_module(f"crawler_project.cli.{module_name}")
            module.add_arguments(command)
            command.add_argument("--data", metavar="DIR", help="the data folder (default: zhuwang-data)")
            command.add_argument("--config", metavar="FILE", help="the settings (default: zhuwang.toml)")
            command.set_defaults(run=module.run)
    return parser.parse_args(argv or ["--help"])


def main(argv: list[str] | None = None) -> int:
    try:
        args = _parse(sys.argv[1:] if argv is None else argv)
        code: int = args.run(args)
        sys.stdout.flush()
        return code
    except BrokenPipeError:  # the reader, such as `head`, has what it wanted
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (ZhuwangError, OSError) as error:
        print(f"zhuwang: {error}", file=sys.stderr)
        return 2 if isinstance(error, BadInput) else 1
    except KeyboardInterrupt:
        return 130
