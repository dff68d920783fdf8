import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import quote

import pytest
from content.samples import docx, open_document, package, paragraph, pdf, pptx, xlsx

from crawler_project.extract.documents.kinds import COMPOUND_FILE, filetype_of
from crawler_project.extract.documents.page import extract_document
from crawler_project.extract.documents.sandbox import Sandbox

DOWNLOAD = "http://example.org/download.jsp?id=7"
OCTETS = {"content-type": "application/octet-stream"}
ODT = {
    "mimetype": "application/vnd.oasis.opendocument.text",
    "content.xml": open_document("text", "<text:p>奖学<text:span>金</text:span>名单</text:p>"),
}


def read(body, url=DOWNLOAD, headers=OCTETS, anchor=""):
    return extract_document(url, filetype_of(url, headers, body, anchor), headers, body, anchor)


@pytest.mark.parametrize("label", ["application/octet-stream", "text/html", "application/msword", ""])
@pytest.mark.parametrize(
    ("filetype", "body"),
    [
        ("pdf", pdf("奖学金名单")),
        ("docx", docx(paragraph("奖学", "金名单"))),
        ("pptx", pptx("奖学金名单")),
        ("xlsx", xlsx({"A1": "奖学金名单"})),
        ("odt", package(ODT)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_attachment_is_read_whatever_the_server_calls_it(filetype, body, label):
    page = read(body, headers={"content-type": label})
    assert (page.filetype, page.text, page.language, page.note) == (filetype, "奖学金名单", "zh", "")


@pytest.mark.parametrize(
    ("url", "label", "body", "filetype"),
    [
        ("http://a.org/report.pdf", "text/html", b"<p>Please log in", "html"),
        ("http://a.org/report.pdf", "application/pdf", b"<!DOCTYPE html><p>Gone", "html"),
        ("http://a.org/", "", b"\n<html><p>No label", "html"),
        ("http://a.org/", "", b"<title>No label</title>", "html"),
        ("http://a.org/page.txt", "text/plain", b"<html> is a tag", "txt"),
        ("http://a.org/README.md", "text/plain", b"# Title", "md"),
        (DOWNLOAD, "application/octet-stream", package({"a.jpg": "x"}), ""),
        (DOWNLOAD, "text/html", package({"a.jpg": "x"}), ""),
        (DOWNLOAD, "text/plain", b"\x7fELF\0\0", ""),
        (DOWNLOAD, "image/svg+xml", b'<?xml version="1.0"?><!-- made by --><svg/>', ""),
        (DOWNLOAD, "image/png", b"\x89PNG\r\n", ""),
    ],
    ids=range(11),
)
def test_what_a_download_is_comes_from_its_bytes_first(url, label, body, filetype):
    assert filetype_of(url, {"content-type": label}, body) == filetype


@pytest.mark.parametrize(
    "disposition",
    [
        f"attachment; filename*=UTF-8''{quote('申请表.pdf')}",
        f"attachment; filename=\"x.pdf\"; filename*=utf-8''{quote('申请表.pdf')}",
        f"attachment;filename={quote('申请表.pdf', encoding='gbk')}",
        'attachment; filename="{}"'.format("申请表.pdf".encode("gbk").decode("latin-1")),
        "inline; FileName={}; size=1".format("申请表.pdf".encode().decode("latin-1")),
        'attachment; filename="=?UTF-8?B?55Sz6K+36KGoLnBkZg==?="',
        'attachment; filename="C:\\upload\\申请表.pdf"',
    ],
    ids=range(7),
)
def test_a_file_name_is_read_however_the_server_spells_it(disposition):
    assert read(pdf("text"), headers={"content-disposition": disposition}, anchor="点击下载").title == "申请表.pdf"


def test_the_title_is_the_first_name_that_says_something():
    body, hashed = pdf("年度报告", "正文"), "http://a.org/0a1b2c3d4e5f6a7b.pdf"
    assert read(body, hashed, anchor="2024 招生简章").title == "2024 招生简章"
    page = read(body, hashed, anchor="Download PDF (2 MB)")
    assert (page.title, page.author, page.published) == ("年度报告", "Ann Lee", "2024-03-05")


def test_a_chinese_word_that_wraps_in_a_pdf_stays_whole():
    page = read(pdf("通知", "请各位同学在本周五下午五点之前向学院办公室提交申", "请材料。"))
    assert page.text == "通知\n请各位同学在本周五下午五点之前向学院办公室提交申请材料。"


def test_a_word_file_gives_its_headings_and_tables_but_not_deleted_or_doubled_text():
    heading = '<w:p><w:pPr><w:pStyle w:val="1"/></w:pPr><w:r><w:t>总则</w:t></w:r></w:p>'
    table = f"<w:tbl><w:tr><w:tc>{paragraph('cell')}</w:tc></w:tr></w:tbl>"
    box = f"<mc:Choice>{paragraph('box')}</mc:Choice><mc:Fallback>{paragraph('box')}</mc:Fallback>"
    page = read(docx(f"{heading}{table}{box}<w:p><w:del><w:delText>secret</w:delText></w:del></w:p>"))
    assert (page.text, page.headings) == ("总则\ncell\nbox", ["总则"])


def test_slides_keep_their_order():
    assert read(pptx(*range(1, 13))).text.split() == [str(number) for number in range(1, 13)]


def test_a_spreadsheet_reads_as_it_is_shown():
    assert (
        read(xlsx({"A1": "电话", "B1": 13800138000, "A2": 0.1 + 0.2}, {"A1": "salaries"})).text
        == "电话 13800138000\n0.3"
    )


def test_markdown_gives_its_words_and_not_its_marks():
    text = "---\ndate: 2024-03-05\n---\n# Guide\n\nSee **the** [manual](http://a.org/secret).\n\n```\ncode()\n```\n"
    page = read(text.encode(), "http://a.org/x.md")
    assert (page.title, page.text, page.published) == ("Guide", "Guide\nSee the manual.\ncode()", "2024-03-05")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_text_file_is_read_in_its_encoding(encoding):
    text = "请在周五之前提交申请材料，逾期不再受理。"
    assert read(text.encode(encoding), "http://a.org/x.txt", {"content-type": "text/plain"}).text == text


def test_a_very_long_text_is_cut_and_says_so():
    page = read(b"many words\n" * 200_000, "http://a.org/x.txt")
    assert (len(page.text), page.note) == (2_000_000, "only its first 2,000,000 characters were read")


LAUGHS = '<!DOCTYPE d [<!ENTITY a "ha"><!ENTITY b "&a;&a;&a;"><!ENTITY x SYSTEM "secret.txt">]>'
UNREADABLE = {
    "scanned": ("pdf", lambda: pdf(content=b"q 99 0 0 99 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "), "scanned"),
    "locked pdf": ("pdf", lambda: pdf("text", trailer=b"/Encrypt 8 0 R/ID[<00><00>]"), "encrypted"),
    "locked docx": ("docx", lambda: COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    "broken pdf": ("pdf", lambda: b"%PDF-1.4 and no more", "damaged"),
    "cut short": ("docx", lambda: docx(paragraph("text"))[:-40], "damaged"),
    "not a workbook": ("xls", lambda: COMPOUND_FILE + bytes(600), "damaged"),
    "empty": ("pdf", bytes, "empty"),
    "entities": ("docx", lambda: docx(paragraph("&b;&x;"), LAUGHS), "XML entities"),
    "bomb": ("docx", lambda: docx(" " * (201 << 20)), "limit of 200 MB"),
    "tags": ("docx", lambda: docx(f"<!--{'<' * 5_000_001}-->"), "5,000,000 XML tags"),
    "vast sheet": ("xlsx", lambda: xlsx({"A1": "a", "XFD5000": "z"}), "limit of 1000 MB"),
}


@pytest.mark.parametrize("case", UNREADABLE)
def test_a_file_that_cannot_be_read_keeps_its_name_and_link_text_and_says_why(case):
    filetype, build, cause = UNREADABLE[case]
    page = read(build(), f"http://a.org/annual_report.{filetype}", anchor="年度报告")
    assert (page.title, page.text, page.filetype) == ("年度报告", "", filetype)
    assert "annual report" in page.side_text
    assert cause in page.note
    assert read(pdf("the next file")).text == "the next file"


def test_an_oversized_download_is_known_by_its_link_text():
    page = read(b"", headers=OCTETS | {"x-zhuwang-oversized": "50 MB"}, anchor="校志.pdf")
    assert (page.title, page.filetype) == ("校志.pdf", "pdf")
    assert "50 MB" in page.note
    assert filetype_of(DOWNLOAD, {"content-type": "video/mp4", "x-zhuwang-oversized": "50 MB"}, b"") == ""


def test_a_link_alone_can_tell_what_an_attachment_is():
    assert read(b"plain words", anchor="说明.txt (1.5 KB)").text == "plain words"
    assert "damaged" in read(bytes(100), anchor="校志.PDF").note


def test_deep_nesting_in_a_word_file_is_no_trouble():
    assert read(docx("<w:sdt>" * 100_000 + paragraph("deep") + "</w:sdt>" * 100_000)).text == "deep"


def test_a_file_that_takes_too_long_is_given_up():
    assert "took more than" in Sandbox(seconds=0).read("pdf", pdf("slow")).note


def test_without_libreoffice_an_old_file_says_what_to_install(monkeypatch):
    monkeypatch.setenv("PATH", "")
    sandbox = Sandbox()
    assert "needs LibreOffice" in sandbox.read("doc", COMPOUND_FILE).note
    sandbox.close()


def saved_as(soffice, name, content, filetype):
    Path(name).write_text(content, encoding="utf-8")
    profile = f"-env:UserInstallation={Path('profile').absolute().as_uri()}"
    subprocess.run([soffice, profile, "--headless", "--convert-to", filetype, name], check=True, capture_output=True)
    return Path(name).with_suffix(f".{filetype}").read_bytes()


def test_old_slides_are_read_through_libreoffice(program):
    box = "<draw:text-box><text:p>开学典礼</text:p></draw:text-box>"
    box = f'<draw:frame svg:width="9cm" svg:height="3cm">{box}</draw:frame>'
    page = read(
        saved_as(program("soffice"), "a.fodp", open_document("presentation", f"<draw:page>{box}</draw:page>"), "ppt")
    )
    assert (page.filetype, page.text) == ("ppt", "开学典礼")


def test_an_old_word_file_is_read_through_libreoffice_which_fetches_nothing_that_it_links_to(program):
    asked = []

    class Recorder(BaseHTTPRequestHandler):
        def parse_request(self):
            asked.append(self.raw_requestline)

    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        link = f'xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href="http://127.0.0.1:{server.server_port}/a.png"'
        picture = f'<draw:frame text:anchor-type="as-char" svg:width="1cm" svg:height="1cm"><draw:image {link}/>'
        content = open_document("text", f"<text:p>奖学金名单{picture}</draw:frame></text:p>")
        body = saved_as(program("soffice"), "a.fodt", content, "doc")
        asked.clear()
        page = read(body)
        server.shutdown()
    assert (page.filetype, page.text, asked) == ("doc", "奖学金名单", [])
