"""A few bytes that stand for a page's text, by which its likely copies are looked up.

A sketch is a digest of the text, then its size, then the smallest hashes of its 24-byte runs (a bottom-k MinHash).
A short text has no such hashes: only an exact copy of it, title and all, is a duplicate.
"""

import struct
from hashlib import sha1
from typing import NamedTuple

SHORT_BYTES = 300  # about 100 Chinese characters or 60 English words
SAMPLES = 16

_HEAD = struct.Struct("<qI")
_SPACES = b" \t\r\n\f\v"
_MULTIPLIERS = (0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93)


class Sketch(NamedTuple):
    digest: int
    size: int
    samples: tuple[int, ...]  # ordered by the hash that chose them

    @classmethod
    def read(cls, packed: bytes) -> Sketch:
        digest, size = _HEAD.unpack_from(packed)
        return cls(digest, size, struct.unpack_from(f"<{(len(packed) - _HEAD.size) // 4}I", packed, _HEAD.size))


def sketch_of(title: str, text: str) -> bytes:
    """Empty for a page with no text, which is nobody's duplicate."""
    body = _squeezed(text)
    if not body:
        return b""
    if len(body) < SHORT_BYTES:
        return sha1(b"%b\n%b" % (_squeezed(title), body)).digest()[:8] + len(body).to_bytes(4, "little")
    return sha1(body).digest()[:8] + len(body).to_bytes(4, "little") + _samples(body)


def _squeezed(text: str) -> bytes:
    return text.replace("\u3000", "").replace("\xa0", "").encode(errors="replace").translate(None, _SPACES)


def _samples(body: bytes) -> bytes:
    import numpy as np

    words = np.ndarray(len(body) - 7, "<u8", body, strides=(1,))  # the eight bytes at each offset
    first, second, third = _MULTIPLIERS
    hashes = words[:-16] * first
    hashes += words[8:-8] * second
    hashes += words[16:] * third
    hashes.partition(4 * SAMPLES)  # spare ones, as a text may repeat itself
    smallest = sorted(set(hashes[: 4 * SAMPLES].tolist()))[:SAMPLES]
    return struct.pack(f"<{len(smallest)}I", *[value >> 16 & 0xFFFFFFFF for value in smallest])
