"""A few bytes that stand for a page, by which its likely copies are looked up.

A sketch is a digest of the title and text, then the smallest hashes of the text's 24-byte runs (a bottom-k MinHash).
A short text has no such samples: only an exact copy of it is a duplicate.
"""

import struct
from hashlib import sha1

SHORT_BYTES = 300  # about 100 Chinese characters or 60 English words
SAMPLES = 16

_SPACES = b" \t\r\n\f\v"
_MULTIPLIERS = (0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93)


def sketch_of(title: str, text: str) -> bytes:
    """Empty for a page with no text, which is nobody's duplicate."""
    body = _squeezed(text)
    if not body:
        return b""
    digest = sha1(b"%b\n%b" % (_squeezed(title), body)).digest()[:8]
    return digest if len(body) < SHORT_BYTES else digest + _samples(body)


def parts_of(sketch: bytes) -> tuple[int, ...]:
    """The digest, then the samples from the smallest hash up."""
    return struct.unpack(f"<q{len(sketch) // 4 - 2}I", sketch)


def _squeezed(text: str) -> bytes:
    return text.replace("\u3000", "").replace("\xa0", "").encode(errors="replace").translate(None, _SPACES)


def _samples(body: bytes) -> bytes:
    import numpy as np

    words = np.ndarray(len(body) - 7, "<u8", body, strides=(1,))  # the eight bytes at each offset
    first, second, third = _MULTIPLIERS
    hashes = words[:-16] * first
    hashes += words[8:-8] * second
    hashes += words[16:] * third
    # Most are too large to matter, and dropping them is quicker than ordering them.
    if len(small := hashes[hashes < 2**64 // len(body) * 4 * SAMPLES]) > 2 * SAMPLES:
        hashes = small
    hashes.partition(2 * SAMPLES)  # spare ones, as a text may repeat itself
    smallest = sorted(set(hashes[: 2 * SAMPLES].tolist()))[:SAMPLES]
    return struct.pack(f"<{len(smallest)}I", *[value >> 16 & 0xFFFFFFFF for value in smallest])
