"""Small sites on loopback, and the commands that a user runs against them."""

import itertools
import json
import random
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

_addresses = (f"127.4.{block}.{number}" for block in range(250) for number in range(1, 250))
_WORDS = [
    a + b + c for a in ("ka", "lo", "mi", "nu", "pe", "ro") for b in "bdfgmnrst" for c in ("an", "el", "ix", "or")
]


def prose(seed):
    return " ".join(random.Random(str(seed)).choices(_WORDS, k=60))


def page(title, *links, head="", text=None):
    anchors = "".join(f'<li><a href="{link}">more</a></li>' for link in links)
    body = prose(title) if text is None else text
    return f"<!doctype html><head><title>{title}</title>{head}</head><article><p>{body}</p></article><ul>{anchors}</ul>"


def redirect(location, status=302, **headers):
    return status, {"Location": location, **headers}, ""


class Site:
    """`routes` maps a path to a body, a status, (status, headers, body), or a function of the request. "*" is the rest."""

    def __init__(self, routes=None):
        self.routes, self.log = routes or {}, []
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                request = SimpleNamespace(path=self.path, headers=self.headers, at=time.monotonic())
                site.log.append(request)
                reply = site.routes.get(self.path, site.routes.get("*", 404))
                reply = reply(request) if callable(reply) else reply
                reply = (reply, {}, "") if isinstance(reply, int) else reply
                request.status, headers, body = reply if isinstance(reply, tuple) else (200, {}, reply)
                body = body.encode() if isinstance(body, str) else body
                self.send_response(request.status)
                for name, value in {"Content-Type": "text/html; charset=utf-8", **headers}.items():
                    self.send_header(name, value)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer((next(_addresses), 0), Handler)
        self._server.handle_error = lambda *arguments: None
        self.name = "{}:{}".format(*self._server.server_address)
        self.url = f"http://{self.name}"
        threading.Thread(target=self._server.serve_forever, args=(0.2,), daemon=True).start()

    @property
    def paths(self):
        """Those requested, bar the ones that a crawler asks every site for."""
        usual = ("/robots.txt", "/sitemap.xml")
        return [each.path for each in self.log if each.path not in usual and "no-such-page" not in each.path]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class User:
    """Runs commands in one folder."""

    def __init__(self, folder):
        self.folder = folder

    def run(self, *arguments, code=0):
        command = ["zhuwang", *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=150)
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def start(self, *arguments):
        command = ["zhuwang", *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def crawl(self, *arguments, code=0):
        return self.run("crawl", "--delay", 0, *arguments, code=code).stderr

    def export(self):
        return {row["url"]: row for row in map(json.loads, self.run("export").stdout.splitlines())}

    def search(self, query):
        return [hit["url"] for hit in json.loads(self.run("search", query, "--json").stdout)["hits"]]

    def why(self, url):
        return self.run("why", url).stdout


def paths_of(site, urls):
    return {url.removeprefix(site.url) for url in urls if url.startswith(f"{site.url}/")}


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
    return result


def gaps(requests):
    return [later.at - earlier.at for earlier, later in itertools.pairwise(requests)]
