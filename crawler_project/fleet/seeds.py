"""Seeds pushed to `<spider>:start_urls`, as scrapy-redis has it: a list, set or sorted set of URLs or JSON objects.

Invariant: a seed leaves Redis only once it is in the store.
"""

from typing import Any

import msgspec
from msgspec import Struct

from crawler_project.errors import BadInput
from crawler_project.fleet.connection import tell
from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.scope import Seed
from crawler_project.urls import from_typed

_BATCH = 1000


class _Pushed(Struct):
    url: str
    method: str = "GET"


async def take_seeds(redis: Any, key: str, frontier: Frontier) -> bool:
    """Whether there were any."""
    match kind := await redis.type(key):
        case b"list":
            entries = await redis.lrange(key, 0, _BATCH - 1)
        case b"set":
            entries = await redis.srandmember(key, _BATCH)
        case b"zset":
            entries = await redis.zrange(key, 0, _BATCH - 1, desc=True)
        case _:
            return False
    if seeds := [Seed(url, frontier.config.scope) for entry in entries if (url := _url_of(entry, key))]:
        frontier.add_seeds(seeds)
    async with redis.pipeline(transaction=False) as pipeline:
        for entry in entries:  # by value, since more may have been pushed at either end
            if kind == b"list":
                pipeline.lrem(key, 1, entry)
            else:
                (pipeline.srem if kind == b"set" else pipeline.zrem)(key, entry)
        await pipeline.execute()
    return bool(entries)


def _url_of(entry: bytes, key: str) -> str | None:
    try:
        text = entry.decode("utf-8-sig").strip()
        seed = msgspec.json.decode(text, type=_Pushed | str) if text.startswith(("{", '"')) else text
        if isinstance(seed, _Pushed) and seed.method.upper() != "GET":
            raise BadInput("only GET requests are made")
        return from_typed(seed if isinstance(seed, str) else seed.url)
    except (BadInput, ValueError, RecursionError) as error:
        tell(f"zhuwang: a seed in {key} is left out: {error}"[:300])
        return None
