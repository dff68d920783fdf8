"""The settings that workers get. They name secrets, and never hold one."""

import re
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from crawler_project import urls
from crawler_project.config import Config, Site
from crawler_project.config.site import SiteDefaults
from crawler_project.errors import BadInput

_SHARED = (
    *SiteDefaults.__struct_fields__,
    *("connections", "extractors", "extract_timeout", "contact", "allow_networks"),
)
_VARIABLE = r"\$\{\w+\}"
_ONLY_VARIABLES = re.compile(rf"(?:{_VARIABLE}:?)*")
# A header may have words around them, as in "Bearer ${TOKEN}" and "id=${ID}; key=${KEY}".
_HEADER = re.compile(rf'(?:[A-Za-z-]{{1,20}} )?(?:(?:[\w.-]+=)?"?{_VARIABLE}"?[ ;:,]*)*')


def shared_settings(config: Config) -> bytes:
    """Raises `BadInput` if a secret is written out."""
    for where, site in (("", config), *((f'[site."{name}"]: ', site) for name, site in config.site.items())):
        for key in _literal_secrets(site):
            raise BadInput(
                f"{where}`{key}` is written out, and credentials do not travel through Redis:"
                ' write it as "${VARIABLE}", and set that variable on each worker'
            )
    # All that a fetcher asks of the seeds is whether a site with credentials was named with http or https.
    seeds = {f"{urls.origin_of(url)}/" for text in config.seeds if (url := urls.normalize(text))}
    shared = {key: getattr(config, key) for key in _SHARED}
    shared["seeds"] = sorted(url for url in seeds if urls.site_of(url) in config.site)
    shared["site"] = {
        name: replace(site, vertical=site.vertical and replace(site.vertical, lists=[]))
        for name, site in config.site.items()
    }
    return msgspec.json.encode(shared)


def _literal_secrets(site: SiteDefaults) -> Iterator[str]:
    user, colon, password = site.proxy.rpartition("@")[0].split("://")[-1].partition(":")
    values = {"proxy": password if colon else user}
    if isinstance(site, Site):
        values |= {"password": site.password} if site.password else {"username": site.username}  # alone, it is a key
        values |= {f"cookies.{name}": value for name, value in site.cookies.items()}
        values |= {f"login.fields.{name}": value for name, value in (site.login.fields if site.login else {}).items()}
        yield from (f"headers.{name}" for name, value in site.headers.items() if not _HEADER.fullmatch(value))
    yield from (key for key, value in values.items() if not _ONLY_VARIABLES.fullmatch(value))
