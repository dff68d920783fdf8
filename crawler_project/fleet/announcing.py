"""The key by which workers find a crawl's coordinator, and by which a second coordinator is kept out."""

import asyncio

import msgspec

from crawler_project.errors import ZhuwangError
from crawler_project.fleet.connection import Connection
from crawler_project.fleet.messages import VERSION, Announcement

# Both act only if the key is free or names the epoch in ARGV[1]. The first returns the milliseconds left to another's.
_IF_OURS = """
local held = redis.call("GET", KEYS[1])
if held and not string.find(held, ARGV[1], 1, true) then return redis.call("PTTL", KEYS[1]) end
"""
_CLAIM = _IF_OURS + 'redis.call("SET", KEYS[1], ARGV[2], "PX", ARGV[3])'
_WITHDRAW = _IF_OURS + 'redis.call("DEL", KEYS[1])'


class Announcer:
    def __init__(self, connection: Connection, name: str, epoch: str, timeout: float) -> None:
        self._connection, self._name, self._epoch, self._timeout = connection, name, epoch, timeout
        self._text = msgspec.json.encode(Announcement(VERSION, epoch, timeout))

    async def claim(self, last_epoch: str = "") -> None:
        """Take or renew the key. Another's is waited out, unless its owner shows life."""
        before = None
        while (left := await self._try(last_epoch or self._epoch)) is not None:
            if left < 0 or (before is not None and left > before):
                raise ZhuwangError(
                    f"another coordinator is running the crawl {self._name!r} on Redis at {self._connection.place}:"
                    " stop it, or give this one another --name"
                )
            before = left
            await asyncio.sleep(0.1)

    async def _try(self, epoch: str) -> int | None:
        key, lifetime = self._connection.announcement_key, int(self._timeout * 1000)
        left: int | None = await self._connection.redis.eval(_CLAIM, 1, key, epoch, self._text, lifetime)
        return left

    async def withdraw(self) -> None:
        await self._connection.redis.eval(_WITHDRAW, 1, self._connection.announcement_key, self._epoch)


async def announcement(connection: Connection) -> Announcement | None:
    """Raises if the coordinator is of another version."""
    if (text := await connection.redis.get(connection.announcement_key)) is None:
        return None
    try:
        theirs = msgspec.json.decode(text, type=dict[str, object]).get("version")
        if isinstance(theirs, str) and theirs != VERSION:
            raise ZhuwangError(
                f"the coordinator runs Zhuwang {theirs[:50]!r}, and this worker {VERSION!r}: install the same on both"
            )
        return msgspec.json.decode(text, type=Announcement)
    except ValueError, RecursionError:
        return None
