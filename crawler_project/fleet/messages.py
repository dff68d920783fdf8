"""What a coordinator and its workers say to each other.

Redis may lose or repeat a message, so those that carry leases or outcomes are numbered. A gap ends the session.
"""

from importlib.metadata import version
from typing import Annotated

from msgspec import Meta, Raw, Struct

from crawler_project.config.fleet import Timeout
from crawler_project.frontier.messages import Lease

# Raise the number whenever a message, a lease, an outcome or a shared setting changes its shape.
VERSION = f"{version('zhuwang')} (protocol 1)"

Id = Annotated[str, Meta(pattern=r"^[0-9a-f]{16}\Z")]
Text = Annotated[str, Meta(max_length=500)]


def beat_period(timeout: float) -> float:
    return min(1, timeout / 10)


class Announcement(Struct):
    """Says that a coordinator is running. Every version keeps the `version` field."""

    version: str
    epoch: Id  # new each time that a coordinator starts
    timeout: Timeout


class FromWorker(Struct, tag=True):
    epoch: Id
    worker: Id  # one process
    session: Annotated[int, Meta(ge=1)]  # its sessions follow one another: each is over before the next begins


class Hello(FromWorker):
    name: Text
    connections: Annotated[int, Meta(ge=0, le=1_000_000)]  # 0: as the settings say
    seeds_key: Text
    sent_at: float


class Beat(FromWorker):
    sent_at: float  # on the worker's own clock; only the worker interprets it
    reports: int  # how many Redis had taken by then


class Report(FromWorker):
    number: int
    downloaded: list[tuple[int, Raw]]  # tokens and outcomes, which are checked one by one
    outcomes: list[tuple[int, Raw]]


class Bye(FromWorker):
    """The session has no request under way, and will make none."""

    problem: Text = ""


class Orders(Struct, omit_defaults=True):
    epoch: Id
    session: int
    number: int
    heard: float  # the latest `sent_at` that arrived: the worker may fetch until one timeout after it
    settings: bytes = b""  # in the first of a session
    leases: list[Lease] = []
    is_dismissal: bool = False
