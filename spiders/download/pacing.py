"""Politeness for requests that the frontier does not see: a login's steps, and what a rendered page loads.

Invariant: while a site has a `Pace`, every request to it from this process takes a turn there, leased or not.
"""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_IDLE_SECONDS = 600


class Pace:
    def __init__(self, at_once: int, last: float) -> None:
        self._is_serial = at_once == 1
        self._slots = asyncio.Semaphore(at_once)
        self._queue = asyncio.Lock()
        self._last = last
        self._users = 0

    @property
    def is_idle(self) -> bool:
        return not self._users and time.monotonic() - self._last > _IDLE_SECONDS

    @asynccontextmanager
    async def turn(self, delay: float) -> AsyncIterator[None]:
        self._users += 1
        try:
            async with self._slots:
                async with self._queue:
                    while (wait := self._last + delay - time.monotonic()) > 0:
                        await asyncio.sleep(wait)
                    self._last = time.monotonic()
                try:
                    yield
                finally:
                    if self._is_serial:
                        self._last = time.monotonic()
        finally:
            self._users -= 1


class Paces(dict[str, Pace]):
    def of(self, site: str, at_once: int, is_due: bool) -> Pace:
        """`is_due`: the frontier has seen to the delay before this first request. Otherwise one may just have ended."""
        if site not in self:
            if len(self) % 1000 == 999:
                for idle in [name for name, pace in self.items() if pace.is_idle]:
                    del self[idle]
            self[site] = Pace(at_once, -float("inf") if is_due else time.monotonic())
        return self[site]
