"""What fuzz.py runs: for each parser, examples to start from and the promises that its results must keep."""

import datetime
import io
import math
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from crawler_project import urls
from crawler_project.config import Config
from crawler_project.crawl.seeds import read_seeds
from crawler_project.dates import parse_date
from crawler_project.errors import BadInput
from crawler_project.extract.extractor import Extractor
from crawler_project.extract.jobs import Job
from crawler_project.frontier.robots import Robots
from crawler_project.frontier.scope import Scope, Seed
from crawler_project.index.analyser import Analyser
from crawler_project.index.documents import page_document
from crawler_project.index.follower import catch_up
from crawler_project.model import Kind, Page, StoredPage
from crawler_project.search.model import Request
from crawler_project.search.searcher import Searcher
from crawler_project.store.database import open_database
from crawler_project.store.pages import Pages
from crawler_project.transfer.csv_rows import csv_rows
from crawler_project.transfer.json_rows import json_rows
from crawler_project.transfer.lines import lines_of
from crawler_project.user_content import page_from_row

BASE = "http://example.org/news/a.html?x=1"
_SCRATCH = tempfile.TemporaryDirectory()
_SCOPE = Scope(Config(), [Seed(BASE, "domain")])
_EXTRACTOR = Extractor(Config())


class Target(NamedTuple):
    run: Callable[[bytes], object]
    examples: list[str]


TARGETS: dict[str, Target] = {}


def target(*examples: str) -> Callable[[Callable[[bytes], None]], None]:
    return lambda run: TARGETS.update({run.__name__: Target(run, list(examples))})


def _text(data: bytes) -> str:
    return data.decode(errors="replace")


def _check_url(url: str) -> None:
    assert urls.normalize(url) == url
    assert urls.host_of(url)
    _SCOPE.refusal(url, 1)


def _check_page(page: Page) -> None:
    """It can be stored and indexed."""
    msgspec.msgpack.encode(page)
    page_document(StoredPage(1, page, "user", 0, 1), page.category, Analyser())


@target(
    "https://user:pw@www.例子.中国:8443/a/../新闻/%7e%2e%2E/b;jsessionid=1A?utm_source=x&q=中文&&sid=1#top",
    "//[::1]:80/(S(abcdefghijklmnop1234))/a/a/a/b/c.html?a=%41&a=1&amp;b",
    "example.edu.cn:8080/路径",
    "..\\b/./?spm=1",
)
def url(data: bytes) -> None:
    for found in filter(None, (urls.normalize(_text(data), BASE), urls.normalize(_text(data), BASE, "gb18030"))):
        _check_url(found)
    _check_url(urls.from_typed(_text(data)))


@target(
    "# sites\nexample.edu.cn\n\nhttps://a.example.org/x # main\n",
    '学院名单\n名称,网址,电话\n数学学院,www.math.example.edu.cn,010-1234\n"A, B","http://b.example.org/?a=1,2"\n',
    "name\turl\r\nLibrary\thttp：//lib.example.org\r\n",
)
def seeds(data: bytes) -> None:
    (file := Path(_SCRATCH.name, "seeds.txt")).write_bytes(data)
    for seed in read_seeds(file):
        urls.from_typed(seed)


@target(
    "User-agent: *\nDisallow: /news/*.html$\nAllow: /新闻/%7e\nCrawl-delay: 1.5\nSitemap: http://example.org/s.xml\n",
    "user-agent: other\nUser-Agent: Zhuwang/1.0 # us\r\nDisallow: /*a*a?x=\n",
    "User-agent: *\nRequest-rate: 1/5s 0100-0200\nVisit-time: 0100-0200",
)
def robots(data: bytes) -> None:
    rules = Robots(_text(data), 0)
    assert math.isfinite(rules.delay) and rules.delay >= 0
    if not rules.allows(BASE):
        rules.rule_against(BASE)


def _extract(data: bytes, content_type: str, kind: Kind) -> None:
    result = _EXTRACTOR.extract(Job(BASE, {"content-type": content_type}, data, kind=kind))
    msgspec.msgpack.encode(result)
    assert len({link.url for link in result.links}) == len(result.links)
    for link in result.links:
        _check_url(link.url)
        assert "\n" not in link.text and math.isfinite(link.modified)
    if result.page:
        _check_page(result.page)


@target(
    '<?xml version="1.0" encoding="gbk"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>'
    "http://example.org/a?b=1&amp;c</loc><lastmod>2024-03-05T10:00:00+08:00</lastmod></url></urlset>",
    '<!DOCTYPE x [<!ENTITY e "v">]><sitemapindex><sitemap><loc><![CDATA[/s.xml.gz]]>&e;</loc></sitemap></sitemapindex>',
    "<rss><channel><item><title>新闻</title><link>/a</link><guid>/b</guid>"
    "<pubDate>Tue, 05 Mar 2024 10:00:00 GMT</pubDate></item></channel></rss>",
    '<feed xml:base="/x/"><entry><link rel="alternate" href="a"/><updated>2024-03-05</updated></entry></feed>',
    "http://example.org/a\nhttp://example.org/b\n",
)
def sitemap(data: bytes) -> None:
    _extract(data, "application/xml", Kind.SITEMAP)


@target(
    '<html lang="zh"><meta charset="gbk"><base href="/x/"><meta name="robots" content="zhuwang: nofollow, noarchive">'
    '<meta http-equiv="refresh" content="5; url=\'b.html\'"><link rel="canonical" href="c"><title>标题 - 站</title>'
    '<link rel="alternate" type="application/rss+xml" href="/feed"><a href="?q=中" rel="nofollow"><img alt="图"></a>'
    '<area href="d"><iframe src="e"></iframe><h1>标题</h1>发布时间：2024年3月5日 作者：李华<p>正文。</p>',
    '<script type="application/ld+json">{"@type":"Article","datePublished":"2024-03-05","author":[{"name":"A"}]}'
    '</script><nav><a href="/">Home</a></nav><article><h2>Silk</h2><time datetime="2024-03-05">By Ann</time>'
    '<p>Spiders spin it, and it is strong.</p><table><tr><td colspan="2">a<a href="javascript:go(1)">b</a></table>',
)
def html(data: bytes) -> None:
    _extract(data, "text/html", Kind.PAGE)


@target(
    "2024年3月5日 下午3:04",
    "二〇二四年十二月三十一日",
    "Tue, 05 Mar 2024 10:00:00 +0800",
    "March 5th, 2024 12:30 PM EST",
    "2024-03-05T23:59:60.123-11:30",
    "31/12/24 民國113年3月5日",
    "20240305",
)
def date(data: bytes) -> None:
    for day_first in (None, True):
        if iso := parse_date(_text(data), day_first):
            datetime.datetime.fromisoformat(iso)


def _check_rows(rows: Iterable[tuple[int, dict[str, Any] | str]]) -> None:
    for _, row in rows:
        if not isinstance(row, str):
            with suppress(BadInput):
                _check_page(page_from_row(row))


@target(
    'url,title,text,published,keywords,private,price\nexample.org/a,"A ""b""","x\ny",2024/3/5,"a;b",no,1.5\n',
    "通知列表\n网址;标题;正文;发布时间;作者\nhttp://example.org/通知;'=1;正文;45356;李华\r\n",
    "sep=\t\nURL\tText\tlanguage\nfile:///a.txt\tb\tzh-CN\n",
)
def csv(data: bytes) -> None:
    _check_rows(csv_rows(lines_of(io.BytesIO(data), data[:1024], None, "rows.csv")))


@target(
    '{"url": "http://example.org/a", "title": "\\u4e2d", "text": null, "published": 1709600000, "keywords": ["a"],'
    ' "fields": {"price": 1.5, "b": [true]}, "private": false, "language": "en", "filetype": "pdf"}\n{"url": "b.cn"}\n',
    '[\n{"url": "example.org", "text": "a", "published": "2024-03-05", "headings": ["h"], "canonical": "/c"}]',
)
def json_lines(data: bytes) -> None:
    _check_rows(json_rows(lines_of(io.BytesIO(data), data[:1024], None, "rows.jsonl")))


@cache
def _searcher() -> Searcher:
    config = Config(data=f"{_SCRATCH.name}/data")
    pages = Pages(open_database(config.data))
    texts = [
        "蜘蛛。李华到了北京的圖書館",
        "Spiders spin silk; C++ and robots.txt",
        "ﬃ İstanbul ㍿ 𠀀 straße ２０２４",
    ]
    for number, text in enumerate(texts):
        page = Page(url=f"{BASE}{number}", title=text[:9], text=text * 9, published="2024-03-05", fields={"price": 3.0})
        pages.put(page, "user")
    catch_up(config)
    return Searcher(config)


@target(
    '蜘蛛 "北京的图书馆" -silk site:example.org/news OR (spider AND NOT c++)',
    "intitle:spiders inurl:news filetype:html lang:zh after:2024-01 before:2025 category:a",
    "zhizhu beijing spidres robots.txt price:1..5 “李华” spi* | istanbul ffi 株式会社 strasse",
)
def query(data: bytes) -> None:
    results = _searcher().search(Request(q=_text(data), facets=True, related=True))
    msgspec.json.encode(results)
    for marked in (part for hit in results.hits for part in (hit.title, hit.snippet)):
        edges = [0, *(edge for mark in marked.marks for edge in mark), len(marked.text)]
        assert edges == sorted(edges)
    _searcher().suggest(_text(data))
    _searcher().cached(1, _text(data))
