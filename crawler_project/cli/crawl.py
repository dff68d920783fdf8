"""`zhuwang crawl`"""

import argparse
import gc
import signal
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from crawler_project.config import Config, load_config
from crawler_project.config.root import Recrawl, ScopeName
from crawler_project.errors import BadInput, ZhuwangError

if TYPE_CHECKING:
    from crawler_project.crawl.coordinator import Coordinator

_FLAGS = ("data", "strategy", "scope", "depth", "max_pages", "delay", "per_host", "recrawl", "redis", "name", "topic")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("urls", nargs="*", metavar="URL", help="where to start (default: every site crawled before)")
    add("--seeds", metavar="FILE", type=Path, help="a list or table of URLs")
    add("--range", metavar="NETWORK", action="append", dest="ranges", help="seed one's own network, as 10.1.2.0/24")
    add("--ports", metavar="N,N", help="to try in a --range (default: 80,443)")
    add("--strategy", help="bfs (default), dfs, opic, large-site, backlinks, pagerank, or module:Class")
    add("--topic", metavar="WORD", action="append", help="fetch links that fit this first; may be repeated")
    add("--scope", choices=get_args(ScopeName), help="how far from the seeds to go (default: host)")
    add("--depth", metavar="N", type=int, help="links to follow from a seed, which is depth 0")
    add("--max-pages", metavar="N", type=int, help="pages to fetch in this crawl")
    add("--delay", metavar="SECONDS", type=float, help="between requests to a host (default: 0.5)")
    add("--per-host", metavar="N", type=int, help="requests to a host at once (default: 1)")
    add("--recrawl", choices=get_args(Recrawl), help="which known pages to fetch again (default: due)")
    add("--redis", metavar="URL", help="leave the fetching to workers, through this Redis")
    add("--name", help="tells crawls apart that share a Redis (default: zhuwang)")


def config_of(args: argparse.Namespace) -> Config:
    from crawler_project.crawl.seeds import read_seeds

    seeds = args.urls + (read_seeds(args.seeds) if args.seeds else [])
    if files := [url for url in args.urls if url.endswith((".txt", ".csv")) and Path(url).is_file()]:
        raise BadInput(f"{files[0]} is a file: give it as --seeds {files[0]}")
    starts = {"seeds": seeds, "ranges": args.ranges or []} if seeds or args.ranges else {}
    ports = args.ports.replace("，", ",").replace(",", " ").split() if args.ports else None
    return load_config(args.config, ports=ports, **starts, **{name: getattr(args, name) for name in _FLAGS})


def names_seeds(args: argparse.Namespace) -> bool:
    return bool(args.urls or args.seeds or args.ranges)


def run(args: argparse.Namespace) -> int:
    return crawl(config_of(args), also_stored=not names_seeds(args))


def crawl(config: Config, job: str = "", also_stored: bool = False) -> int:
    gc.set_threshold(50_000)  # neither loading nor crawling makes much garbage in cycles
    from crawler_project.crawl.coordinator import Coordinator

    if config.redis:
        from crawler_project.fleet.connection import checked_url
        from crawler_project.fleet.sharing import shared_settings

        checked_url(config.redis)
        shared_settings(config)
    elif config.site or config.proxy:
        from spiders.download.checks import check_access

        check_access(config)
    coordinator = Coordinator(config, job, also_stored)
    try:
        (_fetch_by_workers if config.redis else _fetch_here)(coordinator)
    except ZhuwangError as error:
        coordinator.failure = error
    finally:
        coordinator.close()
    return 0 if coordinator.is_complete else 130


def _fetch_by_workers(coordinator: Coordinator) -> None:
    import asyncio

    import uvloop

    from crawler_project.fleet.dispatch import dispatch

    async def until_done_or_stopped() -> None:
        task = asyncio.create_task(dispatch(coordinator))
        for stop in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(stop, task.cancel)
        with suppress(asyncio.CancelledError):
            await task

    uvloop.run(until_done_or_stopped())


def _fetch_here(coordinator: Coordinator) -> None:
    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.settings import Settings

    from spiders.web import WebSpider

    settings = Settings()
    settings.setmodule("settings.crawl", priority="project")
    settings["SPIDER_MODULES"] = []
    process = AsyncCrawlerProcess(settings)
    process.crawl(WebSpider, coordinator=coordinator)
    process.start()
