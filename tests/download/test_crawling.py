"""The same, through `zhuwang crawl`."""

import gzip
import json
import os
import subprocess
import time
from pathlib import Path

import pytest

TEXT = "<title>{0}</title><h1>{0}</h1><p>The {0} page has a paragraph that is long enough to be worth reading.</p>"
FORM = "<title>Log in</title><form method=post action=/session><input name=user><input type=password name=pass></form>"


def linking(title, *urls):
    return TEXT.format(title) + "".join(f'<a href="{url}">link</a>' for url in urls)


def exported(zhuwang):
    return {row["url"]: row for row in map(json.loads, zhuwang("export").stdout.splitlines())}


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_crawl_logs_in_keeps_its_secrets_and_stays_off_private_addresses(serve, zhuwang, monkeypatch, tmp_path):
    inside = serve({"*": TEXT.format("inside")})

    def guarded(page):
        return lambda request: (
            page if "in=1" in request.headers.get("cookie", "") else (302, {"Location": "/login"}, "")
        )

    def session(request):
        return (302, {"Location": "/", "Set-Cookie": "in=1"}, "") if request.body.endswith(b"=hunter2") else FORM

    members = serve({"/login": FORM, "/session": session, "/": guarded(linking("members", "/logout", "/login"))})
    public = serve(
        {
            "/": linking("public", f"{inside.url}/", "/away", "/locked", "/cookie", "/report.pdf"),
            "/away": (302, {"Location": f"{inside.url}/redirected"}, ""),
            "/locked": FORM,
            "/cookie": lambda request: (
                TEXT.format("cookie")
                if request.headers["cookie"]
                else (302, {"Location": "/cookie", "Set-Cookie": "a=1"}, "")
            ),
            "/report.pdf": (
                200,
                {"Content-Type": "application/pdf", "Content-Encoding": "gzip"},
                gzip.compress(bytes(2 << 20)),
            ),
        }
    )
    Path("zhuwang.toml").write_text(
        f"""delay = 0\nmax_download_mb = 1\nextractors = 1\n[site."{members.site}"]
        login = {{ url = "{members.url}/login", fields = {{ user = "me", pass = "${{SECRET}}" }} }}"""
    )
    assert "SECRET" in zhuwang("crawl", members.url, code=2).stderr
    monkeypatch.setenv("SECRET", "hunter2")
    done = zhuwang("crawl", members.url, public.url, "--scope", "web")

    pages = exported(zhuwang)
    assert set(pages) == {f"{members.url}/", *(f"{public.url}/{path}" for path in ("", "cookie", "report.pdf"))}
    assert [url for url, page in pages.items() if page.get("private")] == [f"{members.url}/"]
    assert (inside.connections, members.paths.count("/session"), "/logout" in members.paths) == (0, 1, False)
    assert "private address" in done.stderr + done.stdout
    assert "hunter2" not in done.stderr + done.stdout + json.dumps(pages)
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]


def descendants(pid):
    listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True).stdout
    parents = {int(row[0]): int(row[1]) for row in map(str.split, listing.splitlines()) if not row[2].startswith("Z")}
    found = {pid}
    while more := {child for child, parent in parents.items() if parent in found} - found:
        found |= more
    return found & parents.keys()


@pytest.mark.usefixtures("browser")
def test_a_script_site_is_crawled_and_the_browser_dies_with_the_crawl(serve, zhuwang):
    def shell(html):
        return f"<body><script>document.write({json.dumps(html)})</script>"

    def stuck(request):
        request.server.stopping.wait()

    server = serve(
        {"/": shell(linking("drawn", "/next")), "/next": "<script src=/stuck.js></script>", "/stuck.js": stuck}
    )
    Path("zhuwang.toml").write_text(
        f'delay = 0\nextractors = 1\n[site."{server.site}"]\nrender = true\nrender_wait = 0'
    )
    with subprocess.Popen(["zhuwang", "crawl", server.url]) as crawl:
        try:
            wait_for(lambda: "/stuck.js" in server.paths or crawl.poll() is not None)
            started = descendants(crawl.pid)
            commands = subprocess.run(["ps", "-o", "args=", "-p", ",".join(map(str, started))], capture_output=True)
        finally:
            os.kill(crawl.pid, 9)
    assert b"--type=renderer" in commands.stdout
    wait_for(lambda: not started & descendants(0))
    assert "long enough to be worth reading" in exported(zhuwang)[f"{server.url}/"]["text"]
