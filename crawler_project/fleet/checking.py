"""Checks a lease or an outcome from Redis for what its types cannot say, and the code behind takes on trust."""

import math
import re
from datetime import datetime

import msgspec

from crawler_project.frontier.messages import Lease, Outcome
from crawler_project.model import Kind, Page
from crawler_project.reasons import Reason

# The shape of normalised URLs, one a line. Normalising each link again would cost as much as storing it.
_URLS = re.compile(r"(?:https?://[!-.0-?A-~]++/[!-~]*+\n)*+")
_MAX_SECONDS = 1e9
_decode = msgspec.msgpack.Decoder(Outcome).decode


def checked_outcome(token: int, data: msgspec.Raw) -> Outcome:
    """A bad one becomes its page's failure, so that it is not asked for again and again."""
    try:
        outcome = _decode(data)
        _check(outcome, token)
    except (ValueError, RecursionError) as error:
        return Outcome(token=token, reason=Reason.extraction, detail=f"a worker sent a bad outcome: {error}"[:200])
    return outcome


def is_sound(lease: Lease) -> bool:
    return _are_urls([lease.url]) and 0 <= lease.delay < math.inf


def _are_urls(urls: list[str]) -> bool:
    lines = "\n".join([*urls, ""])
    return lines.count("\n") == len(urls) and _URLS.fullmatch(lines) is not None


def _check(outcome: Outcome, token: int) -> None:
    is_in_range = (
        outcome.token == token
        and 0 <= outcome.status < 1000
        and 0 <= outcome.size < 1 << 40
        and 0 <= outcome.seconds < _MAX_SECONDS
        and 0 <= outcome.retry_after < _MAX_SECONDS
    )
    if not is_in_range:
        raise ValueError("a number is out of range")
    urls = [link.url for link in outcome.links if link.kind < Kind.ROBOTS and -1e18 < link.modified < 1e18]
    if len(urls) < len(outcome.links) or not _are_urls(urls):
        raise ValueError("a link is not valid")
    if (outcome.location or outcome.reason is Reason.redirect) and not _are_urls([outcome.location]):
        raise ValueError("its redirect is not valid")
    if outcome.page:
        _check_page(outcome.page)


def _check_page(page: Page) -> None:
    if len(page.sketch) % 4 or len(page.sketch) == 4:
        raise ValueError("its sketch is cut short")
    if page.published:
        datetime.fromisoformat(page.published)
    if not all(math.isfinite(value) for value in page.fields.values() if isinstance(value, float)):
        raise ValueError("a field is not a number")
