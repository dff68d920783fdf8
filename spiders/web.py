"""The crawl on one machine: `scrapy crawl web`, and `zhuwang crawl`."""

import asyncio
import re
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from scrapy import signals
from scrapy.exceptions import CloseSpider
from scrapy.settings import SETTINGS_PRIORITIES

from crawler_project.config import Config, load_config
from crawler_project.crawl.coordinator import Coordinator
from crawler_project.crawl.seeds import read_seeds
from crawler_project.errors import ZhuwangError
from crawler_project.frontier.messages import Outcome
from crawler_project.items import config_loaded
from spiders.download.checks import check_access
from spiders.fetching import FetchingSpider

# Scrapy's own names for our settings.
_SCRAPY_SETTINGS = {
    "DATA_DIR": "data",
    "DOWNLOAD_DELAY": "delay",
    "CONCURRENT_REQUESTS_PER_DOMAIN": "per_host",
    "CONCURRENT_REQUESTS": "connections",
    "DEPTH_LIMIT": "depth",
    "DOWNLOAD_TIMEOUT": "timeout",
}
_LISTS = ("topic", "ranges", "ports", "allow_networks")


class WebSpider(FetchingSpider):
    """Each `-a NAME=VALUE` is a top-level setting. `seeds` is a file, or URLs with commas between."""

    name = "web"

    def __init__(self, coordinator: Coordinator | None = None, **arguments: Any) -> None:
        own = {name: arguments.pop(name) for name in list(arguments) if hasattr(type(self), name)}
        super().__init__(**own)
        self.arguments = {name.replace("-", "_"): value for name, value in arguments.items()}
        self._closes_coordinator = coordinator is None
        self._dispatching: asyncio.Task[None] | None = None
        if coordinator:
            self.coordinator, self.config = coordinator, coordinator.config

    def load_config(self) -> Config:
        settings, flags = self.settings, {}
        for theirs, ours in _SCRAPY_SETTINGS.items():
            is_given = (settings.getpriority(theirs) or 0) > SETTINGS_PRIORITIES["project"] or ours == "data"
            if is_given and (ours != "depth" or settings.getint(theirs)):  # to Scrapy, 0 is no limit
                flags[ours] = settings.get(theirs)
        flags |= self.arguments
        seeds = flags.pop("seeds", None) or self.start_urls or None
        if isinstance(seeds, str):
            is_file = "://" not in seeds and (Path(seeds).is_file() or seeds.endswith((".txt", ".csv")))
            seeds = (
                read_seeds(Path(seeds)) if is_file else re.split(r"\s*,\s*(?=https?://|[\w-]+\.)|\s+", seeds.strip())
            )
        for name in _LISTS:
            if isinstance(flags.get(name), str):
                flags[name] = flags[name].split(",")
        flags |= {name: [flags[name]] for name in ("include", "exclude") if isinstance(flags.get(name), str)}
        return load_config(flags.pop("config", None) or settings.get("CONFIG_FILE"), seeds=seeds, **flags)

    async def start(self) -> AsyncIterator[Any]:
        try:
            if self._closes_coordinator:
                self.config = self.load_config()
                if not self.config.redis:
                    check_access(self.config)
                self.coordinator = Coordinator(self.config, also_stored=self.goes_on_with_stored_seeds())
        except (ZhuwangError, OSError) as error:
            self._closes_coordinator = False
            print(f"zhuwang: {error}", file=sys.stderr)
            raise CloseSpider("bad_input", error=True) from None
        if not self.config.redis:
            self.crawler.signals.send_catch_log(config_loaded)
        try:
            await (self._dispatch() if self.config.redis else self.coordinator.run(self.fetch))
        except asyncio.CancelledError:
            self.hurry()
            raise
        except Exception as error:
            self.coordinator.failure = error
            raise
        if not self.coordinator.is_complete:
            self.hurry()
            raise CloseSpider("stopped")
        return
        yield  # requests go straight to the engine: one yielded at a time would wait a turn of the loop each

    async def _dispatch(self) -> None:
        from crawler_project.fleet.dispatch import dispatch

        self._dispatching = asyncio.ensure_future(dispatch(self.coordinator))
        try:
            await self._dispatching
        except ZhuwangError as error:
            self.coordinator.failure = error

    def goes_on_with_stored_seeds(self) -> bool:
        return not (self.start_urls or self.arguments.get("seeds") or self.arguments.get("ranges"))

    def downloaded(self, outcome: Outcome) -> None:
        self.coordinator.downloaded(outcome)

    def submit(self, outcome: Outcome) -> None:
        self.coordinator.submit(outcome)

    async def closed(self, reason: str) -> None:
        if self._dispatching:  # Scrapy cancels it without waiting for it to dismiss the workers
            await asyncio.wait([self._dispatching])
        if self._closes_coordinator and hasattr(self, "coordinator"):
            try:
                self.coordinator.close()
            except ZhuwangError as error:
                print(f"zhuwang: {error}", file=sys.stderr)
                self.crawler.signals.connect(self._fail_command, signals.engine_stopped)

    def _fail_command(self) -> None:
        """`scrapy crawl` takes its exit code from this, which Scrapy itself sets as the spider closes."""
        self.crawler.stats.set_value("finish_reason_error", True)
