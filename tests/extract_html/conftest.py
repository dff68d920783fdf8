import random

import pytest

from crawler_project.config.root import Config
from crawler_project.extract.html.page import HtmlExtractor
from crawler_project.extract.html.parsing import parse

WORDS = "river stone garden market winter harbour engine letter forest bridge candle valley season copper meadow"
PHRASES = "学校召开会议 研究年度工作 教师代表发言 学生积极参加 活动取得成效 推进教学改革 加强科研合作 完善管理制度"


class Reader:
    """One extractor, as a crawl's worker has."""

    def __init__(self, config=None):
        self.extractor = HtmlExtractor(config or Config())

    def __call__(self, html, url="http://site.test/page"):
        return self.extractor.extract(url, html, parse(html))

    @property
    def by_template(self):
        return self.extractor.counts["template"]


@pytest.fixture
def read():
    return Reader()


@pytest.fixture
def new_reader():
    return Reader


@pytest.fixture
def english():
    """Gives a different sentence each time."""
    chooser = random.Random(1)
    return lambda: f"The {' and the '.join(chooser.choices(WORDS.split(), k=14))} are there."


@pytest.fixture
def chinese():
    chooser = random.Random(2)
    return lambda: "，".join(chooser.choices(PHRASES.split(), k=10)) + "。"
