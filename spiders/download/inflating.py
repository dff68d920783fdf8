"""Undoes `Content-Encoding` a piece at a time, so that a bomb is stopped as it inflates.

aiohttp can do this too, but fails on what servers really append to a compressed page, such as a cache's comment.
"""

import zlib
from collections.abc import AsyncGenerator, Iterator
from compression import zstd
from typing import Any

import brotli
from aiohttp import StreamReader

from crawler_project.reasons import Reason
from spiders.download.failure import DownloadFailure

PIECE_BYTES = 128 << 10
_STARTS = {"gzip": b"\x1f\x8b", "x-gzip": b"\x1f\x8b", "zstd": b"\x28\xb5\x2f\xfd", "deflate": b"", "br": b""}


class Body:
    """An answer's inflated bytes."""

    def __init__(self, stream: StreamReader, encoding: str) -> None:
        self._stream = stream
        encoding = encoding.lower()
        self._pieces = _inflated(stream, encoding) if encoding in _STARTS else None

    async def read_piece(self) -> bytes:
        """Empty at the end."""
        return await (anext(self._pieces, b"") if self._pieces else self._stream.readany())

    async def read_at_least(self, size: int) -> bytes:
        """Fewer only at the end."""
        pieces = []
        while size > 0 and (piece := await self.read_piece()):
            pieces.append(piece)
            size -= len(piece)
        return b"".join(pieces)


async def _inflated(stream: StreamReader, encoding: str) -> AsyncGenerator[bytes]:
    data = await Body(stream, "").read_at_least(4)
    if not data.startswith(_STARTS[encoding]):
        # It was not compressed after all.
        while data:
            yield data
            data = await stream.readany()
    while data and data.startswith(_STARTS[encoding]):
        inflater = _inflater_for(encoding, data)
        try:
            while data:
                for piece in _feed(inflater, data):
                    yield piece
                if _is_finished(inflater):
                    break
                data = await stream.readany()
            else:
                raise DownloadFailure(Reason.network, "the answer broke off before its end")
        except zlib.error, zstd.ZstdError, brotli.error:
            raise DownloadFailure(Reason.network, "the body is not compressed as its headers say") from None
        # gzip and zstd streams may come one after another.
        rest = inflater.unused_data if _STARTS[encoding] else b""
        data = rest + await Body(stream, "").read_at_least(4 - len(rest))
        if not _STARTS[encoding]:
            return


def _inflater_for(encoding: str, start: bytes) -> Any:
    if encoding == "br":
        return brotli.Decompressor()
    if encoding == "zstd":
        return zstd.ZstdDecompressor(options={zstd.DecompressionParameter.window_log_max: 24})
    # `deflate` should have zlib's header, and often has none.
    has_header = start.startswith(_STARTS["gzip"]) or start[0] & 0xF == 8
    return zlib.decompressobj(zlib.MAX_WBITS | 32 if has_header else -zlib.MAX_WBITS)


def _feed(inflater: Any, data: bytes) -> Iterator[bytes]:
    while not _is_finished(inflater):
        if isinstance(inflater, brotli.Decompressor):
            piece, data = inflater.process(data, output_buffer_limit=PIECE_BYTES), b""
        else:
            piece = inflater.decompress(data, PIECE_BYTES)
            data = getattr(inflater, "unconsumed_tail", b"")
        if not piece:
            return
        yield piece


def _is_finished(inflater: Any) -> bool:
    return bool(inflater.is_finished() if isinstance(inflater, brotli.Decompressor) else inflater.eof)
