"""`zhuwang worker`"""

import argparse
import gc
import os

from crawler_project.config import load_config
from crawler_project.errors import BadInput


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--redis", metavar="URL", help="the coordinator's Redis (default: the variable REDIS_URL)")
    add("--name", help="the crawl to work for (default: zhuwang)")
    add(
        "--connections",
        metavar="N",
        type=int,
        default=0,
        help="requests at once (default: as the crawl's settings say)",
    )
    add("--max-idle", metavar="SECONDS", type=int, default=0, help="exit after this long with no work (default: never)")
    add("--publish-items", action="store_true", help="also push each page, as JSON, to the Redis list worker:items")


def run(args: argparse.Namespace) -> int:
    from crawler_project.fleet.connection import checked_url, spider_name

    config = load_config(args.config, data=args.data, redis=args.redis, name=args.name)
    if not (url := config.redis or os.environ.get("REDIS_URL")):
        raise BadInput("name the coordinator's Redis with --redis URL, or in the variable REDIS_URL")
    if args.max_idle < 0:
        raise BadInput("--max-idle cannot be negative")
    checked_url(url)
    gc.disable()  # loading makes many objects and no garbage
    from scrapy.crawler import AsyncCrawlerProcess
    from scrapy.settings import Settings

    from spiders.worker import REDIS_PIPELINE, WorkerSpider

    settings = Settings()
    settings.setmodule("settings.crawl", priority="project")
    settings.update({"SPIDER_MODULES": [], "REDIS_URL": url, "MAX_IDLE_TIME_BEFORE_CLOSE": args.max_idle})
    if args.publish_items:
        settings["ITEM_PIPELINES"] = {REDIS_PIPELINE: 0}
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(WorkerSpider)
    process.crawl(crawler, name=spider_name(config.name), connections=args.connections)
    process.start()
    return int(crawler.stats.get_value("finish_reason") not in ("finished", "shutdown"))
