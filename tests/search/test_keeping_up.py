import json
import random
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from crawler_project.cli.main import main
from crawler_project.index.follower import catch_up, following, rebuild, request_rebuild
from crawler_project.index.layout import Generation
from crawler_project.index.writer import Writer
from crawler_project.search.model import Request
from crawler_project.search.searcher import Searcher


def edition(number, count=30):
    return {f"p{n}": f"comet edition{number} page{n} 彗星" for n in range(count)}


def test_a_follower_makes_changes_searchable_and_shares_the_work(site_of, eventually):
    site = site_of({})
    with following(site.config):
        site.store({"a": "comet", "b": "comet dust"})
        eventually(lambda: site.found("comet") == {"a", "b"})
        site.add({"a": "meteor"})  # the follower holds the writer lock, so this waits for it
        assert site.found("meteor") == {"a"}
        first = Generation.current(site.db).folder
        request_rebuild(site.config)
        eventually(lambda: not site.searcher.status().rebuilding and not first.exists())
        shutil.rmtree(first.parent, ignore_errors=True)
        site.store({"c": "comet tail"})
        eventually(lambda: site.found("comet") == {"b", "c"})
        site.pages.delete(site.id("b"))
    assert (site.search("comet")["total"], site.searcher.status().waiting) == (1, 0)


@pytest.mark.parametrize("commits", [[5, 5, 5], [1, 5, 5, 5, 5, 5], [1, 1, 1, 1, 1, 1, 5]])
def test_small_segments_are_merged_however_the_pages_came(site_of, commits):
    site = site_of({})
    for number, size in enumerate(commits):
        site.add({f"{number}/{n}": f"comet batch{number} page{n}" for n in range(size)})
    with closing(Writer(site.db, Generation.current(site.db))) as writer:
        writer.compact()
    assert writer.generation.segment_counts() == (1, 1)
    assert len(site.found("comet")) == sum(commits)


def test_no_search_fails_or_comes_up_short_during_rebuilds(site_of):
    site = site_of(edition(1))
    rebuilding = threading.Thread(target=lambda: [rebuild(site.config) for _ in range(4)])
    rebuilding.start()
    answers = set()
    while rebuilding.is_alive():
        answer = site.search("comet")
        answers.add((answer["total"], len(answer["hits"])))
        time.sleep(0.002)
    assert answers == {(30, 10)}
    assert sum(entry.is_dir() for entry in Path(site.config.data, "index").iterdir()) == 1


@pytest.mark.parametrize(
    "pattern", ["current", "*/cursor", "*/recipe", "*/pages/meta.json", "*/pages/*.pos", "*/links-*/*"]
)
@pytest.mark.parametrize("damage", [Path.unlink, lambda file: file.write_bytes(b"\xff" * 9)])
def test_a_damaged_index_is_rebuilt_from_the_store(site_of, capsys, pattern, damage):
    site = site_of(edition(1, 3))
    site.link({"p0": {"p1": "halley"}})
    for file in Path(site.config.data, "index").glob(pattern):
        damage(file)
    assert main(["search", "halley", "--json", "--data", site.config.data]) == 0
    assert json.loads(capsys.readouterr().out)["hits"][0]["url"] == site.url("p1")
    assert site.search('"comet edition1"')["total"] == 3


@pytest.mark.parametrize("by_follower", [True, False])
def test_damage_in_the_middle_of_a_file_is_found(site_of, eventually, by_follower):
    site = site_of(edition(1))
    damaged = Generation.current(site.db)
    with next(damaged.folder.glob("pages/*.idx")).open("r+b") as file:
        file.write(b"\x55" * 40)
    if by_follower:
        with following(site.config, finish=False):
            eventually(lambda: Generation.current(site.db).folder != damaged.folder)
    else:
        assert main(["search", "comet", "--data", site.config.data]) == 0
    assert Generation.current(site.db).folder != damaged.folder
    assert site.search("comet")["total"] == 30


def test_an_index_that_is_ahead_of_a_restored_store_is_rebuilt(site_of, tmp_path):
    site = site_of({"a": "comet"})
    with closing(sqlite3.connect(tmp_path / "backup")) as backup:
        site.db.backup(backup)
        site.add({"b": "comet lost"})
        backup.backup(site.db)
    site.add({"c": "comet new", "d": "comet newer"})
    assert (site.found("comet"), site.found("lost")) == ({"a", "c", "d"}, set())


def test_a_change_of_analyser_rebuilds_but_a_search_keeps_the_recorded_one(site_of):
    site = site_of({"a": "蛛网搜"})
    catch_up(msgspec.structs.replace(site.config, search=msgspec.structs.replace(site.config.search, words=["蛛网搜"])))
    assert main(["search", "蛛网搜", "--data", site.config.data]) == 0
    assert Generation.current(site.db).recipe.settings.analyser.own_words == ("蛛网搜",)
    assert main(["reindex", "--data", site.config.data]) == 0
    assert Generation.current(site.db).recipe.settings.analyser.own_words == ()


def test_the_index_does_not_grow_under_repeated_recrawls(site_of):
    site = site_of(edition(0, 200))
    first = site.searcher.status().bytes
    for number in range(1, 7):
        site.add(edition(number, 200 - 10 * number))  # never all of a segment, which tantivy would drop by itself
        assert site.searcher.status().bytes < 1.5 * first


KEEP_INDEXING = """
import sys
from crawler_project.config import load_config
from crawler_project.index import follower, indexer, writer
writer._MAX_UNCOMMITTED = 0
print(flush=True)
while True:
    follower.catch_up(load_config(data=sys.argv[1]))
    follower.rebuild(load_config(data=sys.argv[1]))
"""


def test_after_a_kill_at_any_moment_the_index_catches_up_to_equal_a_rebuilt_one(site_of):
    def contents():
        with closing(Searcher(site.config)) as searcher:
            answers = [searcher.search(Request(q=f"edition{number}", limit=100)) for number in range(6)]
        return [(answer.total, sorted(hit.url for hit in answer.hits)) for answer in answers]

    site, generator = site_of(edition(0, 100)), random.Random(1)
    for number in range(1, 6):
        site.store(dict(generator.sample(sorted(edition(number, 100).items()), 40)))
        site.pages.delete(generator.randint(1, 100))
        with subprocess.Popen([sys.executable, "-c", KEEP_INDEXING, site.config.data], stdout=subprocess.PIPE) as child:
            child.stdout.readline()
            time.sleep(generator.random() * 0.15)
            child.kill()
        catch_up(site.config)
        caught_up = contents()
        rebuild(site.config)
        assert caught_up == contents()
        assert sum(total for total, _ in caught_up) == site.pages.count()


def test_the_terminal_shows_results_as_plain_text(site_of, capsys):
    site = site_of({"a": {"title": "Comet \x1b[2J", "text": "a comet \x9b", "published": "2024-03-05"}})
    assert main(["search", "comet", "-hours", "--facets", "--explain", "--data", site.config.data]) == 0
    shown = capsys.readouterr().out
    assert "https://example.org/a  2024-03-05" in shown
    assert shown.replace("\n", "").isprintable()
    assert main(["search", "comet", "--data", "nowhere"]) == 1
