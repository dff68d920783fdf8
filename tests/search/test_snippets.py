import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.index.folding import Folded, fold
from crawler_project.search.marking import Needle, mark
from crawler_project.search.terms import Term

FILLER = "Nothing of note is said in this sentence. "


@pytest.mark.parametrize(
    ("text", "query", "shown"),
    [
        ("李华到了北京", "李华", "[李华]到了北京"),
        ("张三丰 王 五 李四光", "王五", "张三丰 [王 五] 李四光"),
        ("学 校 概 况", "概况", "学 校 [概 况]"),
        ("下周的國際會議", "国际会议", "下周的[國際會議]"),
        ("下周的国际会议", "國際會議", "下周的[国际会议]"),
        ("五月的周五之前", "五之前", "五月的周[五之前]"),
        ("The ﬁrst Straße… Cafe\u0301 ＵＳＢ!", "usb cafe strasse", "The ﬁrst [Straße]… [Cafe\u0301] [ＵＳＢ]!"),
        ("She studies; a student's study", "studying", "She [studies]; a student&#39;s [study]"),
        ("C or C++ or abc++", "C++", "C or [C++] or abc++"),
        ("3.1, 3.11 and 2.3.1", "3.1", "[3.1], 3.11 and 2.3.1"),
        ("a bank, the Bank of England", '"bank of england"', "a bank, the [Bank of England]"),
        ("<b>comet</b> & co", "comet -dust", "&lt;b&gt;[comet]&lt;/b&gt; &amp; co"),
    ],
)
def test_just_the_match_is_marked_in_the_spelling_of_the_page(site_of, text, query, shown):
    (hit,) = site_of({"a": {"title": text, "text": f"{text} "}}).search(query)["hits"]
    expected = shown.replace("[", "<mark>").replace("]", "</mark>")
    assert hit["title_html"].replace("&#x27;", "&#39;") == hit["snippet_html"].replace("&#x27;", "&#39;") == expected


AROUND = st.text("aﬁß㎡…，İ\u0301\u200bｶﾞ國é😀 \n", max_size=150)


@given(AROUND, AROUND, st.sampled_from(["會議", "会议", "会\u200b議"]))
def test_marks_stay_in_place_whatever_folding_does_to_lengths(before, after, word):
    text = f"{before}{word} {after}"
    ((start, end),) = mark([before, text], [Needle(Term(("会议",)))])[1].marks
    assert (start, text[start:end]) == (len(before), word)


@given(st.text(max_size=20))
def test_short_and_long_texts_fold_alike(text):
    assert Folded(f"{text} é" + " " * 100_000).text.rstrip() == fold(f"{text} é")


@pytest.mark.parametrize("repeats", [20, 1000, 6000])
def test_the_passage_with_all_the_words_is_chosen_however_long_the_page(site_of, repeats):
    filler = FILLER * repeats
    site = site_of(
        {"a": f"A comet passed. {filler} Dust fell. {filler} Here Comets shed dust, 國際會議 says. {filler}"}
    )
    for query in ("comet dust", "际会"):
        (hit,) = site.search(query)["hits"]
        assert "Here Comets shed dust, 國際會議 says." in hit["snippet"]
        assert "<mark>" in hit["snippet_html"]
        assert len(hit["snippet"]) < 250
    site.add({"a": "Now a short page on comet dust"})
    assert site.search("comet dust")["hits"][0]["snippet"] == "Now a short page on comet dust"


def test_a_match_outside_the_body_is_shown(site_of):
    site = site_of({"a": {"text": FILLER * 9, "side_text": "Photo by Halley"}})
    assert site.search("halley")["hits"][0]["snippet_html"] == "Photo by <mark>Halley</mark>"


def test_the_cached_text_is_marked_unless_the_page_forbids_a_copy(site_of):
    site = site_of({"a": f"comet\n{FILLER * 99}comets", "b": {"text": "comet", "noarchive": True}})
    assert site.get("cached", id=site.id("a"), q="comet")["text_html"].count("<mark>") == 2
    site.get("cached", 404, id=site.id("b"))
