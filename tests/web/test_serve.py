import asyncio
import re
import signal
import socket
import stat
import subprocess
import threading
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import jinja2.nodes
import pytest
import requests
import uvicorn
from web.serving import Server, eventually, serving

from crawler_project.config import load_config
from crawler_project.errors import BadInput, ZhuwangError
from crawler_project.reasons import Reason
from search_service import lanes
from search_service.access import ensure_token
from search_service.app import create_app
from search_service.language import CHINESE, preferred_language
from search_service.visit import templates

NGINX = """
daemon off; master_process off; pid pid; error_log stderr; events {}
http { access_log off; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  server { listen 127.0.0.1:%d; location /campus/search/ { proxy_pass %s; } } }
"""


def is_listening(port):
    with closing(socket.socket()) as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.parametrize(("ending", "code"), [(signal.SIGINT, 0), (signal.SIGKILL, -9)])
def test_workers_serve_an_empty_folder_and_none_outlives_the_command(tmp_path, ending, code):
    with serving(tmp_path, "--workers", "2") as server:
        assert server.url.startswith("http://127.0.0.1:")
        assert "Nothing has been indexed yet" in server.get("").text
        server.process.send_signal(signal.SIGSTOP)  # so that only the other worker can answer
        try:
            assert server.hits("anything") == []
        finally:
            server.process.send_signal(signal.SIGCONT)
        server.process.send_signal(ending)
        assert server.process.wait(60) == code
        eventually(lambda: not is_listening(urlsplit(server.url).port))


def test_a_port_in_use_gets_one_clear_line(server, zhuwang):
    port = urlsplit(server.url).port
    message = f"zhuwang: cannot listen on 127.0.0.1:{port}: the port is in use; choose another with --port\n"
    assert zhuwang("serve", "--port", port, code=1).stderr == message


@pytest.mark.parametrize(
    "line", ['color = "red; }"', 'public_url = "/find"', 'cors_origins = ["example.org"]', 'logo = "zhuwang.toml"']
)
def test_a_bad_setting_is_named(line):
    Path("zhuwang.toml").write_text(f"[web]\n{line}")
    with pytest.raises(BadInput, match=f"`{line.split()[0]}`"):
        create_app(load_config())


def test_the_token_is_made_once_and_only_i_can_read_it(tmp_path):
    token, file = ensure_token(tmp_path), tmp_path / "admin-token"
    assert (len(token), stat.S_IMODE(file.stat().st_mode)) == (43, 0o600)
    file.chmod(0o644)
    assert (ensure_token(tmp_path), stat.S_IMODE(file.stat().st_mode)) == (token, 0o600)
    file.write_text("\n")
    with pytest.raises(ZhuwangError, match="under 16 characters"):
        ensure_token(tmp_path)


def test_one_slow_query_holds_up_nobody_else(tmp_path, monkeypatch):
    Path("zhuwang-data").mkdir()
    app = create_app(load_config())
    search, begun, release = app.state.service.searcher.search, threading.Event(), threading.Event()

    def slow_search(asked, **options):
        if asked.q.startswith("slow"):
            begun.set()
            release.wait(120)
        return search(asked, **options)

    monkeypatch.setattr(app.state.service.searcher, "search", slow_search)
    runner = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = Server(f"http://127.0.0.1:{listener.getsockname()[1]}/", tmp_path, None)
        threads = [
            threading.Thread(target=runner.run, args=[[listener]]),
            threading.Thread(target=server.hits, args=["slow and long " * 10]),
        ]
        for thread in threads:
            thread.start()
        try:
            assert begun.wait(60)
            assert server.hits("quick") == []
            assert server.get("search", q="quick").ok
            assert threads[1].is_alive()
        finally:
            release.set()
            runner.should_exit = True
            for thread in threads:
                thread.join()


def test_short_queries_leave_the_event_loop_once_one_has_been_slow(monkeypatch):
    async def is_on_loop():
        return await running.run_light(threading.get_ident) == threading.get_ident()

    running = lanes.Lanes()
    monkeypatch.setattr(lanes, "WARINESS", 10**6)
    monkeypatch.setattr(lanes, "SLOW_SECONDS", 1000)
    assert [asyncio.run(is_on_loop()) for _ in range(2)] == [True, True]
    monkeypatch.setattr(lanes, "SLOW_SECONDS", 0.001)
    asyncio.run(running.run_light(time.sleep, 0.002))
    assert not asyncio.run(is_on_loop())


def test_it_works_under_a_sub_path_of_nginx_with_no_setting(server, program, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (tmp_path / "nginx.conf").write_text(NGINX % (port, server.url))
    base = f"http://127.0.0.1:{port}/campus/search/"
    with (
        subprocess.Popen([program("nginx"), "-p", tmp_path, "-c", "nginx.conf"]) as nginx,
        requests.Session() as visitor,
    ):
        try:
            eventually(lambda: is_listening(port))
            signed_in = visitor.post(base + "sign-in", {"token": server.token, "screen": "tuning"})
            assert (signed_in.status_code, signed_in.url) == (200, base + "admin/tuning")
            assert [cookie.path for cookie in visitor.cookies] == ["/campus/search"]
            for page in (signed_in, visitor.get(base + "search?q=observatory")):
                links = {urljoin(page.url, link) for link in re.findall(r'(?:href|src)="(?!https:)([^"]*)"', page.text)}
                assert len(links) > 10
                for link in links:
                    assert link.startswith(base)
                    assert visitor.get(link.replace("&amp;", "&")).ok, link
            described = visitor.get(base + "api/openapi.json")
            assert urljoin(described.url, described.json()["servers"][0]["url"]) == base
        finally:
            nginx.terminate()


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("zh-CN,zh;q=0.9,en;q=0.8", "zh"),
        ("zh-Hant-TW", "zh"),
        ("en;q=0.5, ZH;q=0.7", "zh"),
        ("fr,en,zh", "en"),
        ("", "en"),
    ],
)
def test_the_interface_follows_my_browsers_language(header, language):
    assert preferred_language(header) == language


def test_every_sentence_of_the_interface_has_its_chinese():
    sources = (templates.loader.get_source(templates, name)[0] for name in templates.list_templates())
    calls = (call for source in sources for call in templates.parse(source).find_all(jinja2.nodes.Call))
    texts = {getattr(call.args[0], "value", None) for call in calls if getattr(call.node, "name", "") == "t"} - {None}
    assert len(texts) > 150
    assert not (texts | {reason.value for reason in Reason}) - CHINESE.keys()
    for english, chinese in CHINESE.items():
        assert set(re.findall("{.*?}", english)) == set(re.findall("{.*?}", chinese))
