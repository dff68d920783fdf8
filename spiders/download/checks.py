"""Finds what would spoil a crawl before it starts."""

from yarl import URL

from crawler_project.config import Config
from spiders.download.credentials import credentials_of
from spiders.download.proxies import proxy_for
from spiders.download.render.chromium import find_chromium


def check_access(config: Config) -> None:
    """Raises `BadInput` for an unset secret, a bad `proxy`, or rendering without a browser."""
    for settings in (config, *config.site.values()):
        if settings.proxy:
            proxy_for(URL(), settings.proxy)
    for name, site in config.site.items():
        credentials_of(name, site)
        if site.render:
            find_chromium()
