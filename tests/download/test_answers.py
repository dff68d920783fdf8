"""Servers that are ordinary, sloppy, slow or hostile."""

import asyncio
import gzip
import socket
import struct
import tracemalloc
import zlib
from compression import zstd

import brotli
import pytest

from crawler_project.model import Kind
from crawler_project.reasons import Reason
from spiders.download import transport

OVERSIZED = "x-zhuwang-oversized"
COMPRESSORS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda data: brotli.compress(data, quality=2),
    "zstd": zstd.compress,
}


def raw(data):
    def route(request):
        request.wfile.write(data)

    return route


def endless(head, chunk=b"x" * 65536, pause=0):
    def route(request):
        request.wfile.write(head)
        while not request.server.stopping.wait(pause):
            request.wfile.write(chunk)

    return route


def test_the_crawler_says_who_it_is_and_sends_the_url_untouched(serve, fetcher):
    server = serve({"*": "hello"})
    answer = fetcher('contact = "张三 <me@example.org>"').get(f"{server.url}/a|b%2F%7e?q=%D6%D0&x=[1]%", {"X-A": "b"})
    assert (answer.status, answer.body, answer.headers["content-type"]) == (200, b"hello", "text/html")
    [request] = server.log
    assert (request.path, request.headers["x-a"]) == ("/a|b%2F%7e?q=%D6%D0&x=[1]%", "b")
    assert request.headers["user-agent"].startswith("zhuwang/0.")
    assert "me@example.org" in request.headers["user-agent"]


def test_a_redirect_is_not_followed_and_its_cookie_is_kept(serve, fetcher):
    server = serve({"/a": (302, {"Location": "/a", "Set-Cookie": "seen=a/b=="}, "moved")})
    client = fetcher()
    assert [client.get(f"{server.url}/a").status for _ in range(2)] == [302, 302]
    assert [request.headers["cookie"] for request in server.log] == [None, "seen=a/b=="]
    assert server.connections == 1


@pytest.mark.parametrize("encoding", COMPRESSORS)
def test_a_compressed_page_is_inflated_and_a_bomb_is_stopped_early(serve, fetcher, encoding):
    compress, label = COMPRESSORS[encoding], {"Content-Encoding": encoding}
    page = b"<p>words</p>" * 70_000
    server = serve({"/": (200, label, compress(page)), "/bomb": (200, label, compress(bytes(40 << 20)))})
    client = fetcher("max_download_mb = 1")
    assert client.get(f"{server.url}/").body == page
    tracemalloc.start()
    try:
        answer = client.get(f"{server.url}/bomb")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (answer.body, answer.headers[OVERSIZED]) == (b"", "1 MB (`max_download_mb`)")
    assert peak < 10 << 20


@pytest.mark.parametrize("length", [b"", b"Content-Length: 99999999999\r\n"])
def test_an_oversized_file_keeps_its_name(serve, fetcher, length):
    server = serve(
        {"/": endless(b"HTTP/1.1 200 OK\r\nContent-Disposition: attachment; filename=a.pdf\r\n%s\r\n" % length)}
    )
    answer = fetcher("max_download_mb = 2").get(f"{server.url}/")
    assert (answer.status, answer.body, answer.headers["content-disposition"]) == (
        200,
        b"",
        "attachment; filename=a.pdf",
    )
    assert "2 MB" in answer.headers[OVERSIZED]


def test_a_file_of_exactly_the_limit_is_read_and_a_server_cannot_call_it_oversized(serve, fetcher):
    server = serve({"/": (200, {OVERSIZED: "yes"}, b"x" * (1 << 20))})
    answer = fetcher("max_download_mb = 1").get(f"{server.url}/")
    assert len(answer.body) == 1 << 20
    assert OVERSIZED not in answer.headers


def test_large_files_wait_on_disk_until_there_is_room(serve, fetcher):
    server = serve({"*": b"x" * (4 << 20)})
    in_memory, all_here = [], asyncio.Barrier(10)

    async def room():
        await all_here.wait()
        in_memory.append(tracemalloc.get_traced_memory()[0])

    client = fetcher(room=room)
    tracemalloc.start()
    try:
        answers = client.get_all([f"{server.url}/{number}" for number in range(10)])
    finally:
        tracemalloc.stop()
    assert [len(answer.body) for answer in answers] == [4 << 20] * 10
    assert in_memory[0] < 4 << 20


def test_an_endless_robots_txt_is_cut_after_a_whole_line(serve, fetcher):
    server = serve({"*": endless(b"HTTP/1.1 200 OK\r\n\r\n", b"Disallow: /private\n" * 999)})
    body = fetcher("max_download_mb = 0.01").get(f"{server.url}/robots.txt", kind=Kind.ROBOTS).body
    assert 500 << 10 < len(body) <= 512 << 10
    assert body.endswith(b"/private\n")


@pytest.mark.parametrize(
    ("label", "start"),
    [(b"Video/MP4", b""), (b"audio/mpeg", b""), (b"text/html", b"\x89PNG\r\n"), (b"", b"\0\0\0 ftypisom")],
)
def test_films_and_pictures_are_not_downloaded(serve, fetcher, label, start):
    server = serve({"/": endless(b"HTTP/1.1 200 OK\r\nContent-Type: %s\r\n\r\n%s" % (label, start))})
    answer = fetcher().get(f"{server.url}/")
    assert len(answer.body) <= 1024
    assert OVERSIZED not in answer.headers


def test_a_pdf_labelled_as_a_picture_is_downloaded(serve, fetcher):
    pdf = b"%PDF-1.4" + bytes(9999)
    server = serve({"/": (200, {"Content-Type": "image/jpeg"}, pdf)})
    assert fetcher().get(f"{server.url}/").body == pdf


@pytest.mark.parametrize(
    "route", [endless(b"HTTP/1.1 404 No\r\n\r\n"), raw(b"HTTP/1.1 404 No\r\nContent-Length: 9\r\n\r\nx")]
)
def test_an_error_counts_whatever_its_body(serve, fetcher, route):
    answer = fetcher().get(f"{serve({'/': route}).url}/")
    assert answer.status == 404
    assert len(answer.body) <= 128 << 10


@pytest.mark.parametrize("head", [b"HTTP/1.1 200 OK\r\n\r\n", b"HTTP/1.1 200 OK\r\nX-Slow: "])
def test_a_server_that_trickles_times_out(serve, fetcher, head):
    failure = fetcher("timeout = 0.2").failure(f"{serve({'/': endless(head, b'x', 0.02)}).url}/")
    assert (failure.reason, failure.detail) == (Reason.timeout, "no whole answer in 0.2 s (`timeout`)")


def test_robots_txt_has_a_shorter_time_limit(serve, fetcher, monkeypatch):
    monkeypatch.setattr(transport, "ROBOTS_SECONDS", 0.1)
    server = serve({"*": endless(b"", b"", 0.02)})
    assert fetcher().failure(f"{server.url}/robots.txt", kind=Kind.ROBOTS).detail == "no whole answer in 0.1 s"


def reset(request):
    request.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


@pytest.mark.parametrize(
    ("route", "detail"),
    [
        (reset, "reset"),
        (raw(b""), "hung up"),
        (raw(b"SSH-2.0-OpenSSH\r\n"), "not valid HTTP"),
        (raw(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nhalf a page"), "broke off"),
        (raw(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nhalf\r\n"), "broke off"),
        (raw(b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n\x1f\x8bplain"), "not compressed"),
        (raw(b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + gzip.compress(b"ab", mtime=0)[:12]), "broke off"),
        (endless(b"HTTP/1.1 200 OK\r\n", b"A: b\r\n" * 999), "not valid HTTP"),
    ],
)
def test_a_broken_answer_is_a_failure_and_is_asked_for_once(serve, fetcher, route, detail):
    server = serve({"/": route})
    failure = fetcher().failure(f"{server.url}/")
    assert failure.reason is Reason.network
    assert detail in failure.detail
    assert len(server.log) == 1


def test_a_kept_connection_that_the_server_drops_is_replaced_after_the_delay(serve, fetcher):
    answers = iter(["first", None, "second"])
    server = serve({"/": lambda request: next(answers)})
    client = fetcher("delay = 0.2")
    assert [client.get(f"{server.url}/").body for _ in range(2)] == [b"first", b"second"]
    assert server.log[2].at - server.log[1].at >= 0.19


def test_a_malformed_chunk_fails_at_once(serve, fetcher):
    route = endless(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n", b"no length\r\n", 0.02)
    assert fetcher("timeout = 20").failure(f"{serve({'/': route}).url}/").reason is Reason.network


def test_a_request_can_be_called_off_at_the_last_moment(serve, fetcher):
    server = serve({"/": "hello"})

    def only_one(transport):
        if server.log:
            raise LookupError

    client = fetcher(before_request=only_one)
    client.get(f"{server.url}/")
    with pytest.raises(LookupError):
        client.get(f"{server.url}/")
    assert len(server.log) == 1


def test_a_closed_port_and_an_unknown_name_are_told_apart(fetcher):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        refused = fetcher().failure(f"http://127.0.0.1:{closed.getsockname()[1]}/")
    assert (refused.reason, refused.detail) == (Reason.network, "connection refused")
    assert fetcher().failure("http://nowhere.test/").reason is Reason.dns


@pytest.mark.parametrize(
    "answer",
    [
        b"HTTP/1.0 200 OK\nContent-Type: text/html\n\nhello",
        b"HTTP/1.1 200\r\n\r\nhello",
        b"HTTP/1.1 200 \xb3\xc9\xb9\xa6\r\n\r\nhello",
        b"HTTP/1.1 200 OK\r\nX-Folded: a\r\n b\r\n\r\nhello",
        b"HTTP/1.1 200 OK\r\nX-Spaced : a\r\n\r\nhello",
        b"HTTP/1.1 200 OK\r\nX Powered By: a\r\n\r\nhello",
        b"HTTP/1.1 200 OK\r\nno colon here\r\n\r\nhello",
        b"HTTP/1.1 200 OK\r\n: no name\r\n\r\nhello",
        b"HTTP/1.1 200 OK\r\nX-\xd6\xd0: a\x01b\r\n\r\nhello",
        b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Type: text/html\r\nServer: a\r\nServer: b\r\n\r\nhello",
        b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\nContent-Length: 5\r\n\r\nhello",
        b"HTTP/1.1 200 OK\r\nContent-Length: -1\r\n\r\nhello",
        b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello and more than was promised",
        b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n0\r\n\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Encoding: UTF-8\r\n\r\nhello",
        b"HTTP/1.1 200 OK\r\nContent-Encoding: x-gzip\r\n\r\n" + gzip.compress(b"hello", mtime=0),
        b"HTTP/1.1 200 OK\r\nContent-Encoding: GZIP\r\n\r\n" + gzip.compress(b"hello", mtime=0),
        b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + gzip.compress(b"hello", mtime=0) + b"\r\n<!-- 0.1 s -->",
        b"HTTP/1.1 200 OK\r\nContent-Encoding: deflate\r\n\r\n" + zlib.compress(b"hello", wbits=-15),
        b"HTTP/1.1 200 OK\r\nSet-Cookie: \xd6\xd0=\xce\xc4; =;;\r\nSet-Cookie: a=\xce\xc4\r\n\r\nhello",
        b"HTTP/1.1 200 OK\r\nContent-Security-Policy: " + b"a" * 20_000 + b"\r\n\r\nhello",
        b"HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\n\r\nhello",
        b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\nhello",
        b"HTTP/1.1 200 OK\r\nContent-Encoding: zstd\r\n\r\n" + zstd.compress(b"he") + zstd.compress(b"llo"),
        b"\r\nHTTP/1.1 200 OK\r\n\r\nhello",
    ],
    ids=lambda answer: ascii(answer[:60]),
)
def test_sloppy_answers_that_browsers_accept_are_read(serve, fetcher, answer):
    server, client = serve({"/": raw(answer)}), fetcher()
    assert [client.get(f"{server.url}/").body for _ in range(2)] == [b"hello"] * 2


@pytest.mark.parametrize("codec", ["gbk", "utf-8"])
def test_raw_chinese_bytes_in_headers_survive(serve, fetcher, codec):
    name = "通知你".encode(codec)  # in UTF-8 its last byte is Latin-1's no-break space
    head = b"HTTP/1.1 302 Found\r\nLocation: /%s\r\nContent-Disposition: attachment; filename=%s\r\n\r\n" % (name, name)
    server = serve({"/": raw(head)})
    answer = fetcher().get(f"{server.url}/")
    assert answer.headers["content-disposition"].encode("latin-1").endswith(name)
    assert answer.redirect_from(f"{server.url}/") == f"{server.url}/%{name.hex('%').upper()}"


def test_every_x_robots_tag_line_counts(serve, fetcher):
    server = serve({"/": raw(b"HTTP/1.1 200 OK\r\nX-Robots-Tag: noindex\r\nX-Robots-Tag: noarchive\r\n\r\n")})
    assert fetcher().get(f"{server.url}/").headers["x-robots-tag"].splitlines() == ["noindex", "noarchive"]
