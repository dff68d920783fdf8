"""Finds and starts the browser.

Invariant: it can resolve no host, not even an IP literal, so a request that is not routed through the client fails.
It ends when its pipe to this process closes, so it does not outlive even a `kill -9`.
"""

import asyncio
import logging
import os
import shutil
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from crawler_project.errors import BadInput

if TYPE_CHECKING:
    from playwright.async_api import Browser

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    # WebRTC's UDP is the one thing that asks no resolver. Builds differ in the flag's name.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--js-flags=--max-old-space-size=512",
]
# It runs strangers' code, so it gets none of the variables that may hold secrets.
_VARIABLES = ("PATH", "HOME", "TMPDIR", "LANG", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "XDG_RUNTIME_DIR")

logger = logging.getLogger(__name__)


def find_chromium() -> str:
    if not find_spec("scrapy_playwright"):
        raise BadInput("`render = true` needs the render extra: pip install 'zhuwang[render]'")
    if not (path := next(filter(None, map(shutil.which, _PROGRAMS)), None)):
        raise BadInput("`render = true` needs Chromium, and there is no `chromium` or `google-chrome` on PATH")
    return path


class Chromium:
    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._provider: Any = None
        self._browser: Browser | None = None

    async def running(self) -> Browser:
        """Started when first needed, and again if it has crashed."""
        async with self._lock:
            if self._browser is None or not self._browser.is_connected():
                await self.close()
                self._browser = await self._launch()
            return self._browser

    async def close(self) -> None:
        browser, provider, self._browser, self._provider = self._browser, self._provider, None, None
        for part in filter(None, (browser, provider)):
            # Playwright raises plain `Exception` when its driver has died.
            with suppress(Exception):
                await asyncio.wait_for(part.close(), 10)

    async def _launch(self) -> Browser:
        options = {
            "executable_path": find_chromium(),
            "args": _FLAGS,
            "env": {name: os.environ[name] for name in _VARIABLES if name in os.environ},
            "handle_sigint": False,  # the crawl finishes its pages first
        }
        from playwright.async_api import Error
        from scrapy.settings import Settings
        from scrapy_playwright.handler import Config
        from scrapy_playwright.provider import PlaywrightBrowserProvider

        config = Config.from_settings(Settings())
        self._provider = PlaywrightBrowserProvider(config)
        await self._provider.start()
        launch: Callable[[], Awaitable[Browser]] = self._provider.launch_browser
        if os.geteuid():
            config.launch_options = options | {"chromium_sandbox": True}
            with suppress(Error):
                return await launch()
        config.launch_options = options
        try:
            browser = await launch()
        except Error as error:
            raise BadInput(f"Chromium does not start: {error.message.splitlines()[0]}") from None
        logger.warning("Chromium runs without its sandbox, which root and most containers cannot use")
        return browser
