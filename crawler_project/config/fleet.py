"""The `[fleet]` section: crawling with workers, through Redis."""

from typing import Annotated

from msgspec import Meta

from crawler_project.config.section import Section

Timeout = Annotated[float, Meta(ge=0.5, le=3600)]


class FleetConfig(Section, kw_only=True, frozen=True):
    worker_timeout: Timeout = 15  # seconds of silence after which a worker's leases go to others
