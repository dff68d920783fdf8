"""A worker of a crawl that is coordinated through Redis: `scrapy crawl worker`, and `zhuwang worker`."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from redis.asyncio import Redis
from scrapy import Request, signals
from scrapy.exceptions import CloseSpider
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, Settings
from scrapy_redis import connection
from scrapy_redis.spiders import RedisMixin

from crawler_project.config import Config
from crawler_project.errors import BadInput, ZhuwangError
from crawler_project.fleet.connection import CLIENT_OPTIONS, Connection, checked_url, spider_name, tell
from crawler_project.fleet.joining import Membership
from crawler_project.fleet.session import Session
from crawler_project.frontier.messages import Lease, Outcome
from crawler_project.items import config_loaded
from spiders.download.checks import check_access
from spiders.fetching import FetchingSpider
from spiders.shift import Shift

REDIS_PIPELINE = "scrapy_redis.pipelines.RedisPipeline"
_AFTER_COMMIT = 950
_FINAL = SETTINGS_PRIORITIES["cmdline"] + 1


class WorkerSpider(RedisMixin, FetchingSpider):  # type: ignore[misc]
    """`-a name=` picks the crawl, and `-a connections=` caps this worker's requests at once."""

    name = "worker"
    connections: int | str = 0
    shift: Shift | None = None
    _membership: Membership | None = None

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        handlers = dict.fromkeys(("http", "https"), "spiders.shift.ShiftHandler")
        settings.set("DOWNLOAD_HANDLERS_BASE", handlers, priority="spider")
        pipelines = settings.getdict("ITEM_PIPELINES")
        place: int | None = _AFTER_COMMIT  # at its usual 300, the item is not yet a plain row
        if url := settings.get("REDIS_URL"):
            try:
                settings.set("REDIS_URL", checked_url(url), _FINAL)
            except BadInput:  # `start` tells; the pipeline would fail first, and quote the URL
                place = None
        if pipelines.get(REDIS_PIPELINE) is not None:
            settings.set("ITEM_PIPELINES", pipelines | {REDIS_PIPELINE: place}, _FINAL)

    async def start(self) -> AsyncIterator[Any]:
        try:
            self._membership = self._join()
            await self._membership.run(self.max_idle_time)
        except ZhuwangError as error:
            tell(f"zhuwang: {error}")
            raise CloseSpider("failed", error=True) from None
        return
        yield

    def _join(self) -> Membership:
        settings = self.settings
        if url := settings.get("REDIS_URL"):
            checked_url(url)
        self.name = spider_name(self.name)
        is_capped = (settings.getpriority("CONCURRENT_REQUESTS") or 0) > SETTINGS_PRIORITIES["project"]
        connections = str(self.connections or (settings["CONCURRENT_REQUESTS"] if is_capped else 0))
        if not connections.isdecimal() or int(connections) > 1_000_000:
            raise BadInput("`connections` takes a whole number, up to 1,000,000")
        try:
            self.setup_redis(self.crawler)
            # A session's own deadline bounds every wait.
            options = settings.getdict("REDIS_PARAMS") | CLIENT_OPTIONS | {"redis_cls": Redis, "socket_timeout": None}
            own = Settings({**settings, "REDIS_PARAMS": {}, "REDIS_DECODE_RESPONSES": False})
            own["REDIS_PARAMS"] = options
            redis = connection.from_settings(own)
        except (TypeError, ValueError) as error:
            raise BadInput(f"the Redis settings do not work: {error}") from None
        # The coordinator reads the seeds itself: a worker that died between taking and passing on would lose them.
        self.crawler.signals.disconnect(self.spider_idle, signals.spider_idle)
        return Membership(Connection(redis, self.name), self, self.redis_key, int(connections))

    async def begin(self, session: Session, config: Config) -> None:
        if config != getattr(self, "config", None):
            check_access(config)
            # New extractors replace the old ones, which must first finish what they have.
            while (slot := self.crawler.engine.scraper.slot) and not slot.is_idle():
                await asyncio.sleep(0.05)
            self.config = config
            self.crawler.signals.send_catch_log(config_loaded)
        self.shift = Shift(session, config)

    def request_for(self, lease: Lease) -> Request:
        request = super().request_for(lease)
        request.meta["shift"] = self.shift
        return request

    def abort(self) -> None:
        if self.shift:
            self.shift.abort()

    def downloaded(self, outcome: Outcome) -> None:
        if self.shift:
            self.shift.session.downloaded(outcome)

    def submit(self, outcome: Outcome) -> None:
        if self.shift:
            self.shift.session.submit(outcome)

    async def closed(self, reason: str) -> None:
        if self._membership:
            await self._membership.leave()
        if self.shift and self.shift.closing:
            await self.shift.closing
