"""`zhuwang up`"""

import argparse
import sys
import tempfile
from contextlib import ExitStack

from msgspec.structs import replace

from crawler_project.cli import crawl, serve
from crawler_project.errors import BadInput
from crawler_project.urls import from_typed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    crawl.add_arguments(parser)
    serve.add_arguments(parser)
    parser.add_argument("--demo", action="store_true", help="crawl a small bundled site, in Chinese and English")


def run(args: argparse.Namespace) -> int:
    config = serve.with_address(crawl.config_of(args), args)
    for seed in config.seeds:
        from_typed(seed)  # a typing slip is told now, not by a crawl behind a running server
    with ExitStack() as stack:
        if args.demo:
            from crawler_project.demo.site import demo_site

            if crawl.names_seeds(args):
                raise BadInput("--demo crawls its own site: leave out the URL, or --demo")
            data = config.data if args.data else stack.enter_context(tempfile.TemporaryDirectory(prefix="zhuwang-"))
            seed = stack.enter_context(demo_site(data))
            config = replace(config, data=data, seeds=[seed], ranges=[], job=[], site={}, delay=args.delay or 0.05)

        def start_crawling(address: str) -> None:
            from crawler_project.crawl.jobs import Jobs

            stack.enter_context(Jobs(config).running())
            if args.demo:
                print("Try 蜘蛛, 網頁, silk or robots.txt. Ctrl-C ends it.", file=sys.stderr)

        serve.serve(config, args.workers, start_crawling)
    return 0
