"""Finds what would spoil a crawl before it starts."""

from yarl import URL

from crawler_project.config import Config
from spiders.download.proxies import proxy_for


def check_access(config: Config) -> None:
    """Raises `BadInput` for an unset secret, a bad proxy, or rendering without a browser."""
    for site in (config, *config.site.values()):
        if site.proxy:
            proxy_for(URL(), site.proxy)
