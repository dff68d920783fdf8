import time
from contextlib import closing

from crawler_project.config.web import WebConfig
from search_service.usage import Usage


def test_i_see_top_queries_failed_queries_and_clicks(server):
    for q in ("Brass  Telescope", "brass telescope", "zeppelin"):
        server.get("search", q=q)
    server.get("api/search", q="brass telescope", offset=10)
    server.get("search", q="brass telescope", filetype="pdf")
    for url in ("https://www.example.edu/stars", "https://planted.example/"):
        assert server.call("POST", "click", data={"q": "brass telescope", "url": url}).status_code == 204
    report = server.admin("GET", "queries")
    assert {"query": "brass telescope", "searches": 2, "clicks": 1} in report["top"]
    failed = [count["query"] for count in report["without_results"]]
    assert "zeppelin" in failed
    assert "brass telescope" not in failed
    assert "planted" not in str(report)
    assert server.get("api/suggest", q="zepp").json()["suggestions"] == []
    assert b"127.0.0.1" not in (server.data / "usage.sqlite").read_bytes()


def test_nothing_is_logged_when_i_turn_the_log_off(branded):
    branded.get("search", q="zeppelin")
    assert branded.admin("GET", "queries")["top"] == []
    assert b"zeppelin" not in (branded.data / "usage.sqlite").read_bytes()


def test_old_queries_are_erased_from_the_disk(tmp_path, monkeypatch):
    now = time.time()
    with closing(Usage(tmp_path, WebConfig(query_log_days=7))) as usage:
        usage.searched("zeppelin", True)
        for days, kept in ((0, 1), (6, 1), (7, 0)):
            monkeypatch.setattr(time, "time", lambda days=days: now + days * 86400)
            assert usage.report().searches == kept
    assert b"zeppelin" not in (tmp_path / "usage.sqlite").read_bytes()
