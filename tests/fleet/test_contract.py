"""What a crawl promises, whether its leases stay on one machine or travel through Redis."""

import itertools
import json
from base64 import b64encode
from types import SimpleNamespace

import pytest
from websites import Site, User, page, paths_of, redirect

SECRET = "s3cret-of-the-site"
SETTINGS = """
delay = 0
extractors = 1
exclude = ["/skipped"]
[site."{shallow.name}"]
depth = 1
[site."{wide.name}"]
delay = 0.05
per_host = 4
[site."{guarded.name}"]
username = "${{SITE_USER}}"
password = "${{SITE_PASSWORD}}"
"""


def tagged(request):
    return 304 if request.headers.get("If-None-Match") == '"1"' else (200, {"ETag": '"1"'}, page("tagged"))


def guarded(request):
    is_known = request.headers.get("Authorization") == f"Basic {b64encode(f'ann:{SECRET}'.encode()).decode()}"
    return page("members") if is_known and request.path == "/" else 404 if is_known else 401


def with_cookie(request):
    return page("cookie") if request.headers.get("Cookie") == "seen=1" else 403


def make_sites():
    outside = Site({"*": page("outside")})
    tree = {"/": ["/a", "/b"], "/a": ["/a1", "/a2"], "/b": ["/b1"], "/a1": [], "/a2": [], "/b1": []}
    busy = itertools.chain([(503, {"Retry-After": "1"}, "")], itertools.repeat(page("busy")))
    links = ("/secret", "/skipped", "/moved", "/missing", "/tagged", "/edited", "/doomed", "/中文", outside.url)
    return SimpleNamespace(
        outside=outside,
        tree=Site({path: page(f"tree {path}", *below) for path, below in tree.items()}),
        shallow=Site({"/": page("top", "/1"), "/1": page("one", "/2"), "/2": page("two")}),
        wide=Site({"/": page("wide", *(f"/{n}" for n in range(8))), **{f"/{n}": page(f"wide {n}") for n in range(8)}}),
        guarded=Site({"*": guarded}),
        cookies=Site({"/": (200, {"Set-Cookie": "seen=1"}, page("baker", "/next")), "/next": with_cookie}),
        busy=Site({"/": lambda request: next(busy)}),
        rules=Site(
            {
                "/robots.txt": "User-agent: *\nDisallow: /secret",
                "/sitemap.xml": lambda request: (
                    '<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
                    f"<url><loc>http://{request.headers['Host']}/listed</loc></url></urlset>"
                ),
                "/": page("rules", *links),
                "/moved": redirect("/target", 301),
                "/tagged": tagged,
                "/%E4%B8%AD%E6%96%87": page("中文", text="蛛网是一个爬虫，也是一个搜索引擎。" * 12),
                **{f"/{name}": page(name) for name in ("secret", "skipped", "target", "listed", "edited", "doomed")},
            }
        ),
    )


@pytest.fixture(scope="module", params=["one machine", "redis"])
def crawled(request, tmp_path_factory):
    """A first crawl, depth first; then a change to the site, and a second."""
    sites, user = make_sites(), User(tmp_path_factory.mktemp("contract"))
    (user.folder / "zhuwang.toml").write_text(SETTINGS.format(**vars(sites)))
    seeds = [site.url for site in vars(sites).values() if site is not sites.outside]
    secrets, flags, monitor = {"SITE_USER": "ann", "SITE_PASSWORD": SECRET}, [], None
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "redis":  # only the worker has the secrets
            fleet = request.getfixturevalue("fleet")
            fleet.worker(**secrets)
            flags = ["--redis", fleet.url]
            monitor = fleet.start("redis-cli", "-p", fleet.port, "monitor", REDISCLI_AUTH="open-sesame")
        else:
            for name, value in secrets.items():
                patch.setenv(name, value)
        user.run("crawl", *seeds, "--strategy", "dfs", *flags)
        first, order = user.export(), sites.tree.paths
        sites.rules.routes |= {"/edited": page("edited", text="wholly rewritten " * 30), "/doomed": 410}
        user.run("crawl", sites.rules.url, "--strategy", "opic", "--recrawl", "all", *flags)
    yield SimpleNamespace(**vars(sites), user=user, first=first, order=order, second=user.export(), monitor=monitor)
    for site in vars(sites).values():
        site.close()


def test_the_strategy_decides_the_order(crawled):
    assert "".join(path[1:2] for path in crawled.order) in ("aaabb", "bbaaa")


def test_robots_rules_patterns_scope_and_depth_hold(crawled):
    assert not {"/secret", "/skipped"} & set(crawled.rules.paths)
    assert not crawled.outside.log
    assert paths_of(crawled.shallow, crawled.first) == {"/", "/1"}


def test_links_redirects_and_sitemaps_are_followed(crawled):
    expected = {"/", "/target", "/tagged", "/edited", "/doomed", "/listed", "/%E4%B8%AD%E6%96%87"}
    assert paths_of(crawled.rules, crawled.first) == expected


def test_a_busy_site_gets_the_rest_that_it_asks_for(crawled):
    refused, served = (request for request in crawled.busy.log if request.path == "/")
    assert served.at - refused.at >= 1
    assert f"{crawled.busy.url}/" in crawled.first


def test_several_requests_at_once_still_come_at_the_delays_pace(crawled):
    log = crawled.wide.log
    assert len(paths_of(crawled.wide, crawled.first)) == 9
    assert log[-1].at - log[0].at >= 0.05 * (len(log) - 1)


def test_a_sites_cookies_come_back_to_it(crawled):
    assert paths_of(crawled.cookies, crawled.first) == {"/", "/next"}


def test_credentials_reach_the_site_and_never_redis(crawled):
    assert crawled.first[f"{crawled.guarded.url}/"]["private"]
    if crawled.monitor:
        assert "${SITE_PASSWORD}" in crawled.monitor.output
        assert SECRET not in crawled.monitor.output


def test_a_recrawl_asks_with_conditions_takes_changes_and_removes_what_is_gone(crawled):
    assert [request.status for request in crawled.rules.log if request.path == "/tagged"] == [200, 304]
    assert "wholly rewritten" in json.dumps(crawled.second[f"{crawled.rules.url}/edited"])
    assert crawled.first.keys() - crawled.second.keys() == {f"{crawled.rules.url}/doomed"}


def test_all_is_searchable_when_the_crawl_ends(crawled):
    assert crawled.user.search("爬虫") == [f"{crawled.rules.url}/%E4%B8%AD%E6%96%87"]
