import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from web.serving import ROWS, serving

SETTINGS = """
[web]
public_url = "https://example.edu/find/"
title = "Campus <Search>"
logo = "logo.svg"
color = "#ffee00"
cors_origins = ["https://Example.edu/"]
query_log = false
"""
LOGO = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 1"><rect width="2" height="1" fill="teal"/></svg>'
FLAGS = [
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # These halve the browser's work, most of which is drawing and its own toolbar.
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-features=SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,"
    "InitialWebUI,WebUIReloadButton,RenderDocument",
]


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """At default settings. Tests that write to it use words and URLs of their own."""
    with serving(tmp_path_factory.mktemp("server"), rows=ROWS) as server:
        yield server


@pytest.fixture(scope="session")
def branded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("branded")
    (folder / "logo.svg").write_text(LOGO)
    with serving(folder, settings=SETTINGS, rows=ROWS) as server:
        yield server


# Not for the session: Playwright keeps an event loop running, which other tests' `asyncio.run` would trip over.
@pytest.fixture(scope="module")
def browser(program):
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=FLAGS)


@pytest.fixture
def open_page(browser):
    """Pages in fresh profiles. A script error or a breach of the content security policy fails the test."""
    contexts, faults = [], []

    def open_page(url, **options):
        contexts.append(browser.new_context(**{"locale": "en-US"} | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture(scope="session")
def check_page():
    """No axe-core violations, and no sideways scrolling."""
    run_axe = Axe().axe_script + '\n;axe.run({resultTypes: ["violations"]}).then((results) => results.violations)'

    def check(page):
        found = page.evaluate(run_axe)
        assert not [(page.url, rule["id"], node["html"]) for rule in found for node in rule["nodes"]]
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], page.url

    return check


@pytest.fixture(scope="module")
def website():
    """Serve HTML, or what a function returns, by path on loopback, and return the address."""
    with ExitStack() as stack:

        def start(pages):
            class Handler(BaseHTTPRequestHandler):
                def do_GET(self):
                    page = pages.get(self.path, "")
                    body = (page() if callable(page) else page).encode()
                    self.send_response(200 if body else 404)
                    self.send_header("Content-Type", "text/html; charset=utf-8")
                    self.end_headers()
                    self.wfile.write(body)

                def log_message(self, *arguments):
                    pass

            site = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            threading.Thread(target=site.serve_forever, args=(0.05,), daemon=True).start()
            stack.callback(site.shutdown)
            return f"http://127.0.0.1:{site.server_port}/"

        yield start
