"""Text and links that a page keeps where a plain reading would miss them."""

import pytest

from crawler_project.config import Config, Site
from crawler_project.extract.documents.plain import read_markdown, read_text
from crawler_project.extract.extractor import Extractor
from crawler_project.extract.jobs import Job

HOME = "http://site.test/"
WRAPPED = "各学院请于本周五下午五点之前向教务处办公室提交申\r\n请材料。"


def extract(html, content_type="text/html", path="", extractor=None):
    job = Job(HOME + path, {"content-type": f"{content_type}; charset=utf-8"}, html.encode())
    return (extractor or Extractor(Config())).extract(job)


@pytest.mark.parametrize(("start", "content_type"), [("", "application/xhtml+xml"), ("<?xml ?>", "text/html")])
def test_an_empty_script_element_does_not_swallow_an_xhtml_page(english, start, content_type):
    text = english()
    html = f'{start}<html><head><title/><script src="/a.js" /></head><body><p>{text}</p></body></html>'
    assert extract(html, content_type).page.text == text


def test_wrapped_chinese_is_joined_but_a_label_stays_apart():
    indented = WRAPPED.replace("\n", "\n    ")
    assert "提交申请材料" in extract(f"<p>{indented}</p>").page.text
    assert "提交申请材料" in read_text(WRAPPED).text
    assert "提交申请材料" in read_markdown(WRAPPED).text
    assert extract("<p>            主讲人\n            李华</p>").page.text == "主讲人 李华"


def test_the_heading_of_a_section_that_folds_is_kept(english):
    sections = (f"<h2><button>Question {number}?</button></h2><p>{english()}</p>" for number in range(4))
    text = extract(f"<main>{''.join(sections)}<button>Share</button></main>").page.text
    assert "Question 2?" in text
    assert "Share" not in text


def test_descriptions_are_side_text_unless_the_site_or_the_body_repeats_them(english):
    extractor = Extractor(Config())
    for number in range(3):
        text = english()
        html = (
            f'<meta name="Keywords" content="campus"><meta name="description" content="{text[:40]}…">'
            f'<a href="/"><img alt="Home"></a><p>{text}</p><img alt="Map {number}"><img alt="{number}.jpg">'
        )
        page = extract(html, path=str(number), extractor=extractor).page
        assert "Home" not in page.side_text
    assert page.side_text == "Map 2"


def test_a_description_does_not_hide_that_a_page_is_a_script_shell(english):
    assert extract(f'<meta name="description" content="{english() * 2}"><script src="a.js"></script>').is_shell


CONTROLS = """
    <a href="javascript:window.open('/opened')">a</a> <div onClick="location='div'">
    <select onchange="go(this)"><option value="0">-<option value="list.htm">b<option value="/chosen">c</select>
    <select><option value="/not-a-menu"></select> <b onclick="location.href='/built?id=' + id">d</b>
    <b onclick="if (confirm('Sure?')) location.href='/delete'">e</b> <embed src="/a.pdf"> <object data="/b.pdf"></object>
"""


def test_controls_and_embedded_files_are_links():
    paths = {link.url.removeprefix(HOME) for link in extract(CONTROLS).links}
    assert paths == {"opened", "div", "list.htm", "chosen", "a.pdf", "b.pdf"}


def test_no_control_is_followed_behind_a_login():
    extractor = Extractor(Config(site={"site.test": Site(username="ann")}))
    assert {link.url.removeprefix(HOME) for link in extract(CONTROLS, extractor=extractor).links} == {"a.pdf", "b.pdf"}
