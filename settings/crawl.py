"""Scrapy's part in a crawl. Scope, robots, politeness, retries and redirects are the frontier's, so they are off here.

Our components are in the `_BASE` settings, so that a user's own add to them.
"""

BOT_NAME = "zhuwang"
SPIDER_MODULES = ["spiders.web", "spiders.vertical", "spiders.worker"]
ASYNCIO_EVENT_LOOP = "uvloop.Loop"

DOWNLOAD_HANDLERS_BASE = dict.fromkeys(("http", "https"), "spiders.download.handler.DownloadHandler")
DOWNLOADER_MIDDLEWARES_BASE: dict[str, int] = {}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
ITEM_PIPELINES_BASE = {"pipelines.extract.ExtractPipeline": 100, "pipelines.commit.CommitPipeline": 900}
EXTENSIONS_BASE = {
    "scrapy.extensions.corestats.CoreStats": 0,
    "scrapy.extensions.closespider.CloseSpider": 0,
    "scrapy.extensions.feedexport.FeedExporter": 0,
}
SCHEDULER = "spiders.pass_through.PassThroughScheduler"
DOWNLOADER = "spiders.pass_through.PassThroughDownloader"
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

LOG_LEVEL = "WARNING"
LOG_VERSIONS: list[str] = []
DEFAULT_DROPITEM_LOG_LEVEL = "DEBUG"
WARN_ON_GENERATOR_RETURN_VALUE = False
FEED_EXPORT_ENCODING = "utf-8"
