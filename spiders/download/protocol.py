"""Makes aiohttp as forgiving as a browser, and as sparing with requests as a crawler must be.

aiohttp has no hooks for this, so this module alone touches its private names.
"""

import asyncio
import logging
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler
from aiohttp.connector import Connection
from aiohttp.http import HttpProcessingError

MAX_HEAD_BYTES = 256 << 10

# Called once connected, just before a request is written. It may raise, and then nothing is sent.
type BeforeRequest = Callable[[asyncio.BaseTransport], None]

_HEAD_END = re.compile(rb"\n\r?\n")
_NAME = rb"[\w!#$%&'*+.^`|~-]++"
_PLAIN_HEAD = re.compile(rb"HTTP/1\.[01] \d{3} [^\r\n]*+\r\n(?:%s:[^\0\r\n]*+\r\n)*+\r\n" % _NAME)
_STATUS = re.compile(rb"HTTP/(1\.[01])?\S*+ +(\d{3})", re.I)
_FIELD = re.compile(rb"^(%s)[ \t]*:([^\0\r\n]*)" % _NAME, re.M)
_FRAMING = re.compile(rb"\n(content-length|transfer-encoding):[ \t]*([^\r]*)")

# It warns of every malformed cookie, and quotes it.
logging.getLogger("aiohttp.internal").setLevel(logging.ERROR)


class ClosedWhileIdle(Exception):
    """A connection that was kept from an earlier request ended with no answer, or with the last one's surplus."""


def new_session(
    connector: aiohttp.TCPConnector, before_request: BeforeRequest | None, **options: Any
) -> aiohttp.ClientSession:
    class Request(aiohttp.ClientRequest):
        async def send(self, conn: Connection) -> aiohttp.ClientResponse:
            if before_request and conn.transport:
                before_request(conn.transport)
            return await super().send(conn)

    connector._factory = partial(_Protocol, loop=connector._loop)  # type: ignore[assignment]
    session = aiohttp.ClientSession(
        connector=connector,
        request_class=Request,
        response_class=_Response,
        max_field_size=MAX_HEAD_BYTES,
        max_headers=1000,
        **options,
    )
    # Otherwise it asks again at once whenever a server hangs up, whatever the site's delay.
    session._retry_connection = False
    return session


class _Response(aiohttp.ClientResponse):
    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        protocol: Any = connection.protocol
        try:
            return await super().start(connection)
        except aiohttp.ClientOSError, aiohttp.ServerDisconnectedError, aiohttp.ClientResponseError:
            if protocol.requests > 1 and self.method == "GET":
                raise ClosedWhileIdle from None
            raise


class _Protocol(ResponseHandler):
    """Mends an answer's head before the parser sees it, and drops what follows the declared end of its body."""

    requests = 0
    _head: bytes | None = None  # what has come of it, while one is awaited
    _remaining: int | None = 0  # of the body; None if it has no declared length

    def set_response_params(self, **options: Any) -> None:
        self.requests += 1
        self._head, self._has_body = b"", not options.get("skip_payload")
        super().set_response_params(**options)

    def data_received(self, data: bytes) -> None:
        head = b""
        while self._head is not None and data:
            searched = max(len(self._head) - 2, 0)
            data = (self._head + data).lstrip()
            end = _HEAD_END.search(data, searched, MAX_HEAD_BYTES - len(head))
            if not b"HTTP/".startswith(data[:5].upper()) or (end is None and len(head + data) > MAX_HEAD_BYTES):
                self.close()
                self.set_exception(HttpProcessingError())
                return
            if end is None:
                self._head, data = data, b""
            else:
                head, data = head + self._take_head(data[: end.end()]), data[end.end() :]
        if self._remaining is not None and data:
            if len(data) > self._remaining:
                data = data[: self._remaining]
                self.force_close()
            self._remaining -= len(data)
        super().data_received(head + data)

    def set_exception(self, exc: BaseException, *cause: Any) -> None:
        # Otherwise a body with a malformed chunk is waited for until the time limit.
        if self._payload is not None and not self._payload.is_eof() and self._payload.exception() is None:
            self._payload.set_exception(exc)
        super().set_exception(exc, *cause)

    def _take_head(self, head: bytes) -> bytes:
        framing = _FRAMING.findall(head.lower())
        is_framed = len(framing) < 2 and all(value.isdigit() or value == b"chunked" for _, value in framing)
        if not (is_framed and _PLAIN_HEAD.fullmatch(head)):
            head = _mended(head)
            framing = _FRAMING.findall(head.lower())
        status = head[9:12]
        self._head = b"" if status.startswith(b"1") else None
        if status in (b"204", b"304") or not self._has_body:
            self._remaining = 0
        else:
            self._remaining = next((int(value[:20]) for _, value in framing if value.isdigit()), None)
        return head


def _mended(head: bytes) -> bytes:
    """Without the lines that are no fields, and with at most one statement of where the body ends."""
    if not (status := _STATUS.match(head)):
        return head
    fields = _FIELD.findall(re.sub(rb"\r?\n[ \t]+", b" ", head))
    lines = [b"HTTP/%s %s -" % (status[1] or b"1.0", status[2])]
    lengths, is_chunked = set(), False
    for name, value in fields:
        if name.lower() == b"content-length":
            lengths.add(value.strip())
        elif name.lower() == b"transfer-encoding":
            is_chunked |= b"chunked" in value.lower()
        else:
            lines.append(b"%s:%s" % (name, value))
    if is_chunked:
        lines.append(b"Transfer-Encoding: chunked")
    elif len(lengths) == 1 and (length := lengths.pop()).isdigit():
        lines.append(b"Content-Length: %s" % length)
    return b"\r\n".join([*lines, b"", b""])
