"""Scrapy's scheduler and downloader, with nothing to decide: a request is made only when its lease is due."""

import asyncio
from collections import deque
from typing import Any

from scrapy import Request, Spider
from scrapy.core.downloader import Downloader
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from twisted.internet.defer import Deferred


class PassThroughScheduler(BaseScheduler):
    def __init__(self) -> None:
        self._requests: deque[Request] = deque()

    def has_pending_requests(self) -> bool:
        return bool(self._requests)

    def enqueue_request(self, request: Request) -> bool:
        self._requests.append(request)
        return True

    def next_request(self) -> Request | None:
        return self._requests.popleft() if self._requests else None


class PassThroughDownloader(Downloader):
    """Runs the middlewares and the handler, without the slots and their queues."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._tasks: dict[asyncio.Task[Any], Request] = {}

    def fetch(self, request: Request, spider: Spider | None = None) -> Deferred[Any]:
        task = asyncio.create_task(self.middleware.download_async(self.handlers.download_request_async, request))
        self._tasks[task] = request
        self.active.add(request)
        task.add_done_callback(lambda task: self.active.discard(self._tasks.pop(task)))
        return Deferred.fromFuture(task)

    def needs_backout(self) -> bool:
        return False

    async def stop(self) -> int:
        return sum(task.cancel() for task in self._tasks)
