"""The fetched bytes, kept so that a better extractor needs no recrawl."""

from compression import zstd

from msgspec import Struct


class Original(Struct, array_like=True):
    headers: dict[str, str]  # those that extraction reads, with lower-case names
    compressed: bytes

    @classmethod
    def of(cls, headers: dict[str, str], body: bytes) -> Original:
        return cls(headers, zstd.compress(body, 1))

    @property
    def body(self) -> bytes:
        return zstd.decompress(self.compressed)
