"""Politeness, stopping and resuming, on the synthetic web."""

import itertools
import json
import os
import pty
import signal
import subprocess
import threading
from collections import Counter

import psutil
import pytest
from synthetic_web import SyntheticWeb
from websites import Site, eventually, page

from crawler_project import control
from crawler_project.config import load_config
from crawler_project.reports.status import status
from crawler_project.store.database import open_database


def fetched(log):
    return [
        request.path + str(request.host)
        for request in log.requests()
        if request.status == 200 and "." not in request.path
    ]


def test_by_default_each_host_gets_one_request_at_a_time_half_a_second_apart(user):
    web = SyntheticWeb(hosts=12, pages=48, latency=0.05, faults=0.1)
    with web.serving() as log:
        user.run("crawl", *web.seeds)
        requests = log.requests()
    assert set(user.export()) == {web.url(number) for number in range(web.pages)}
    assert {request.status for request in requests} > {200, 404}
    for host in range(web.hosts):
        own = [request for request in requests if request.host == host]
        assert own[0].path == "/robots.txt"
        assert not any(request.path.startswith("/private") for request in own)
        assert all(later.started - earlier.ended >= 0.5 for earlier, later in itertools.pairwise(own))


def test_after_kill_9_the_same_command_resumes_with_nothing_lost_or_left_running(user):
    web = SyntheticWeb(hosts=3, pages=400, latency=0.02)
    with web.serving() as log:
        command = ("crawl", *web.seeds, "--delay", 0, "--per-host", 2, "--strategy", "opic")
        for count in (60, 200):
            crawl = user.start(*command)
            eventually(lambda count=count: len(fetched(log)) >= count)
            children = psutil.Process(crawl.pid).children(recursive=True)
            crawl.kill()
            crawl.communicate()
            assert children
            eventually(
                lambda children=children: not any(each.is_running() and each.status() != "zombie" for each in children)
            )
        user.run(*command)
        repeats = sum(count - 1 for count in Counter(fetched(log)).values())
        requests = log.requests()
    assert set(user.export()) == {web.url(number) for number in range(web.pages)}
    assert json.loads(user.run("search", "intitle:page", "--json").stdout)["total"] == web.pages
    assert repeats <= 2 * web.hosts * 8
    for request in requests:
        assert (
            sum(other.host == request.host and other.started <= request.started < other.ended for other in requests)
            <= 2
        )


@pytest.fixture
def stuck():
    """A site whose second page does not come until it is let go."""
    release = threading.Event()
    site = Site({"/": page("stuck", "/slow"), "/slow": lambda request: release.wait(120) and page("slow")})
    site.release = release.set
    yield site
    release.set()


def test_a_slow_host_stalls_no_other_a_second_crawl_is_refused_and_ctrl_c_keeps_what_was_fetched(user, stuck):
    quick = Site({"/": page("quick", *range(20)), **{f"/{number}": page(number) for number in range(20)}})
    crawl = user.start("crawl", stuck.url, quick.url, "--delay", 0)
    eventually(lambda: len(quick.paths) == 21 and "/slow" in stuck.paths)
    assert "another crawl is already running" in user.crawl(quick.url, code=1)
    crawl.send_signal(signal.SIGINT)
    summary = crawl.communicate(timeout=40)[1]
    assert crawl.returncode == 130
    assert summary.splitlines()[-2].startswith("Stopped") and "Traceback" not in summary
    assert len(user.export()) == 22
    stuck.release()
    user.crawl(stuck.url, quick.url)
    assert (len(quick.paths), len(user.export())) == (21, 23)


def test_another_process_can_pause_a_crawl_add_a_site_and_stop_it(user, stuck):
    config, added = load_config(delay=0), Site({"/": page("added")})
    control.start(config, [stuck.url])
    db = open_database(config.data)
    eventually(lambda: "/slow" in stuck.paths)
    control.pause(config)
    control.start(config, [added.url])
    eventually(lambda: len(status(db).sites) == 2)
    assert (status(db).state, added.log) == ("paused", [])
    control.resume(config)
    eventually(lambda: status(db).pages == 2)
    control.stop(config)
    eventually(lambda: status(db).run.state == "stopped")


def test_a_terminal_gets_live_progress_and_a_crawl_that_gets_nothing_says_why(user):
    site, other = Site(), Site()
    site.routes["/"] = (301, {"Location": other.url}, "")
    ours, theirs = pty.openpty()
    assert subprocess.run(["zhuwang", "crawl", site.url, "--delay", "0"], stderr=theirs).returncode == 1
    shown = os.read(ours, 1 << 16).decode()
    assert "\r0.0 pages/s, 1 waiting, 0 running, 0 done, 0 failed" in shown
    assert f"no page could be fetched: {site.url}/: redirect (to {other.url}/, which is out of scope)" in shown
