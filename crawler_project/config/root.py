"""The top level of the settings."""

import ipaddress
from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta

from crawler_project.config.fleet import FleetConfig
from crawler_project.config.search import SearchConfig
from crawler_project.config.section import Count, Positive, Section
from crawler_project.config.site import Site, SiteDefaults
from crawler_project.config.web import WebConfig

ScopeName = Literal["prefix", "host", "domain", "web"]
Recrawl = Literal["due", "all"]


class Job(Section, kw_only=True, frozen=True):
    name: str
    cron: str
    seeds: list[str] = []
    recrawl: Recrawl = "due"
    max_pages: Positive | None = None

    def __post_init__(self) -> None:
        from cronsim import CronSim, CronSimError

        try:
            CronSim(self.cron, datetime.now())
        except CronSimError as error:
            raise ValueError(f"`cron` is {self.cron!r}, which is not like '30 2 * * *': {error}") from None


class Config(SiteDefaults, kw_only=True, frozen=True):
    data: str = "zhuwang-data"
    seeds: list[str] = []
    scope: ScopeName = "host"
    strategy: str = "bfs"
    ranges: list[str] = []
    ports: tuple[Annotated[int, Meta(ge=1, le=65535)], ...] = (80, 443)
    topic: list[str] = []
    max_pages: Positive | None = None
    recrawl: Recrawl = "due"
    connections: Positive = 256
    extractors: Count = 0  # 0: one for each core
    extract_timeout: Positive = 60
    contact: str = ""
    allow_networks: list[str] = []
    redis: str = ""
    name: str = "zhuwang"
    segmenter: Literal["jieba", "pkuseg"] = "jieba"
    pkuseg_model: str = "spacy_ontonotes"
    site: dict[str, Site] = {}
    job: list[Job] = []
    search: SearchConfig = SearchConfig()
    fleet: FleetConfig = FleetConfig()
    web: WebConfig = WebConfig()
    file: str = ""  # where these settings were read from; paths in them are relative to its folder

    def __post_init__(self) -> None:
        super().__post_init__()
        if len({job.name for job in self.job}) < len(self.job):
            raise ValueError("two jobs have the same `name`")
        for network in self.allow_networks:
            try:
                ipaddress.ip_network(network, strict=False)
            except ValueError:
                raise ValueError(f"`allow_networks` has {network!r}, which is not like 10.0.0.0/8") from None

    def for_site(self, site: str) -> Site:
        """For `host` or `host:port`: its own section, else the nearest `*.domain` one, else the defaults."""
        host = site if site.endswith("]") else site.rsplit(":", 1)[0]
        labels = host.split(".")
        for key in (site, host, *(".".join(["*", *labels[start:]]) for start in range(len(labels)))):
            if key in self.site:
                return self.site[key]
        return self.site.get("*") or Site(**{key: getattr(self, key) for key in SiteDefaults.__struct_fields__})


def follows_rules(site: Site) -> bool:
    """Whether only the links that the site's vertical rules select are followed."""
    return bool(site.vertical and (site.vertical.details or site.vertical.detail_urls))
