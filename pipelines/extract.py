"""Finds an answer's page and links, in other processes."""

from typing import Any, Self

from scrapy.crawler import Crawler

from crawler_project.extract.pool import ExtractorPool
from crawler_project.items import Fetched, config_loaded


class ExtractPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self.spider: Any = crawler.spider
        self.pool: ExtractorPool | None = None
        crawler.signals.connect(self._start_pool, config_loaded)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _start_pool(self) -> None:
        self.close_spider()
        self.pool = ExtractorPool(self.spider.config)

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, Fetched) and self.pool:
            extracted = await self.pool.extract(item.job)
            for name in extracted.__struct_fields__:
                setattr(item.outcome, name, getattr(extracted, name))
        return item

    def close_spider(self) -> None:
        if self.pool:
            self.pool.close()
