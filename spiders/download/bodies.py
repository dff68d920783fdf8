"""Reads as much of an answer as is worth having.

Invariant: a download in progress holds at most `IN_MEMORY` bytes; the rest waits in a file without a name.
"""

import asyncio
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO

from aiohttp import ClientError
from aiohttp.http import HttpProcessingError

from crawler_project.reasons import Reason
from spiders.download.failure import DownloadFailure
from spiders.download.inflating import Body

MEGABYTE = 1 << 20
IN_MEMORY = MEGABYTE // 2
ROBOTS_BYTES = 512 << 10  # RFC 9309 asks for at least 500 KiB
ERROR_BYTES = 128 << 10
ERROR_SECONDS = 1

_MEDIA_START = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....(?:WEBP|WAVE|AVI )|\0...ftyp"
    rb"|ID3[\x02-\x04]|OggS\0|fLaC|FLV\x01|\x1aE\xdf\xa3",
    re.S,
)
_DOCUMENT_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)|%PDF|PK\x03\x04|\xd0\xcf\x11\xe0", re.I)


class Oversized(Exception):
    pass


async def read_robots(body: Body) -> bytes:
    text = await body.read_at_least(ROBOTS_BYTES + 1)
    if len(text) <= ROBOTS_BYTES:
        return text
    # Half a rule would say something else than the whole.
    return text[: max(text.rfind(b"\n", 0, ROBOTS_BYTES), text.rfind(b"\r", 0, ROBOTS_BYTES)) + 1]


async def read_error(body: Body) -> bytes:
    """The status is the news, so a long, slow or broken body is cut or left out."""
    with suppress(TimeoutError, ClientError, HttpProcessingError, DownloadFailure):
        async with asyncio.timeout(ERROR_SECONDS):
            return (await body.read_at_least(ERROR_BYTES))[:ERROR_BYTES]
    return b""


async def read_content(body: Body, headers: dict[str, str], limit: int, folder: Path) -> bytes | IO[bytes]:
    """In a file if it is large. Of an image, a sound or a film, only the bytes that show it to be one."""
    start = await body.read_at_least(64)
    is_labelled_media = headers.get("content-type", "").lower().startswith(("image/", "audio/", "video/"))
    if _MEDIA_START.match(start) or (is_labelled_media and not _DOCUMENT_START.match(start)):
        return start[:1024]
    if int(headers.get("content-length", 0)) > limit:
        raise Oversized
    start += await body.read_at_least(min(IN_MEMORY, limit) + 1 - len(start))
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
            start = await body.read_piece()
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
