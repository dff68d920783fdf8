import pytest

ITEMS = ["Home", "Xylophone", "News", "Contact"]
LINKS = [f"<a href=/{item}>{item}</a>" for item in ITEMS]
MENUS = {
    "nav": f"<nav>{''.join(LINKS)}</nav>",
    "list": f"<ul><li>{'<li>'.join(LINKS)}</ul>",
    "line": f"<p>{' | '.join(LINKS)}</p>",
    "loose": " ".join(LINKS),
    "cells": f"<table><tr><td>{'<td>'.join(LINKS)}</table>",
    "no-links": f"<div class=topMenu><span>{'</span> <span>'.join(ITEMS)}</span></div>",
    "chosen": f"<ul><li>{LINKS[0]}<li>Xylophone<li>{LINKS[2]}<li>{LINKS[3]}</ul>",
    "headed": f"<div><h3>Xylophone</h3><ul><li>{LINKS[0]}<li>{LINKS[2]}<li>{LINKS[3]}</ul></div>",
    "select": f"<select><option>{'<option>'.join(ITEMS)}</select>",
}


@pytest.mark.parametrize("menu", MENUS)
@pytest.mark.parametrize("frame", ["{menu}{own}", "<div>{menu}<div>{own}</div>{menu}</div>"], ids=["flat", "nested"])
@pytest.mark.parametrize("is_short", [True, False], ids=["short", "long"])
def test_a_menu_word_is_on_no_page_from_the_first_on(read, english, menu, frame, is_short):
    for number in range(6):
        text = f"Room {number} is shut." if is_short else english()
        own = f"<h1>Page {number}</h1><p>{text}</p>"
        page = read(
            f"<title>Page {number}</title>" + frame.format(menu=MENUS[menu], own=own), f"http://a.test/{number}"
        )
        assert text in page.text and not page.is_listing
        assert "xylophone" not in repr(page).lower()


def site_page(title, main):
    hot = "".join(f"<li><a href=/hot{n}>What everyone is reading, number {n}</a>" for n in range(5))
    return (
        f"<title>{title} | Daily</title>{MENUS['list']}<div class=page><div class=main>{main}</div>"
        f"<div class=right><p>Daily has served the town since long ago.</p><ul>{hot}</ul></div></div>"
    )


@pytest.fixture
def layouts(english):
    def article(number, extra=""):
        paragraphs = "".join(f"<p>{english()}</p>" for _ in range(3 + number % 3))
        share = "<div class=share><a href=/x>Post it</a></div>"
        head = f"<h1>Story {number}</h1><div class=byline>By Ann Lee, 2024-03-{1 + number % 28:02}</div>"
        return site_page(f"Story {number}", f"{head}<div class=story>{paragraphs}{share}</div>{extra}")

    def thread(number):
        posts = "".join(
            f"<div class=post><div><a href=/u{n}>user{n}</a></div><div>2024-03-0{n + 1} 10:00</div>"
            f"<div class=message>{english()}</div></div>"
            for n in range(2 + number % 4)
        )
        return site_page(f"Topic {number}", f"<h1>Topic {number}</h1>{posts}")

    def index(number):
        items = "".join(f"<li><a href=/{n}>The story of the year {number}0{n} retold</a>" for n in range(12))
        return site_page(f"Archive {number}", f"<h1>Archive {number}</h1><ul class=stories>{items}</ul>")

    return article, thread, index


def test_templates_read_each_of_a_sites_layouts_as_the_full_extractor_does(read, new_reader, layouts):
    for number in range(36):
        html, url = layouts[number % 3](number), f"http://daily.test/{number}"
        learned, alone = read(html, url), new_reader()(html, url)
        for field in ("title", "text", "published", "author", "is_listing", "keywords"):
            assert getattr(learned, field) == getattr(alone, field), (number, field)
        assert learned.is_listing == (number % 3 == 2)
        assert number < 2 or "served the town" not in learned.side_text
    assert read.by_template >= 20


@pytest.fixture
def taught(read, layouts):
    for number in range(5):
        read(layouts[0](number), f"http://daily.test/{number}")
    assert read.by_template == 2
    return read


def test_a_page_whose_text_is_elsewhere_goes_back_to_the_full_extractor(taught, english):
    report = [english() for _ in range(6)]
    main = f"<h1>Report</h1><div class=story><p>A teaser.</p></div><div class=long><p>{'<p>'.join(report)}</div>"
    page = taught(site_page("Report", main), "http://daily.test/report")
    assert all(paragraph in page.text for paragraph in report)
    assert taught.by_template == 2


def test_own_text_outside_the_template_stays_findable(taught, layouts):
    page = taught(layouts[0](9, "<div class=note>Correction: the mayor is Quentin.</div>"), "http://daily.test/9")
    assert taught.by_template == 3
    assert "Quentin" in page.side_text


def test_a_redesign_is_learned_anew(taught, english):
    for number in range(6):
        text = english()
        assert text in taught(f"<nav>Menu</nav><article><p>{text}</article>", f"http://daily.test/new{number}").text
    assert taught.by_template == 5


def test_reading_a_page_again_loses_none_of_its_side_text(read, layouts):
    html = layouts[0](1, "<aside>Photograph by Quentin</aside>")
    assert all("Quentin" in read(html).side_text for _ in range(5))


def test_empty_pages_do_not_make_the_sidebar_a_body(read, english):
    for number in range(10):
        text = "" if number < 5 else english()
        page = read(f"<aside>Xylophone index</aside><div id=text><p>{text}</div>", f"http://a.test/{number}")
        assert page.text == text
    assert read.by_template == 2
