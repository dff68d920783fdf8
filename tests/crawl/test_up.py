import json
import signal
import time
from datetime import UTC, datetime

from try_demo import try_demo
from websites import Site, eventually, page

from crawler_project.crawl.jobs import Cron
from crawler_project.crawl.runs import recent_runs
from crawler_project.store.database import open_database


def test_the_demo_is_crawled_and_searched_in_both_languages():
    try_demo("zhuwang")


def test_a_job_that_was_missed_many_times_is_made_up_once_after_the_first_crawl(user):
    site = Site({"/": page("home")})
    settings = f'seeds = ["{site.url}"]\ndelay = 0\n[[job]]\nname = "yearly"\ncron = "0 0 1 1 *"\nrecrawl = "all"'
    (user.folder / "zhuwang.toml").write_text(settings)
    db = open_database(user.folder / "zhuwang-data")
    db.remember("job yearly", time.time() - 3 * 366 * 86400)
    up = user.start("up", "--port", 0)
    eventually(lambda: db.recall("job yearly") > time.time() - 600)
    up.send_signal(signal.SIGTERM)
    assert "Traceback" not in up.communicate(timeout=60)[1]
    job, first = json.loads(user.run("status", "--runs", "--json").stdout)
    assert (first["job"], job["job"], job["state"]) == ("", "yearly", "finished")
    assert job["started_at"] >= first["ended_at"]
    assert site.paths == ["/", "/"]


def test_a_job_runs_when_its_time_comes(user):
    site = Site({"/": page("home")})
    (user.folder / "zhuwang.toml").write_text('delay = 0\n[[job]]\nname = "often"\ncron = "*/2 * * * * *"')
    db = open_database(user.folder / "zhuwang-data")
    up = user.start("up", site.url, "--port", 0)
    eventually(lambda: [run.state for run in recent_runs(db) if run.job == "often"].count("finished") >= 2)
    up.send_signal(signal.SIGINT)
    up.communicate(timeout=60)
    assert up.returncode == 0
    assert site.paths == ["/"]


def test_weekdays_count_from_sunday_as_in_cron():
    assert Cron("0 3 * * 0").get_next_fire_time(None, datetime(2027, 1, 5, tzinfo=UTC)).strftime("%a %H") == "Sun 03"
