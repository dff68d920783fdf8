import re

from playwright.sync_api import expect
from web.serving import PHONE, eventually


def titles(page):
    return page.locator(".hits h2").all_inner_texts()


def test_i_type_pick_a_suggestion_and_go_to_the_second_page(server, open_page, check_page):
    page = open_page(server.url)
    page.keyboard.type("libr")
    expect(page.get_by_role("option").first).to_contain_text(re.compile("library", re.I))
    check_page(page)
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("combobox")).to_have_value(page.get_by_role("option", selected=True).inner_text())
    page.keyboard.press("Escape")
    expect(page.get_by_role("combobox")).to_have_value("libr")
    page.keyboard.type("ary")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(re.compile(r"24 results\s+\(\d+ ms\)"))
    first = titles(page)
    expect(page.locator(".snippet mark").first).to_have_text("library")
    page.get_by_role("link", name="Next").click()
    expect(page).to_have_url(server.url + "search?q=library&page=2")
    assert len({*first, *titles(page)}) == 20
    check_page(page)


def test_facets_dates_and_order_stay_in_the_address_and_need_no_javascript(server, open_page):
    page = open_page(server.url, java_script_enabled=False)
    page.get_by_role("searchbox").fill("library")
    page.get_by_role("button", name="Search").click()
    page.get_by_role("link", name="lib.example.edu 16").click()
    page.get_by_role("link", name="PDF 4").click()
    page.get_by_role("link", name="Newest").click()
    page.get_by_text("Choose dates").click()
    page.get_by_label("From").fill("2023-06-01")
    page.get_by_role("button", name="Apply").click()
    expect(page).to_have_url(re.compile("site=lib.example.edu&filetype=pdf&sort=date&after=2023-06-01"))
    assert page.locator(".hits time").all_inner_texts() == ["2024-09-05", "2024-05-05", "2023-09-05"]
    page.get_by_role("link", name="File type: PDF").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("13 results")


def test_enter_while_composing_commits_the_text_and_submits_nothing(server, open_page):
    page = open_page(server.url, locale="zh-CN")
    box = page.get_by_role("combobox")
    expect(box).to_be_focused()
    page.evaluate("addEventListener('submit', (event) => (window.submitted ||= !event.defaultPrevented))")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    input_method = page.context.new_cdp_session(page)
    input_method.send("Input.imeSetComposition", {"text": "tu'shu", "selectionStart": 6, "selectionEnd": 6})
    page.keyboard.press("Enter")
    input_method.send("Input.insertText", {"text": "图书"})
    expect(page.get_by_role("option").first).to_contain_text("图书馆")
    expect(box).to_have_value("图书")
    # Safari sends the key after the composition has ended.
    input_method.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "ArrowDown", "windowsVirtualKeyCode": 229}
    )
    input_method.send(
        "Input.dispatchKeyEvent", {"type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 229}
    )
    expect(box).to_have_value("图书")
    assert not page.evaluate("window.submitted")
    assert asked == [server.url + "api/suggest?q=%E5%9B%BE%E4%B9%A6"]
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text("2 条结果")
    assert {"图书", "圖書"} <= set(page.locator("mark").all_inner_texts())


def test_it_works_on_a_small_phone_in_chinese_and_in_the_dark(server, open_page, check_page):
    page = open_page(server.url + "search?q=library", locale="zh-CN", color_scheme="dark", **PHONE)
    check_page(page)
    expect(page.get_by_role("link", name="PDF 6")).to_be_hidden()
    page.get_by_text("筛选", exact=True).tap()
    page.get_by_role("link", name="PDF 6").tap()
    expect(page.get_by_role("heading", level=1)).to_contain_text("6 条结果")
    page.goto(server.url + "search?q=hostile")
    check_page(page)


def test_my_language_and_theme_are_remembered(server, open_page):
    page = open_page(server.url + "search?q=library")
    page.get_by_role("link", name="中文").click()
    page.get_by_role("link", name="深色").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("24 条结果")
    page.goto(server.url)
    expect(page.get_by_role("heading")).to_have_text("蛛网")
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 23, 28)")


def test_a_result_leads_to_its_cached_text_its_duplicates_and_similar_pages(server, open_page, check_page):
    page = open_page(server.url + "search?q=observatory")
    shown = page.locator("cite").inner_text()
    page.get_by_role("link", name="1 duplicate").click()
    expect(page.locator("cite")).not_to_have_text(shown)
    page.get_by_role("link", name="Cached").click()
    expect(page.locator(".copy mark")).to_have_count(40)
    check_page(page)
    page.goto(server.url + "search?q=rare+maps")
    page.get_by_role("link", name="Similar").first.click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Pages like “Library notice")
    assert "rare maps" in titles(page)[0]


def test_a_typo_an_empty_query_and_a_wrong_address_each_get_help(server, open_page, check_page):
    page = open_page(server.url + "search?q=observatroy")
    expect(page.get_by_role("heading", level=1)).to_have_text("No results for “observatroy”")
    check_page(page)
    page.get_by_role("link", name="observatory", exact=True).click()
    expect(page.locator(".hits h2")).to_have_text("Observatory log")
    for path, heading in (("search?q=+", "What are you looking for?"), ("a/b/c", "Page not found")):
        page.goto(server.url + path)
        expect(page.get_by_role("heading", level=1)).to_have_text(heading)
        expect(page.locator(".box")).to_have_css("display", "flex")  # the styles are found from any depth


def test_a_click_goes_straight_to_the_page_and_is_counted(server, open_page):
    page = open_page(server.url + "search?q=李华")
    page.route("https://www.example.edu/**", lambda route: route.fulfill(body="arrived"))
    page.locator(".hits h2 a").click()
    expect(page.locator("body")).to_have_text("arrived")
    counted = {"url": page.url, "clicks": 1}
    eventually(lambda: page.wait_for_timeout(1) or counted in server.admin("GET", "queries")["clicked"])


def test_my_name_logo_and_colour_are_used_and_stay_legible(branded, open_page, check_page):
    page = open_page(branded.url + "find/search?q=library&filetype=html")
    expect(page).to_have_title("library – Campus <Search>")
    assert page.locator(".brand img").evaluate("logo => logo.naturalWidth / logo.naturalHeight") == 2
    assert page.evaluate("getComputedStyle(document.body).getPropertyValue('--brand')") == "#ffee00"
    check_page(page)


def test_one_script_tag_puts_search_on_my_own_site(server, open_page, website, check_page):
    tag = f'<script src="{server.url}widget.js" async></script>'
    site = website({"/": f'<!doctype html><html lang="en"><title>Mine</title><main><h1>Mine</h1>{tag}</main>'})
    page = open_page(site)
    page.get_by_role("searchbox").fill("hostile")
    check_page(page)
    page.keyboard.press("Enter")
    frame = page.frame_locator("iframe")
    expect(frame.locator(".hits h2")).to_contain_text("<script>window.ran=1</script>")
    assert not any(each.evaluate("window.ran") for each in page.frames)
    frame.get_by_role("combobox").fill("library")
    frame.get_by_role("combobox").press("Enter")
    frame.get_by_role("link", name="Next").click()
    expect(frame.locator("[aria-current=page]")).to_have_text("2")
    frame.get_by_role("link", name="Cached").first.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
