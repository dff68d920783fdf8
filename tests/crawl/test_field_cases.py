"""One crawl of many odd sites, each with a test of its own."""

import gzip
import json
import time
from types import SimpleNamespace

import pytest
from websites import Site, User, gaps, page, paths_of, redirect


def first(reply, then):
    replies = iter([reply])
    return lambda request: next(replies, then)


def urlset(*urls):
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    return f'<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'


def any_page(request):
    return 404 if "no-such" in request.path or request.path.endswith(("robots.txt", ".xml")) else page(request.path)


def calendar(request):
    year = int(request.path.partition("=")[2] or 2020) if request.path.startswith("/?") or request.path == "/" else 0
    return page(f"Events {year}", f"?year={year + 1}", text=f"No events in {year}.") if year else 404


def sites():
    elsewhere = Site({"*": any_page})
    maps = Site(
        {"/": page("maps", "/rss", head='<link rel="alternate" type="application/rss+xml" href="/rss">'), "*": any_page}
    )
    index = "".join(
        f"<sitemap><loc>{maps.url}/{name}</loc></sitemap>" for name in ("twice.gz", "blank", "list.txt", "bomb.gz")
    )
    maps.routes |= {
        "/robots.txt": f"Sitemap: {maps.url}/index",
        "/index": f"<sitemapindex>{index}</sitemapindex>",
        "/twice.gz": gzip.compress(gzip.compress(urlset(f"{maps.url}/zipped").encode())),
        "/blank": "\n\n" + urlset(f"{maps.url}/x?a=1&b=2", f"{elsewhere.url}/mapped"),
        "/list.txt": f"{maps.url}/listed\n",
        "/bomb.gz": gzip.compress(gzip.compress(b" " * (60 << 20), 1)),
        "/rss": '<!DOCTYPE rss [<!ENTITY e SYSTEM "file:///etc/hostname">]><rss><channel><item><title>&#55357;&#56832;</title><link>/news&e;</link></item></channel></rss>',
    }
    kinds = (
        '<base href="/forum/"><a href="x">x</a><map><area href="area"></map><iframe src="inner"></iframe>'
        '<a href="/p;jsessionid=AB12.node_2?x=1">p</a><a href="/frames">f</a><a href="/refresh">r</a><a href="/js">j</a>'
        '<a href="/gbk">g</a><a href="photo.JPG">i</a><a href="mailto:a@a.test">m</a><a href="/atom">a</a>'
    )
    return SimpleNamespace(
        elsewhere=elsewhere,
        maps=maps,
        bom=Site({"/robots.txt": "\ufeffUser-agent: *\nDisallow: /", "*": any_page}),
        notepad=Site({"/robots.txt": "User-agent：*\r\nDisallow：/".encode("utf-16"), "*": any_page}),
        robots_down=Site({"/robots.txt": 503, "*": any_page}),
        robots_hangs=Site({"/robots.txt": lambda request: time.sleep(5) or "", "*": any_page}),
        robots_recovers=Site({"/robots.txt": first(500, ""), "*": any_page}),
        robots_404=Site({"/robots.txt": (404, {}, "User-agent: *\nDisallow: /"), "*": any_page}),
        robots_moved=Site(
            {
                "/robots.txt": redirect("/rules"),
                "/rules": "User-agent: *\nDisallow: /no",
                "/": page("m", "/no", "/yes"),
                "*": any_page,
            }
        ),
        busy=Site({"/": first((429, {"Retry-After": "2"}, ""), page("busy"))}),
        links=Site(
            {
                "/": page("links", "/forum/a/b/"),
                "/forum/a/b/": kinds,
                "/frames": '<frameset><frame src="/left"></frameset>',
                "/refresh": '<meta http-equiv="Refresh" content="0; URL=\'/landed\'">',
                "/js": '<script>window.location.href="/scripted";</script>',
                "/gbk": (200, {"Content-Type": "text/html; charset=gb2312"}, page("朱镕基", "/s?q=中").encode("gbk")),
                "/atom": '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link rel="edit" href="/edit"/><link href="/entry"/></entry></feed>',
                "*": any_page,
            }
        ),
        tags=Site(
            {
                "/": page("tags", "/meta", "/header", "/closed", "/others")
                + '<a rel="ugc NoFollow" href="/unfollowed">u</a>',
                "/meta": page("meta", "/below-noindex", head='<meta name="ROBOTS" content="NoIndex, follow">'),
                "/header": (200, {"X-Robots-Tag": "zhuwang: none"}, page("header", "/below-header")),
                "/closed": page("closed", "/below-nofollow", head='<meta name="robots" content="nofollow">'),
                "/others": (200, {"X-Robots-Tag": "otherbot: noindex, nofollow"}, page("others")),
                "*": any_page,
            }
        ),
        redirects=Site(
            {
                "/": page("redirects", "/a", "/dance", "/self", "/ping", "/away", "/on/0", "/dead"),
                "/a": lambda request: (
                    page("a") if "a=1" in request.headers.get("Cookie", "") else redirect("/a", **{"Set-Cookie": "a=1"})
                ),
                "/dance": lambda request: (
                    page("dance") if "d=1" in request.headers.get("Cookie", "") else redirect("/set")
                ),
                "/set": redirect("/dance", **{"Set-Cookie": "d=1"}),
                "/self": redirect("/self"),
                "/ping": redirect("/pong"),
                "/pong": redirect("/ping"),
                "/away": redirect(f"{elsewhere.url}/", 301),
                "*": lambda request: (
                    redirect(f"/on/{int(request.path[4:]) + 1}") if request.path.startswith("/on/") else 404
                ),
            }
        ),
        canonical=Site(
            {
                "*": lambda request: (
                    404
                    if len(request.path) > 2
                    else page(f"own {request.path}", "/1", "/2", head='<link rel="canonical" href="/">' * 2)
                )
            }
        ),
        calendar=Site({"*": calendar}),
        growing=Site(
            {
                "*": lambda request: (
                    404
                    if "." in request.path or "such" in request.path
                    else page("grow", f"{request.path}{'&' if '?' in request.path else '?'}k=1")
                )
            }
        ),
        soft=Site(
            {
                "/": page("soft home", "/real", "/nowhere/"),
                "/real": page("real"),
                "*": lambda request: page("Oops", "more/", text=f"No {request.path} at {time.time()}"),
            }
        ),
        catch_all=Site({"*": page("everywhere", "a/", "b/")}),
        shell=Site({"/": '<title>App</title><div id="app"></div><script src="/app.js"></script>'}),
        huge=Site(
            {
                "/": page("huge", "/nested", "/many", "/fine"),
                "/nested": "<div>" * 100_000,
                "/many": page("many", *(f"/{number}.png" for number in range(100_000))),
                "/fine": page("fine"),
            }
        ),
    )


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    web, user = sites(), User(tmp_path_factory.mktemp("field"))
    (user.folder / "zhuwang.toml").write_text(f'[site."{web.robots_hangs.name}"]\ntimeout = 0.3')
    web.summary = user.crawl(*(site.url for name, site in vars(web).items() if name != "elsewhere"))
    web.user, web.rows = user, user.export()
    web.stored = lambda site: paths_of(site, web.rows)
    return web


def test_robots_txt_with_a_bom_that_forbids_all_is_obeyed(crawled):
    for site in (crawled.bom, crawled.notepad):
        assert [request.path for request in site.log] == ["/robots.txt"]
    assert "Disallow: /" in crawled.user.why(crawled.bom.url)


def test_nothing_is_fetched_while_robots_txt_fails_and_the_summary_says_why(crawled):
    for site, cause in ((crawled.robots_down, "HTTP 503"), (crawled.robots_hangs, "timed out")):
        assert [request.path for request in site.log] == ["/robots.txt"] * 3
        warning = next(line for line in crawled.summary.splitlines() if line.startswith(f"Warning: {site.name}"))
        assert "robots.txt" in warning and cause in warning
    assert crawled.stored(crawled.robots_recovers) == {"/"}


def test_rules_in_a_404_are_no_rules_and_moved_rules_are_rules(crawled):
    assert crawled.stored(crawled.robots_404) == {"/"}
    assert crawled.robots_moved.paths == ["/rules", "/", "/yes"]


def test_retry_after_rests_the_host_and_the_page_is_then_fetched(crawled):
    log = crawled.busy.log
    assert gaps(log)[[request.status for request in log].index(429)] >= 2
    assert crawled.stored(crawled.busy) == {"/"}


def test_every_kind_of_link_is_followed(crawled):
    found = {
        "/forum/x",
        "/forum/area",
        "/forum/inner",
        "/p?x=1",
        "/left",
        "/landed",
        "/scripted",
        "/s?q=%D6%D0",
        "/entry",
    }
    assert found <= crawled.stored(crawled.links)
    assert not {"/refresh", "/js", "/atom"} & crawled.stored(crawled.links)
    assert not {"/forum/photo.JPG", "/edit"} & set(crawled.links.paths)
    assert crawled.rows[f"{crawled.links.url}/gbk"]["title"] == "朱镕基"


def test_robots_tags_and_nofollow_are_obeyed(crawled):
    assert crawled.stored(crawled.tags) == {"/", "/closed", "/others", "/below-noindex"}
    assert "noindex" in crawled.user.why(f"{crawled.tags.url}/meta")
    assert "nofollow" in crawled.user.why(f"{crawled.tags.url}/unfollowed")


def test_the_user_agent_is_honest(crawled):
    assert {request.headers["User-Agent"].partition("/")[0] for request in crawled.tags.log} == {"zhuwang"}


def test_cookie_redirects_are_followed_and_loops_end(crawled):
    assert crawled.stored(crawled.redirects) == {"/", "/a", "/dance"}
    assert len(crawled.redirects.paths) < 40
    assert "redirect loop" in crawled.user.why(f"{crawled.redirects.url}/self")


def test_neither_a_redirect_nor_a_sitemap_widens_the_scope(crawled):
    assert crawled.elsewhere.log == []
    assert "out of scope" in crawled.user.why(f"{crawled.redirects.url}/away")


def test_sitemaps_and_feeds_as_sites_really_serve_them(crawled):
    assert crawled.stored(crawled.maps) == {"/", "/zipped", "/x?a=1&b=2", "/listed", "/news"}
    assert "more than 50 MB" in crawled.user.why(f"{crawled.maps.url}/bomb.gz")


def test_pages_that_all_name_the_home_page_as_canonical_are_each_indexed(crawled):
    assert [crawled.rows[crawled.canonical.url + path]["duplicate_of"] for path in ("/", "/1", "/2")] == [None] * 3


def test_traps_end_and_are_named(crawled):
    assert len(crawled.calendar.paths) < 60 and len(crawled.growing.paths) < 5
    assert f"a calendar at {crawled.calendar.name}/?year=" in crawled.summary
    assert "the query repeats `k`" in crawled.summary


def test_the_page_for_unknown_paths_is_neither_indexed_nor_expanded(crawled):
    assert crawled.stored(crawled.soft) == {"/", "/real"}
    assert sorted(crawled.soft.paths) == ["/", "/nowhere/", "/real"]
    assert crawled.stored(crawled.catch_all) == {"/"}
    assert len(crawled.catch_all.paths) == 3


def test_an_empty_script_shell_is_named_with_its_remedy(crawled):
    assert f'`render = true` under [site."{crawled.shell.name}"]' in crawled.summary
    assert crawled.summary.count("script shell") == 1


def test_pages_past_the_limits_are_told_of_and_the_crawl_goes_on(crawled):
    assert {"/many", "/fine"} <= crawled.stored(crawled.huge)
    assert "nest" in crawled.user.why(f"{crawled.huge.url}/nested").splitlines()[1]
    assert "first 50,000 links" in crawled.user.why(f"{crawled.huge.url}/many")


def test_a_url_that_nothing_links_to_is_explained(crawled):
    assert "never linked" in crawled.user.why(f"{crawled.tags.name}/orphan")


def test_dead_links_are_listed_with_the_pages_that_have_them(crawled):
    dead = {link["url"]: link for link in json.loads(crawled.user.run("dead-links", "--json").stdout)}
    assert dead[f"{crawled.redirects.url}/dead"]["linked_from"] == [f"{crawled.redirects.url}/"]
    assert not any(url.endswith("sitemap.xml") for url in dead)


def test_status_shows_each_site(crawled):
    status = json.loads(crawled.user.run("status", "--json").stdout)
    sites = {site["site"]: site for site in status["sites"]}
    assert status["pages"] == len(crawled.rows)
    assert (sites[crawled.tags.name]["pages"], sites[crawled.robots_down.name]["problem_reason"]) == (4, "busy")
    assert crawled.robots_down.name in crawled.user.run("status").stdout
