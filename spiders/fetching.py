"""Turns leases into requests, and answers into outcomes, wherever the leases come from.

Invariant: however a request ends, its lease gets an outcome.
"""

import asyncio
import gc
import logging
import resource
from collections.abc import Iterator
from typing import Any, Self

from msgspec.structs import replace
from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from crawler_project.config import Config
from crawler_project.frontier.messages import Lease, Outcome
from crawler_project.items import Fetched
from crawler_project.reasons import Reason
from spiders.answers import conditions_of, read_answer
from spiders.download.exchange import Answer
from spiders.download.failure import DownloadFailure

_GRACE = 2  # seconds that downloads get to finish once the crawl is stopped


class FetchingSpider(Spider):
    config: Config

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        """Bring our settings, so that it runs in a user's own project too. The event loop is made by now."""
        loop = settings["ASYNCIO_EVENT_LOOP"]
        settings.setmodule("settings.crawl", priority="addon")
        settings.set("ASYNCIO_EVENT_LOOP", loop, priority="addon")
        super().update_settings(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider._item_dropped, signals.item_dropped)
        crawler.signals.connect(spider._item_failed, signals.item_error)
        crawler.signals.connect(spider._callback_failed, signals.spider_error)
        crawler.signals.connect(spider._prepare_process, signals.engine_started)
        return spider

    def _prepare_process(self) -> None:
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 10_000 if hard < 0 else min(hard, 65_536)), hard))
        # Scrapy filters at the handler, after making a record for each page.
        logging.getLogger("scrapy").setLevel(self.settings["LOG_LEVEL"])
        # What is loaded by now stays, and a crawl's own objects are freed by their counts.
        gc.freeze()
        gc.set_threshold(50_000)

    def downloaded(self, outcome: Outcome) -> None:
        """The host is free, though the outcome is yet to be completed by extraction."""

    def submit(self, outcome: Outcome) -> None:
        raise NotImplementedError

    def fetch(self, leases: list[Lease]) -> None:
        for lease in leases:
            self.crawler.engine.crawl(self.request_for(lease))

    def request_for(self, lease: Lease) -> Request:
        meta = {"lease": lease, "verbatim_url": True}
        return Request(lease.url, headers=conditions_of(lease), meta=meta, errback=self.failed)

    def parse(self, response: Response) -> Iterator[Fetched]:
        headers = {
            name.decode("latin-1").lower(): b"\n".join(values).decode("latin-1")
            for name, values in response.headers.items()
        }
        answer = Answer(response.status, headers, response.body, response.meta.get("download_latency", 0))
        outcome, job = read_answer(response.meta["lease"], answer)
        if job is None:
            self.submit(outcome)
        else:
            self.downloaded(outcome)
            yield Fetched(job, outcome)

    def failed(self, failure: Failure) -> None:
        error, token = failure.value, failure.request.meta["lease"].token  # type: ignore[attr-defined]
        if isinstance(error, DownloadFailure):
            self.submit(Outcome(token=token, reason=error.reason, detail=error.detail))
        elif isinstance(error, IgnoreRequest):
            self.submit(Outcome(token=token, reason=Reason.dropped, detail=str(error)))
        elif not isinstance(error, DownloadCancelledError | asyncio.CancelledError):
            self.submit(Outcome(token=token, reason=Reason.network, detail=repr(error)[:200]))

    def _callback_failed(self, failure: Failure, response: Any) -> None:
        if lease := getattr(getattr(response, "request", None), "meta", {}).get("lease"):
            self.submit(Outcome(token=lease.token, reason=Reason.extraction, detail=repr(failure.value)[:200]))

    def _item_failed(self, item: object, failure: Failure) -> None:
        self._item_dropped(item, failure.value)

    def _item_dropped(self, item: object, exception: BaseException | None) -> None:
        """Its links are still followed."""
        if isinstance(item, Fetched) and not item.is_submitted:
            self.submit(replace(item.outcome, page=None, reason=Reason.dropped, detail=str(exception)[:200]))

    def hurry(self) -> None:
        """Scrapy would wait for the slowest download."""
        engine = self.crawler.engine
        asyncio.get_running_loop().call_later(_GRACE, lambda: asyncio.ensure_future(engine.stop_async(mode="fast")))
