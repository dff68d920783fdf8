"""tantivy ends each file with a checksum, but its binding has no way to check them."""

import json
import os
import zlib
from pathlib import Path

_PARTS = ("term", "idx", "pos", "fast", "fieldnorm", "store")  # of a segment


def hold(meta: Path, up_to: float) -> bool:
    """Whether the files that this meta.json lists are whole. Those past `up_to` bytes in all need only exist."""
    listing = b""
    try:
        listing = meta.read_bytes()
        segments = [segment["segment_id"].replace("-", "") for segment in json.loads(listing)["segments"]]
        files = [meta.with_name(f"{segment}.{part}") for segment in segments for part in _PARTS]
        return sum(file.stat().st_size for file in files) > up_to or all(map(_matches_checksum, files))
    except FileNotFoundError:
        return _has_changed(meta, listing)  # by a merge, say, which removes files
    except OSError, ValueError, KeyError, TypeError:
        return False


def _has_changed(meta: Path, listing: bytes) -> bool:
    try:
        return meta.read_bytes() != listing
    except FileNotFoundError:
        return True


def _matches_checksum(path: Path) -> bool:
    with path.open("rb") as file:
        end = file.seek(-8, os.SEEK_END)
        footer_size = int.from_bytes(file.read(4), "little")
        left = file.seek(end - footer_size)
        expected, found = json.loads(file.read(footer_size))["crc"], 0
        file.seek(0)
        while block := file.read(min(left, 1 << 20)):
            found, left = zlib.crc32(block, found), left - len(block)
    return bool(found == expected)
