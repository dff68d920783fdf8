"""What an HTTP answer means for its lease."""

import time
from email.utils import mktime_tz, parsedate_tz
from hashlib import sha256

from crawler_project.extract.decoding import decode
from crawler_project.extract.jobs import READ_HEADERS, Job
from crawler_project.frontier.messages import Lease, Outcome
from crawler_project.model import Kind
from crawler_project.reasons import Reason
from spiders.download.exchange import Answer

_REASONS = {
    401: Reason.login,
    404: Reason.gone,
    408: Reason.timeout,
    410: Reason.gone,
    429: Reason.busy,
    503: Reason.busy,
}
_MAX_RETRY_AFTER = 24 * 3600
_DIGEST_BYTES = 12
_EMPTY_DIGEST = sha256().digest()[:_DIGEST_BYTES]


def conditions_of(lease: Lease) -> dict[str, str]:
    headers = {"If-None-Match": lease.etag, "If-Modified-Since": lease.modified}
    return {name: value for name, value in headers.items() if value}


def read_answer(lease: Lease, answer: Answer) -> tuple[Outcome, Job | None]:
    """The outcome so far, and what has to be extracted to complete it."""
    status, headers = answer.status, answer.headers
    outcome = Outcome(token=lease.token, status=status, seconds=answer.seconds, size=len(answer.body))
    if status == 304 and lease.digest:
        outcome.unchanged = True
    elif location := answer.redirect_from(lease.url):
        outcome.reason, outcome.location = Reason.redirect, location
    elif not 200 <= status < 300 or (status == 204 and lease.kind is not Kind.ROBOTS):
        outcome.reason = _REASONS.get(status, Reason.server if status >= 500 else Reason.refused)
        outcome.detail, outcome.retry_after = f"HTTP {status}", _retry_after(headers)
    elif lease.kind is Kind.ROBOTS:
        outcome.robots = decode(answer.body, "text/plain; charset=utf-8")[0]  # a BOM overrules that
    elif lease.digest not in (b"", _EMPTY_DIGEST) and not answer.body and "html" in headers.get("content-type", ""):
        # How a crashed script answers. It must not take the place of the stored page.
        outcome.reason, outcome.detail = Reason.server, "an empty answer"
    else:
        outcome.etag, outcome.modified = (_validator(headers.get(name, "")) for name in ("etag", "last-modified"))
        digest = sha256(answer.body)
        digest.update(headers.get("x-robots-tag", "").encode())
        outcome.digest = digest.digest()[:_DIGEST_BYTES]
        outcome.unchanged = outcome.digest == lease.digest
        if not outcome.unchanged:
            read = {name: headers[name] for name in (*READ_HEADERS, "x-robots-tag") if name in headers}
            return outcome, Job(lease.url, read, answer.body, lease.anchor, lease.kind, lease.missing_look)
    return outcome, None


def _validator(value: str) -> str:
    """Only one that can be sent back as it came."""
    return value if len(value) < 300 and value.isascii() and value.isprintable() else ""


def _retry_after(headers: dict[str, str]) -> float:
    value = headers.get("retry-after", "").strip()
    try:
        seconds = float(value)
    except ValueError:
        # Counted on the server's own clock, which may be wrong.
        then, now = (parsedate_tz(text) for text in (value, headers.get("date", "")))
        try:
            seconds = mktime_tz(then) - (mktime_tz(now) if now else time.time()) if then else 0
        except ValueError, OverflowError:
            seconds = 0
    return min(seconds, _MAX_RETRY_AFTER) if seconds > 0 else 0
