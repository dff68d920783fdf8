"""Fetches the scripts and data that a page asks for, under the rules of the crawl."""

import asyncio
import re
import time
from collections import OrderedDict
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from crawler_project import urls
from crawler_project.extract.documents.kinds import OVERSIZED_HEADER
from crawler_project.frontier.robots import Robots
from crawler_project.reasons import Reason
from spiders.download.exchange import MAX_HOPS, Answer, Ask
from spiders.download.failure import DownloadFailure

if TYPE_CHECKING:
    from spiders.download.client import Client

CACHE_BYTES = 64 << 20
CACHE_SECONDS = 600
_ENTRY_BYTES = 4096  # what an entry costs beside its body


class _Key(NamedTuple):
    """All that decides what a request may reach."""

    url: str
    named: bool
    is_own: bool


class Resources:
    def __init__(self, client: Client) -> None:
        self._client = client
        # Scripts and robots.txt files, oldest first.
        self._cache: OrderedDict[_Key, tuple[float, asyncio.Task[Answer]]] = OrderedDict()

    async def fetch(self, page: Ask, ask: Ask, is_script: bool) -> Answer:
        """Follows redirects itself: the browser would follow them past us."""
        for _ in range(MAX_HOPS):
            ask = self._on_behalf_of(page, ask)
            excluded = self._client.settings_of(urls.site_of(ask.url)).exclude
            if not is_script and any(re.search(pattern, ask.url) for pattern in excluded):
                raise DownloadFailure(Reason.excluded, "it matches `exclude`")
            rules = await self._rules_for(page, ask.url)
            if not rules.allows(ask.url):
                raise DownloadFailure(Reason.robots, "robots.txt disallows it")
            ask = replace(ask, delay=max(ask.delay, rules.delay))
            answer = await (self._cached(page, ask) if is_script else self._send(page, ask))
            if OVERSIZED_HEADER in answer.headers:
                raise DownloadFailure(Reason.too_large, answer.headers[OVERSIZED_HEADER])
            if not (target := answer.redirect_from(ask.url)):
                return answer
            ask = ask.redirected(answer.status, target)
        raise DownloadFailure(Reason.loop, f"more than {MAX_HOPS} redirects")

    async def close(self) -> None:
        tasks = [task for _, task in self._cache.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _on_behalf_of(self, page: Ask, ask: Ask) -> Ask:
        name = urls.site_of(ask.url)
        if name == urls.site_of(page.url):
            return replace(ask, named=page.named, proxy=page.proxy, delay=page.delay)
        return replace(ask, named=False, proxy=page.proxy, delay=self._client.settings_of(name).delay)

    async def _send(self, page: Ask, ask: Ask) -> Answer:
        # Another site's page, which may be public, gets only what anyone would.
        return await self._client.send(ask, as_user=_is_own(page, ask))

    async def _rules_for(self, page: Ask, url: str) -> Robots:
        ask = Ask(f"{urls.origin_of(url)}/robots.txt", is_robots=True)
        for _ in range(MAX_HOPS):
            answer = await self._cached(page, self._on_behalf_of(page, ask))
            if not (target := answer.redirect_from(ask.url)):
                break
            ask = ask.redirected(answer.status, target)
        if answer.is_trouble:
            raise DownloadFailure(Reason.server, f"robots.txt answered {answer.status}")
        return _parsed(answer.body if answer.status < 300 else b"")

    async def _cached(self, page: Ask, ask: Ask) -> Answer:
        key = _Key(ask.url, ask.named, _is_own(page, ask))
        expiry, task = self._cache.get(key, (0, None))
        if task is None or expiry < time.monotonic():
            task = asyncio.create_task(self._send(page, ask))
            task.add_done_callback(lambda done: self._settle(key, done))
            self._cache[key] = (time.monotonic() + CACHE_SECONDS, task)
        self._cache.move_to_end(key)
        # Other pages may be waiting for it, and the next may use what this one had no time for.
        return await asyncio.shield(task)

    def _settle(self, key: _Key, task: asyncio.Task[Answer]) -> None:
        answer = _answer_of(task)
        # Another site that hangs, as a blocked tracker does, is waited for once and not by every page.
        error = None if task.cancelled() else task.exception()
        hangs = isinstance(error, DownloadFailure) and error.reason is Reason.timeout and not key.is_own
        if (answer is None and not hangs) or (answer and answer.is_trouble):
            self._cache.pop(key, None)
        size = 0
        for other, (_, entry) in reversed(list(self._cache.items())):
            if answer := _answer_of(entry):
                size += len(answer.body) + _ENTRY_BYTES
                if size > CACHE_BYTES:
                    del self._cache[other]


@lru_cache(32)
def _parsed(robots_txt: bytes) -> Robots:
    return Robots(robots_txt.decode("utf-8-sig", "replace"), time.time())


def _is_own(page: Ask, ask: Ask) -> bool:
    return urls.origin_of(ask.url) == urls.origin_of(page.url)


def _answer_of(task: asyncio.Task[Answer]) -> Answer | None:
    return task.result() if task.done() and not task.cancelled() and not task.exception() else None
