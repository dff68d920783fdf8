"""One spelling for each URL."""

import re
from urllib.parse import quote

import ada_url

from crawler_project.errors import BadInput

MAX_URL_LENGTH = 2048

_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid|sessionid)=[^/?;]*|/\((?:[A-Z]\([\w-]{16,}\))+\)(?=/)", re.I)
# `sid` and `s` often number a section or a story, so they go only when their value is a hash.
_NOISE_PARAMETER = re.compile(
    r"(?:utm_\w+|gclid|dclid|fbclid|msclkid|yclid|mc_[ce]id|_ga|_gl|spm|hmsr|hmpl|hmcu|hmkw|hmci"
    r"|jsessionid|phpsessid|aspsessionid\w*|cfid|cftoken)(?:=|$)|(?:sid|session_?id)=[0-9a-z]{24,}$",
    re.I,
)
_ESCAPE = re.compile(r"(?<!%)(?<!%[0-9a-fA-F])%[0-9a-fA-F]{2}")  # after a stray %, decoding would make a new one
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_UNRESERVED = frozenset("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~")
_HTTPS_PORT = re.compile(r"[^/?#]*:8?443(?:[/?#]|$)")
_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.I)


def normalize(url: str, base: str | None = None, encoding: str = "utf-8") -> str | None:
    """Resolve as a browser would on a page in `encoding`. None unless it is a valid http or https URL."""
    url = url.partition("#")[0]
    if "?" in url and not url.isascii() and not encoding.startswith("utf"):
        path, _, query = url.partition("?")
        url = f"{path}?{_NON_ASCII.sub(lambda run: quote(run[0], '', encoding, 'xmlcharrefreplace'), query)}"
    try:
        url = ada_url.join_url(base, url) if base else ada_url.normalize_url(url)
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")):
        return None
    if "@" in url and "@" in (site := site_of(url)):
        url = url.replace(site, site.rpartition("@")[2], 1)
    path, _, query = url.partition("?")
    if "%" in path:
        path = _ESCAPE.sub(_plain_escape, path)
    if ";" in path or "/(" in path:
        path = _PATH_SESSION.sub("", path)
    if not query:
        return path
    pairs = _ESCAPE.sub(_plain_escape, query).split("&")
    query = "&".join(pair for pair in pairs if pair and not _NOISE_PARAMETER.match(pair))
    return f"{path}?{query}" if query else path


def _plain_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if character in _UNRESERVED else escape[0].upper()


def from_typed(text: str) -> str:
    """The URL that a person means by `text`. Like a browser, it takes a bare host for http and lets it redirect."""
    typed = text.strip().replace("：//", "://")
    if not _HAS_SCHEME.match(typed):
        typed = typed.removeprefix("//")
        typed = f"https://{typed}" if _HTTPS_PORT.match(typed) else f"http://{typed}"
    url = normalize(typed)
    if url is None:
        raise BadInput(f"{text!r} is not an http or https URL")
    if len(url) > MAX_URL_LENGTH:
        raise BadInput(f"the URL {url[:60]}… is longer than {MAX_URL_LENGTH} characters")
    return url


def origin_of(url: str) -> str:
    """`https://example.org:8443`. This and the functions below take normalised URLs."""
    return url[: url.index("/", 8)]


def site_of(url: str) -> str:
    """`example.org:8443`: the host, and its port unless that is the scheme's own."""
    return url.split("/", 3)[2]


def host_of(url: str) -> str:
    site = site_of(url)
    return site if site.endswith("]") else site.rsplit(":", 1)[0]
