"""The crawl through Scrapy's own commands, and the examples in docs/extending.md."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from websites import Site, page, paths_of

ROOT = Path(__file__).parents[2]


def scrapy(user, *arguments, code=0):
    command = [
        "scrapy",
        *map(str, arguments),
        "-s",
        f"DATA_DIR={user.folder / 'zhuwang-data'}",
        "-s",
        "DOWNLOAD_DELAY=0",
    ]
    done = subprocess.run(
        command, cwd=ROOT if arguments[0] == "crawl" else user.folder, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == code, done.stderr
    assert "Traceback" not in done.stderr and "WARNING" not in done.stderr, done.stderr
    return done.stderr


def rows_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_scrapy_crawl_web_takes_arguments_and_settings_and_writes_a_feed(user):
    site = Site({"/": page("首页", "/a"), "/a": page("a", "/b", text="a bassoon"), "/b": page("b")})
    (user.folder / "seeds.txt").write_text(site.url)
    feed = user.folder / "pages.jsonl"
    scrapy(
        user,
        "crawl",
        "web",
        "-a",
        f"seeds={user.folder / 'seeds.txt'}",
        "-a",
        "strategy=opic",
        "-a",
        "depth=1",
        "-O",
        feed,
    )
    assert [(row["url"], row["title"]) for row in rows_in(feed)] == [(f"{site.url}/", "首页"), (f"{site.url}/a", "a")]
    assert user.search("bassoon") == [f"{site.url}/a"]


def test_scrapy_crawl_fails_in_one_line(user):
    assert (
        scrapy(user, "crawl", "web", "-a", "depht=1", code=1)
        == "zhuwang: unknown setting `depht`; did you mean `depth`?\n"
    )
    assert "not found" in scrapy(user, "crawl", "web", "-a", f"seeds={Site().url}", code=1)


def test_a_vertical_crawl_follows_only_its_rules_and_inspect_shows_them_at_work(user):
    def listing(name, article, onward):
        return f'<title>{name}</title><a href="/about">about</a><ul class="news"><a href="{article}">{name}</a></ul><a class="next" href="{onward}">next</a>'

    site = Site(
        {"/list": listing("one", "/a", "/list2"), "/list2": listing("two", "/b", "/list"), "/about": page("about")}
    )
    site.routes |= {path: page(path, "/about") + '<span id="views">1,204</span>' for path in ("/a", "/b")}
    config = user.folder / "zhuwang.toml"
    config.write_text(
        f'[site."{site.name}".vertical]\nlists = ["{site.url}/list"]\npaging = "a.next"\ndetails = ".news a"\n'
        'fields.views = {css = "#views", type = "number"}'
    )
    scrapy(user, "crawl", "vertical", "-s", f"CONFIG_FILE={config}")
    assert sorted(site.paths) == ["/a", "/b", "/list", "/list2"]
    assert user.export()[f"{site.url}/b"]["fields"] == {"views": 1204}
    assert "field views: 1204" in user.run("inspect", f"{site.url}/a").stdout
    links = json.loads(user.run("inspect", f"{site.url}/list", "--json").stdout)["links"]
    assert [(link["url"].removeprefix(site.url), link["kind"]) for link in links] == [
        ("/a", "page"),
        ("/list2", "list"),
    ]


@pytest.fixture
def examples(user, monkeypatch):
    for source, name in re.findall(r"```python\n(# (\w+\.py)\n.*?)```", (ROOT / "docs/extending.md").read_text(), re.S):
        (user.folder / name).write_text(source)
    monkeypatch.setenv("PYTHONPATH", ".")


def test_the_example_spider_and_pipeline(user, examples):
    site = Site({"/": page("草稿", "/notice"), "/notice": page("放假通知")})
    pipelines = 'ITEM_PIPELINES={"notices.NoticePipeline": 500}'
    scrapy(user, "runspider", "campus.py", "-a", f"seeds={site.url}", "-s", pipelines, "-O", "rows.jsonl")
    assert {request.headers["Accept-Language"] for request in site.log} == {"zh-CN"}
    assert {"fetched": f"{site.url}/notice", "status": 200} in rows_in(user.folder / "rows.jsonl")
    assert {url: row["category"] for url, row in user.export().items()} == {f"{site.url}/notice": "notices"}
    assert "a draft" in user.why(site.url)


def test_the_example_strategy(user, examples):
    site = Site({"/": page("home", "/ccc", "/a", "/bb"), **{path: page(path) for path in ("/ccc", "/a", "/bb")}})
    user.crawl(site.url, "--strategy", "short_first:ShortFirst")
    assert site.paths == ["/", "/a", "/bb", "/ccc"]
    assert len(paths_of(site, user.export())) == 4
