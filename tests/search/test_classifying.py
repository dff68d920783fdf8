import datetime
import json

import numpy as np
import pytest

from crawler_project.cli.main import main
from crawler_project.index.follower import catch_up
from crawler_project.search.curation import Curation

STORY = " ".join(f"The observatory measured star number {n} with its old brass telescope." for n in range(40))
MIRROR = "https://mirror.example.net/stars"
RULES = """
[[search.category]]
name = "News"
urls = ["/news/"]
[[search.category]]
name = "体育"
keywords = ["足球", "Ball"]
"""


@pytest.fixture(scope="module")
def site(site_of):
    today = datetime.date.today()
    pages = {
        "sky/stars": {"text": STORY, "published": "2020-01-02"},
        MIRROR: {"text": f"{STORY} Reposted.", "published": "2020-01-02"},
        "sky/print?stars": {"text": STORY, "published": "2020-01-02"},
        "news/a": {"text": "a telescope and a ball", "published": str(today)},
        "news/b": {"text": "a new telescope", "published": str(today - datetime.timedelta(20)), "filetype": "pdf"},
        "match": "用望远镜 telescope 看足球比赛，大家都很高兴",
        "balloon": "a telescope on a balloon",
        "staff/pay": {
            "title": "Telescope salaries 薪酬标准",
            "text": "confidential telescope",
            "private": True,
            "category": "HR",
        },
    }
    return site_of(pages, RULES)


def counts(answer):
    return {name: {each["value"]: each["count"] for each in facet} for name, facet in answer["facets"].items()}


def test_facets_count_the_whole_result_after_duplicates_collapse(site):
    found = counts(site.search("telescope", facets=1, limit=1))
    assert found["site"] == {"example.org": 5}
    assert found["section"] == {"example.org/sky": 1, "example.org/news": 2, "example.org": 2}
    assert found["filetype"] == {"html": 4, "pdf": 1}
    assert found["lang"] == {"en": 4, "zh": 1}
    assert found["category"] == {"News": 2, "体育": 1}
    assert {"day": 1, "week": 1, "month": 2, "year": 2, "2020": 1}.items() <= found["date"].items()


@pytest.mark.parametrize("query", ["telescope", "reposted", "new brass telescope"])
def test_choosing_a_facet_gives_as_many_results_as_it_counted(site, query):
    for name, facet in counts(site.search(query, facets=1)).items():
        for value, count in facet.items():
            answer = site.search(query, **{name: value})
            assert answer["total"] == len(answer["hits"]) == count


def test_one_of_a_group_is_shown_with_a_way_to_the_rest(site):
    (hit,) = site.search("observatory")["hits"]
    assert (hit["url"], hit["duplicates"]) == (site.url("sky/stars"), 2)
    assert site.found("observatory", duplicates_of=hit["id"]) == {MIRROR, "sky/print?stars"}


def test_a_duplicate_stands_in_when_only_it_matches(site):
    assert site.ranked("observatory site:example.net") == site.ranked("reposted") == [MIRROR]


def test_private_pages_leave_no_trace_without_the_token(site):
    site.link({"staff/pay": {"balloon": "embezzlement"}, "balloon": {"staff/pay": "payroll"}})
    for query in (
        "confidential",
        "confidentail",
        "confid",
        "薪酬",
        "新愁标准",
        "category:HR",
        "embezzlement",
        "payroll",
    ):
        answer = site.search(query, facets=1, related=1)
        assert (answer["total"], answer["correction"], answer["related"]) == (0, None, [])
    assert "alaries" not in str(site.search("telescope", related=1))
    assert site.suggest("telescope sal") == site.suggest("xinchou") == site.suggest("薪") == site.suggest("sal") == []
    assert "staff" not in str(site.get("similar", id=site.id("balloon")))
    for route in ("similar", "cached"):
        site.get(route, 404, id=site.id("staff/pay"))
        site.get(route, id=site.id("staff/pay"), owner=True)
    assert site.ranked("confidential", owner=True) == site.ranked("payroll", owner=True) == ["staff/pay"]
    assert site.search("confidentail", owner=True)["correction"] == "confidential"
    assert "薪酬" in site.suggest("xinchou", owner=True)


def test_the_category_of_a_query_is_offered_first(site):
    answer = site.search("telescope OR 足球", facets=1)
    assert answer["facets"]["category"][0]["value"] == answer["category"] == "体育"
    assert site.search("telescope", facets=1)["category"] is None


def test_sizes_are_told_by_site_type_and_category(site):
    sizes = {name: {size.value: size.pages for size in each} for name, each in site.searcher.sizes().items()}
    assert sizes["site"] == {"example.org": 7, "mirror.example.net": 1}
    assert sizes["category"] == {"News": 2, "体育": 1, "HR": 1}


def test_rules_and_synonyms_from_the_console_apply_to_pages_already_indexed(site_of):
    site = site_of({"a": "a comet", "b": "an exam"})
    curation = Curation(site.db, site.config)
    curation.add_category("Sky", [], ["comet"])
    curation.add_synonyms(["exam", "test"])
    catch_up(site.config)
    assert [hit["category"] for hit in site.search("category:sky")["hits"]] == ["Sky"]
    assert site.ranked("tests") == ["b"]


EXAMPLES = [
    *((f"{team}赢得足球比赛冠军", "sport") for team in ("北京", "上海", "广州")),
    *((f"{team}股票基金大涨", "money") for team in ("北京", "上海", "广州")),
]


@pytest.mark.parametrize("name", ["examples.jsonl", "examples.csv"])
def test_one_command_learns_categories_from_examples(site_of, tmp_path, capsys, name):
    site = site_of({"a": "今晚的足球比赛", "b": "基金今晚跌了", "c": "unrelated"})
    lines = [json.dumps({"text": text, "label": label}) for text, label in EXAMPLES]
    lines = lines if name.endswith("l") else ["标题;分类", *map(";".join, EXAMPLES)]
    (tmp_path / name).write_text("\n".join(lines), encoding="utf-8-sig")
    assert main(["train", name, "--test", name, "--data", site.config.data]) == 0
    assert "1.0000" in capsys.readouterr().out
    assert (site.ranked("category:sport"), site.ranked("category:money")) == (["a"], ["b"])
    assert site.search("足球比赛冠军", facets=1)["category"] == "sport"
    assert all(array.size for array in np.load(f"{site.config.data}/categories.npz", allow_pickle=False).values())


@pytest.mark.parametrize(
    ("rows", "cause"), [('{"text": "a"}', "line 1"), ('{"text": "comet", "label": "x"}', "two categories")]
)
def test_unusable_examples_are_refused_with_the_cause(tmp_path, capsys, rows, cause):
    (tmp_path / "examples.jsonl").write_text(rows)
    assert main(["train", "examples.jsonl"]) == 2
    assert cause in capsys.readouterr().err


def test_a_page_that_becomes_private_takes_its_link_texts_with_it(site_of):
    site = site_of({"plans": "next year", "lab": "the laboratory"})
    site.link({"plans": {"lab": "closure"}})
    assert site.ranked("closure") == ["lab"]
    site.add({"plans": {"text": "next year", "private": True}})
    assert site.ranked("closure") == []
