"""Sites that change between two crawls."""

import json
from types import SimpleNamespace

import pytest
from websites import Site, User, page, paths_of, redirect

PATHS = [f"/{number}" for number in range(30)]


def full_site(name):
    return Site({"/": page(name, *PATHS)} | {path: page(name + path) for path in PATHS})


def tagged(body, tag):
    return lambda request: 304 if request.headers["If-None-Match"] == tag else (200, {"ETag": tag}, body)


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("fresh"))
    web = SimpleNamespace(edited=full_site("edited"), broken=full_site("broken"), down=full_site("down"))
    web.cached = Site({"/": tagged(page("home", "/below"), '"h"'), "/below": page("below", text="before the change")})
    seeds = [site.url for site in vars(web).values()]
    user.crawl(*seeds)
    web.edited.routes |= {
        "/0": 404,
        "/1": 410,
        "/2": page("hidden", head='<meta name="robots" content="noindex">'),
        "/3": redirect("/moved", 301),
        "/moved": page("moved"),
        "/robots.txt": "User-agent: *\nDisallow: /4$",
        "/5": 500,
        "/6": redirect("/7", 302),
        "/8": 403,
        "/9": "",
    }
    web.cached.routes["/below"] = page("below", text="after the xylophone came")
    web.healthy, web.broken.routes = web.broken.routes, {}
    web.down.close()
    web.summary = user.crawl("--recrawl", "all")
    web.user, web.rows = user, user.export()
    return web


def test_pages_go_only_on_evidence(changed):
    assert paths_of(changed.edited, changed.rows) == {"/", "/moved", *PATHS[5:]}
    assert f"{changed.edited.url}/0" not in changed.user.search('"edited/0"')


def test_an_empty_answer_does_not_replace_a_page(changed):
    assert changed.rows[f"{changed.edited.url}/9"]["title"] == "edited/9"


def test_pages_below_an_unchanged_home_page_are_revisited(changed):
    assert [request.status for request in changed.cached.log if request.path == "/"] == [200, 304]
    assert changed.user.search("xylophone") == [f"{changed.cached.url}/below"]


def test_a_host_that_is_down_for_two_crawls_keeps_its_pages_with_a_warning(changed):
    again = changed.user.crawl(changed.down.url, code=1)
    for summary in (changed.summary, again):
        assert f"Warning: {changed.down.name}: connection failed" in summary
    assert len(paths_of(changed.down, changed.user.export())) == 31


def test_a_broken_deployment_has_its_removals_held_until_it_recovers_or_they_are_confirmed(changed):
    user, site = changed.user, changed.broken
    assert len(paths_of(site, changed.rows)) == 31
    assert f"zhuwang removals --confirm {site.name}" in changed.summary
    site.routes = {path: body for path, body in changed.healthy.items() if path not in PATHS[10:]}
    user.crawl(site.url)
    assert len(user.run("removals").stdout.splitlines()) == 20
    user.run("removals", "--confirm", site.name)
    assert paths_of(site, user.export()) == {"/", *PATHS[:10]}


def test_a_second_crawl_fetches_only_what_a_sitemap_says_has_changed(user):
    def sitemap(day):
        return f"<urlset><url><loc>{site.url}/a</loc><lastmod>2024-01-0{day}</lastmod></url><url><loc>{site.url}/b</loc><lastmod>2024-01-01</lastmod></url></urlset>"

    site = Site({"/": page("home"), "/a": page("a"), "/b": page("b")})
    site.routes["/sitemap.xml"] = sitemap(1)
    user.crawl(site.url)
    site.routes |= {"/sitemap.xml": sitemap(2), "/a": page("a", text="a marimba now")}
    site.log.clear()
    user.crawl()
    assert site.paths == ["/a"]
    assert user.search("marimba") == [f"{site.url}/a"]


def test_a_site_made_private_leaves_the_public_results_and_a_forgotten_one_the_store(user):
    site = Site({"/": page("home", text="a secret ocarina")})
    user.crawl(site.url)
    (user.folder / "zhuwang.toml").write_text(f'[site."{site.name}"]\nprivate = true')
    user.crawl()
    assert json.loads(user.run("why", site.url, "--json").stdout)["code"] == "private"
    user.run("forget", site.name)
    assert user.export() == {}
    assert "nothing to crawl" in user.crawl(code=2)
