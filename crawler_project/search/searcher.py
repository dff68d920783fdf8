"""The one search function of the command line, the API and the page."""

from crawler_project.config import Config
from crawler_project.search.model import CachedPage, FacetName, Hit, IndexStatus, Request, Results, Size


class Searcher:
    """Safe to share between threads. It sees new commits and rebuilt indexes by itself, and never writes the index:
    a server runs inside `following(config)`. With no index yet it finds nothing.

    `private=True` is for a caller that showed the admin token. A bad or oversized request raises `BadInput`.
    A usual search takes about a millisecond, less than a hop to a thread.
    """

    def __init__(self, config: Config) -> None:
        self.config = config

    def search(self, request: Request, *, private: bool = False) -> Results:
        """An empty `q` lists what the filters leave, or nothing if there are none."""
        raise NotImplementedError

    def suggest(self, typed: str, limit: int = 8, *, private: bool = False) -> list[str]:
        raise NotImplementedError

    def similar(self, id: int, limit: int = 10, *, private: bool = False) -> list[Hit] | None:
        """None if there is no such page."""
        raise NotImplementedError

    def cached(self, id: int, q: str = "", *, private: bool = False) -> CachedPage | None:
        """None if there is no such page, or it asked not to be archived."""
        raise NotImplementedError

    def status(self) -> IndexStatus:
        raise NotImplementedError

    def sizes(self) -> dict[FacetName, list[Size]]:
        """For the owner: by site, filetype and category, with private pages and duplicates."""
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError
