"""Makes one HTTP request, within the limits on addresses, time and size.

Invariant: hosts that the user did not name have a connection pool of their own, filled only through the address guard.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import IO
from urllib.parse import quote

import aiohttp
from aiohttp.abc import AbstractCookieJar, AbstractResolver
from yarl import URL

from crawler_project import urls
from crawler_project.config import Config, Site
from crawler_project.errors import BadInput
from crawler_project.extract.documents.kinds import OVERSIZED_HEADER
from crawler_project.frontier.messages import ROBOTS_TOKEN
from crawler_project.reasons import Reason
from spiders.download import bodies, network_errors, tls
from spiders.download.addresses import AddressGuard
from spiders.download.exchange import Answer, Ask
from spiders.download.failure import DownloadFailure
from spiders.download.inflating import Body
from spiders.download.protocol import BeforeRequest, ClosedWhileIdle, new_session
from spiders.download.proxies import parse_proxy, proxy_for

ROBOTS_SECONDS = 15
REMEMBERED_SITES = 10_000

type Room = Callable[[], Awaitable[None]]


def user_agent(config: Config) -> str:
    contact = quote(" ".join(config.contact.split()), safe=" %/:@?&=+#;,<>")
    return f"{ROBOTS_TOKEN}/{version('zhuwang')}" + (f" (+{contact})" if contact else "")


def new_jar() -> aiohttp.CookieJar:
    """It keeps about 3,000 cookies, for IP hosts too, and returns each as it came."""
    return aiohttp.CookieJar(unsafe=True, quote_cookie=False)


class Transport:
    def __init__(
        self,
        config: Config,
        resolver: AbstractResolver | None = None,
        room: Room | None = None,
        before_request: BeforeRequest | None = None,
    ) -> None:
        """`room` returns once there is memory to spare for one more large body."""
        self.settings_of = lru_cache(REMEMBERED_SITES)(config.for_site)
        self.user_agent = user_agent(config)
        self._usual_proxy = lru_cache(REMEMBERED_SITES)(lambda origin, setting: proxy_for(URL(origin), setting))
        self._folder = Path(config.data)
        self._room = room
        self._before_request = before_request
        resolver = resolver or aiohttp.DefaultResolver()
        self._guard = AddressGuard(resolver, config.allow_networks)
        self._open = self._session(resolver)
        self._guarded = self._session(self._guard)

    async def send(self, ask: Ask, jar: AbstractCookieJar) -> Answer:
        site = self.settings_of(urls.site_of(ask.url))
        try:
            return await self._send(ask, jar, site)
        except ClosedWhileIdle:
            # The server most likely never saw the request; but it may have, so the delay holds.
            await asyncio.sleep(ask.delay)
        try:
            return await self._send(ask, jar, site)
        except ClosedWhileIdle:
            raise DownloadFailure(Reason.network, "the server hung up without answering") from None

    async def close(self) -> None:
        await self._open.close()
        await self._guarded.close()
        await self._guard.close()

    def _session(self, resolver: AbstractResolver) -> aiohttp.ClientSession:
        return new_session(
            # Idle connections go before Apache's 5 s are up, and before they pile up on a crawl of many hosts.
            aiohttp.TCPConnector(limit=0, resolver=resolver, ttl_dns_cache=300, keepalive_timeout=4),
            self._before_request,
            headers={"User-Agent": self.user_agent, "Accept-Encoding": "gzip, deflate, br, zstd"},
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            auto_decompress=False,
            read_bufsize=1 << 16,
        )

    async def _send(self, ask: Ask, jar: AbstractCookieJar, site: Site) -> Answer:
        seconds = min(site.timeout, ROBOTS_SECONDS) if ask.is_robots else site.timeout
        started = time.monotonic()
        body: bytes | IO[bytes]
        try:
            async with asyncio.timeout(seconds), await self._request(ask, jar, site) as response:
                headers = _headers_of(response)
                if "set-cookie" in headers:
                    jar.update_cookies_from_headers(response.headers.getall("set-cookie"), response.url)
                if response.status == 407:
                    raise DownloadFailure(Reason.setup, network_errors.PROXY_REFUSAL)
                content = Body(response.content, headers.get("content-encoding", ""))
                if response.status >= 300:
                    body = await bodies.read_error(content)
                elif ask.is_robots:
                    body = await bodies.read_robots(content)
                else:
                    limit = int(site.max_download_mb * bodies.MEGABYTE)
                    body = await bodies.read_content(content, headers, limit, self._folder)
        except bodies.Oversized:
            headers[OVERSIZED_HEADER] = f"{site.max_download_mb:g} MB (`max_download_mb`)"
            body = b""
        except TimeoutError:
            setting = " (`timeout`)" if seconds == site.timeout else ""
            raise DownloadFailure(Reason.timeout, f"no whole answer in {seconds:g} s{setting}") from None
        except BadInput as error:
            raise DownloadFailure(Reason.setup, str(error)) from None
        except network_errors.ERRORS as error:
            raise network_errors.explain(error, ask, site) from None
        taken = time.monotonic() - started
        if not isinstance(body, bytes):
            with body as file:
                if self._room:
                    await self._room()
                file.seek(0)
                body = file.read()
        return Answer(response.status, headers, body, taken)

    async def _request(self, ask: Ask, jar: AbstractCookieJar, site: Site) -> aiohttp.ClientResponse:
        url = URL(ask.url, encoded=True)
        if ask.proxy is None:
            proxy = self._usual_proxy(urls.origin_of(ask.url), site.proxy)
        else:
            proxy = parse_proxy(ask.proxy, "the request's proxy")
        if not ask.named:
            host = url.raw_host or ""
            if not self._guard.check_literal(host) and proxy and not site.trust_proxy:
                try:
                    await self._guard.check_name(host)
                except OSError:
                    advice = "`trust_proxy = true` leaves the check for private addresses to the proxy"
                    raise DownloadFailure(Reason.dns, f"{host} is unknown on this machine; {advice}") from None
        headers = ask.headers
        if cookies := jar.filter_cookies(url):
            pairs = filter(None, headers.get("cookie", "").split("; "))
            given = [pair for pair in pairs if pair.partition("=")[0] not in cookies]
            kept = [f"{name}={cookie.coded_value}" for name, cookie in cookies.items()]
            headers = {**headers, "cookie": "; ".join(given + kept)}
        return await (self._open if ask.named or proxy else self._guarded).request(
            ask.method,
            url,
            headers=headers,
            data=ask.body,
            allow_redirects=False,
            proxy=proxy,
            ssl=tls.context_for(site.tls) if url.scheme == "https" else True,
        )


def _headers_of(response: aiohttp.ClientResponse) -> dict[str, str]:
    headers: dict[str, str] = {}
    for raw_name, raw_value in response.raw_headers:
        name, value = raw_name.decode("latin-1").lower(), raw_value.decode("latin-1").strip(" \t")
        headers[name] = f"{headers[name]}\n{value}" if name in headers and name == "x-robots-tag" else value
    headers.pop(OVERSIZED_HEADER, None)
    return headers
