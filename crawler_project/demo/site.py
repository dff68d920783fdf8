"""Serves the demo's pages on loopback."""

import threading
import tomllib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from crawler_project.store.database import open_database

_MENU = '<nav><a href="/">首页 Home</a> · <a href="/zh/">中文</a> · <a href="/en/">English</a></nav>'


def _html(title: str, language: str, body: str) -> bytes:
    return (
        f'<!doctype html><html lang="{language}"><meta charset="utf-8"><title>{escape(title)} - 蛛网小站</title>'
        '<body style="max-width:42em;margin:2em auto;padding:0 1em;font:1.1em/1.7 sans-serif">'
        f"{_MENU}<main><h1>{escape(title)}</h1>{body}</main></body></html>"
    ).encode()


def _pages() -> dict[str, bytes]:
    articles = tomllib.loads(Path(__file__).with_name("articles.toml").read_text(encoding="utf-8"))
    pages = {}
    for path, article in articles.items():
        paragraphs = "".join(f"<p>{escape(line)}</p>" for line in article["text"].splitlines())
        pages[path] = _html(article["title"], path[1:3], f"<p><time>{article['date']}</time></p>{paragraphs}")
    for folder, title in {"/": "蛛网小站 A small site about webs", "/zh/": "中文文章", "/en/": "Articles"}.items():
        listed = ((path, article["title"]) for path, article in articles.items() if path.startswith(folder))
        items = "".join(f'<li><a href="{path}">{escape(name)}</a></li>' for path, name in listed)
        pages[folder] = _html(title, folder[1:3] or "zh", f"<ul>{items}</ul>")
    return pages


@contextmanager
def demo_site(data: str) -> Iterator[str]:
    """Yield its address, which is the same each time for one data folder."""
    pages = _pages()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            body = pages.get(self.path, b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with closing(open_database(data)) as db:
        server = ThreadingHTTPServer(("127.0.0.1", db.recall("demo_port") or 0), Handler)
        db.remember("demo_port", server.server_port)
    with server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
