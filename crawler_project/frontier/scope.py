"""Which URLs a crawl may fetch, judged by the URL, its depth and the settings alone."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from crawler_project.config import Config
from crawler_project.extract.documents.kinds import UNREADABLE_EXTENSIONS
from crawler_project.frontier.traps import malformation
from crawler_project.model import Kind
from crawler_project.reasons import Reason
from crawler_project.urls import host_of, site_of

if TYPE_CHECKING:
    from tldextract import TLDExtract

type Refusal = tuple[Reason, str]
_UNREADABLE = frozenset(extension.lstrip(".") for extension in UNREADABLE_EXTENSIONS)


class Seed(NamedTuple):
    url: str
    scope: str


@cache
def _suffixes() -> TLDExtract:
    from tldextract import TLDExtract

    # The bundled list, never a download. With private suffixes, one github.io site is not all of them.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


@lru_cache(maxsize=10_000)
def domain_of(site: str) -> str:
    """The registered domain. An address or a bare name is its own."""
    host = host_of(f"http://{site}/")
    parts = _suffixes()(host)
    if parts.suffix:
        return parts.top_domain_under_public_suffix or host
    return host if parts.ipv4 or parts.ipv6 else ".".join(host.split(".")[-2:])


def are_twins(url: str, other: str) -> bool:
    """The same site but for `www.` or the scheme. Another port is another site, unless it comes with the scheme."""
    part_of = site_of if url[:5] == other[:5] else host_of
    return part_of(url).removeprefix("www.") == part_of(other).removeprefix("www.")


def folder_of(url: str) -> str:
    """The path that `prefix` keeps a crawl under. `/docs` is taken for a folder, `/docs/index.html` for a file."""
    path = url[url.index("/", 8) :].partition("?")[0]
    folder, _, name = path.rpartition("/")
    return f"{folder}/" if "." in name or not name else f"{path}/"


class Scope:
    def __init__(self, config: Config, seeds: Iterable[Seed]) -> None:
        self.config = config
        self.settings_of = lru_cache(maxsize=10_000)(config.for_site)
        self.seeds: set[str] = set()
        self.folders: dict[str, tuple[str, ...]] = {}  # by site
        self.domains: set[str] = set()
        self.is_open = False
        for seed in seeds:
            self.add(seed)

    def add(self, seed: Seed) -> None:
        site = site_of(seed.url)
        self.seeds.add(seed.url)
        folder = folder_of(seed.url) if seed.scope == "prefix" else "/"
        self.folders[site] = tuple({*self.folders.get(site, ()), folder})
        self.is_open |= seed.scope == "web"
        if seed.scope == "domain":
            self.domains.add(domain_of(site))

    def has_site(self, site: str) -> bool:
        return site in self.folders or self._has_all_of(site)

    def is_named(self, site: str) -> bool:
        return site in self.folders or site in self.config.site

    def _has_all_of(self, site: str) -> bool:
        return self.is_open or (bool(self.domains) and domain_of(site) in self.domains)

    def has(self, url: str) -> bool:
        _, _, site, rest = url.split("/", 3)
        return f"/{rest.partition('?')[0]}/".startswith(self.folders.get(site, ())) or self._has_all_of(site)

    def refusal(self, url: str, depth: int, kind: int = Kind.PAGE) -> Refusal | None:
        if url in self.seeds:
            return None
        site = site_of(url)
        is_map = kind in (Kind.SITEMAP, Kind.FEED)
        if not (self.has_site(site) if is_map else self.has(url)):
            return Reason.scope, ""
        settings = self.settings_of(site)
        if settings.exclude and (pattern := _first_match(settings.exclude, url)):
            return Reason.excluded, f"`exclude` has {pattern}"
        if is_map and not settings.sitemaps:
            return Reason.excluded, "`sitemaps` is off"
        if not is_map:
            if settings.include and not _first_match(settings.include, url):
                return Reason.excluded, "no `include` pattern matches"
            if url.partition("?")[0].rpartition(".")[2].lower() in _UNREADABLE:
                return Reason.extension, ""
        if settings.depth is not None and depth + is_map > settings.depth:
            return Reason.depth, f"`depth` is {settings.depth}"
        if fault := malformation(url, strict=settings.cut_traps):
            return Reason.trap, fault
        return None


def _first_match(patterns: list[str], url: str) -> str | None:
    readable = unquote(url)
    return next((pattern for pattern in patterns if re.search(pattern, url) or re.search(pattern, readable)), None)
