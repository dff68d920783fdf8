import os
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.errors import BadInput

PAGES = {
    "friday": "请在周五之前提交申请材料",
    "split": "已经提交。申请人请等候",
    "simplified": "国际会议在北京举行",
    "traditional": "國際會議的議程，請看著螢幕",
    "plus": "学习C++",
    "c": "学习C",
    "sharp": "学习C#和ASP.NET",
    "net": "A fishing net, and a snake in its case",
    "snake": "Write snake_case names in Python 3.11",
    "older": "Python 3.1 came 11 years before v2.4.1",
    "classic": "这是经典的风景画，一点不假",
    "lihua": "李华到了北京",
    "li": "李明在中华路",
    "wide": "ＵＳＢ接口１２３",
    "accents": "Café Zürich, Straße, the ﬁrst nai\u0308ve Søren",
    "running": "She runs universities",
    "run": "running a university",
    "hamlet": "To be, or not to be",
    "bank": "The Bank of England",
    "banks": "Bank in England",
    "japanese": "東京の天気はとてもいいです。ｺﾝﾋﾟｭｰﾀｰを使います",
    "korean": "서울대학교에서 공부합니다",
    "password": "Reset a forgotten password from the account page",
    "it": "Ask IT for a page",
    "database": "PostgreSQL is a database",
}


@pytest.fixture(scope="module")
def site(site_of):
    return site_of(PAGES)


@pytest.mark.parametrize("query", ["五之前", "交申", "料", "周五之前提交申请材料"])
def test_any_run_of_chinese_characters_finds_its_page_and_no_other(site, query):
    assert site.ranked(query)[0] == "friday"
    assert len(query) > 3 or site.found(query) == {"friday"}


ALPHABET = "的了是在和不中国大学生活动物理研究所长江桥开发展國學發乾隆干著名最新今天什么𠮷のカ한"
TEXTS = ["".join(random.Random(seed).choices(ALPHABET * 3 + "，。a1 ", k=60)) for seed in range(25)]


@pytest.fixture(scope="module")
def random_site(site_of):
    places = ["text", "title", "side_text"]
    return site_of({f"p{n}": {places[n % 3]: text} for n, text in enumerate(TEXTS)})


@given(st.integers(0, len(TEXTS) - 1), st.integers(0, 59), st.integers(1, 14), st.booleans())
def test_every_substring_finds_its_page_wherever_the_segmenter_cut(random_site, number, start, length, quoted):
    for at in range(start, 60, 17):
        if run := TEXTS[number][at : at + length].translate(str.maketrans("，。a1", "    ")).split():
            assert f"p{number}" in random_site.found(f'"{run[0]}"' if quoted else run[0])


@pytest.mark.parametrize(
    ("query", "pages"),
    [
        ("國際會議", {"simplified", "traditional"}),
        ("国际会议", {"simplified", "traditional"}),
        ("看着", {"traditional"}),
        ("usb 123", {"wide"}),
        ("ｐｙｔｈｏｎ", {"snake", "older"}),
        ("CAFE zurich strasse first naïve soren", {"accents"}),
        ("universities run", {"running", "run"}),
        ('"running"', {"run"}),
        ('"runs university"', set()),
        ("C++", {"plus"}),
        ("c#", {"sharp"}),
        (".NET", {"sharp"}),
        ("snake_case", {"snake"}),
        ("3.1", {"older"}),
        ("3.11", {"snake"}),
        ("2.4.1", {"older"}),
        ("4.1", set()),
        ("天気", {"japanese"}),
        ("コンピューター", {"japanese"}),
        ("대학교", {"korean"}),
        ("景点", set()),
        ("李华", {"lihua"}),
        ('"to be or not to be"', {"hamlet"}),
        ("to be or not to be", {"hamlet"}),
        ('"bank of england"', {"bank"}),
        ("IT page", {"it"}),
        ("python fishing", set()),
        ("postgres", {"database"}),
    ],
)
def test_spellings_match_each_other_but_names_and_phrases_are_exact(site, query, pages):
    assert site.found(query) == pages


def test_a_language_name_ranks_above_its_neighbour(site):
    assert site.ranked("C")[0] == "c"


@pytest.mark.parametrize(
    ("question", "page"),
    [
        ("how do I reset my forgotten xylophone password?", "password"),
        ("请问研究生的申请材料应该什么时候提交", "friday"),
        ("通知里的“申请材料”指的是什么？", "friday"),
    ],
)
def test_a_long_question_is_not_lost_for_one_absent_word(site, question, page):
    assert site.ranked(question)[0] == page


def test_the_owner_adds_words_synonyms_and_stop_words(site_of):
    settings = """[search]
    words = ["蛛网搜"]
    stop_words = ["Please", "麻烦"]
    synonyms = [["北大", "北京大学", "PKU"], ["car", "motor vehicle"]]"""
    pages = {
        "own": "蛛网搜很快",
        "apart": "蛛网，搜",
        "pku": "北京大学招生",
        "car": "a motor vehicle",
        "cars": "two cars",
    }
    site = site_of(pages, settings)
    assert site.found("蛛网搜") == {"own"}
    assert site.found("北大招生") == site.found("pku") == site.found("麻烦 招生") == {"pku"}
    assert site.found("please cars") == site.found("Motor Vehicle") == {"car", "cars"}
    assert site.found('"cars"') == {"cars"}


def test_pkuseg_cuts_the_words_when_the_settings_say_so(site_of, missing):
    model = os.environ.get("ZHUWANG_TEST_PKUSEG_MODEL") or missing("a pkuseg model (ZHUWANG_TEST_PKUSEG_MODEL)")
    site = site_of(PAGES, f'segmenter = "pkuseg"\npkuseg_model = "{model}"')
    assert site.found("交申") == {"friday"}
    assert site.found("学习C++") == {"plus"}
    assert site.ranked("國際會議在哪里举行")[0] == "simplified"
    analyser = site.searcher._view.analyser
    assert analyser.segmenter == "pkuseg"
    assert analyser.terms("李华到了北京") != type(analyser)().terms("李华到了北京")


def test_a_pkuseg_model_that_is_not_there_is_named(site_of):
    with pytest.raises(BadInput, match="pkuseg"):
        site_of({"a": "中文"}, 'segmenter = "pkuseg"\npkuseg_model = "no/such/folder"')


def test_only_characters_that_stand_alone_are_closed_up(site_of):
    site = site_of({"padded": "王\u3000五", "wide": "王\xa0\xa0五、赵六", "words": "大王 五月", "list": "王、五"})
    assert site.found("王五") == site.found('"王五"') == {"padded", "wide"}
