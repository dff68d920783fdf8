import random
from collections import Counter
from fractions import Fraction

import pytest

from crawler_project.model import Link


def random_web(seed, pages=40, hosts=1):
    chance = random.Random(seed)
    urls = [
        f"http://h{chance.choice([0, *range(hosts)]) if number >= hosts else number}.test/p{number}"
        for number in range(pages)
    ]
    # Powers of two keep shares of cash exact, so that ties are ties in floating point too.
    return {
        url: chance.sample([other for other in urls if other != url], chance.choice([0, 2, 4, 4]))
        for url in urls[hosts:]
    } | {url: chance.sample(urls[hosts:], 4) for url in urls[:hosts]}, urls[:hosts]


def reference(web, seeds, strategy):
    """The textbook algorithm, on lists. `max` keeps the first of equals."""
    waiting, order = list(seeds), []
    depth, cash, backlinks = dict.fromkeys(seeds, 0), Counter(dict.fromkeys(seeds, Fraction(1))), Counter()
    keys = {
        "bfs": lambda url: -depth[url],
        "dfs": lambda url: depth[url],
        "opic": lambda url: cash[url],
        "backlinks": lambda url: backlinks[url],
        "large-site": lambda url: (sum(other[:10] == url[:10] for other in waiting), -depth[url]),
    }
    while waiting:
        url = max(waiting, key=keys[strategy])
        waiting.remove(url)
        order.append(url)
        for link in web[url]:
            if link not in depth:
                waiting.append(link)
            depth[link] = min(depth.get(link, 999), depth[url] + 1)
            cash[link] += cash[url] / len(web[url])
            backlinks[link] += 1
    return order


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("strategy", ["bfs", "dfs", "opic", "backlinks"])
def test_each_order_is_the_textbook_one(simulate, strategy, seed):
    web, seeds = random_web(seed)
    assert simulate(web, seeds, strategy=strategy).run() == reference(web, seeds, strategy)


@pytest.mark.parametrize("strategy", ["bfs", "opic"])
def test_the_order_holds_across_hosts(simulate, strategy):
    web, seeds = random_web(7, hosts=3)
    assert simulate(web, seeds, strategy=strategy).run() == reference(web, seeds, strategy)


@pytest.mark.parametrize("seed", range(4))
def test_large_site_first_always_takes_from_a_host_with_the_most_waiting(simulate, seed):
    web, seeds = random_web(seed, hosts=3)
    order = simulate(web, seeds, strategy="large-site").run()
    assert set(order) == set(reference(web, seeds, "large-site"))
    for count, url in enumerate(order):
        known = {*seeds, *(link for fetched in order[:count] for link in web[fetched])}
        waiting = Counter(each[:10] for each in known - set(order[:count]))
        assert waiting[url[:10]] == max(waiting.values())


def test_opic_conserves_cash_through_dead_ends_errors_and_links_out_of_scope(simulate):
    web, seeds = random_web(3, hosts=2)
    web[seeds[0]] += ["http://h0.test/missing", "http://elsewhere.test/"]
    crawl = simulate(web, seeds, strategy="opic", per_host=4)
    totals = []
    crawl.run(at_once=5, after_each=lambda: totals.append(sum(crawl.column("cash").values())))
    assert totals == pytest.approx([2] * len(totals))
    assert crawl.column("cash")["http://elsewhere.test/"] == 0


def test_partial_pagerank_puts_a_page_that_many_lead_to_first(simulate):
    leaves = [f"http://a.test/leaf{number}" for number in range(100)]
    web = {"http://a.test/": leaves, "http://a.test/star": []} | {leaf: ["http://a.test/star"] for leaf in leaves}
    crawl = simulate(web, ["http://a.test/"], strategy="pagerank")
    assert crawl.run().index("http://a.test/star") < 5
    assert len(crawl.order) == 102


def test_a_page_found_deep_and_later_shallow_brings_the_pages_below_it_within_the_limit(simulate):
    paths = {"": ["a", "b"], "a": ["a2"], "a2": ["x"], "x": ["y"], "y": ["z"], "z": [], "b": ["x"]}
    web = {f"http://a.test/{path}": [f"http://a.test/{link}" for link in links] for path, links in paths.items()}
    crawl = simulate(web, ["http://a.test/"], strategy="dfs", depth=3)
    assert [url.rpartition("/")[2] for url in crawl.run()] == ["", "a", "a2", "x", "b", "y"]
    assert [crawl.column("depth")[f"http://a.test/{path}"] for path in "xyz"] == [2, 3, 4]
    assert crawl.restart(depth=4).run() == ["http://a.test/z"]


@pytest.mark.parametrize("strategy", ["bfs", "dfs", "opic", "large-site", "backlinks", "pagerank"])
def test_the_page_budget_is_exact_and_the_next_crawl_goes_on_under_another_strategy(simulate, strategy):
    web, seeds = random_web(1, hosts=2)
    crawl = simulate(web, seeds, strategy=strategy, max_pages=11, per_host=4)
    first = crawl.run(at_once=8)
    assert len(first) == 11
    rest = crawl.restart(max_pages=None, strategy="backlinks").run()
    assert sorted(first + rest) == sorted(reference(web, seeds, "bfs"))


def test_each_host_has_its_own_budget(simulate):
    web, seeds = random_web(1, hosts=2)
    assert set(Counter(url[:10] for url in simulate(web, seeds, max_pages_per_host=4).run()).values()) == {4}


def test_links_that_fit_the_topic_go_first(simulate):
    links = [Link("http://a.test/mail"), Link("http://a.test/ai-lab"), Link("http://a.test/7", "人工智能研究")]
    web = {"http://a.test/": links, "http://a.test/ai-lab": ["http://a.test/8"], "http://a.test/7": []}
    order = simulate(web, ["http://a.test/"], topic=["AI", "人工智能"]).run()
    assert [url.rpartition("/")[2] for url in order] == ["", "7", "ai-lab", "8", "mail"]
