"""Reads as much of an answer as is worth having.

Invariant: a download in progress holds at most `IN_MEMORY` bytes; the rest waits in a file without a name.
aiohttp inflates only as fast as it is read, so the limits here are limits on compression bombs too.
"""

import asyncio
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO

from aiohttp import ClientError, ClientResponse, StreamReader
from aiohttp.http import HttpProcessingError

from crawler_project.reasons import Reason
from spiders.download.failure import DownloadFailure

MEGABYTE = 1 << 20
IN_MEMORY = MEGABYTE // 2
ROBOTS_BYTES = 512 << 10  # RFC 9309 asks for at least 500 KiB
ERROR_BYTES = 128 << 10
ERROR_SECONDS = 1

_MEDIA_START = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....(?:WEBP|WAVE|AVI )|\0...ftyp|ID3[\x02-\x04]|OggS\0|fLaC|FLV\x01|\x1aE\xdf\xa3",
    re.S,
)
_DOCUMENT_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)|%PDF|PK\x03\x04|\xd0\xcf\x11\xe0", re.I)


class Oversized(Exception):
    pass


async def read_robots(stream: StreamReader) -> bytes:
    body = await _read_start(stream, ROBOTS_BYTES + 1)
    if len(body) <= ROBOTS_BYTES:
        return body
    # Half a rule would say something else than the whole.
    return body[: max(body.rfind(b"\n", 0, ROBOTS_BYTES), body.rfind(b"\r", 0, ROBOTS_BYTES)) + 1]


async def read_error(stream: StreamReader) -> bytes:
    """The status is the news, so a long, slow or broken body is cut or left out."""
    with suppress(TimeoutError, ClientError, HttpProcessingError):
        async with asyncio.timeout(ERROR_SECONDS):
            return (await _read_start(stream, ERROR_BYTES))[:ERROR_BYTES]
    return b""


async def read_content(
    response: ClientResponse, headers: dict[str, str], limit: int, folder: Path
) -> bytes | IO[bytes]:
    """The body, in a file if it is large. Of an image, a sound or a film, only the bytes that show it to be one."""
    stream = response.content
    start = await _read_start(stream, 64)
    is_labelled_media = headers.get("content-type", "").lower().startswith(("image/", "audio/", "video/"))
    if _MEDIA_START.match(start) or (is_labelled_media and not _DOCUMENT_START.match(start)):
        return start[:1024]
    if len(start) > limit or (response.content_length or 0) > limit:
        raise Oversized
    if stream.at_eof() and len(start) <= IN_MEMORY:
        return start
    start += await _read_start(stream, min(IN_MEMORY, limit) + 1 - len(start))
    if len(start) > limit:
        raise Oversized
    if len(start) <= IN_MEMORY:
        return start
    file = tempfile.TemporaryFile(dir=folder if folder.is_dir() else None)  # noqa: SIM115
    try:
        while start:
            if file.tell() + len(start) > limit:
                raise Oversized
            _write(file, start)
            start = await stream.readany()
    except BaseException:
        with suppress(OSError):
            file.close()
        raise
    return file


def _write(file: IO[bytes], chunk: bytes) -> None:
    try:
        file.write(chunk)
        file.flush()
    except OSError as error:
        raise DownloadFailure(Reason.network, f"no room for the download: {error.strerror}") from None


async def _read_start(stream: StreamReader, size: int) -> bytes:
    """At least `size` bytes, unless the stream ends first."""
    start = await stream.readany() if size > 0 else b""
    if len(start) >= size or stream.at_eof():
        return start
    more = bytearray(start)
    while len(more) < size and (chunk := await stream.readany()):
        more += chunk
    return bytes(more)
