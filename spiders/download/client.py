"""Fetches what a lease names. It needs a running event loop, but not Scrapy's engine."""

from collections.abc import Mapping

import aiohttp
from aiohttp.abc import AbstractResolver

from crawler_project import urls
from crawler_project.config import Config
from crawler_project.frontier.messages import Lease
from crawler_project.model import Kind
from spiders.download.exchange import Answer, Ask
from spiders.download.transport import Room, Transport


class Client:
    def __init__(self, config: Config, resolver: AbstractResolver | None = None, room: Room | None = None) -> None:
        self._transport = Transport(config, resolver, room)
        self._jar = aiohttp.CookieJar(unsafe=True, quote_cookie=False)

    async def fetch(self, lease: Lease, headers: Mapping[str, str] = {}, proxy: str | None = None) -> Answer:
        """Follows no redirect. Raises `DownloadFailure` when there is no usable answer."""
        site = self._transport.settings_of(urls.site_of(lease.url))
        headers = {name.lower(): value for name, value in headers.items()}
        ask = Ask(lease.url, lease.named, headers, is_robots=lease.kind is Kind.ROBOTS, proxy=proxy, delay=site.delay)
        return await self._transport.send(ask, self._jar)

    async def close(self) -> None:
        await self._transport.close()
