import datetime
import random

import networkx
import numpy as np
import pytest

from crawler_project.pagerank import pagerank
from crawler_project.search.curation import Curation

FILLER = "Some other words follow here, and then several more of them to make up a page."


@pytest.mark.parametrize(
    ("query", "better", "worse"),
    [
        ("comet", {"title": "Comet notes", "text": FILLER}, {"title": "Notes", "text": f"comet {FILLER}"}),
        ("comet", {"text": f"comet {FILLER}", "headings": ["comet"]}, f"comet {FILLER} x"),
        ("comet", f"comet {FILLER}", {"text": f"planet {FILLER}", "side_text": "comets"}),
        ("彗星", "彗星来了，大家快看", {"text": "行星来了，大家快看", "side_text": "彗星"}),
        ("comet", f"comet {FILLER}", {"text": f"comet comet comet {FILLER[:50]}", "is_listing": True}),
        ("comets", f"comets {FILLER}", f"comet {FILLER}"),
        ("red comet", f"red comet {FILLER}", f"red {FILLER} comet"),
        ("red comet", f"red and bright comet {FILLER}", f"red and bright {FILLER} comet"),
        ("申请材料", "提交申请材料，等候通知", "材料已交，申请还要等候"),
        ("comet", {"title": "3.2. Comet", "text": "comet"}, {"title": "Comet, comet", "text": "comet"}),
    ],
)
def test_each_signal_puts_the_better_page_first(site_of, query, better, worse):
    assert site_of({"worse": worse, "better": better}).ranked(query) == ["better", "worse"]


def test_words_of_the_address_count(site_of):
    site = site_of({"a": "comet tail", "sky/comet.html": "comet dust", "sky/meteor.html": "a rock"})
    assert site.ranked("comet") == ["sky/comet.html", "a"]
    assert site.ranked("meteors") == ["sky/meteor.html"]


def test_links_name_a_page_and_raise_it(site_of):
    site = site_of({"lone": "comet one", "cited": "comet two"} | {f"p{n}": f"page {n}" for n in range(6)})
    assert site.ranked("comet") == ["lone", "cited"]
    site.link({f"p{n}": {"cited": "Halley 哈雷", f"p{(n + 1) % 6}": "next"} for n in range(6)})
    assert site.ranked("comet") == ["cited", "lone"]
    assert site.ranked("halley") == site.ranked("哈雷") == ["cited"]
    assert site.search("halley -two")["total"] == site.search("next")["total"] == 0
    site.link({f"p{n}": {} for n in range(6)})
    assert site.ranked("halley") == []


def test_pagerank_agrees_with_networkx():
    generator = random.Random(1)
    edges = {(generator.randrange(150), int(generator.paretovariate(0.7)) % 200) for _ in range(900)}
    graph = networkx.DiGraph(edges)
    graph.add_nodes_from(range(200))
    expected = networkx.pagerank(graph, tol=1e-12, max_iter=1000)
    sources, targets = np.array(sorted(edges)).T
    assert pagerank(sources, targets, 200, 1e-10) == pytest.approx([expected[node] for node in range(200)], rel=1e-5)


@pytest.fixture(scope="module")
def notices(site_of):
    today = datetime.date.today()
    pages = {
        f"old{n}": {"text": f"exam exam 考试 考试 room{n}", "published": str(today - datetime.timedelta(400 + n))}
        for n in range(40)
    }
    return site_of(pages | {"undated": "exam 考试", "new": {"text": f"exam 考试 {FILLER}", "published": str(today)}})


def test_asking_for_what_is_new_favours_recent_pages(notices):
    assert "new" not in notices.ranked("exam")
    assert notices.ranked("latest exam")[0] == notices.ranked("最新考试")[0] == notices.ranked("今天的考试")[0] == "new"


def test_sorting_by_date_puts_undated_pages_last(notices):
    assert notices.ranked("exam", sort="date", limit=50) == ["new", *(f"old{n}" for n in range(40)), "undated"]


@pytest.mark.parametrize(
    "options",
    [
        {"q": "exam"},
        {"q": "latest exam"},
        {"q": "exam room1 room2 考试 absent"},
        {"q": "exam", "ranker": "cosine"},
        {"q": "exam", "sort": "date"},
    ],
)
def test_paging_is_stable_and_the_total_is_true(notices, options):
    whole = notices.search(limit=100, **options)
    paged = [hit for offset in range(0, 49, 7) for hit in notices.search(limit=7, offset=offset, **options)["hits"]]
    assert paged == whole["hits"]
    assert len({hit["url"] for hit in paged}) == whole["total"] == notices.search(limit=0, **options)["total"]
    assert [hit["score"] for hit in paged] == sorted((hit["score"] for hit in paged), reverse=True)


def test_a_common_word_is_ranked_in_two_steps_with_the_same_promises(site_of):
    site = site_of({f"p{n}": f"comet {'dust ' * (n % 50)} n{n}" for n in range(700)} | {"best": {"title": "Comet"}})
    assert site.search("comet")["total"] == 701
    paged = [name for offset in (0, 20, 40) for name in site.ranked("comet", limit=20, offset=offset)]
    assert paged == site.ranked("comet", limit=60)
    assert (paged[0], len(set(paged))) == ("best", 60)


def test_the_parts_of_a_score_add_up(notices):
    for hit in notices.search("latest exam 考试 room3", explain=1, limit=50)["hits"]:
        assert sum(hit["explanation"].values()) == pytest.approx(hit["score"], abs=0.01)
    assert {"words", "freshness"} <= notices.search("latest exam", explain=1)["hits"][0]["explanation"].keys()
    assert notices.search("exam")["hits"][0]["explanation"] is None


def test_cosine_and_jaccard_score_as_the_textbook_does(site_of):
    site = site_of({"1": "red comet", "2": "red comet tail dust"})
    assert [hit["score"] for hit in site.search("red comet", ranker="jaccard")["hits"]] == [1, 0.5]
    assert [hit["score"] for hit in site.search("red comet", ranker="cosine")["hits"]] == pytest.approx([1, 0.5**0.5])


def test_pinned_pages_come_first_even_without_the_words(site_of):
    settings = '[[search.pin]]\nquery = "Fees"\nurls = ["https://example.org/pay", "https://example.org/gone"]'
    site = site_of(
        {"fees": "fees", "pay": "how to pay", "help": "help", "secret": {"text": "x", "private": True}}, settings
    )
    assert [(hit["url"], hit["pinned"]) for hit in site.search("ＦＥＥＳ")["hits"]] == [
        (site.url("pay"), True),
        (site.url("fees"), False),
    ]
    curation = Curation(site.db, site.config)
    pin = curation.add_pin("fees", [site.url("help"), site.url("secret")])
    assert (site.ranked("fees"), site.search("fees")["total"]) == (["help", "pay", "fees"], 3)
    curation.remove(pin)
    assert site.ranked("fees") == ["pay", "fees"]


def test_similar_pages_share_telling_words(site_of):
    site = site_of(
        {"a": "comet tail dust ice orbit", "b": "the ice and dust of a comet", "c": "an orbit", "d": "exam fees"}
    )
    assert [hit["url"] for hit in site.get("similar", id=site.id("a"))["hits"]] == [site.url("b"), site.url("c")]
    site.get("similar", 404, id=999)
