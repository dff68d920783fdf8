import pytest

MENU = "<div><a href=/>Home</a> <a href=/s>Search</a> <a href=/m>Members</a></div>"
SIGNATURE = "My bicycle is a blue one from the harbour market, and I ride it along the river in every season."
# How a forum frames a thread, and each post in it.
LAYOUTS = {
    "numbered ids": (
        "{}",
        "<div><div>{time}</div><a href=/u>user{n}</a><div>Posts: 1{n}</div>"
        "<div id=post_message_{n}>{post}</div><div>__________<br>{signature}</div></div>",
    ),
    "unnamed cells": (
        "<table>{}</table>",
        "<tr><td width=150>user{n}<br>Posts: 1{n}<td>{time}<tr><td colspan=2>{post}<br>__________<br>{signature}",
    ),
    "signatures set like posts": (
        "<div class=forum>{}</div>",
        "<div class=entry><a href=/u>user{n}</a><p>{time}</p><div class=post-text>{post}</div>"
        "<div class=signature><div class=post-text>{signature}</div></div></div>",
    ),
}
REPLIES = ["Same here", "Try a ferry", "That did it", "Which one"]


def thread(layout, posts, title="Which bridge is open?"):
    frame, post = LAYOUTS[layout]
    written = [
        post.format(n=n, time=f"2024-03-0{n + 1} 10:00", post=text, signature=SIGNATURE) for n, text in enumerate(posts)
    ]
    return f"<title>{title} - Town</title>{MENU}<h1>{title}</h1>{frame.format(''.join(written))}"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_short_replies_are_kept_and_long_signatures_are_not(read, english, layout):
    posts = [english(), *REPLIES]
    page = read(thread(layout, posts))
    assert page.text.split("\n") == ["Which bridge is open?", *posts]
    assert SIGNATURE in page.side_text
    assert page.published.startswith("2024-03-01")


@pytest.mark.parametrize("layout", ["numbered ids", "signatures set like posts"])
def test_a_question_with_no_reply_comes_without_its_frame(read, english, layout):
    post = english()
    assert read(thread(layout, [post])).text.split("\n") == ["Which bridge is open?", post]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_post_is_lost_once_a_forum_is_read_by_template(read, english, layout):
    for number, replies in enumerate([2, 3, 4, 2, 0, 4, 1, 0]):
        posts = [english(), *REPLIES[:replies]]
        page = read(thread(layout, posts, f"Which bridge is open on day {number}?"), f"http://site.test/{number}")
        assert set(posts) <= set(page.text.split("\n"))
    assert read.by_template


def test_a_thread_for_readers_without_scripts_is_read(read, english):
    post = english()
    page = read(
        "<title>Ferry times</title><div id=app><noscript><p>Please turn on JavaScript.</p></noscript>"
        f"<noscript><h1>Ferry times</h1><article><p>{post}</article></noscript></div>"
    )
    assert post in page.text and "JavaScript" not in page.text + page.side_text


def test_a_report_on_a_conference_is_no_thread(read, chinese):
    text = [chinese() for _ in range(3)]
    comments = "".join(f"<p>2024-03-0{n} 10:00</p><div class=words>{chinese()}</div>" for n in (6, 7, 8))
    page = read(
        f"<title>我校举办青年学者论坛_新闻网</title><h1>我校举办青年学者论坛</h1><p>2024-03-05</p>"
        f"<div><p>{'<p>'.join(text)}</div><div class=comments>{comments}</div>",
        "http://site.test/news/young-scholars-forum-opens",
    )
    assert page.text.split("\n") == text


@pytest.mark.parametrize("name", ["overflow-hidden", "field-label-hidden", "hidden-print"])
def test_a_style_named_hidden_hides_no_text(read, english, name):
    text = [f"{english()} {english()}" for _ in range(4)]
    blocks = "".join(f"<div class={name}><p>{line}</div>" for line in text)
    assert read(f"<title>Bridges</title>{MENU}<div><h1>Bridges</h1>{blocks}</div>").text.split("\n")[-4:] == text


def test_a_short_reply_that_is_not_told_as_a_post_stays_findable(read, english):
    reply = "<div><a href=/u>al</a> <a href=/1>2 days ago</a></div><div>Same here</div><div><a href=/r>reply</a></div>"
    page = read(f"<title>Bridges</title><div><h1>Bridges</h1><p>{english()}<p>{english()}</div><div>{reply}</div>")
    assert "Same here" in page.text + page.side_text
