"""Runs a coordinator whose fetchers are workers, on the other side of Redis."""

import asyncio
import secrets
import sqlite3
import time
from contextlib import suppress

from redis.asyncio import Redis

from crawler_project.crawl.coordinator import Coordinator
from crawler_project.errors import ZhuwangError
from crawler_project.fleet import streams
from crawler_project.fleet.announcing import Announcer
from crawler_project.fleet.connection import CLIENT_OPTIONS, FAILURES, Connection, checked_url, spider_name, tell
from crawler_project.fleet.members import Members
from crawler_project.fleet.messages import Orders, beat_period
from crawler_project.fleet.seeds import take_seeds
from crawler_project.frontier.messages import Lease

_TICK = 0.1  # seconds: the longest wait for a message, and so between looks at the time
_FAREWELL_SECONDS = 2
_SOCKET_SECONDS = 30


async def dispatch(coordinator: Coordinator) -> None:
    """In place of `coordinator.run`. Once cancelled it takes a moment to dismiss the workers, so await it."""
    config = coordinator.config
    redis = Redis.from_url(checked_url(config.redis), socket_timeout=_SOCKET_SECONDS, **CLIENT_OPTIONS)
    connection = Connection(redis, spider_name(config.name))
    try:
        await _Dispatcher(coordinator, connection).run()
    except sqlite3.Error as error:
        raise ZhuwangError(str(error)) from error
    finally:
        await connection.close()


class _Dispatcher:
    def __init__(self, coordinator: Coordinator, connection: Connection) -> None:
        config, epoch = coordinator.config, secrets.token_hex(8)
        self.coordinator, self.connection = coordinator, connection
        self.members = Members(coordinator, epoch)
        self.announcer = Announcer(connection, config.name, epoch, config.fleet.worker_timeout)
        self.inbox = streams.Inbox(connection.redis, connection.outcomes_key)
        self.has_orders = asyncio.Event()
        self.letters: list[tuple[str, Orders]] = []  # kept until Redis has taken them

    async def run(self) -> None:
        async with self.connection.required():
            await self.connection.redis.ping()
        try:
            await self.announcer.claim(self.members.roster.last_epoch)
        except FAILURES as error:
            raise ZhuwangError(self.connection.explain(error)) from None
        try:
            self.members.save_roster()
            tell(f"Waiting for workers on Redis at {self.connection.place}, under the keys {self.connection.prefix}:*")
            if self.members.roster.is_waiting:
                tell("Fetching starts once the last run's workers have answered, or `worker_timeout` has passed.")
            await streams.until_one_ends(self._coordinate, self._listen, self._speak, self._keep_house)
        except Exception as error:
            self.coordinator.failure = error
            raise
        finally:
            await self._take_leave()

    async def _coordinate(self) -> None:
        while True:
            await self.coordinator.run(self._hand_out, self.members.room)
            has_more = False
            if self.coordinator.is_complete:
                with suppress(*FAILURES):
                    has_more = await self._take_seeds()
            if not self.coordinator.is_complete or (not has_more and self.coordinator.frontier.next_at is None):
                return
            self.coordinator.is_complete = False

    def _hand_out(self, leases: list[Lease]) -> None:
        self.members.allotment.add(leases)
        self.has_orders.set()

    async def _listen(self) -> None:
        while True:
            await self._listen_once()

    async def _listen_once(self) -> None:
        async with self.connection.tolerated():
            asked_at = time.monotonic()
            messages, is_all = await self.inbox.read(_TICK)
            if not self.coordinator.failure:  # after which the frontier must not be used
                for message in messages:
                    self.members.take(message)
                if is_all:
                    self.members.review(asked_at)
            self.has_orders.set()
            self.coordinator.wake()

    async def _speak(self) -> None:
        while True:
            await self.has_orders.wait()
            self.has_orders.clear()
            async with self.connection.tolerated():
                await self._send_orders()
            if self.letters:
                self.has_orders.set()

    async def _send_orders(self) -> None:
        self.letters += [(self.connection.leases_key(worker), orders) for worker, orders in self.members.orders()]
        if self.letters:
            await streams.send(self.connection.redis, self.letters)
            self.letters = []

    async def _keep_house(self) -> None:
        while True:
            self.members.publish()
            self.members.allotment.forget_idle(time.monotonic())
            has_taken = False
            async with self.connection.tolerated():
                await self.announcer.claim()
                has_taken = await self._take_seeds()
                self.connection.works()
            await asyncio.sleep(0 if has_taken else beat_period(self.coordinator.config.fleet.worker_timeout))

    async def _take_seeds(self) -> bool:
        """From the crawl's own key, and any that a worker's REDIS_START_URLS_KEY names."""
        keys = {self.connection.seeds_key, *(member.seeds_key for member in self.members.present.values())}
        taken = [await take_seeds(self.connection.redis, key, self.coordinator.frontier) for key in keys]
        self.coordinator.wake()
        return any(taken)

    async def _take_leave(self) -> None:
        """Outcomes that come meanwhile are kept. Workers that do not answer stay on the roster, for the next start."""
        members = self.members
        for member in members.present.values():
            member.dismiss()
        with suppress(*FAILURES):
            async with asyncio.timeout(_FAREWELL_SECONDS):
                await self.announcer.withdraw()
                await self._send_orders()
                while not self.coordinator.failure and any(member.leases for member in members.present.values()):
                    await self._listen_once()
        members.publish()
        if not self.coordinator.failure:
            members.save_roster(only_busy=True)
