import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.config.root import Config
from crawler_project.errors import BadInput
from crawler_project.extract.html.page import HtmlExtractor
from crawler_project.extract.html.parsing import MAX_DEPTH, MAX_TAGS, parse
from crawler_project.extract.keywords import keywords_of
from crawler_project.extract.language import language_of

MENU = "".join(f"<a href=/{number}>栏目{number}</a> " for number in range(8))


@pytest.mark.parametrize(
    "frame",
    [
        "<form id=form1><div>{menu}</div><div><p>{0}</p><p>{1}</p></div></form>",
        "<table><tr><td colspan=2>{menu}<tr><td>{menu}<td><table><tr><td><font>{0}<br>{1}</font></table></table>",
        "<div>{menu}</div><section><section>{0}</section><ul><li>{1}</ul></section>",
        "<div class='page has-sidebar menu-open'><div>{menu}</div><h1>标题</h1><p>{0}<p>{1}</div>",
        "<nav>{menu}<div><p>{0}<p>{1}</div>",
        "<section id=menus><h2>菜单</h2><p>{0}<p>{1}</section>",
        "{0}<br>{1}",
    ],
    ids=["form", "tables", "sections", "misleading-class", "unclosed-nav", "heading-as-id", "bare"],
)
def test_the_body_is_found_whatever_holds_it(read, chinese, frame):
    first, second = chinese(), chinese()
    page = read(frame.format(first, second, menu=MENU))
    assert f"{first}\n{second}" in page.text
    assert "栏目" not in page.text + page.side_text


def test_an_article_comes_without_its_trimmings_which_stay_findable(read, chinese):
    body = [chinese() for _ in range(4)]
    page = read(
        f"<title>年度工作会议召开_学校要闻_某某大学新闻网</title><div>{MENU}</div><div><h1>年度工作会议召开</h1>"
        f"<p>作者：李华 发布时间：2024-03-05</p><p>{body[0]}<p>{body[1]}<h2>下一步安排</h2><p>{body[2]}<p>{body[3]}"
        "<p>责任编辑：王芳</div><div class=comments><p>这篇报道写得很好，期待后续的消息。</div>"
        "<div>版权所有 某某大学 京ICP备0001号</div>"
    )
    assert page.text.split("\n") == [*body[:2], "下一步安排", *body[2:]]
    assert (page.title, page.author, page.language, page.is_listing) == ("年度工作会议召开", "李华", "zh", False)
    assert "下一步安排" in page.headings
    assert "王芳" in page.side_text and "期待后续" in page.side_text and "ICP" not in page.side_text


def test_inline_markup_adds_no_spaces_and_code_keeps_its_lines(read, english):
    page = read(f"<p>{english()}<p>学<b>习</b>C<i>++</i><pre>one = 1\n\ntwo = <b>2</b></pre><p>{english()}")
    assert "\n学习C++\none = 1\ntwo = 2\n" in page.text


@pytest.mark.parametrize(
    ("head", "headline", "title"),
    [
        ("<title>Opening hours | City Library</title>", "", "Opening hours"),
        ("<title>City Library - Opening hours today</title>", "Opening hours today", "Opening hours today"),
        ("<title>War - and peace - City Library</title>", "War - and peace", "War - and peace"),
        ("<title>COVID-19 advice</title>", "", "COVID-19 advice"),
        ("<title>Library | Hours</title><meta property=og:site_name content=Library>", "", "Hours"),
        ("<title>关于放假的通知-通知公告-某某大学</title>", "", "关于放假的通知"),
        ("<title>关于2023-2024学年放假的通知</title>", "", "关于2023-2024学年放假的通知"),
        ("", "Opening hours", "Opening hours"),
    ],
)
def test_the_title_has_no_site_name(read, english, head, headline, title):
    assert read(f"{head}<h1>{headline}</h1><p>{english()}").title == title


def test_a_site_with_one_title_for_every_page_gets_its_headlines(read, chinese):
    pages = [read(f"<title>某某学院</title><h2>第{n}号通知</h2><p>{chinese()}", f"http://a.test/{n}") for n in range(6)]
    assert [page.title for page in pages[2:]] == [f"第{n}号通知" for n in range(2, 6)]


def test_a_thread_keeps_every_post_and_none_of_the_buttons(read, english):
    posts = [english(), "Thanks!", english(), "+1", english()]
    page = read(
        "<title>Which bridge? - Town Forum</title><h1>Which bridge?</h1>"
        + "".join(
            f"<div class=comment><div><a href=/u{n}>user{n}</a> Posts: 1{n}</div><p>2024-03-0{n + 1} 10:00</p>"
            f"<div class=words>{post}</div><a href=/reply>Reply</a></div>"
            for n, post in enumerate(posts)
        )
    )
    assert page.text.split("\n") == ["Which bridge?", *posts]
    assert page.published.startswith("2024-03-01")


def test_list_pages_are_told_from_the_articles_that_they_list(read, chinese, english):
    items = "".join(f"<li><a href=/{n}>关于开展第{n}次教学检查的通知</a> 2024-03-0{n}" for n in range(1, 9))
    teasers = "".join(
        f"<div><h2><a href=/{n}>The harbour story, part {n}</a></h2><p>{english()}</div>" for n in range(6)
    )
    links = read(f"<title>通知公告</title><div>{MENU}</div><h1>通知公告</h1><ul>{items}</ul>")
    assert links.is_listing and links.published is None
    assert "第8次教学检查" in links.text and "栏目" not in links.text
    assert read(f"<title>News</title><h1>News</h1>{teasers}", "http://b.test/").is_listing
    notice = f"<div><h1>停水通知</h1><p>2024-03-05<p>明天上午停水，请提前储水。</div><div><ul>{items}</ul></div>"
    assert not read(notice, "http://c.test/").is_listing
    assert not read(
        f"<div><p>{chinese()}<p>{chinese()}<p>{chinese()}</div><ul>{items}</ul>", "http://d.test/"
    ).is_listing


@pytest.mark.parametrize(
    ("text", "declared", "language"),
    [
        ("使用 apt-get install 命令安装 Debian 软件包", "en", "zh"),
        ("This is the text of a page that was not translated.", "zh-CN", "en"),
        ("これは日本語の文章です。", "", "ja"),
        ("한국어 문서입니다", "", "ko"),
        ("Das ist nicht die Seite, die sich mit dem Thema befasst.", "", "de"),
        ("Dzień dobry wszystkim", "pl-PL", "pl"),
        ("12345", "", ""),
    ],
)
def test_the_text_decides_the_language(text, declared, language):
    assert language_of(text, declared) == language


def test_keywords_are_the_rare_and_repeated_words():
    text = "There are many people who think that volcanoes make new land. Volcanoes also throw out basalt."
    assert keywords_of("About volcanoes", text)[:2] == ["volcanoes", "basalt"]
    keywords = keywords_of("量子计算", "我们的研究表明，量子计算机可以进行很多工作，而且量子纠缠是一个重要的问题。")
    assert keywords[0] == "量子" and not {"我们", "可以", "进行", "一个"} & set(keywords)


@pytest.mark.parametrize(
    "html",
    [
        "<div>" * 100_000,
        "<b>x" * 100_000,
        "<div></x>" * 100_000,
        "<div/>" * 100_000,
        "<ul><li>" * 9000 + "</ul>" * 9000,
    ],
    ids=len,
)
def test_deep_nesting_is_refused(html):
    with pytest.raises(BadInput, match="nests tags more than 5,000 deep"):
        parse(html)


def test_a_huge_page_is_refused():
    with pytest.raises(BadInput, match="the limit is 500,000"):
        parse("<br>" * (MAX_TAGS + 1))


def test_pages_within_the_limits_are_read_whole(read):
    assert read("<div class=a>" * (MAX_DEPTH - 10) + "Still here.").text == "Still here."
    rows = "".join(f"<tr><td><font>row {n}<td>value" for n in range(6000))
    assert "row 5999" in read(f"<table>{rows}</table>", "http://b.test/").text


PIECES = (
    "<p> </p> <div> </div> <td> <table> <a~href=x> </a> <nav> <pre> <br> <h1> </h1> <li> <svg> <frameset> <title> "
    "<div~class=menu> <div~class=post-body> <template> <main> <header> 2024-03-05 word. 文字。 \0 &#0; \ufdd0 𠀁"
)


@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=30))
def test_any_markup_gives_a_page_with_none_of_our_marks(pieces):
    html, extractor = "".join(pieces).replace("~", " "), HtmlExtractor(Config())
    pages = [extractor.extract("http://site.test/", html, parse(html)) for _ in range(4)]
    for page in pages:
        assert "\0" not in page.title + page.text + page.side_text + "".join(page.headings)
