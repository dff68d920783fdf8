"""Scrapy's download handler for http and https."""

import asyncio
import gc
from functools import cached_property
from typing import Any

from msgspec.structs import replace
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
        lease = _lease_of(request)
        headers = {
            name.decode(): b", ".join(values).decode(errors="replace") for name, values in request.headers.items()
        }
        proxy = (request.meta["proxy"] or "") if "proxy" in request.meta else None
        answer = await self._client.fetch(lease, headers, proxy)
        request.meta["download_latency"] = answer.seconds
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
            engine = self.crawler.engine
            while engine.response_active_size > WAITING_BYTES:
                if engine.scraper.slot is None or engine.scraper.slot.is_idle():
                    gc.collect()  # nothing is at work on them, so only a cycle can be keeping them
                    break
                await asyncio.sleep(0.02)


def _lease_of(request: Request) -> Lease:
    """A user's own component may make a request with no lease, or point a leased one somewhere else."""
    lease: Lease = request.meta.get("lease") or Lease(token=0, url="")
    if request.url == lease.url:
        return lease
    url = urls.from_typed(request.url)
    return replace(lease, url=url, named=lease.named and urls.site_of(url) == urls.site_of(lease.url))
