"""Hands the outcome to the frontier, and passes its page on as a plain row for feeds and later pipelines."""

from typing import Any, Self

from msgspec.structs import asdict
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from crawler_project.items import Fetched
from crawler_project.urls import site_of


class CommitPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self.spider: Any = crawler.spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, Fetched):
            return item
        self.spider.submit(item.outcome)
        item.is_submitted = True
        if item.page is None:
            raise DropItem("no page")
        row = asdict(item.page)
        del row["sketch"]
        row["private"] |= bool(self.spider.config.site) and self.spider.config.for_site(site_of(item.url)).is_private
        return row
