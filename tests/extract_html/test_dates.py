import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.dates import parse_date

TODAY = datetime.date.today()


@pytest.mark.parametrize(
    "text",
    [
        *("发布时间：2024年3月5日", "2024/3/5", "05 Mar 2024", "2024.03.05", "2024-03-05", "20240305", "5.3.2024"),
        *("2024 年 03 月 05 日", "２０２４年３月５日", "二〇二四年三月五日", "民國113年3月5日", "24年3月5日"),
        *("March 5, 2024", "Mar. 5th 2024", "Tuesday, 5th of March 2024", "5-MAR-2024", "5-Mar-24", "2024 Mar 5"),
    ],
)
def test_a_date_is_read_however_it_is_spelt(text):
    assert parse_date(text) == "2024-03-05"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-03-05T10:20:30.123+08:00", "2024-03-05T10:20:30+08:00"),
        ("Tue, 05 Mar 2024 10:20:30 GMT", "2024-03-05T10:20:30+00:00"),
        ("March 5, 2024 at 12:04 am", "2024-03-05T00:04:00"),
        ("2024年3月5日 下午3:04", "2024-03-05T15:04:00"),
        ("2024年03月05日12:12", "2024-03-05T12:12:00"),
        ("2024-03-05 14:00-16:00", "2024-03-05T14:00:00"),
        ("2024-03-05 25:61", "2024-03-05"),
        ("25/12/2024", "2024-12-25"),
        ("12/25/2024", "2024-12-25"),
    ],
)
def test_the_time_and_zone_are_kept(text, expected):
    assert parse_date(text) == expected


@pytest.mark.parametrize("text", ["", "© 2024", "2024-02-30", "03/05/2024", "10.1.2024.5", "010-2024-3-5678"])
def test_what_is_no_date_or_could_be_two_gives_nothing(text):
    assert parse_date(text) is None


@given(st.text(alphabet="0123456789-/.: 年月日十二〇TZ+Marpm", max_size=30))
def test_whatever_is_read_is_a_real_date(text):
    date = parse_date(text)
    assert date is None or datetime.datetime.fromisoformat(date)


@pytest.fixture
def published(read, chinese):
    def of(head="", top="", byline="", end="", foot="", url="http://site.test/page"):
        article = f"<h1>年度工作会议召开</h1>{byline}<div><p>{chinese()}</p><p>{chinese()}</p>{end}</div>"
        html = f"<title>年度工作会议召开_某大学</title>{head}<body>{top}<div>{article}</div>{foot}"
        return (read(html, url).published or "")[:10]

    return of


@pytest.mark.parametrize(
    "where",
    [
        {"byline": "<p>发布时间：2024年3月5日 来源：新闻网</p>"},
        {"byline": "<span>2024/3/5</span>"},
        {"byline": "<div class=meta>05 Mar 2024</div>"},
        {"byline": "<time datetime=2024-03-05>last Tuesday</time>"},
        {"byline": "<table><tr><td>发布日期<td>2024-03-05</table>"},
        {"byline": "<p>更新时间：2025-01-01</p><p>发布时间：2024-03-05</p>"},
        {"head": "<meta name=PubDate content='2024-03-05 09:00'>"},
        {"head": '<script type="application/ld+json">{"datePublished": "2024-03-05T09:00:00Z",}</script>'},
        {"head": "<meta name=pubdate content=2199-01-01>", "byline": "<p>2024-03-05</p>"},
        {"top": f"<div>今天是{TODAY}</div>", "byline": "<p>2024-03-05</p>"},
        {"end": "<p>教务处</p><p>二〇二四年三月五日</p>"},
        {"url": "http://site.test/2024/0305/c1a2/page.htm"},
    ],
    ids=str,
)
def test_the_publication_date_is_found_wherever_the_page_gives_it(published, where):
    assert published(**where) == "2024-03-05"


@pytest.mark.parametrize(
    "where",
    [
        {"byline": "<p>发布时间：2199年3月5日</p>"},
        {"top": f"<header>{TODAY}</header>"},
        {"top": f"<div>{TODAY:%Y年%m月%d日} 星期二</div>"},
        {"top": f"<div>{TODAY:%A, %B %d, %Y} | Sunny, 12 degrees</div>"},
        {"top": f"<div>欢迎访问本站 {TODAY}</div>"},
        {"top": f"<div>日期：{TODAY}</div>"},
        {"top": "<div>今天是：2024年3月5日</div>"},
        {"head": f"<meta name=date content={TODAY}>"},
        {"foot": "<div>Copyright © 2003-2024</div>"},
        {"foot": "<div>© 2024-03-05 某大学 版权所有</div>"},
        {"byline": "<p>学校将于2024年3月5日举行典礼，请按时参加。</p>"},
        {"byline": "<p>报名截止日期：2024年3月5日</p>"},
        {"foot": "<ul><li><a href=/a>另一篇新闻的标题在这里</a> 2024-03-05</ul>"},
    ],
    ids=lambda where: next(iter(where)),
)
def test_other_dates_are_not_taken_for_it(published, where):
    assert published(**where) == ""


def test_an_article_published_today_is_dated_today(published):
    assert published(byline=f"<p>{TODAY} 来源：新闻网</p>") == str(TODAY)


@pytest.mark.parametrize(
    ("line", "expected"),
    [("发布时间：20240305", "2024-03-05"), ("日期: 24-03-05", "2024-03-05"), ("编号：20240305", None)],
)
def test_a_terse_date_needs_its_label(read, chinese, line, expected):
    html = f"<title>通知</title><h1>通知</h1><div>{line}</div><p>{chinese()}</p><p>{chinese()}</p>"
    assert read(html).published == expected
