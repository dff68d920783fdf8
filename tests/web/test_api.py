import http.client
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest
from prometheus_client.parser import text_string_to_metric_families
from web.serving import MARKUP, eventually

ATOM = "{http://www.w3.org/2005/Atom}"
SECRET = "https://staff.example.edu/pay"


def test_i_page_through_results_without_gaps_or_repeats(server):
    answer = server.get("api/search", q="library", limit=100).json()
    assert answer["total"] == len(answer["hits"]) == 24
    pages = [url for offset in (0, 10, 20) for url in server.urls("library", offset=offset)]
    assert pages == [hit["url"] for hit in answer["hits"]]


def test_a_hit_has_plain_text_and_escaped_html(server):
    (hit,) = server.hits("李华")
    assert hit["snippet"].startswith("李华到了北京")
    assert hit["snippet_html"].startswith("<mark>李华</mark>到了北京")
    (hit,) = server.hits("hostile")
    assert MARKUP in hit["title"]
    assert "<" not in (hit["title_html"] + hit["snippet_html"]).replace("<mark>", "").replace("</mark>", "")


@pytest.mark.parametrize(
    ("method", "path", "status", "named"),
    [
        ("GET", "api/search?q=a&limit=101", 400, "limit"),
        ("GET", "api/search?q=a&limit=-1", 400, "limit"),
        ("GET", "api/search?q=a&offset=99999999999999999999", 400, "offset"),
        ("GET", "api/search?q=a&sight=example.org", 400, "sight"),
        ("GET", "api/search?q=a&q=b", 400, "`q`"),
        ("GET", "api/search?q=" + "a" * 2001, 400, "2000"),
        ("GET", "api/cached?id=999999", 404, "cached page"),
        ("GET", "api/nothing", 404, "Not Found"),
        ("POST", "api/search", 405, "Not Allowed"),
        ("GET", "api/admin/status", 401, "token"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_every_error_has_one_shape_and_names_its_cause(server, method, path, status, named):
    response = server.call(method, path)
    error = response.json()["error"]
    assert (response.status_code, error["status"], set(error)) == (status, status, {"status", "code", "message"})
    assert named in error["message"].replace(",", "")


@pytest.mark.parametrize("q", ["opening hours:", "https://a.example/b?c=d", '"', "-", "\x00", "((", "%ff"])
def test_odd_queries_are_answered_everywhere(server, q):
    for path in ("api/search", "api/suggest", "search", "feed"):
        assert server.get(path, q=q).status_code == 200


def test_only_the_token_shows_private_pages(server):
    (hit,) = server.hits("salaries", owner=True)
    assert hit["url"] == SECRET
    assert server.get("api/search", q="library", owner=True).json()["total"] == 25
    for path, asked in [
        *((path, {"q": "secret"}) for path in ("api/search", "search", "feed")),
        *((path, {"q": "salar"}) for path in ("api/suggest", "opensearch-suggest")),
        *((path, {"id": hit["id"]}) for path in ("api/cached", "cached", "similar")),
    ]:
        assert "alaries" in server.get(path, owner=True, **asked).text, path
        assert "alaries" not in server.get(path, **asked).text, path
        assert "alaries" not in server.get(path, headers={"Authorization": "Bearer wrong"}, **asked).text, path
    assert "staff.example" not in server.get("api/search", q="library", facets=1).text
    assert "alaries" not in server.get("embed", q="secret", owner=True).text


def test_a_noarchive_page_is_found_but_has_no_cached_copy(server):
    (hit,) = server.hits("exam answers")
    assert not hit["cached"]
    assert server.get("api/cached", id=hit["id"]).status_code == server.get("cached", id=hit["id"]).status_code == 404
    assert "cached?" not in server.get("search", q="exam answers").text


def test_cors_opens_only_public_results_to_the_origins_that_i_name(server, branded):
    ours, allow = {"Origin": "https://example.edu"}, "access-control-allow-origin"
    assert allow not in server.get("api/search", headers=ours).headers
    assert allow not in branded.get("api/search", headers={"Origin": "https://other.example"}).headers
    response = branded.get("api/search", q="salaries", headers=ours, owner=True)
    assert (response.headers[allow], response.json()["total"]) == ("https://example.edu", 0)
    assert "access-control-allow-credentials" not in response.headers
    assert allow not in branded.get("api/admin/status", headers=ours, owner=True).headers
    preflight = ours | {"Access-Control-Request-Method": "GET", "Access-Control-Request-Headers": "authorization"}
    assert not branded.call("OPTIONS", "api/search", headers=preflight).ok
    assert allow not in branded.call("OPTIONS", "api/admin/status", headers=preflight).headers


def test_every_admin_operation_needs_the_token(server):
    paths = server.get("api/openapi.json").json()["paths"]
    operations = [(method, path) for path in paths for method in paths[path] if method != "get" or "admin" in path]
    assert len(operations) > 20
    for method, path in operations:
        assert server.call(method, path[1:], headers={"Authorization": "Bearer é"}).status_code == 401


def test_i_add_change_and_delete_a_document(server):
    url = "https://docs.example.edu/%E6%96%B0"
    body = {"url": "docs.example.edu/新", "title": "Quokka", "text": "A marsupial", "published": "2024年3月5日"}
    assert server.admin("POST", "documents", json=body | {"url": url})["published"] == "2024-03-05"
    eventually(lambda: server.urls("quokka") == [url])
    assert [page["url"] for page in server.admin("GET", "pages", url_contains="/新")["pages"]] == [url]
    assert server.admin("PATCH", "documents", json={"url": url, "title": "Wombat"})["text"] == "A marsupial"
    eventually(lambda: server.urls("wombat") == [url])
    assert not server.urls("quokka")
    server.admin("DELETE", "documents", url=url)
    eventually(lambda: not server.urls("wombat"))
    server.admin("GET", "documents", 404, url=url)


def test_replacing_a_private_document_does_not_publish_it(server):
    document = {"url": "https://docs.example.edu/minutes", "title": "Minutes"}
    server.admin("POST", "documents", json=document | {"private": True})
    assert server.admin("POST", "documents", json=document)["private"]
    assert server.admin("PATCH", "documents", json=document)["private"]
    assert not server.admin("POST", "documents", json=document | {"private": False})["private"]


@pytest.mark.parametrize(
    ("body", "status", "named"),
    [
        (b'{"url": "javascript:alert(1)", "title": "x"}', 422, "http or https"),
        (b'{"url": "https://a.example/", "title": "x", "published": "soon"}', 422, "published"),
        (b'{"url": "https://a.example/", "titel": "x"}', 400, "titel"),
        (b'{"url": "https://a.example/", "title": "\xff"}', 400, "UTF-8"),
        (b"{", 400, "truncated"),
    ],
)
def test_a_bad_document_is_refused_with_the_cause(server, body, status, named):
    assert named in server.admin("POST", "documents", status, data=body)["error"]["message"]


def test_a_huge_body_is_refused_before_it_is_sent(server):
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc)
    headers = {"Authorization": f"Bearer {server.token}", "Content-Length": str(10**9)}
    connection.request("POST", "/api/admin/documents", headers=headers)
    assert connection.getresponse().status == 413
    connection.close()
    assert server.call("POST", "click", data=iter([b"q=" + b"a" * 40_000])).status_code == 413


def test_search_keeps_answering_while_the_index_is_rebuilt(branded):
    branded.admin("POST", "index/rebuild")

    def rebuilt():
        assert len(branded.urls("library")) == 10
        return not branded.admin("GET", "index")["status"]["rebuilding"]

    eventually(rebuilt)
    sizes = branded.admin("GET", "index")["sizes"]
    assert {size["value"]: size["pages"] for size in sizes["filetype"]}["pdf"] == 6


def test_the_feed_is_atom_with_the_newest_first_and_text_as_text(server):
    def entries(q):
        return ElementTree.fromstring(server.get("feed", q=q).content).findall(f"{ATOM}entry")

    dates = [entry.findtext(f"{ATOM}updated") for entry in entries("library")]
    assert dates[0] == "2024-12-05T00:00:00+00:00"
    assert dates == sorted(dates, reverse=True)
    assert [entry.findtext(f"{ATOM}title") for entry in entries("hostile")] == [f"Hostile {MARKUP}"]


def test_opensearch_gives_the_public_address(server, branded):
    def template(response):
        return ElementTree.fromstring(response.content).find("{*}Url").get("template")

    assert template(server.get("opensearch.xml")) == server.url + "search?q={searchTerms}"
    assert template(branded.get("find/opensearch.xml")) == "https://example.edu/find/search?q={searchTerms}"
    forwarded = {"Host": "example.org", "X-Forwarded-Proto": "https", "X-Forwarded-Prefix": "/s"}
    assert template(server.get("opensearch.xml", headers=forwarded)) == "https://example.org/s/search?q={searchTerms}"


def test_prometheus_counts_searches_and_needs_the_token_for_sizes(server):
    def samples(**options):
        families = text_string_to_metric_families(server.get("metrics", **options).text)
        return {sample.name: sample.value for family in families for sample in family.samples}

    before = samples()
    server.hits("library")
    assert samples()["zhuwang_search_seconds_count"] == before["zhuwang_search_seconds_count"] + 1
    assert "zhuwang_index_pages" not in before
    assert samples(owner=True)["zhuwang_index_pages"] >= 30
    assert server.get("healthz").json() == {"status": "ok"}
