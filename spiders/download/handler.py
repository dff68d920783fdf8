"""Scrapy's download handler for http and https."""

import asyncio
from functools import cached_property
from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.http import Response

from crawler_project import urls
from crawler_project.frontier.messages import Lease
from spiders.download.client import Client

WAITING_BYTES = 64 << 20  # of answers that wait for extraction; further large ones stay on disk meanwhile


class DownloadHandler(BaseDownloadHandler):
    lazy = True

    async def download_request(self, request: Request) -> Response:
        # A request that a user's own component makes has no lease, and gets the strictest rules.
        lease = request.meta.get("lease") or Lease(token=0, url=urls.from_typed(request.url))
        headers = {
            name.decode(): b", ".join(values).decode(errors="replace") for name, values in request.headers.items()
        }
        proxy = (request.meta["proxy"] or "") if "proxy" in request.meta else None
        answer = await self._client.fetch(lease, headers, proxy)
        raw_headers = {name.encode("latin-1"): value.encode("latin-1") for name, value in answer.headers.items()}
        return Response(request.url, answer.status, raw_headers, answer.body)

    async def close(self) -> None:
        if "_client" in vars(self):
            await self._client.close()

    @cached_property
    def _client(self) -> Client:
        spider: Any = self.crawler.spider
        return Client(spider.config, room=self._room)

    @cached_property
    def _turn(self) -> asyncio.Lock:
        return asyncio.Lock()

    async def _room(self) -> None:
        async with self._turn:
            # Scrapy takes a moment to count the answer that went before.
            await asyncio.sleep(0.002)
            while (slot := self.crawler.engine.scraper.slot) and slot.active_size > WAITING_BYTES:
                await asyncio.sleep(0.02)
