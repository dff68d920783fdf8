"""scrapy-redis's conventions, sharing a Redis, and what is refused."""

import json
import signal
import subprocess
import threading
from pathlib import Path

import pytest
from local_fleet import LocalFleet, free_port, wait_for
from websites import Site, User, page

from crawler_project.cli.main import main
from crawler_project.fleet.messages import VERSION


@pytest.fixture
def held_open():
    """A site that keeps a crawl going until it is let go."""
    let_go = threading.Event()
    site = Site({"/": lambda request: let_go.wait(60) and page("slow")})
    site.let_go = let_go.set
    yield site
    let_go.set()
    site.close()


def test_two_crawls_share_a_redis_with_pushed_seeds_published_items_and_garbage(fleet, held_open, tmp_path):
    pushed = [Site({"/": page(f"pushed {number}")}) for number in range(3)]
    news = Site({"/": page("news")})
    redis, folders = fleet.redis, [tmp_path / name for name in ("usual", "news", "rival")]
    for folder in folders:
        folder.mkdir()
    settings = {
        "REDIS_HOST": "127.0.0.1",
        "REDIS_PORT": fleet.port,
        "REDIS_PARAMS": '{"password": "open-sesame"}',
        "REDIS_START_URLS_KEY": "my:seeds",
        "ITEM_PIPELINES": '{"scrapy_redis.pipelines.RedisPipeline": 300}',
    }
    options = [f"-s{name}={value}" for name, value in settings.items()]
    worker = fleet.start("scrapy", "crawl", "worker", *options, SCRAPY_SETTINGS_MODULE="settings.crawl")
    usual = fleet.coordinator(held_open.url, "--delay", 0, folder=folders[0])
    other = fleet.coordinator(news.url, "--delay", 0, "--name", "news", folder=folders[1])
    wait_for(lambda: held_open.paths)
    rival = fleet.coordinator(news.url, folder=folders[2])

    for key in ("worker:outcomes", *redis.keys("worker:leases:*")):
        redis.xadd(key, {"message": b"\x80\x04not msgpack"})
        redis.xadd(key, {"other": "field"})
    redis.lpush("worker:start_urls", pushed[0].url, "ftp://nowhere/", b"\xff", '{"no": "url"}')
    redis.lpush("worker:start_urls", json.dumps({"url": pushed[1].url, "meta": {"job": 1}}))
    redis.sadd("my:seeds", pushed[2].url)
    wait_for(lambda: all(site.paths for site in pushed))
    assert rival.wait(60) == 1
    assert "another coordinator is running the crawl 'zhuwang'" in rival.output
    held_open.let_go()
    assert usual.wait(60) == 0, usual.output
    assert usual.output.count("a seed in worker:start_urls is left out") == 3
    assert not redis.exists("worker:start_urls", "my:seeds")

    assert not news.log
    newsman = fleet.worker("--name", "news", "--publish-items")
    assert other.wait(60) == 0, other.output
    for process in (worker, newsman):
        process.terminate()
        assert process.wait(60) == 0, process.output
        assert "Traceback" not in process.output
    expected = {f"{site.url}/" for site in (held_open, *pushed)}
    assert set(User(folders[0]).export()) == expected
    assert {json.loads(item)["url"] for item in redis.lrange("worker:items", 0, -1)} == expected
    assert [json.loads(item)["title"] for item in redis.lrange("news:items", 0, -1)] == ["news"]


def test_over_tls_either_side_can_stop_with_a_request_under_way_and_nobody_waits(tmp_path, program, held_open):
    subject = ["-subj", "/CN=redis", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out", "crt.pem"]
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    subprocess.run([program("openssl"), "req", "-x509", *key, *subject], check=True, capture_output=True)
    Path("zhuwang.toml").write_text("delay = 0\n[fleet]\nworker_timeout = 3600\n")
    port = free_port()
    tls = f"--tls-port {port} --tls-cert-file crt.pem --tls-key-file key.pem --tls-auth-clients no"
    program("redis-server")
    with LocalFleet(tmp_path, *tls.split(), password="a/b") as fleet:
        fleet.url = f"rediss://:a%2Fb@127.0.0.1:{port}"
        untrusting = fleet.worker()
        fleet.url += f"?ssl_ca_certs={tmp_path}/crt.pem"
        worker, coordinator = fleet.worker(), fleet.coordinator(held_open.url)
        wait_for(lambda: len(held_open.paths) == 1)
        coordinator.send_signal(signal.SIGINT)
        assert coordinator.wait(60) == 130, coordinator.output
        coordinator = fleet.coordinator(held_open.url)
        wait_for(lambda: len(held_open.paths) == 2)
        worker.terminate()
        assert worker.wait(60) == 0, worker.output
        held_open.let_go()
        fleet.worker()
        assert coordinator.wait(60) == 0, coordinator.output
        assert untrusting.wait(60) == 1
        assert "certificate verify failed" in untrusting.output


def test_a_worker_of_another_version_is_refused(fleet):
    fleet.redis.set("old:coordinator", '{"version": "0.0.1 (protocol 0)"}')
    worker = fleet.worker("--name", "old")
    assert worker.wait(60) == 1
    assert worker.output == (
        f"zhuwang: the coordinator runs Zhuwang '0.0.1 (protocol 0)', and this worker {VERSION!r}:"
        " install the same on both\n"
    )


def test_an_unreachable_redis_and_a_wrong_password_are_told_in_one_line(fleet):
    port = free_port()
    coordinator = fleet.start("zhuwang", "crawl", f"127.0.0.1:{port}", "--redis", f"redis://:hush@127.0.0.1:{port}")
    worker = fleet.start("zhuwang", "worker", REDIS_URL=f"redis://:hush@127.0.0.1:{fleet.port}")
    assert coordinator.wait(60) == worker.wait(60) == 1
    assert coordinator.output.startswith(f"zhuwang: cannot use Redis at 127.0.0.1:{port}: ")
    assert coordinator.output.count("\n") == 1
    assert "hush" not in coordinator.output
    assert worker.output == f"zhuwang: Redis at 127.0.0.1:{fleet.port} refused the password\n"


@pytest.mark.parametrize("url", ["redis://:hush/1@127.0.0.1", "redis://hush:1?x@127.0.0.1", "http://:hush@127.0.0.1"])
def test_a_malformed_redis_url_is_refused_without_being_quoted(url, capsys):
    assert main(["worker", "--redis", url]) == 2
    message = capsys.readouterr().err
    assert "is not like redis://" in message
    assert "hush" not in message


def test_a_worker_can_be_told_to_exit_when_idle(fleet):
    worker = fleet.worker("--name", "nothing", "--max-idle", 1)
    assert worker.wait(60) == 0, worker.output
