"""Makes one HTTP request, within the limits on addresses, time and size.

Invariant: hosts that the user did not name have a connection pool of their own, filled only through the address guard.
"""

import asyncio
import os
import resource
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote
from weakref import WeakSet

import aiohttp
from aiohttp.abc import AbstractCookieJar, AbstractResolver
from aiohttp.connector import Connection
from aiohttp.http import HttpProcessingError
from yarl import URL

from crawler_project import urls
from crawler_project.config import Config, Site
from crawler_project.errors import BadInput
from crawler_project.frontier.messages import ROBOTS_TOKEN
from crawler_project.reasons import Reason
from spiders.download import bodies, tls
from spiders.download.addresses import AddressGuard
from spiders.download.exchange import OVERSIZED, Answer, Ask
from spiders.download.failure import DownloadFailure
from spiders.download.proxies import parse_proxy, proxy_for

ROBOTS_SECONDS = 15
REMEMBERED_SITES = 10_000
_LIST_HEADERS = frozenset({"x-robots-tag", "link", "cache-control", "www-authenticate"})

type Room = Callable[[], Awaitable[None]]


def user_agent(config: Config) -> str:
    contact = quote(" ".join(config.contact.split()), safe=" %/:@?&=+#;,<>")
    return f"{ROBOTS_TOKEN}/{version('zhuwang')}" + (f" (+{contact})" if contact else "")


class Transport:
    def __init__(self, config: Config, resolver: AbstractResolver | None = None, room: Room | None = None) -> None:
        """`room` returns once there is memory to spare for one more large body."""
        self.settings_of = lru_cache(REMEMBERED_SITES)(config.for_site)
        self.user_agent = user_agent(config)
        self._usual_proxy = lru_cache(REMEMBERED_SITES)(lambda origin, setting: proxy_for(URL(origin), setting))
        self._folder = Path(config.data)
        self._room = room
        resolver = resolver or aiohttp.DefaultResolver()
        self._guard = AddressGuard(resolver, config.allow_networks)
        self._open = self._session(resolver)
        self._guarded = self._session(self._guard)
        _allow_many_sockets()

    async def send(self, ask: Ask, jar: AbstractCookieJar) -> Answer:
        site = self.settings_of(urls.site_of(ask.url))
        try:
            return await self._send(ask, jar, site)
        except _ClosedWhileIdle:
            # The server most likely never saw the request; but it may have, so the delay holds.
            await asyncio.sleep(ask.delay)
        try:
            return await self._send(ask, jar, site)
        except _ClosedWhileIdle:
            raise DownloadFailure(Reason.network, "the server hung up without answering") from None

    async def close(self) -> None:
        await self._open.close()
        await self._guarded.close()
        await self._guard.close()

    def _session(self, resolver: AbstractResolver) -> aiohttp.ClientSession:
        session = aiohttp.ClientSession(
            # Idle connections go before Apache's 5 s are up, and before they pile up on a crawl of many hosts.
            connector=aiohttp.TCPConnector(limit=0, resolver=resolver, ttl_dns_cache=300, keepalive_timeout=4),
            headers={"User-Agent": self.user_agent},
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(),
            response_class=_Response,
            read_bufsize=1 << 16,
            max_field_size=1 << 15,
            max_headers=256,
        )
        # Otherwise aiohttp asks again at once whenever a server hangs up, whatever the site's delay.
        session._retry_connection = False
        return session

    async def _send(self, ask: Ask, jar: AbstractCookieJar, site: Site) -> Answer:
        seconds = min(site.timeout, ROBOTS_SECONDS) if ask.is_robots else site.timeout
        try:
            async with asyncio.timeout(seconds), await self._request(ask, jar, site) as response:
                headers = _headers_of(response)
                if "set-cookie" in headers:
                    jar.update_cookies_from_headers(response.headers.getall("set-cookie"), response.url)
                if response.status == 407:
                    raise DownloadFailure(Reason.setup, "the proxy wants a user name and password that it knows")
                if response.status >= 300:
                    return Answer(response.status, headers, await bodies.read_error(response.content))
                if ask.is_robots:
                    return Answer(response.status, headers, await bodies.read_robots(response.content))
                limit = int(site.max_download_mb * bodies.MEGABYTE)
                body = await bodies.read_content(response, headers, limit, self._folder)
        except bodies.Oversized:
            headers[OVERSIZED] = f"over {site.max_download_mb:g} MB (`max_download_mb`)"
            body = b""
        except TimeoutError:
            setting = " (`timeout`)" if seconds == site.timeout else ""
            raise DownloadFailure(Reason.timeout, f"no whole answer in {seconds:g} s{setting}") from None
        except BadInput as error:
            raise DownloadFailure(Reason.setup, str(error)) from None
        except (aiohttp.ClientError, HttpProcessingError, OSError, ValueError) as error:
            raise _explain(error, ask, site) from None
        if not isinstance(body, bytes):
            with body as file:
                if self._room:
                    await self._room()
                file.seek(0)
                body = file.read()
        return Answer(response.status, headers, body)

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
            given = [headers["cookie"]] if "cookie" in headers else []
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


class _ClosedWhileIdle(Exception):
    pass


class _Response(aiohttp.ClientResponse):
    _used: WeakSet[object] = WeakSet()

    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        is_reused = connection.protocol in self._used
        if not is_reused:
            self._used.add(connection.protocol)
        try:
            return await super().start(connection)
        except aiohttp.ClientOSError, aiohttp.ServerDisconnectedError:
            if is_reused and self.method == "GET":
                raise _ClosedWhileIdle from None
            raise


def _headers_of(response: aiohttp.ClientResponse) -> dict[str, str]:
    headers: dict[str, str] = {}
    for raw_name, raw_value in response.raw_headers:
        name, value = raw_name.decode("latin-1").lower(), raw_value.decode("latin-1").strip(" \t")
        headers[name] = f"{headers[name]}, {value}" if name in headers and name in _LIST_HEADERS else value
    headers.pop(OVERSIZED, None)
    return headers


def _explain(error: Exception, ask: Ask, site: Site) -> DownloadFailure:
    """In our own words: aiohttp's may quote a proxy's password, or whatever the server sent."""
    match error:
        case aiohttp.ClientConnectorCertificateError():
            return tls.explain(error.certificate_error, site.tls)
        case aiohttp.ClientConnectorSSLError():
            return tls.explain(error.os_error, site.tls)
        case aiohttp.ClientHttpProxyError(status=407):
            return DownloadFailure(Reason.setup, "the proxy wants a user name and password that it knows")
        case aiohttp.ClientHttpProxyError():
            detail = f"the proxy answered {error.status}"
        case aiohttp.ClientConnectorDNSError() if error.host == urls.host_of(ask.url):
            return DownloadFailure(Reason.dns, f"no address was found for {error.host}")
        case aiohttp.ClientProxyConnectionError() | aiohttp.ClientConnectorDNSError():
            detail = f"cannot reach the proxy {error.host}:{error.port}"
        case OSError(errno=int(number)) if number > 1:
            detail = os.strerror(number).lower()
        case aiohttp.ClientPayloadError() | HttpProcessingError() if "content-encoding" in str(error):
            detail = "the body is not compressed as its headers say"
        case aiohttp.ClientPayloadError() | HttpProcessingError():
            detail = "the answer broke off before its end"
        case aiohttp.ClientResponseError():
            detail = "the answer is not valid HTTP"
        case ValueError():
            return DownloadFailure(Reason.refused, "the URL or a header cannot be sent")
        case _:
            detail = "the server hung up without answering"
    return DownloadFailure(Reason.network, detail)


def _allow_many_sockets() -> None:
    """Each host keeps a connection between requests, and the usual limit is 1,024 files, or 256 on macOS."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (65_536, 10_240, hard):
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
            return
