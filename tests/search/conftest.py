import asyncio
import json
import time
from pathlib import Path
from urllib.parse import urlencode

import pytest

from crawler_project.config import load_config
from crawler_project.index.follower import catch_up
from crawler_project.store.database import open_database
from crawler_project.store.links import Links
from crawler_project.store.pages import Pages
from crawler_project.user_content import page_from_row
from search_service.app import create_app

HOME = "https://example.org/"


class Site:
    """A data folder behind the real API. Pages are named by their path on example.org, or by a whole URL."""

    def __init__(self, folder: Path, settings: str) -> None:
        folder.mkdir(exist_ok=True)
        (folder / "zhuwang.toml").write_text(settings)
        self.config = load_config(folder / "zhuwang.toml", data=folder / "data")
        self.db = open_database(self.config.data)
        self.pages = Pages(self.db)
        self.app = create_app(self.config)
        self.searcher = self.app.state.service.searcher

    @staticmethod
    def url(name):
        return name if "://" in name else HOME + name

    def store(self, pages):
        with self.db.transaction():
            for name, row in pages.items():
                row = {"text": row} if isinstance(row, str) else row
                self.pages.put(page_from_row({"url": self.url(name), "text": "", **row}), "user")

    def add(self, pages):
        self.store(pages)
        catch_up(self.config)

    def id(self, name):
        return self.pages.id_of(self.url(name))

    def link(self, links):
        """Each source's anchor texts, by target."""
        for source, anchors in links.items():
            Links(self.db).replace(self.id(source), list(map(self.id, anchors)), list(anchors.values()))
        catch_up(self.config)

    def get(self, route, status=200, owner=False, **parameters):
        token = Path(self.config.data, "admin-token").read_text().strip()
        headers = [(b"host", b"localhost"), *[(b"authorization", f"Bearer {token}".encode())] * owner]
        query = urlencode(parameters, doseq=True).encode()
        scope = {"type": "http", "method": "GET", "path": f"/api/{route}", "query_string": query, "headers": headers}
        sent = []

        async def send(message):
            sent.append(message)

        asyncio.run(self.app(scope, None, send))
        assert sent[0]["status"] == status, sent
        return json.loads(sent[1]["body"])

    def search(self, q, **parameters):
        return self.get("search", q=q, **parameters)

    def ranked(self, q, **parameters):
        return [hit["url"].removeprefix(HOME) for hit in self.search(q, **parameters)["hits"]]

    def found(self, q, **parameters):
        return set(self.ranked(q, limit=100, **parameters))

    def suggest(self, q, **parameters):
        return self.get("suggest", q=q, **parameters)["suggestions"]


@pytest.fixture(scope="module")
def site_of(tmp_path_factory):
    sites = []

    def make(pages, settings=""):
        sites.append(Site(tmp_path_factory.mktemp("site"), settings))
        sites[-1].add(pages)
        return sites[-1]

    yield make
    for site in sites:
        site.app.state.service.close()
        site.db.close()


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < deadline, "it never came true"
            time.sleep(0.02)

    return wait
