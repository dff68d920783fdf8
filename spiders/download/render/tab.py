"""One page in the browser.

Invariant: every request is answered here. The page itself is the answer already fetched; scripts and data come from
`Resources`; a navigation is noted and left to the frontier; all else is refused.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from aiohttp.abc import AbstractCookieJar
from playwright.async_api import BrowserContext, Error, Page, Route
from yarl import URL

from crawler_project import urls
from crawler_project.reasons import TRANSIENT, Reason
from spiders.download.exchange import Answer, Ask
from spiders.download.failure import DownloadFailure
from spiders.download.render.resources import Resources

MAX_REQUESTS = 300
MAX_BYTES = 100 << 20
PATIENCE = 3  # seconds, for a page that is still blank or never stops changing
HELD_OPEN = 10  # seconds after which a request for data is taken for a long poll
_BLANK = 20  # characters
_TEXT_LENGTH = "document.body?.innerText.trim().length ?? 0"
# The transport sets these. The browser must not see those that would make it act by itself, or no longer fit the body.
_NOT_SENT = frozenset({"host", "cookie", "user-agent", "accept-encoding", "content-length", "connection"})
_NOT_SHOWN = frozenset({"set-cookie", "content-encoding", "content-length", "transfer-encoding", "location", "link"})


class Tab:
    def __init__(self, ask: Ask, document: Answer, resources: Resources, jar: Callable[[], AbstractCookieJar]) -> None:
        self._ask = ask
        self._document: Answer | None = document
        self._resources = resources
        self._jar = jar
        self._shared: dict[str, str] = {}  # cookies, as the browser and the jar last agreed on them
        self._fetches: dict[asyncio.Task[Answer], float] = {}  # each with the time until which it is waited for
        self._seen: set[tuple[str, bytes | None]] = set()
        self._requests = self._bytes = 0
        self._busy_at = 0.0
        self._failure: DownloadFailure | None = None
        self._is_closed = False
        self.destination = ""  # where a script sent the browser

    async def draw(self, context: BrowserContext, quiet: float) -> Page:
        """Load the page, and wait until it has been still for `quiet` seconds."""
        self._context = context
        await context.route("**", self._route)
        await self._lend_cookies()
        self._page = page = await context.new_page()
        await page.goto(self._ask.url, wait_until="commit", timeout=0)
        length, changed_at = -1, 0.0
        self._busy_at = time.monotonic()
        while not self.destination:
            await asyncio.sleep(0.05)
            try:
                latest = await page.evaluate(_TEXT_LENGTH)
            except Error:
                if self.destination:
                    break
                raise
            now = time.monotonic()
            if latest != length:
                length, changed_at = latest, now
            if any(until > now or length < _BLANK for until in self._fetches.values()):
                self._busy_at = now
            elif now - self._busy_at > PATIENCE + quiet or (
                length >= _BLANK and now - max(changed_at, self._busy_at) >= quiet
            ):
                # What is stored of the page must not give way to a shell that an outage left empty.
                if self._failure and (length < _BLANK or self._failure.reason in TRANSIENT):
                    raise self._failure
                break
        await self._keep_cookies()
        return page

    def close(self) -> None:
        self._is_closed = True
        for task in self._fetches:
            task.cancel()

    async def _route(self, route: Route) -> None:
        # The tab may be closed at any point.
        with suppress(Error):
            request = route.request
            url, kind = urls.normalize(request.url), request.resource_type
            if request.is_navigation_request():
                await self._navigate(route, url)
            elif kind == "stylesheet":
                # Some applications stop if one fails.
                await route.fulfill(content_type="text/css", body="")
            elif url and kind in ("script", "xhr", "fetch") and request.method in ("GET", "HEAD", "POST"):
                await self._load(route, url, is_script=kind == "script")
            else:
                await route.abort()

    async def _navigate(self, route: Route, url: str | None) -> None:
        document, self._document = self._document, None
        if document:
            await _fulfil(route, document)
            return
        with suppress(Error):  # a pop-up has no frame yet
            if route.request.frame == self._page.main_frame and route.request.method == "GET":
                self.destination = self.destination or url or ""
        # Frames are crawled as links. 204 leaves the present document where it is.
        await route.fulfill(status=204)

    async def _load(self, route: Route, url: str, is_script: bool) -> None:
        request = route.request
        self._requests += 1
        if self._is_closed or self._requests > MAX_REQUESTS or self._bytes > MAX_BYTES:
            await route.abort()
            return
        headers = {name: value for name, value in request.headers.items() if name not in _NOT_SENT}
        ask = Ask(url, headers=headers, method=request.method, body=request.post_data_buffer)
        task = asyncio.create_task(self._fetch(ask, is_script))
        is_poll = (url, ask.body) in self._seen
        self._seen.add((url, ask.body))
        # Requests wait their turn at the site, so each one ahead of it buys it more time.
        wait = HELD_OPEN + len(self._fetches) * self._ask.delay
        self._fetches[task] = float("inf") if is_script else 0 if is_poll else time.monotonic() + wait
        try:
            await asyncio.wait([task])
            if task.cancelled() or task.exception():
                await route.abort()
            else:
                await _fulfil(route, task.result())
        finally:
            if self._fetches.pop(task):
                self._busy_at = time.monotonic()

    async def _fetch(self, ask: Ask, is_script: bool) -> Answer:
        is_own = urls.site_of(ask.url) == urls.site_of(self._ask.url)
        if is_own:
            await self._keep_cookies()
        try:
            answer = await self._resources.fetch(self._ask, ask, is_script)
        except DownloadFailure as failure:
            self._note(ask.url, failure.reason, failure.detail, is_own)
            raise
        if answer.is_trouble:
            self._note(ask.url, Reason.server, f"it answered {answer.status}", is_own)
        self._bytes += len(answer.body)
        if is_own and "set-cookie" in answer.headers:
            await self._lend_cookies()
        return answer

    def _note(self, url: str, reason: Reason, detail: str, is_own: bool) -> None:
        """Keep the failure that best explains a blank page. Another site's trouble is no reason to rest this one."""
        is_outage = is_own and reason in TRANSIENT
        if self._failure is None or is_outage:
            # The query is left out, since a script may have put a token in it.
            detail = f"the page loads {url.partition('?')[0][:200]}: {detail}"
            self._failure = DownloadFailure(reason if is_outage else Reason.extraction, detail)

    async def _lend_cookies(self) -> None:
        """Scripts read some cookies, such as a token against forged requests."""
        jar = self._jar()
        sent = jar.filter_cookies(URL(self._ask.url, encoded=True))
        hidden = {(cookie.key, cookie.value) for cookie in jar if cookie["httponly"]} if sent else set()
        for name, cookie in sent.items():
            if (name, cookie.value) not in hidden and self._shared.get(name) != cookie.value:
                with suppress(Error):
                    root = f"{urls.origin_of(self._ask.url)}/"
                    await self._context.add_cookies([{"name": name, "value": cookie.value, "url": root}])
                    self._shared[name] = cookie.value

    async def _keep_cookies(self) -> None:
        """Scripts set some, which the server then asks for."""
        for cookie in await self._context.cookies(self._ask.url):
            name, value = cookie["name"], cookie["value"]
            if self._shared.get(name) != value:
                self._shared[name] = value
                self._jar().update_cookies_from_headers([f"{name}={value}; Path=/"], URL(self._ask.url, encoded=True))


async def _fulfil(route: Route, answer: Answer) -> None:
    shown = {name: value for name, value in answer.headers.items() if name not in _NOT_SHOWN and value.isascii()}
    await route.fulfill(status=answer.status, headers=shown, body=answer.body)
