"""The link graph: one row for each page, as a row for each link would cost more than fetching the page."""

from array import array
from collections.abc import Iterator, Sequence
from compression import zstd
from typing import TYPE_CHECKING

from crawler_project.store.database import Database

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Links:
    def __init__(self, db: Database) -> None:
        self.db = db

    def replace(self, source: int, targets: Sequence[int], texts: Sequence[str]) -> None:
        """`targets` are distinct URL ids. `texts` are their anchors, each on one line."""
        packed = zstd.compress("\n".join(texts).encode(), 1)
        self.db.execute("REPLACE INTO links VALUES (?, ?, ?)", (source, array("I", targets).tobytes(), packed))

    def delete(self, source: int) -> None:
        self.db.execute("DELETE FROM links WHERE source = ?", (source,))

    def targets(self, source: int) -> array[int]:
        return array("I", self.db.value("SELECT targets FROM links WHERE source = ?", source) or b"")

    def graph(self) -> Iterator[tuple[int, array[int]]]:
        for source, targets in self.db.execute("SELECT source, targets FROM links"):
            yield source, array("I", targets)

    def edges(self) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        """The source and the target of every link."""
        import numpy as np

        rows = self.db.execute("SELECT source, targets FROM links").fetchall()
        sources = np.array([source for source, _ in rows], np.uint32)
        counts = np.array([len(targets) // 4 for _, targets in rows], np.intp)
        return np.repeat(sources, counts), np.frombuffer(b"".join(targets for _, targets in rows), np.uint32)

    def with_texts(self) -> Iterator[tuple[int, array[int], list[str]]]:
        for source, targets, texts in self.db.execute("SELECT source, targets, texts FROM links WHERE targets != x''"):
            yield source, array("I", targets), zstd.decompress(texts).decode().split("\n")
