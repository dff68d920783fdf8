"""Every reason why a URL gives no page. The store keeps the names; people read the values."""

from enum import Enum


class Reason(Enum):
    # Never requested.
    scope = "out of scope"
    excluded = "excluded by a pattern"
    depth = "too deep"
    nofollow = "linked only with nofollow"
    trap = "crawler trap"
    extension = "not a page or a document"
    budget = "over the site's page budget"
    robots = "disallowed by robots.txt"
    blocked = "blocked by the owner"
    # Answered.
    redirect = "redirect"
    noindex = "marked noindex"
    soft_404 = "the page that the site shows for any unknown path"
    unreadable = "not a type that can be read"
    dropped = "dropped by a pipeline or middleware"
    # Failed.
    gone = "not found"
    refused = "refused by the server"
    login = "a login is needed"
    busy = "the server is busy"
    server = "server error"
    network = "connection failed"
    timeout = "timed out"
    dns = "unknown host name"
    tls = "bad certificate or weak TLS"
    address = "private address"
    too_large = "too large"
    loop = "redirect loop"
    extraction = "could not be extracted"
    crashed = "the crawler kept ending while it was being fetched"
    setup = "the site's settings do not work"

    def with_detail(self, detail: str) -> str:
        return f"{self.value} ({detail})" if detail else self.value


FAILURES = frozenset(list(Reason)[list(Reason).index(Reason.gone) :])
# Signs of a server in trouble: the host gets a rest, and the page another try.
TRANSIENT = frozenset({Reason.busy, Reason.server, Reason.network, Reason.timeout})
