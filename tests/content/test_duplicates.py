import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project import copies
from crawler_project.model import Page
from crawler_project.sketch import sketch_of
from crawler_project.store.database import open_database
from crawler_project.store.pages import Pages


def chinese(seed, sentences=40):
    rng = random.Random(seed)
    words = [
        "学校",
        "研究",
        "发展",
        "课程",
        "教学",
        "实验",
        "社会",
        "经济",
        "文化",
        "建设",
        "合作",
        "交流",
        "国际",
        "创新",
        "环境",
        "资源",
        "组织",
        "服务",
        "质量",
        "能力",
    ]
    return "".join("".join(rng.choices(words, k=8)) + "。" for _ in range(sentences))


def english(seed, sentences=40):
    rng = random.Random(seed)
    words = "river stone market winter garden letter silver window travel harbour forest music of the and".split()  # noqa: SIM905
    return " ".join(" ".join(rng.choices(words, k=10)) + "." for _ in range(sentences))


ZH, EN = chinese(1), english(1)


def put(pages, path, text, title="新闻标题", **values):
    page = Page(url=f"http://a.org/{path}", title=title, text=text, sketch=sketch_of(title, text), **values)
    return pages.put(page, "crawl")


def leaders(pages):
    return {stored.page.url[13:]: pages.url_of(stored.group)[13:] for stored in pages}


COPIES = {
    "mirror": (ZH, ZH, "新闻标题"),
    "short mirror": ("今日停水。", "今日停水。\n", "新闻标题"),
    "other spacing": (EN, EN.replace(". ", ".\n\n"), "新闻标题"),
    "print view": (ZH, f"{ZH}\n打印时间：2024-03-05 【关闭窗口】", "新闻标题 - 打印版"),
    "repost": (f"来源：本站 浏览：12\n{ZH}", f"来源：新闻网 浏览：977\n{ZH}\n责任编辑：王芳", "【转载】新闻标题"),
    "new headline": (ZH, ZH, "另起的名字"),
    "added paragraph": (EN, f"{EN}\n{english(2, 4)}", "新闻标题"),
    "typo": (EN, EN.replace("garden", "gardne", 1), "新闻标题"),
}


@pytest.mark.parametrize("case", COPIES)
def test_a_copy_is_grouped_with_its_original(pages, case):
    text, copy, title = COPIES[case]
    put(pages, "original", text)
    put(pages, "other", chinese(9))
    put(pages, "copy", copy, title)
    assert leaders(pages) == {"original": "original", "other": "other", "copy": "original"}


@pytest.mark.parametrize("sentences", [1, 10, 80])
@pytest.mark.parametrize(
    ("make", "wording", "values"),
    [
        (chinese, "现任命{}为办公室主任。", ["王伟", "李伟", "王芳", "王伟芳", "欧阳娜"]),
        (chinese, "\n请于{}前点击链接报名\n", ["3月5日", "3月6日", "三月十日", "三月十二日"]),
        (chinese, "考试在{}校区举行。", ["北京", "深圳", "珠海"]),
        (english, " We have appointed {} as editor. ", ["Ann Lee", "Lee Wong", "Anne Lee"]),
        (english, " Applications close on {}. ", ["5 March", "5 May", "6 May"]),
    ],
    ids=["names", "dates", "places", "English names", "English dates"],
)
def test_notices_that_differ_in_a_name_or_a_date_stay_apart_but_their_mirrors_do_not(
    pages, make, wording, values, sentences
):
    for site in ("", "mirror/"):
        for number, value in enumerate(values):
            put(pages, f"{site}{number}", make(1, sentences) + wording.format(value) + make(2, 1))
    assert leaders(pages) == {f"{site}{n}": str(n) for site in ("", "mirror/") for n in range(len(values))}


def test_short_pages_that_share_a_template_stay_apart(pages):
    template = chinese(1, 12)
    put(pages, "a", template + "红色水杯", "商品")
    put(pages, "b", template + "蓝色雨伞", "商品")
    put(pages, "c", template, "视频：开学典礼")
    put(pages, "d", template, "视频：毕业晚会")
    put(pages, "long1", chinese(3, 10) + chinese(4, 3) + chinese(5, 10))
    put(pages, "long2", chinese(3, 10) + chinese(6, 3) + chinese(5, 10))
    put(pages, "e", "今日停水", published="2024-03-05")
    put(pages, "f", "今日停水", published="2024-04-01")
    put(pages, "g", "In stock", fields={"price": 3.0})
    put(pages, "h", "In stock", fields={"price": 4.0})
    put(pages, "scan1", "", "附件")
    put(pages, "scan2", "", "附件")
    assert all(path == leader for path, leader in leaders(pages).items())


def test_a_page_is_compared_with_a_few_others_however_many_look_like_it(pages, monkeypatch):
    compared = []
    is_copy = copies.is_copy
    monkeypatch.setattr(copies, "is_copy", lambda *pair: compared.append(pair) or is_copy(*pair))
    with pages.db.transaction():
        for number in range(300):
            put(pages, number, f"{chinese(1, 10)}第{number}期")
    assert len(set(leaders(pages).values())) == 300
    assert 0 < len(compared) <= 3 * 300


@pytest.mark.parametrize("how", ["deleted", "blocked", "rewritten"])
def test_when_the_leader_goes_another_takes_its_place_and_is_indexed_again(pages, how):
    first, *rest = (put(pages, path, ZH) for path in "abc")
    revision = pages.revision()
    if how == "deleted":
        pages.delete(first)
    elif how == "blocked":
        pages.block("http://a.org/a")
    else:
        put(pages, "a", EN)
    assert {change.id for change in pages.changes(revision, 10)} == {first, *rest}
    put(pages, "d", ZH)
    assert leaders(pages) == {"b": "c", "c": "c", "d": "c"} | ({"a": "a"} if how == "rewritten" else {})


def test_an_original_that_is_touched_up_goes_on_leading(pages):
    put(pages, "a", f"浏览：1\n{ZH}")
    put(pages, "b", ZH)
    put(pages, "a", f"浏览：2\n{ZH}")
    assert leaders(pages) == {"a": "a", "b": "a"}


def test_a_private_page_never_stands_for_a_public_one(pages):
    put(pages, "inner", ZH, private=True)
    put(pages, "outer", ZH)
    put(pages, "copy", ZH)
    assert leaders(pages) == {"inner": "inner", "outer": "outer", "copy": "outer"}
    put(pages, "outer", ZH, private=True)
    assert leaders(pages)["copy"] == "copy"


def test_pages_that_all_name_the_home_page_as_canonical_are_each_kept(pages):
    for seed, path in enumerate(["", "a", "b"]):
        put(pages, path, chinese(seed), canonical="http://a.org/")
    assert leaders(pages) == {"": "", "a": "a", "b": "b"}


@pytest.mark.parametrize("order", [1, -1])
def test_among_copies_the_canonical_one_leads(pages, order):
    for path in ["mirror", "story/print", "story?id=1"][::order]:
        put(pages, path, ZH, canonical="http://a.org/story?id=1")
    assert set(leaders(pages).values()) == {"story?id=1"}


def test_a_print_view_does_not_lead(pages):
    put(pages, "print/1", ZH)
    put(pages, "story/1", ZH)
    assert set(leaders(pages).values()) == {"story/1"}


def test_storing_the_same_pages_again_takes_no_room_and_no_indexing(pages):
    states = set()
    for _ in range(3):
        with pages.db.transaction():
            for number in range(50):
                put(pages, number, chinese(number // 2))
        states.add((pages.revision(), pages.db.value("PRAGMA page_count")))
    assert len(states) == 1


TEXTS = [None, ZH, f"{ZH}\n责任编辑：王芳", EN, "short"]


@given(st.lists(st.tuples(st.sampled_from(["a", "b", "c?x", "print"]), st.integers(0, 4), st.booleans()), max_size=25))
def test_groups_stay_right_whatever_is_stored_and_deleted(tmp_path_factory, steps):
    pages = Pages(open_database(tmp_path_factory.getbasetemp() / "groups"))
    pages.db.execute("BEGIN")
    indexed, cursor = {}, 0
    for path, text, private in steps:
        if text:
            put(pages, path, TEXTS[text], private=private)
        elif id := pages.id_of(f"http://a.org/{path}"):
            pages.delete(id)
        for change in pages.changes(cursor, 100):
            indexed[change.id], cursor = change.stored and change.stored.group, change.revision
        stored = {page.id: page for page in pages}
        assert {id: group for id, group in indexed.items() if group} == {id: page.group for id, page in stored.items()}
        kinds = {id: (page.page.text[:50], page.page.private) for id, page in stored.items()}
        groups = {page.group for page in stored.values()}
        assert all(
            kinds[id] == kinds[page.group] and stored[page.group].group == page.group for id, page in stored.items()
        )
        assert len(groups) == len(set(kinds.values()))
        assert {id for (id,) in pages.db.execute("SELECT page_id FROM sketch_keys")} == groups
    pages.db.close()
