"""Where Redis is, and what a crawl's keys are called. No message made here holds the password."""

import asyncio
import re
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from redis.asyncio import Redis
from redis.asyncio.connection import parse_url
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, RedisError

from crawler_project.config import Config
from crawler_project.errors import BadInput, ZhuwangError
from crawler_project.secrets import reveal
from crawler_project.terminal import printable

FAILURES = (RedisError, OSError)
RETRY_PAUSE = 0.2  # seconds
_ANSWER_SECONDS = 10

# We retry by ourselves, and messages are bytes.
CLIENT_OPTIONS: dict[str, Any] = {
    "retry": Retry(NoBackoff(), 0),
    "retry_on_timeout": False,
    "decode_responses": False,
    "protocol": 2,
    "socket_connect_timeout": 5,
}


def checked_url(setting: str) -> str:
    text = reveal(setting, "the Redis URL").strip()
    scheme, _, rest = text.partition("://") if "://" in text else ("redis", "", text)
    url = f"{scheme.lower()}://{rest}"
    with suppress(ValueError):
        parts, options = urlsplit(url), parse_url(url)
        is_place = options.get("path") if parts.scheme == "unix" else re.fullmatch(r"/?\d*", parts.path)
        if is_place and "@" not in parts.query + parts.fragment:
            return url
    raise BadInput(
        "the Redis URL is not like redis://HOST:6379/0 or rediss://:PASSWORD@HOST:6379/0;"
        " in a password, write / ? # as %2F %3F %23"
    )


def spider_name(crawl_name: str) -> str:
    """As in scrapy-redis, a spider's name starts each of its keys."""
    if not re.fullmatch(r"[\w.-]{1,100}", crawl_name):
        raise BadInput("`name` takes up to 100 letters, digits, dots, hyphens and underscores")
    return "worker" if crawl_name == Config().name else crawl_name


def tell(message: str) -> None:
    print(("\r\x1b[K" if sys.stderr.isatty() else "") + printable(message), file=sys.stderr, flush=True)


class Connection:
    def __init__(self, redis: Redis, prefix: str) -> None:
        self.redis: Any = redis
        self.announcement_key = f"{prefix}:coordinator"
        self.outcomes_key = f"{prefix}:outcomes"
        self.seeds_key = f"{prefix}:start_urls"
        self.prefix = prefix
        options = redis.connection_pool.connection_kwargs
        self.place = options.get("path") or f"{options.get('host', 'localhost')}:{options.get('port', 6379)}"
        self._password = options.get("password")
        self._problems: set[str] = set()

    def leases_key(self, worker: str) -> str:
        return f"{self.prefix}:leases:{worker}"

    @asynccontextmanager
    async def required(self) -> AsyncIterator[None]:
        """For the start, when a failure is most likely a mistake in the URL."""
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                yield
        except FAILURES as error:
            raise ZhuwangError(self.explain(error)) from None
        except TypeError:
            raise BadInput("the Redis URL, or REDIS_PARAMS, has an option that the client does not know") from None

    @asynccontextmanager
    async def tolerated(self) -> AsyncIterator[None]:
        """For one round of a loop that goes on when Redis fails. Each problem is told once, until `works`."""
        try:
            yield
        except FAILURES as error:
            if (problem := self.explain(error)) not in self._problems:
                self._problems.add(problem)
                tell(f"zhuwang: {problem}; trying again")
            await asyncio.sleep(RETRY_PAUSE)

    def works(self) -> None:
        self._problems.clear()

    def explain(self, error: Exception) -> str:
        if isinstance(error, AuthenticationError):
            return f"Redis at {self.place} " + ("refused the password" if self._password else "needs a password")
        # The client would quote the whole command, page and all.
        cause = str(error).rpartition("of pipeline caused error: ")[2].rstrip(".") or "no answer"
        if self._password:
            cause = cause.replace(str(self._password), "***")
        return printable(f"cannot use Redis at {self.place}: {cause}")

    async def close(self) -> None:
        with suppress(*FAILURES):
            await self.redis.aclose()
