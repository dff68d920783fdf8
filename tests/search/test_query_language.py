import pytest
from hypothesis import given
from hypothesis import strategies as st

LIBRARY, NEWS, OTHER = (
    "https://lib.example.edu/hours/main_hall.html",
    "https://news.example.edu:8443/2024/a.pdf",
    "https://badexample.edu/图书",
)
PAGES = {
    LIBRARY: {"title": "Opening hours", "text": "apple banana", "published": "2023-12-31", "category": "Campus Life"},
    NEWS: {"title": "News", "text": "apple cherry hours", "published": "2024-03-05T23:30:00-08:00", "filetype": "pdf"},
    OTHER: {
        "title": "图书馆通知",
        "text": "这里的苹果很好吃，大家都很喜欢 apple",
        "price": 15,
        "brand": "Acme Ltd",
        "due": "2024-05-01",
    },
    "link": {"text": f"see {LIBRARY} for a banana split", "price": -2.5},
}


@pytest.fixture(scope="module")
def site(site_of):
    return site_of(PAGES)


@pytest.mark.parametrize(
    ("query", "pages"),
    [
        ("apple -banana", {NEWS, OTHER}),
        ('banana -"banana split"', {LIBRARY}),
        ("apple -(banana OR cherry)", {OTHER}),
        ("apple －苹果", {LIBRARY, NEWS}),
        ("cherry OR split", {NEWS, "link"}),
        ("apple AND (cherry | banana)", {NEWS, LIBRARY}),
        ("apple（cherry OR 苹果）", {NEWS, OTHER}),
        ("(apple cherry) OR (banana split)", {NEWS, "link"}),
        ("“apple banana”", {LIBRARY}),
        ("「banana apple」", set()),
        ("site:example.edu", {LIBRARY, NEWS}),
        ("苹果site：BadExample。edu", {OTHER}),
        ("apple site:https://news.example.edu:8443/", {NEWS}),
        ("site:example.edu/hours", {LIBRARY}),
        ("site:example.edu/hour", set()),
        ("apple -site:example.edu", {OTHER}),
        ("apple (site:lib.example.edu OR filetype:.PDF)", {LIBRARY, NEWS}),
        ("intitle:hour", {LIBRARY}),
        ('intitle:"opening hours"', {LIBRARY}),
        ("intitle:书馆", {OTHER}),
        ("intitle:知", {OTHER}),
        ("intitle:苹果", set()),
        ("inurl:hall", {LIBRARY}),
        ("inurl:图书", {OTHER}),
        ("apple lang:zh-CN", {OTHER}),
        ("apple before:2024", {LIBRARY}),
        ("apple after:2024年3月5日", {NEWS}),
        ("apple after:2024/3/6", set()),
        ("after:2023-12 before:2024-03-05", {LIBRARY}),
        ('category:"campus life"', {LIBRARY}),
    ],
)
def test_operators_work_with_either_punctuation(site, query, pages):
    assert {url.replace("%E5%9B%BE%E4%B9%A6", "图书") for url in site.found(query)} == pages


@pytest.mark.parametrize(
    "query",
    [
        "opening hours:",
        '"opening hours',
        "-opening",
        "opening) (hours",
        "OR opening",
        "opening OR",
        "opening: hours",
        LIBRARY,
    ],
)
def test_what_does_not_parse_is_searched_as_text(site, query):
    assert site.ranked(query)[0] == LIBRARY


def test_a_pasted_url_also_finds_pages_that_quote_it(site):
    assert site.ranked(LIBRARY) == [LIBRARY, "link"]


@pytest.mark.parametrize(
    ("field", "count"),
    [
        ("price:15", 1),
        ("price:-3..20", 2),
        ("price:..0", 1),
        ("price:16..", 0),
        ("Brand:acme ltd", 1),
        ("due:2024-04-01..2024/5/1", 1),
    ],
)
def test_extra_fields_can_be_filtered_on(site, field, count):
    assert site.search("", field=field)["total"] == count


PIECES = [
    *'"“”()（）-|:：*\\./_+#\0 ',
    "OR",
    " OR ",
    "AND",
    "apple",
    "苹果",
    "的",
    "书",
    "最新",
    "ß",
    "\u0301",
    "3.1",
    "İ",
    "ﷺ",
]
OPERATORS = [f" {name}:" for name in ("site", "filetype", "intitle", "inurl", "lang", "before", "after", "category")]


@given(
    st.lists(st.lists(st.sampled_from([*PIECES, *OPERATORS, "http://"]) | st.text(max_size=4), max_size=12), max_size=5)
)
def test_no_query_is_an_error(site, queries):
    for query in map("".join, queries):
        answer = site.search(query, facets=1, related=1, explain=1)
        assert answer["total"] == len(answer["hits"])
        assert isinstance(site.suggest(query), list)


@pytest.mark.parametrize(
    ("parameters", "named"),
    [
        ({"q": "a" * 2001}, "2000"),
        ({"q": "(" * 17 + "a" + ")" * 17}, "16"),
        ({"q": " OR ".join("a" * 70)}, "64"),
        ({"q": "a", "offset": 10_001}, "10000"),
        ({"q": "a", "after": "soon"}, "after"),
        ({"q": "a", "field": "price"}, "field"),
    ],
)
def test_a_request_past_a_limit_is_refused_by_name(site, parameters, named):
    assert named in str(site.get("search", 400, **parameters))
