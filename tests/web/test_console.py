import html
import re
import threading
import time
from contextlib import closing

import pytest
import requests
from playwright.sync_api import expect
from web.serving import MARKUP, PHONE, eventually, serving

from crawler_project.crawl.runs import Activity, RunRecord, Worker
from crawler_project.store.database import open_database
from search_service import access

BIRDS = ["heron", "plover", "curlew", "godwit", "avocet", "dunlin", "bittern", "snipe"]


def document(title, text, links=()):
    anchors = "".join(f'<a href="{html.escape(link)}">more</a> ' for link in links)
    return f"<!doctype html><title>{html.escape(title)}</title><main><p>{html.escape(text)}</p>{anchors}</main>"


@pytest.fixture
def console(open_page):
    def sign_in(server, screen="", **options):
        page = open_page(f"{server.url}admin{screen}", **options)
        page.locator("[type=password]").fill(server.token)
        page.keyboard.press("Enter")
        page.wait_for_selector(".tabs")
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    return sign_in


def figure(page, name):
    return page.locator(".figures div", has_text=name).locator("dd")


def go(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def test_i_add_a_site_and_watch_its_pages_become_searchable(tmp_path, website, console, open_page, check_page):
    release = threading.Event()
    pages = {f"/{bird}": document(bird, f"The {bird} lives by the water. " * 9) for bird in BIRDS}
    pages["/"] = document(
        "Marsh", "Birds of the marsh.", [*BIRDS, "slow", "lost", "hostile", "javascript:window.ran=1"]
    )
    pages["/slow"] = lambda: release.wait(100) and document("Tortoise", "The tortoise came last.")
    pages["/hostile"] = document(f"Hostile {MARKUP}", f"A hostile page says {MARKUP} and goes on.")
    site = website(pages)
    with serving(tmp_path, settings="delay = 0\nper_host = 4") as server:
        page = console(server)
        page.get_by_label("Add a site").fill(site.removeprefix("http://"))
        press(page, "Add and crawl")
        expect(figure(page, "Stored pages")).to_have_text("10")
        expect(figure(page, "Running")).to_have_text("1")
        expect(figure(page, "Failed")).to_have_text("1")
        expect(page.get_by_role("group", name="Latest errors")).to_contain_text("/lost")
        expect(page.locator(".chart polyline")).to_be_attached()
        check_page(page)

        eventually(lambda: server.urls("hostile") and server.urls("heron") == [site + "heron"])
        visitor = open_page(server.url + "search?q=hostile")
        expect(visitor.locator(".notice")).to_contain_text("still filling")
        expect(visitor.locator(".hits h2")).to_have_text(f"Hostile {MARKUP}")
        expect(visitor.locator(".snippet")).to_contain_text(MARKUP)
        assert visitor.locator("main img, main script, main b").count() == 0
        visitor.get_by_role("link", name="Cached").click()
        expect(visitor.locator(".copy")).to_contain_text(MARKUP)
        assert not visitor.evaluate("window.ran")

        press(page, "Pause")
        expect(page.locator(".state")).to_have_text("Paused")
        press(page, "Resume")
        expect(page.locator(".state")).to_have_text("Crawling")
        press(page, "Stop")
        expect(page.locator(".state")).to_have_text("Idle")
        release.set()
        server.admin("POST", "crawls/pause", 409)

        go(page, "Dead links")
        expect(page.locator("tbody tr")).to_have_text(re.compile(rf"{site}lost\s+404 not found\s+{site}"))
        go(page, "Documents")
        expect(page.locator("tbody")).to_contain_text(MARKUP)
        assert page.locator("main img, main script, main b").count() == 0
        page.locator("tr", has_text="/heron").get_by_role("button", name="Block").click()
        eventually(lambda: not server.urls("heron"))

        for bird in BIRDS[2:]:
            del pages[f"/{bird}"]
        go(page, "Crawl")
        press(page, "Revisit everything")
        page.get_by_role("link", name="6 removals wait").click()
        page.get_by_label("Why is this URL not in the results?").fill(site + "heron")
        press(page, "Explain")
        expect(page.get_by_role("status")).to_contain_text("It is not in the results: blocked by the owner")
        check_page(page)
        assert server.urls("snipe")
        press(page, "Remove 6 pages")
        eventually(lambda: not server.urls("snipe") and server.urls("tortoise"))
        assert not server.urls("heron")
        go(page, "Jobs")
        expect(page.locator("#live .badge")).to_have_text(["Finished", "Stopped"])


def test_i_add_edit_and_delete_a_document_and_a_mistake_loses_nothing(server, console):
    page = console(server, "/document")
    page.get_by_label("URL").fill("docs.example.edu/axolotl")
    page.get_by_label("Title").fill("Axolotl")
    page.get_by_label("Text").fill("First line\n</textarea>second line")
    page.get_by_label("Published").fill("whenever")
    page.get_by_label("Who can find it").select_option("Only with the token")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("published")
    page.get_by_label("Published").fill("2024/3/5")
    press(page, "Save")
    page.locator("tr", has_text="Axolotl").get_by_role("link", name="Edit").click()
    page.get_by_label("Title").fill("Salamander")
    press(page, "Save")
    expect(page.get_by_role("status")).to_have_text("The document was saved.")
    (hit,) = eventually(lambda: server.hits("salamander", owner=True))
    assert (hit["published"], hit["private"]) == ("2024-03-05", True)
    assert server.admin("GET", "documents", url=hit["url"])["text"] == "First line\n</textarea>second line"
    page.locator("tr", has_text="Salamander").get_by_role("button", name="Delete").click()
    eventually(lambda: not server.hits("salamander", owner=True))


def test_my_synonyms_pins_and_categories_change_the_results(server, console):
    page = console(server, "/tuning")
    page.get_by_label("Words that find each other").fill("stargazing，observatory")
    press(page, "Add synonyms")
    page.get_by_label("Query", exact=True).fill("conference")
    page.get_by_label("Stored pages to put first").fill("https://www.example.edu/meeting")
    press(page, "Pin")
    page.get_by_label("Name").fill("Events")
    page.get_by_label("URL patterns").fill("/meeting")
    press(page, "Add the category")
    expect(page.get_by_role("button", name="Remove")).to_have_count(3)
    assert [hit["title"] for hit in server.hits("stargazing")] == ["Observatory log"]
    eventually(lambda: [(hit["pinned"], hit["category"]) for hit in server.hits("conference")] == [(True, "Events")])
    for left in (2, 1, 0):
        press(page, "Remove")
        expect(page.get_by_role("button", name="Remove")).to_have_count(left)
    assert not server.hits("stargazing")


def test_every_screen_is_accessible_in_chinese_on_a_phone_and_workers_are_listed(branded, console, check_page):
    with closing(open_database(branded.data)) as db:
        RunRecord(db, "nightly", False).end(
            "finished", "", Activity(workers=[Worker("node-2", 1234, 5.5, time.time())])
        )
    page = console(branded, locale="zh-CN", **PHONE)
    expect(page.locator("tr", has_text="node-2")).to_have_text(re.compile(r"1,234\s+5.5\s+\d+ 秒前"))
    for screen in ("", "/sites", "/dead-links", "/jobs", "/documents", "/document", "/tuning", "/index", "/queries"):
        assert page.goto(f"{branded.url}admin{screen}").ok
        check_page(page)
    press(page, "退出登录")
    expect(page).to_have_url(branded.url)
    assert page.goto(branded.url + "admin").status == 401
    check_page(page)


def test_a_form_needs_my_session_its_csrf_token_and_this_site(server):
    address = server.url + "admin/documents"
    block = {"action": "block_url", "url": "https://docs.example.edu/forged"}
    with requests.Session() as owner, requests.Session() as other:
        assert owner.post(server.url + "sign-in", {"token": "错"}).status_code == 401
        assert owner.post(address, block).status_code == 401
        signed_in = owner.post(server.url + "sign-in", {"token": server.token, "screen": "//elsewhere.example"})
        assert signed_in.url == server.url + "admin"
        cookie = signed_in.history[0].headers["set-cookie"]
        assert "HttpOnly" in cookie and "SameSite=lax" in cookie and server.token not in cookie + signed_in.text
        assert "frame-ancestors 'none'" in signed_in.headers["content-security-policy"]
        pages = (signed_in, other.post(server.url + "sign-in", {"token": server.token}))
        mine, theirs = (re.search(r'name="csrf" value="(\w+)"', page.text)[1] for page in pages)
        assert owner.post(address, block).status_code == 403
        assert owner.post(address, block | {"csrf": theirs}).status_code == 403
        assert owner.post(address, block | {"csrf": mine}, headers={"Sec-Fetch-Site": "same-site"}).status_code == 403
        assert owner.post(server.url + "api/admin/blocked", json={"url": block["url"]}).status_code == 401
        assert block["url"] not in server.admin("GET", "blocked")["urls"]
        assert owner.post(address, block | {"csrf": mine}).ok
        assert block["url"] in server.admin("GET", "blocked")["urls"]
        server.admin("POST", "documents", 409, json={"url": block["url"], "title": "Back again"})
        server.admin("DELETE", "blocked", url=block["url"])


def test_an_expired_or_altered_session_opens_nothing(server, monkeypatch):
    def status(session):
        return server.get("admin", headers={"Cookie": f"{signer.cookie_name}={session}"}).status_code

    signer = access.Access(server.data)
    assert status(signer.new_session()) == 200
    monkeypatch.setattr(access, "SESSION_SECONDS", -1)
    assert status(signer.new_session()) == status("9" + signer.new_session()[1:]) == status("é.é") == 401
