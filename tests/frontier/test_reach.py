import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.config import Config
from crawler_project.frontier.messages import Outcome
from crawler_project.frontier.robots import Robots
from crawler_project.frontier.scope import Scope, Seed
from crawler_project.frontier.traps import malformation
from crawler_project.model import Link, Page
from crawler_project.reasons import Reason
from crawler_project.urls import from_typed, normalize

HOME = "http://a.test/"


@pytest.mark.parametrize(
    ("seed", "scope", "inside", "outside"),
    [
        ("http://a.edu.cn/docs", "prefix", "https://a.edu.cn/docs/x", "http://a.edu.cn/docs2/x"),
        ("http://a.edu.cn/docs/i.html", "prefix", "http://a.edu.cn/docs", "http://a.edu.cn/"),
        ("http://a.edu.cn/docs/", "host", "https://a.edu.cn/x", "http://lib.a.edu.cn/"),
        ("http://www.a.edu.cn/", "domain", "http://lib.a.edu.cn:81/", "http://www.b.edu.cn/"),
        ("http://one.github.io/", "domain", "http://one.github.io/x", "http://two.github.io/"),
        ("http://www.corp.internal/", "domain", "http://wiki.corp.internal/", "http://other.internal/"),
        ("http://127.0.0.1/", "domain", "http://127.0.0.1/x", "http://127.1.0.1/"),
    ],
)
def test_scope(seed, scope, inside, outside):
    rules = Scope(Config(), [Seed(seed, scope)])
    assert rules.refusal(inside, 1) is None
    assert rules.refusal(outside, 1)[0] is Reason.scope


def test_patterns_match_chinese_paths_as_people_write_them():
    rules = Scope(Config(include=["/新闻/"], exclude=[r"print=1"]), [Seed(HOME, "host")])
    paths = ["", "新闻/1", "新闻/1?print=1", "other"]
    assert [rules.refusal(normalize(HOME + path), 1) is None for path in paths] == [True, True, False, False]


@pytest.mark.parametrize("twin", ["https://a.test/", "http://www.a.test/", "https://www.a.test/home"])
def test_the_crawl_goes_on_at_the_twin_that_the_seed_redirects_to(simulate, twin):
    below = normalize("/below", twin)
    web = {HOME: {"status": 301, "reason": Reason.redirect, "location": twin}, twin: [below], below: []}
    crawl = simulate(web, [HOME], depth=1)
    assert crawl.run() == [HOME, twin, below]
    crawl.now += 1e7
    assert set(crawl.restart().run()) == {HOME, twin, below}


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("User-agent: zhuwang/1.0 (any)\nDisallow: /a\n\nUser-agent: *\nDisallow:", False),
        ("User-agent: ZhuWang\nAllow: /\n\nUser-agent: *\nDisallow: /", True),
        ("User-agent: zhu\nDisallow: /", True),
        ("User-agent: zhuwang-news\nDisallow: /", True),
        ("User-agent: *\rDisallow: /a\r", False),
        ("User-agent: *\nDisallow: /\nAllow: /a/图书", True),
        ("User-agent: *\nDisallow: /*%E4%B9%A6$", False),
        ("<html>Not found</html>", True),
    ],
)
def test_robots_rules(text, allowed):
    assert Robots(text, 0).allows(normalize(f"{HOME}a/图书")) == allowed


def test_the_robots_rule_that_is_named_is_from_our_own_group():
    text = "User-agent: other\nDisallow: /a/b/c\n\nUser-agent: *\nDisallow: /a\nDisallow: /a/b # old\nDisallow: /z"
    assert Robots(text, 0).rule_against(f"{HOME}a/b/c") == "Disallow: /a/b"


@pytest.mark.parametrize(
    ("url", "base", "encoding", "expected"),
    [
        ("/p;jsessionid=AB12.node_2?x=1", HOME, "utf-8", f"{HOME}p?x=1"),
        ("?utm_source=a&id=2&PHPSESSID=f#top", HOME, "utf-8", f"{HOME}?id=2"),
        ("中?q=中", HOME, "gb18030", f"{HOME}%E4%B8%AD?q=%D6%D0"),
        ("HTTP://me:pw@例子.中国:80/%7ea/../%e4%b8%ad", None, "utf-8", "http://xn--fsqu00a.xn--fiqs8s/%E4%B8%AD"),
        ("javascript:go()", HOME, "utf-8", None),
        ("file:///etc/hosts", HOME, "utf-8", None),
    ],
)
def test_urls_have_one_spelling(url, base, encoding, expected):
    assert normalize(url, base, encoding) == expected


@given(
    st.lists(st.sampled_from([*"/?&=;#%.@: a中\\", "%2e", "%7E", "%25", "..", "utm_x=1", ";jsessionid=1", "2", "e"]))
)
def test_normalising_twice_changes_nothing(parts):
    if url := normalize("".join(parts), f"{HOME}a/b"):
        assert normalize(url) == url


@pytest.mark.parametrize(
    ("path", "is_trap"),
    [
        ("a/b/a/b/a/b/c", True),
        ("img/img/img/x", True),
        ("?a=1&a=1&a=1", True),
        ("?" + "&".join(f"k={number}" for number in range(9)), True),
        ("2011/11/11/11/news", False),
        ("docs/api/docs/api/x", False),
        ("?tag=a&tag=b&tag=c", False),
    ],
)
def test_urls_that_grow_from_themselves(path, is_trap):
    assert bool(malformation(HOME + path, strict=True)) == is_trap


def numbered(form, shape, last=10**9):
    def answer(url):
        number = int(re.findall(r"-?\d+", url)[-1])
        links = [
            Link(HOME + form.format(next))
            for next in (number + 1, number - 1)
            if next <= last and (next > 0 or last > 1e8)
        ]
        return {"status": 200, "page": Page(url=url, text=url), "links": links, "shape": shape(number)}

    return answer


@pytest.mark.parametrize(
    ("form", "first", "most"), [("?year={}", 2020, 130), ("cal?month={}", 1, 130), ("list/{}", 1, 2010)]
)
def test_endless_look_alike_pages_are_cut_off_and_named(simulate, form, first, most):
    crawl = simulate(numbered(form, lambda number: b"same"), [HOME + form.format(first)])
    assert len(crawl.run()) < most
    assert any("a.test/" in detail for detail in crawl.column("detail").values())


def test_endless_parameters_on_one_text_are_cut_off(simulate):
    def answer(url):
        links = [Link(f"{HOME}list?{key}={hash((url, key))}") for key in ("sort", "view", "colour")]
        return {"status": 200, "page": Page(url=url, text="the same list"), "links": links}

    assert len(simulate(answer, [f"{HOME}list"]).run()) < 1000


@pytest.mark.parametrize(
    ("form", "shape"), [("?id={}", lambda number: b"same"), ("p/{}", lambda number: b"%d" % number)]
)
def test_5000_real_articles_are_no_trap_even_when_each_leads_only_to_the_next(simulate, form, shape):
    assert len(simulate(numbered(form, shape, last=5000), [HOME + form.format(1)]).run()) == 5000


def test_a_url_that_comes_twice_from_one_page_is_fetched_once(simulate):
    links = [Link(f"{HOME}a", follow=False), Link(f"{HOME}a"), Link(f"{HOME}a"), Link(f"{HOME}b")]
    assert simulate({HOME: links}, [HOME], strategy="opic").run() == [HOME, f"{HOME}a", f"{HOME}b"]


def with_ports(simulation, *schemes):
    """Only these schemes take a connection."""
    answer = type(simulation).outcome

    def outcome(lease):
        answered = answer(simulation, lease)
        is_open = lease.url.partition(":")[0] in schemes
        return answered if is_open else Outcome(token=lease.token, reason=Reason.network, detail="refused")

    simulation.outcome = outcome
    return simulation


TWO_SCHEMES = {HOME: [], "https://a.test/": ["http://a.test/old"], "https://a.test/old": []}


def test_a_bare_host_with_nothing_on_port_80_is_crawled_over_https(simulate):
    crawl = with_ports(simulate(TWO_SCHEMES, [HOME]), "https")
    for _ in range(2):
        assert sorted(crawl.run()) == ["https://a.test/", "https://a.test/old"]
        assert not crawl.db.value("SELECT problem FROM hosts")
        crawl.now += 1e8
        crawl.restart()


def test_a_host_that_is_only_down_stays_on_http(simulate):
    crawl = with_ports(simulate(TWO_SCHEMES, [HOME]))
    assert crawl.run() == []
    assert with_ports(crawl.restart(), "http", "https").run() == [HOME]
    crawl.now += 1e8
    assert with_ports(crawl.restart(), "https").run() == []


@pytest.mark.parametrize(
    ("typed", "url"),
    [("a.test:443", "https://a.test/"), ("a.test:8443/x", "https://a.test:8443/x"), ("a.test/:443", HOME + ":443")],
)
def test_the_usual_ports_of_https_need_no_scheme(typed, url):
    assert from_typed(typed) == url
