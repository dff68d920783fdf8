"""A stream's lines, in whatever encoding it was saved."""

import io
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import BinaryIO

from crawler_project.errors import BadInput
from crawler_project.transfer.reporting import tell

MAX_LINE = 50_000_000
_SAMPLE_LINES = 200


def lines_of(stream: BinaryIO, head: bytes, encoding: str | None, name: str) -> Iterator[str]:
    """With their line ends. Bytes that are not text become lone surrogates, so they spoil only their own row."""
    if not encoding and head.startswith((b"\xff\xfe", b"\xfe\xff")):
        encoding = "utf-16"
    text = io.TextIOWrapper(stream, encoding or "utf-8-sig", "surrogateescape", newline="")
    lines = map(_bounded, iter(partial(text.readline, MAX_LINE), ""))
    if encoding:
        yield next(lines, "").removeprefix("\ufeff")
        yield from lines
        return
    # A file can be ASCII for a million lines, so the choice waits for the first line that is not.
    for line in lines:
        if not line.isascii():
            sample = [line, *islice(lines, _SAMPLE_LINES)]
            if codec := _other_encoding(sample):
                tell(name, f"read as {codec}; if that is wrong, import it again with --encoding")
                yield from (_raw(line).decode(codec, "surrogateescape") for line in chain(sample, lines))
            else:
                yield from chain(sample, lines)
            return
        yield line


def _other_encoding(sample: list[str]) -> str | None:
    raw = _raw("".join(line[:2000] for line in sample if not line.isascii()))
    as_utf8 = raw.decode(errors="replace")
    if 4 * as_utf8.count("\ufffd") <= len(as_utf8) - len(as_utf8.encode("ascii", "ignore")):
        return None
    from crawler_project.extract.decoding import decode

    codec = decode(raw, "text/plain")[1]
    if codec.startswith(("gb", "euc", "cp949")):  # a few Chinese words in GBK pass for Japanese or Korean too
        return "gb18030"
    return None if codec.startswith("utf") else codec


def _raw(line: str) -> bytes:
    return line.encode(errors="surrogateescape")


def _bounded(line: str) -> str:
    if len(line) >= MAX_LINE:
        raise BadInput(f"a line is longer than the limit of {MAX_LINE:,} characters")
    return line
