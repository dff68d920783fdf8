"""Turns a page as the server sent it into the page as a visitor sees it."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from crawler_project import urls
from crawler_project.config import Site
from crawler_project.errors import BadInput
from crawler_project.extract.decoding import decode
from crawler_project.reasons import Reason
from spiders.download.bodies import MEGABYTE
from spiders.download.exchange import Answer, Ask
from spiders.download.failure import DownloadFailure
from spiders.download.render.chromium import Chromium
from spiders.download.render.resources import Resources

if TYPE_CHECKING:
    from spiders.download.client import Client

TABS = 4
# Python's names and the web's. A page keeps these encodings, since its scripts and its links' queries are in them too.
_KEPT_CHARSETS = {"gbk": "gbk", "gb18030": "gb18030", "big5hkscs": "big5"}
_SNAPSHOT = """limit => {
  document.querySelectorAll("noscript").forEach(node => node.remove());
  if (document.head && !document.querySelector("base[href]"))
    document.head.prepend(Object.assign(document.createElement("base"), {href: location.href}));
  return ("<!doctype html>" + document.documentElement.outerHTML).slice(0, limit + 1).toWellFormed();
}"""


class Renderer:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._chromium = Chromium()
        self._resources = Resources(client)
        self._tabs = asyncio.Semaphore(TABS)

    async def render(self, ask: Ask, answer: Answer) -> Answer:
        """The page once drawn, or a redirect if a script leaves it."""
        site = self._client.settings_of(urls.site_of(ask.url))
        async with self._tabs:
            try:
                return await self._draw(ask, answer, site)
            except BadInput as error:
                raise DownloadFailure(Reason.setup, str(error)) from None

    async def close(self) -> None:
        await self._chromium.close()
        await self._resources.close()

    async def _draw(self, ask: Ask, answer: Answer, site: Site) -> Answer:
        browser = await self._chromium.running()
        from playwright.async_api import Error

        from spiders.download.render.tab import Tab

        text, codec = decode(answer.body, answer.headers.get("content-type", ""))
        codec, charset = (codec, _KEPT_CHARSETS[codec]) if codec in _KEPT_CHARSETS else ("utf-8", "utf-8")
        content_type = {"content-type": f"text/html; charset={charset}"}
        document = Answer(200, content_type, text.encode(codec, "xmlcharrefreplace"))
        tab = Tab(ask, document, self._resources, lambda: self._client.jar_for(ask.url))
        limit = int(site.max_download_mb * MEGABYTE)
        context = None
        try:
            async with asyncio.timeout(site.timeout):
                context = await browser.new_context(
                    user_agent=self._client.user_agent, service_workers="block", accept_downloads=False
                )
                page = await tab.draw(context, site.render_wait)
                if tab.destination:
                    return Answer(302, {"location": tab.destination}, b"", answer.seconds)
                body = str(await page.evaluate(_SNAPSHOT, limit)).encode(codec, "xmlcharrefreplace")
        except TimeoutError:
            raise DownloadFailure(Reason.timeout, f"not drawn in {site.timeout:g} s (`timeout`)") from None
        except Error:
            reason = Reason.extraction if browser.is_connected() else Reason.network
            raise DownloadFailure(reason, "the browser crashed or lost the page") from None
        finally:
            tab.close()
            if context:
                with suppress(Error, TimeoutError):
                    await asyncio.wait_for(context.close(), 10)
        if len(body) > limit:
            raise DownloadFailure(
                Reason.too_large, f"drawn, it is over {site.max_download_mb:g} MB (`max_download_mb`)"
            )
        stale = ("etag", "last-modified", "content-length")
        headers = {name: value for name, value in answer.headers.items() if name not in stale}
        return replace(answer, headers=headers | content_type, body=body)
