"""A worker's downloads during one session. The next session starts with new connections, cookies and logins.

Invariant: once the session has lapsed, no request is written, and no answer that it may have spoilt is used.
"""

import asyncio
import socket
import struct
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from functools import partial
from typing import Any
from weakref import WeakSet

from scrapy import Request
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Response

from crawler_project.config import Config
from crawler_project.fleet.session import Session
from crawler_project.frontier.messages import Lease
from crawler_project.urls import site_of
from spiders.download.client import Client
from spiders.download.handler import DownloadHandler
from spiders.download.pacing import Paces
from spiders.download.transport import Room

_NO_LINGER = struct.pack("ii", 1, 0)


class Shift:
    def __init__(self, session: Session, config: Config) -> None:
        self.session, self._config = session, config
        self._client: Client | None = None
        self._connections = asyncio.Semaphore(config.connections)
        self._paces = Paces()
        self._downloads: set[asyncio.Timeout] = set()
        self._protocols: WeakSet[Any] = WeakSet()
        self.closing: asyncio.Future[None] | None = None

    def client(self, room: Room) -> Client:
        self._client = self._client or Client(self._config, room=room, before_request=self._before_request)
        return self._client

    def _before_request(self, transport: Any) -> None:
        """The process may have been frozen at any point before this, even while it connected."""
        self._protocols.add(transport.get_protocol())
        if not self.session.is_live:
            transport.abort()

    async def download(self, lease: Lease | None, fetch: Callable[[], Awaitable[Response]]) -> Response:
        deadline = asyncio.timeout(None)
        try:
            async with deadline:
                self._downloads.add(deadline)
                self._check()
                async with self._connections, self._spacing(lease):
                    self._check()
                    return await fetch()
        finally:
            self._downloads.discard(deadline)
            self._check()

    def _check(self) -> None:
        if not self.session.is_live:
            raise DownloadCancelledError("the lease has lapsed")

    def _spacing(self, lease: Lease | None) -> AbstractAsyncContextManager[None]:
        """With `per_host` above 1, leases that left one delay apart may arrive together."""
        if lease is None or not lease.delay:
            return nullcontext()
        return self._paces.of(site_of(lease.url), self._config.connections + 1, is_due=True).turn(lease.delay)

    def abort(self) -> None:
        if self.closing:
            return
        for download in self._downloads:
            download.reschedule(0)
        for transport in [protocol.transport for protocol in self._protocols if protocol.transport]:
            # After a plain close, the kernel would still deliver a request once a broken network is mended.
            with suppress(OSError, AttributeError):
                transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _NO_LINGER)
            transport.abort()
        self.closing = asyncio.ensure_future(self._client.close() if self._client else asyncio.sleep(0))


class ShiftHandler(DownloadHandler):
    async def download_request(self, request: Request) -> Response:
        shift: Shift = request.meta.get("shift") or self._shift
        return await shift.download(request.meta.get("lease"), partial(super().download_request, request))

    @property
    def _shift(self) -> Shift:
        spider: Any = self.crawler.spider
        shift: Shift = spider.shift
        return shift

    @property
    def _client(self) -> Client:
        return self._shift.client(self._room)
