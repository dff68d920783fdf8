"""The filters with which templates show values."""

import re
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any
from urllib.parse import unquote

from markupsafe import Markup

from crawler_project.search.model import Marked
from crawler_project.terminal import printable
from search_service.markup import to_html

_INVISIBLE = re.compile(r"[\u061c\u200b-\u200f\ufffd]")


def marked(text: Marked) -> Markup:
    return Markup(to_html(text))


def on_web(url: str) -> bool:
    """Nothing else is ever made a link."""
    return url.startswith(("http://", "https://"))


def link(url: str) -> str:
    return Markup('<a href="{}">{}</a>').format(url, readable(url)) if on_web(url) else readable(url)


def readable(url: str) -> str:
    """With Chinese spelt out, unless the escapes are not UTF-8 or would hide what the address is."""
    plain = unquote(url)
    return plain if plain == printable(plain) and not _INVISIBLE.search(plain) else url


def trail(url: str) -> str:
    """`example.org › news › 1.html`"""
    address, mark, query = readable(url).partition("//")[2].partition("?")
    return " › ".join(filter(None, address.split("/"))) + mark + query


def number(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:,.15g}"


def moment(timestamp: float | None) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(timestamp)) if timestamp else "–"


def duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


FILTERS: dict[str, Callable[..., Any]] = {
    function.__name__: function for function in (marked, link, readable, trail, number, moment, duration)
}
