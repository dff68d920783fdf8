import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from content.samples import docx, paragraph

from crawler_project.config import load_config
from crawler_project.index.follower import following
from crawler_project.model import Page
from crawler_project.store.database import open_database
from crawler_project.store.originals import Original
from crawler_project.store.pages import Pages

URL = "http://a.org/x"


def test_a_document_is_added_changed_and_deleted_while_another_process_holds_the_index(run, found):
    with following(load_config()):
        run("doc", "add", "a.org/x", "--title", "校历", "--text", "寒假安排", "--field", "year=2024")
        assert found("寒假") == [URL]
        run("doc", "change", URL, "--text", "暑假安排", "--published", "2024年3月5日")
        assert (found("寒假"), found("暑假")) == ([], [URL])
        row = json.loads(run("doc", "show", URL).out)
        assert (row["title"], row["published"], row["fields"]) == ("校历", "2024-03-05", {"year": 2024})
        run("doc", "delete", URL)
        assert found("暑假") == []
    assert "no document is stored" in run("doc", "delete", URL, code=1).err


def test_a_document_takes_its_text_from_a_file(run, found):
    Path("a.docx").write_bytes(docx(paragraph("图书馆开放时间")))
    run("doc", "add", URL, "--file", "a.docx")
    assert found("图书馆") == [URL]


def test_a_blocked_url_stays_out_until_it_is_unblocked(run, pages):
    run("doc", "add", URL, "--title", "x")
    run("doc", "block", URL)
    assert (pages.count(), pages.put(Page(url=URL), "crawl")) == (0, None)
    assert "is blocked" in run("doc", "add", URL, "--title", "x", code=1).err
    run("doc", "unblock", URL)
    assert pages.put(Page(url=URL), "crawl")


def test_reextract_reads_the_stored_bytes_again_and_leaves_the_users_own_text(run, pages, found):
    original = Original.of({"content-type": "text/plain"}, b"harbour timetable")
    for path, private in (("x", False), ("edited", False), ("inner", True)):
        pages.put(Page(url=f"http://a.org/{path}", text="garbled", private=private), "crawl", original)
    pages.put(Page(url="http://a.org/odd", text="kept"), "crawl", Original.of({"content-type": "image/png"}, b"?"))
    run("doc", "change", "a.org/edited", "--text", "my own words")
    stored_at = pages.find(URL).stored_at
    assert "2 changed, 0 unchanged, 1 failed" in run("reextract", code=1).err
    assert [stored.page.text for stored in pages] == ["harbour timetable", "my own words", "harbour timetable", "kept"]
    assert (found("harbour"), pages.find(URL).stored_at) == ([URL], stored_at)
    assert "0 changed, 1 unchanged, 0 failed" in run("reextract", URL).err


def test_reextract_does_not_undo_what_a_crawl_stored_meanwhile(pages):
    read = pages.get(pages.put(Page(url=URL, text="old"), "crawl"))
    pages.put(Page(url=URL, text="new"), "crawl")
    pages.revise(read, Page(url=URL, text="old, extracted again"))
    assert pages.find(URL).page.text == "new"


def test_a_backup_taken_during_writes_is_consistent_and_restores(run, pages, found):
    Path("zhuwang.toml").write_text("delay = 2")
    Path("zhuwang-data/admin-token").write_text("secret")
    started, done = threading.Event(), threading.Event()

    def crawl():
        while not done.is_set():
            with pages.db.transaction():
                for _ in range(10):
                    pages.put(Page(url=f"http://a.org/{pages.count()}", text=f"word{pages.count()}"), "crawl")
            started.set()
            done.wait(0.002)

    (crawler := threading.Thread(target=crawl)).start()
    try:
        assert started.wait(30)
        run("backup", "saved")
    finally:
        done.set()
        crawler.join()
    assert "exists already" in run("backup", "saved", code=2).err

    shutil.rmtree("zhuwang-data")
    Path("zhuwang.toml").unlink()
    Path("saved").rename("zhuwang-data")
    restored = Pages(open_database("zhuwang-data"))
    assert restored.db.value("PRAGMA integrity_check") == "ok"
    assert restored.count() % 10 == 0
    assert found(f"word{restored.count() - 1}") == [f"http://a.org/{restored.count() - 1}"]
    assert (load_config(data="zhuwang-data").delay, Path("zhuwang-data/admin-token").read_text()) == (2, "secret")
    restored.db.close()


def test_attachments_that_a_crawl_meets_are_searchable_and_why_tells_of_a_broken_one(zhuwang, run, found):
    links = '<title>通知</title><a href="download.jsp?id=1">下载</a> <a href="download.jsp?id=2">财务决算.pdf</a>'
    answers = {
        "/": ("text/html; charset=utf-8", links.encode()),
        "/download.jsp?id=1": ("application/octet-stream", docx(paragraph("图书馆开放时间"))),
        "/download.jsp?id=2": ("application/octet-stream", b"%PDF-1.4 broken"),
    }

    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            media_type, body = answers.get(self.path, ("text/plain", b""))
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", media_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        home = f"http://127.0.0.1:{server.server_port}/"
        zhuwang("crawl", home, "--delay", 0)
        server.shutdown()
    assert found("图书馆") == [f"{home}download.jsp?id=1"]
    assert f"{home}download.jsp?id=2" in found("财务决算")
    assert "the file is damaged" in run("why", f"{home}download.jsp?id=2").out
    assert "0 changed, 3 unchanged" in run("reextract").err
