"""Fetches what a lease names. It needs a running event loop, but not Scrapy's engine.

Invariant: an `Account` serves only the site that its section names exactly, and only for that site's own pages. So
whatever was fetched with credentials belongs to a site whose settings have them.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from aiohttp.abc import AbstractCookieJar, AbstractResolver
from msgspec.structs import replace

from crawler_project import urls
from crawler_project.config import Config
from crawler_project.errors import BadInput
from crawler_project.extract.documents.kinds import OVERSIZED_HEADER
from crawler_project.frontier.messages import Lease
from crawler_project.model import Kind
from crawler_project.reasons import Reason
from spiders.download.account import Account
from spiders.download.exchange import Answer, Ask
from spiders.download.failure import DownloadFailure
from spiders.download.login_pages import is_login_page
from spiders.download.pacing import Paces
from spiders.download.protocol import BeforeRequest
from spiders.download.transport import Room, Transport, new_jar

if TYPE_CHECKING:
    from spiders.download.render.renderer import Renderer

_PAGES = (Kind.PAGE, Kind.LIST, Kind.PROBE)
_CONDITIONS = ("if-none-match", "if-modified-since")


class Client:
    def __init__(
        self,
        config: Config,
        resolver: AbstractResolver | None = None,
        room: Room | None = None,
        before_request: BeforeRequest | None = None,
    ) -> None:
        self._config = config
        self._transport = Transport(config, resolver, room, before_request)
        self._jar = new_jar()
        self._accounts: dict[str, Account] = {}
        self._paces = Paces()
        self.settings_of = self._transport.settings_of
        self.user_agent = self._transport.user_agent

    async def fetch(self, lease: Lease, headers: Mapping[str, str] = {}, proxy: str | None = None) -> Answer:
        """Follows no redirect. Raises `DownloadFailure` when there is no usable answer."""
        name = urls.site_of(lease.url)
        site = self.settings_of(name)
        headers = {key.lower(): value for key, value in headers.items()}
        ask = Ask(
            lease.url,
            lease.named,
            headers,
            is_robots=lease.kind is Kind.ROBOTS,
            proxy=proxy,
            delay=max(site.delay, lease.delay),
        )
        renders = site.render and lease.kind in _PAGES
        if renders:
            # The shell stays the same when what its scripts draw changes.
            ask = replace(ask, headers={key: value for key, value in headers.items() if key not in _CONDITIONS})
        if site.render or site.has_credentials or name in self._paces:
            self._paces.of(name, site.per_host, is_due=True)
            answer = await self.send(ask, as_user=True)
        else:
            answer = await self._transport.send(ask, self._jar)
        if renders and answer.status == 200 and answer.is_html and OVERSIZED_HEADER not in answer.headers:
            answer = await self._renderer.render(ask, answer)
        if answer.status == 200 and not ask.is_robots and is_login_page(answer):
            advice = "check the site's credentials" if site.has_credentials else "set `login` in the site's section"
            raise DownloadFailure(Reason.login, f"a login form came in place of the page; {advice}")
        return answer

    async def send(self, ask: Ask, as_user: bool) -> Answer:
        """Send in turn with this process's other requests to the site."""
        account = self._account_for(ask.url) if as_user else None
        return await (account.send(ask) if account else self._send_in_turn(ask, self._jar))

    def jar_for(self, url: str) -> AbstractCookieJar:
        account = self._account_for(url)
        return account.jar_for(url) if account else self._jar

    async def close(self) -> None:
        if "_renderer" in vars(self):
            await self._renderer.close()
        await self._transport.close()

    @cached_property
    def _renderer(self) -> Renderer:
        from spiders.download.render.renderer import Renderer

        return Renderer(self)

    def _account_for(self, url: str) -> Account | None:
        name = urls.site_of(url)
        # Not `settings_of`, by which a host's section also covers its other ports.
        site = self._config.site.get(name)
        if site is None or not site.has_credentials:
            return None
        if name not in self._accounts:
            try:
                self._accounts[name] = Account(name, site, self._config.seeds, self._send_in_turn)
            except BadInput as error:
                raise DownloadFailure(Reason.setup, str(error)) from None
        return self._accounts[name]

    async def _send_in_turn(self, ask: Ask, jar: AbstractCookieJar) -> Answer:
        name = urls.site_of(ask.url)
        async with self._paces.of(name, self.settings_of(name).per_host, is_due=False).turn(ask.delay):
            return await self._transport.send(ask, jar)
