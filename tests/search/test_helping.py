import pytest

from crawler_project.index.follower import catch_up

PAGES = {
    "library": {"title": "图书馆开放时间", "text": "图书馆每天开放，提交申请材料即可"},
    "rules": {"title": "北京大学图书馆借阅规则", "text": "借阅须知"},
    "bank": {"title": "銀行帳戶", "text": "乾隆年间的经典", "keywords": ["理财"]},
    "pivot": {"title": "数据透视表", "text": "标题"},
    "python": {"title": "Python tutorial", "text": "An algorithm for dictionaries"},
    "guide": {"title": "Guide to Python packaging", "text": "python"},
}


@pytest.fixture(scope="module")
def site(site_of):
    return site_of(PAGES)


@pytest.mark.parametrize(
    ("typed", "completion"),
    [
        ("图书", "图书馆开放时间"),
        ("圖書", "图书馆"),
        ("tushuguan", "图书馆"),
        ("tu'shu g", "图书馆"),
        ("tsg", "图书馆"),
        ("图书guan", "图书馆"),
        ("bjdx", "北京大学图书馆借阅规则"),
        ("yinhang", "銀行帳戶"),
        ("lic", "理财"),
        ("PYTH", "Python tutorial"),
        ("python pack", "python packaging"),
    ],
)
def test_completions_come_from_titles_keywords_and_pinyin(site, typed, completion):
    assert completion in site.suggest(typed)


def test_nothing_is_completed_that_would_find_nothing(site):
    assert site.suggest("tsx") == site.suggest("algorithm pack") == site.suggest(" ") == []


def test_a_deleted_page_is_no_longer_suggested(site_of):
    site = site_of(PAGES)
    site.pages.delete(site.id("python"))
    catch_up(site.config)
    assert site.suggest("tutor") == site.suggest("python t") == []
    assert site.search("tutorail")["correction"] is None


@pytest.mark.parametrize(
    ("query", "correction"),
    [
        ("pyhton", "python"),
        ("ypthon tutorial", "python tutorial"),
        ("algoritm dictionnaires site:example.org", "algorithm dictionaries site:example.org"),
        ("图书管", "图书馆"),
        ("图书管开放时间", "图书馆开放时间"),
        ("申请才料", "申请材料"),
        ("借阅须之", "借阅须知"),
        ("数据透视标", "数据透视表"),
        ("shujutoushibiao", "数据透视表"),
        ("景点", "经典"),
        ("钱龙", "乾隆"),
        ("tushuguan", "图书馆"),
        ("python", None),
        ("tutorials", None),
        ("图书馆借阅", None),
        ("qwertyuiop", None),
    ],
)
def test_did_you_mean_draws_on_the_words_of_the_index(site, query, correction):
    assert site.search(query)["correction"] == correction


def test_related_searches_narrow_the_query(site):
    for query, expected in (("图书馆", "图书馆 借阅"), ("python", "python tutorial")):
        related = site.search(query, related=1)["related"]
        assert expected in related
        assert all(site.search(each)["total"] for each in related)
