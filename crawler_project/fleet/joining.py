"""A worker's side of Redis: it finds the coordinator, and goes from one session to the next.

Invariant: the fetcher has stopped before a session's end is told, by a bye or by the next hello.
"""

import asyncio
import os
import secrets
import socket
import tempfile
from contextlib import suppress
from functools import partial
from typing import Protocol

import msgspec
from msgspec.structs import replace

from crawler_project.config import Config
from crawler_project.errors import ZhuwangError
from crawler_project.fleet import streams
from crawler_project.fleet.announcing import announcement
from crawler_project.fleet.connection import FAILURES, RETRY_PAUSE, Connection, tell
from crawler_project.fleet.messages import Announcement, Beat, Bye, FromWorker, Hello, Orders, beat_period
from crawler_project.fleet.session import Session, now
from crawler_project.frontier.messages import Lease

_FAREWELL_SECONDS = 2
_LOOK_SECONDS = 5  # for an answer to a look for the coordinator
_decode = msgspec.msgpack.Decoder(Orders).decode


class Fetcher(Protocol):
    async def begin(self, session: Session, config: Config) -> None:
        """Get ready to fetch. Raises `ZhuwangError` if this machine cannot."""

    def fetch(self, leases: list[Lease]) -> None: ...

    def abort(self) -> None:
        """Cut off every request that is under way."""


class Membership:
    def __init__(self, connection: Connection, fetcher: Fetcher, seeds_key: str, connections: int) -> None:
        self._connection, self._fetcher = connection, fetcher
        self._seeds_key, self._connections = seeds_key, connections
        self._id = secrets.token_hex(8)
        self._inbox = streams.Inbox(connection.redis, connection.leases_key(self._id))
        self._session: Session | None = None
        self._problem = ""
        self._busy_at = now()

    async def run(self, max_idle: float) -> None:
        """Serve one crawl after another, until there has been no lease for `max_idle` seconds (0: for ever)."""
        async with self._connection.required():
            await announcement(self._connection)
        tell(f"Waiting for a crawl on Redis at {self._connection.place}, under the keys {self._connection.prefix}:*")
        try:
            await streams.until_one_ends(self._serve, *([partial(self._idle, max_idle)] if max_idle else []))
        except ZhuwangError as error:
            self._problem = str(error)[:500]
            raise

    async def leave(self) -> None:
        """Call after `run`, once the last outcomes are in."""
        await self._say_bye()
        await self._connection.close()

    async def _idle(self, seconds: float) -> None:
        while now() < self._busy_at + seconds:
            await asyncio.sleep(RETRY_PAUSE)
            if self._session and self._session.tokens:
                self._busy_at = now()

    async def _serve(self) -> None:
        number, epoch = 0, ""
        while True:
            crawl = await self._find_crawl()
            if crawl.epoch != epoch:
                tell("Joining a crawl.")
            number, epoch = number + 1, crawl.epoch
            session = self._session = Session(crawl, self._id, number)
            try:
                loops = self._watch, self._beat, self._listen, self._report
                await streams.until_one_ends(*(partial(loop, session) for loop in loops))
            finally:
                session.end()
                self._fetcher.abort()
            await self._say_bye()
            await asyncio.sleep(RETRY_PAUSE)

    async def _find_crawl(self) -> Announcement:
        while True:
            async with self._connection.tolerated(), asyncio.timeout(_LOOK_SECONDS):
                crawl = await announcement(self._connection)
                self._connection.works()
                if crawl:
                    return crawl
                await asyncio.sleep(RETRY_PAUSE)

    async def _send(self, message: FromWorker) -> None:
        await streams.send(self._connection.redis, [(self._connection.outcomes_key, message)])

    async def _watch(self, session: Session) -> None:
        while session.is_live:
            await asyncio.sleep(min(session.lapses_at - now(), 1))

    async def _beat(self, session: Session) -> None:
        """On a connection of its own, so that a large outcome on a slow line does not pass for silence."""
        name = f"{socket.gethostname()}:{os.getpid()}"
        is_greeted = False
        while session.is_live:
            async with self._connection.tolerated():
                if is_greeted:
                    await self._send(Beat(*session.sender, now(), session.reports_sent))
                else:
                    await self._send(Hello(*session.sender, name, self._connections, self._seeds_key, now()))
                    is_greeted = True
                if await announcement(self._connection) not in (session.crawl, None):
                    return
                self._connection.works()
                await asyncio.sleep(beat_period(session.crawl.timeout))

    async def _listen(self, session: Session) -> None:
        while session.is_live:
            async with self._connection.tolerated():
                messages, _ = await self._inbox.read(1)
                for message in messages:
                    await self._obey(session, message)

    async def _obey(self, session: Session, message: bytes) -> None:
        try:
            orders = _decode(message)
        except ValueError, RecursionError:
            return  # if it was the coordinator's, the next one's number will show it
        if not session.accept(orders):
            return
        if orders.number == 1:
            await self._fetcher.begin(session, self._config_of(orders.settings))
        if orders.leases:
            self._busy_at = now()
            self._fetcher.fetch(orders.leases)

    def _config_of(self, settings: bytes) -> Config:
        try:
            config = msgspec.json.decode(settings, type=Config)
        except ValueError as error:
            raise ZhuwangError(f"this worker cannot read the crawl's settings: {error!a}") from None
        return replace(config, data=tempfile.gettempdir(), connections=self._connections or config.connections)

    async def _report(self, session: Session) -> None:
        while True:
            await session.has_news.wait()
            async with self._connection.tolerated():
                await self._send_reports(session)
                session.has_news.clear()

    async def _send_reports(self, session: Session) -> None:
        while report := session.next_report():
            await self._send(report)
            session.report_sent()

    async def _say_bye(self) -> None:
        """If it does not arrive, the next hello or the timeout does the same."""
        if session := self._session:
            with suppress(*FAILURES):
                async with asyncio.timeout(_FAREWELL_SECONDS):
                    await self._send_reports(session)
                    await self._send(Bye(*session.sender, self._problem))
                    await self._connection.redis.delete(self._inbox.key)
            self._session = None
