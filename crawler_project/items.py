"""The item that a spider yields and the pipelines pass on."""

from dataclasses import dataclass, field

from crawler_project.extract.jobs import Job
from crawler_project.frontier.messages import Outcome
from crawler_project.model import Link, Page

config_loaded = object()  # the Scrapy signal that a spider sends once it has its `config`


@dataclass(slots=True)
class Fetched:
    """An answer with new content. A pipeline between 100 and 900 may change its page and links, or drop it."""

    job: Job = field(repr=False)
    outcome: Outcome = field(repr=False)
    is_submitted: bool = False

    @property
    def url(self) -> str:
        return self.job.url

    @property
    def body(self) -> bytes:
        return self.job.body

    @property
    def page(self) -> Page | None:
        """None for a sitemap, a feed, or a page that is not to be indexed."""
        return self.outcome.page

    @property
    def links(self) -> list[Link]:
        return self.outcome.links
