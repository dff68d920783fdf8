import itertools
from collections import Counter

import networkx
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler_project.frontier.queue import MAX_LOST_LEASES
from crawler_project.frontier.states import DEFERRED, DONE, FAILED, WAITING
from crawler_project.frontier.strategies import STRATEGIES
from crawler_project.model import Kind, Page
from crawler_project.reasons import Reason
from crawler_project.store.pages import Pages

HOME = "http://a.test/"
URLS = [f"http://h{number % 2}.test/p{number}" for number in range(12)]


@settings(max_examples=40)
@given(
    links=st.lists(st.lists(st.sampled_from(URLS), max_size=4, unique=True), min_size=12, max_size=12),
    strategy=st.sampled_from(list(STRATEGIES)),
    steps=st.lists(st.sampled_from(["lease", "lease", "commit", "commit", "replay", "revoke", "die"]), max_size=14),
    depth=st.integers(1, 4),
)
def test_whatever_happens_to_its_leases_a_crawl_stores_each_page_in_reach(simulate, links, strategy, steps, depth):
    web = dict(zip(URLS, links, strict=True))
    crawl = simulate(web, URLS[:2], strategy=strategy, per_host=2, depth=depth)
    out, spent = [], []
    for step in steps:
        if step == "lease":
            out += map(crawl.outcome, crawl.frontier.lease(3))
        elif step == "commit" and out:
            spent.append(out.pop())
            crawl.frontier.commit(spent[-1:])
        elif step == "replay":
            assert crawl.frontier.commit(spent) == []
        elif step == "revoke" and out:
            spent.append(out.pop(0))
            crawl.frontier.revoke([spent[-1].token])
        elif step == "die":
            spent, out = spent + out, []
            crawl.restart()
    crawl.frontier.commit(out)
    crawl.run(at_once=3)
    depths = networkx.multi_source_dijkstra_path_length(networkx.DiGraph(web), set(URLS[:2]), cutoff=depth)
    assert {stored.page.url for stored in Pages(crawl.db)} == set(depths)
    assert depths.items() <= crawl.column("depth").items()
    counted = Counter(crawl.db.execute("SELECT host, state, reason FROM urls"))
    assert {row[:3]: row[3] for row in crawl.db.execute("SELECT * FROM tallies WHERE count")} == counted


def test_a_page_that_keeps_killing_the_crawler_is_given_up(simulate):
    crawl = simulate({HOME: [f"{HOME}fatal", f"{HOME}fine"], f"{HOME}fine": []}, [HOME])
    deaths = 0
    while crawl.frontier.next_at is not None:
        for lease in crawl.frontier.lease(1):
            if lease.url.endswith("fatal"):
                deaths += 1
                crawl.restart()
            else:
                crawl.frontier.commit([crawl.outcome(lease)])
    assert deaths == MAX_LOST_LEASES
    assert crawl.column("state") == {HOME: DONE, f"{HOME}fatal": FAILED, f"{HOME}fine": DONE}


def chain(url):
    return [f"{HOME}{int(url.removeprefix(HOME) or 0) + 1}"]


def intervals(crawl):
    return [round(later[0] - earlier[0], 3) for earlier, later in itertools.pairwise(crawl.requests)]


def test_crawl_delay_outranks_a_shorter_delay_and_outlasts_a_crash(simulate):
    crawl = simulate(chain, [HOME], robots="User-agent: *\nCrawl-delay: 7", per_host=8, max_pages=4)
    crawl.run(at_once=8)
    assert set(intervals(crawl)) == {7}
    last = crawl.now
    crawl.restart().run()
    assert crawl.requests[0][0] >= last + 7


def test_errors_and_slow_answers_lengthen_the_gap_until_the_host_is_well_again(simulate):
    answers = iter(
        [{"status": 500, "reason": Reason.server}] * 2 + [{"status": 404, "reason": Reason.gone, "seconds": 3}]
    )
    web = {HOME: [f"{HOME}{number}" for number in range(3)]}
    crawl = simulate(lambda url: web.get(url) or next(answers, []), [HOME], delay=0.5, cut_traps=False)
    crawl.run()
    assert intervals(crawl) == [0.5, 0.5, 1, 2, 3, 0.5]


def test_a_host_that_asks_for_a_long_rest_is_left_for_a_later_crawl(simulate):
    crawl = simulate({HOME: {"status": 429, "reason": Reason.busy, "retry_after": 3600}}, [HOME])
    assert crawl.run() == [HOME]
    assert crawl.column("state") == {HOME: DEFERRED}
    crawl.web = {HOME: []}
    assert crawl.restart().run() == []
    crawl.now += 3600
    assert crawl.restart().run() == [HOME]


def test_a_host_that_only_fails_does_not_keep_the_crawl_going(simulate):
    web = {HOME: [f"{HOME}{number}" for number in range(500)]}
    crawl = simulate(lambda url: web.get(url) or {"status": 502, "reason": Reason.server}, [HOME])
    assert len(crawl.run()) < 50
    assert WAITING not in crawl.column("state").values()


def test_robots_txt_is_read_again_after_a_day(simulate):
    crawl = simulate(chain, [HOME], delay=3600, max_pages=30)
    crawl.run()
    assert [url for _, url in crawl.requests].count(f"{HOME}robots.txt") == 2


def test_a_page_that_changes_is_revisited_sooner_and_one_that_does_not_later(simulate):
    def answer(url):
        text = str(crawl.now) if url.endswith("news") else "as ever"
        return [f"{HOME}news", f"{HOME}about"] if url == HOME else {"status": 200, "page": Page(url=url, text=text)}

    crawl = simulate(answer, [HOME], revisit_max_hours=100)
    visits = Counter()
    for _ in range(200):
        visits.update(crawl.restart().run())
        crawl.now += 6 * 3600
    assert visits[f"{HOME}news"] > 4 * visits[f"{HOME}about"]
    assert visits[f"{HOME}about"] >= 1200 // 102


def test_only_the_sites_that_the_user_named_may_have_private_addresses(simulate):
    crawl = simulate({HOME: ["http://b.test/", "http://a.test:81/"]}, [HOME], scope="web")
    named = {}
    while crawl.frontier.next_at is not None:
        for lease in crawl.frontier.lease(9):
            named.setdefault(lease.url.split("/")[2], set()).add(lease.named)
            assert lease.kind in (Kind.PAGE, Kind.ROBOTS, Kind.PROBE)
            crawl.frontier.commit([crawl.outcome(lease)])
    assert named == {"a.test": {True}, "b.test": {False}, "a.test:81": {False}}


def test_a_broken_site_is_not_removed_a_few_due_pages_at_a_time(simulate):
    urls = [f"{HOME}{number}" for number in range(30)]
    healthy = {HOME: urls} | {url: [] for url in urls}
    crawl = simulate(healthy, [HOME])
    crawl.run()
    for url, web, stored in ((urls[0], {}, 31), (urls[1], {}, 31), (urls[2], healthy | {urls[2]: None}, 30)):
        crawl.db.execute("UPDATE visits SET due_at = 0 WHERE id = (SELECT id FROM urls WHERE url = ?)", (url,))
        crawl.web = web
        crawl.restart().run()
        crawl.frontier.settle_removals()
        assert Pages(crawl.db).count() == stored
