"""Redis Streams as mailboxes: many write to one, and one consumer group reads it.

Invariant: a stream holds only what is in transit. What was read is deleted, and a forsaken stream expires.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

import msgspec
from redis.exceptions import ResponseError

_GROUP = "zhuwang"
_FIELD = b"message"
_KEPT_SECONDS = 600  # after the last write
_BATCH = 200


async def send(redis: Any, letters: Iterable[tuple[str, msgspec.Struct]]) -> None:
    """Add each message to the stream with that key, in order."""
    async with redis.pipeline(transaction=False) as pipeline:
        for key, message in letters:
            pipeline.xadd(key, {_FIELD: msgspec.msgpack.encode(message)}).expire(key, _KEPT_SECONDS)
        await pipeline.execute()


class Inbox:
    def __init__(self, redis: Any, key: str) -> None:
        self._redis, self.key = redis, key
        self._read_ids: list[bytes] = []
        self._may_have_pending = True  # Redis counts as delivered what a broken connection never brought

    async def read(self, wait: float) -> tuple[list[bytes], bool]:
        """Some messages, and whether they are all that had been sent before this call."""
        is_recovery, self._may_have_pending = self._may_have_pending, True
        async with self._redis.pipeline(transaction=False) as pipeline:
            if self._read_ids:
                pipeline.xack(self.key, _GROUP, *self._read_ids).xdel(self.key, *self._read_ids)
            start = "0" if is_recovery else ">"
            pipeline.xreadgroup(_GROUP, _GROUP, {self.key: start}, _BATCH, max(1, int(wait * 1000)))
            try:
                streams = (await pipeline.execute())[-1]
            except ResponseError as error:
                if "NOGROUP" not in str(error) and "UNBLOCKED" not in str(error):
                    raise
                await self._create()
                return [], False
        entries = streams[0][1] if streams else []
        self._read_ids = [id for id, _ in entries]
        self._may_have_pending = is_recovery and bool(entries)
        return [(fields or {}).get(_FIELD, b"") for _, fields in entries], not is_recovery and len(entries) < _BATCH

    async def _create(self) -> None:
        self._read_ids = []
        async with self._redis.pipeline() as pipeline:
            await pipeline.xgroup_create(self.key, _GROUP, "0", True).expire(self.key, _KEPT_SECONDS).execute()


async def until_one_ends(*loops: Callable[[], Awaitable[object]]) -> None:
    """Run them side by side. The first to end ends the others, and its exception is raised as it is."""
    tasks = [asyncio.ensure_future(loop()) for loop in loops]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        # The Redis client can swallow a cancellation that comes while it connects.
        while running := [task for task in tasks if task.cancel()]:
            await asyncio.wait(running, timeout=0.1)
    for task in done:
        task.result()
