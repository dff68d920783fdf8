"""Where a visitor's request runs: in a thread, so that a slow one holds up nobody else, unless it is surely quick.

A hop to a thread adds a tenth or more to a usual search, so light requests stay on the event loop.
Invariant: they do so only while none has been slow of late. On an index where they are, all go to threads.
"""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

THREADS = 8
SLOW_SECONDS = 0.03
WARINESS = 20  # after a slow light request, the loop takes none for this many times as long


class Lanes:
    def __init__(self) -> None:
        # Apart from the threads of the owner's writes, which may wait for a crawl's transaction.
        self._threads = ThreadPoolExecutor(THREADS)
        self._wary_until = 0.0

    async def run[*Arguments, T](self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, function, *arguments)

    async def run_light[*Arguments, T](self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        if time.monotonic() > self._wary_until:
            return self._watched(time.monotonic, function, *arguments)
        # A thread's wall time would count its wait for the others.
        return await self.run(lambda: self._watched(time.thread_time, function, *arguments))

    def close(self) -> None:
        self._threads.shutdown()

    def _watched[*Arguments, T](
        self, clock: Callable[[], float], function: Callable[[*Arguments], T], *arguments: *Arguments
    ) -> T:
        started = clock()
        try:
            return function(*arguments)
        finally:
            if (took := clock() - started) > SLOW_SECONDS:
                self._wary_until = max(self._wary_until, time.monotonic() + WARINESS * took)
