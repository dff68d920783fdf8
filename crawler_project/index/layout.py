"""The index's files.

    index/current          names the generation that serves
    index/NAME/recipe      how it was built
    index/NAME/cursor      how far into the store's revisions it reaches
    index/NAME/pages/      the main index; passages/ holds long pages piece by piece
    index/NAME/links       names the folder with anchor text and PageRank

Invariant: each of these small files is replaced whole, and only after what it tells of is on disk. So after a crash the
cursor may be behind, never ahead, and applying a change twice does no harm.
"""

import json
import math
import os
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import msgspec

from crawler_project.config import Config
from crawler_project.config.search import Category
from crawler_project.errors import ZhuwangError
from crawler_project.index import checksums, schema
from crawler_project.index.analyser import Analyser
from crawler_project.index.categories import Categories
from crawler_project.locks import held
from crawler_project.store.database import Database

if TYPE_CHECKING:
    from crawler_project.index.classifier import Classifier

MODEL_FILE = "categories.npz"


class IndexFailure(ZhuwangError):
    """The index could not be read or written."""


@contextmanager
def index_errors() -> Iterator[None]:
    """tantivy reports trouble with its files as a ValueError, or as a panic, which is no Exception."""
    try:
        yield
    except BaseException as error:
        if isinstance(error, ValueError | OSError) or type(error).__name__ == "PanicException":
            raise IndexFailure(f"cannot use the index: {error}; the stored pages are intact") from error
        raise


class Settings(msgspec.Struct, frozen=True):
    """The settings that shape an index."""

    analyser: Analyser
    categories: list[Category]

    @classmethod
    def of(cls, config: Config) -> Self:
        model = config.pkuseg_model if config.segmenter == "pkuseg" else ""
        if model and (folder := Path(config.file).parent / Path(model).expanduser()).is_dir():
            model = str(folder.absolute())
        return cls(Analyser(config.segmenter, model, tuple(config.search.words)), config.search.category)


class Recipe(msgspec.Struct, frozen=True):
    version: int
    store: str
    settings: Settings
    console_categories: list[Category]
    model: int  # when the classifier was trained, or 0

    @classmethod
    def of(cls, settings: Settings, db: Database) -> Self:
        rows = db.execute("SELECT rule FROM curation WHERE kind = 'category' ORDER BY id")
        rules = [msgspec.json.decode(rule, type=Category) for (rule,) in rows]
        return cls(schema.VERSION, db.recall("store_id"), settings, rules, modified(db.folder / MODEL_FILE))

    @property
    def rules(self) -> list[Category]:
        return self.console_categories + self.settings.categories

    def categories(self, data: Path) -> Categories:
        model = data / MODEL_FILE
        return Categories(self.rules, _classifier(model, trained) if (trained := modified(model)) else None)


@lru_cache(maxsize=1)
def _classifier(model: Path, trained: int) -> Classifier:
    """Loaded once for each training, as every commit makes searchers open the index again."""
    from crawler_project.index.classifier import Classifier

    return Classifier.load(model)


class Cursor(msgspec.Struct, frozen=True):
    revision: int = 0
    page: int = 0  # the one that had that revision
    content: int | None = None  # the checksum of its sketch; None if it was deleted

    def is_in(self, db: Database) -> bool:
        """False if the store was put back to an older copy."""
        sql = "SELECT revision, sketch FROM revisions LEFT JOIN pages ON id = page_id WHERE page_id = ?"
        revision, sketch = db.execute(sql, (self.page,)).fetchone() or (0, None)
        is_same = self.content in (None, zlib.crc32(sketch or b""))
        return bool(revision > self.revision or (revision == self.revision and is_same))


def modified(path: str | Path) -> int:
    try:
        return os.stat(path).st_mtime_ns  # noqa: PTH116 - every search calls this
    except OSError:
        return 0


def replace_file(path: Path, content: bytes) -> None:
    draft = path.with_name(f"{path.name}.{os.getpid()}.draft")
    draft.write_bytes(content)
    draft.replace(path)


def root_of(data: str | Path) -> Path:
    return Path(data, "index")


class Generation:
    """One build of the index, and the changes applied to it since."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.recipe = msgspec.json.decode((folder / "recipe").read_bytes(), type=Recipe)

    @classmethod
    def create(cls, db: Database, recipe: Recipe) -> Self:
        folder = root_of(db.folder) / secrets.token_hex(6)
        folder.mkdir(parents=True)
        schema.create_index(schema.PAGES, folder / "pages")
        schema.create_index(schema.PASSAGES, folder / "passages")
        replace_file(folder / "cursor", msgspec.json.encode(Cursor()))
        replace_file(folder / "recipe", msgspec.json.encode(recipe))
        return cls(folder)

    @classmethod
    def current(cls, db: Database) -> Self | None:
        """The one that serves, unless it is missing, or was made by another version or from another database."""
        try:
            found = cls(root_of(db.folder) / (root_of(db.folder) / "current").read_text())
            cursor = found.cursor()
        except OSError, ValueError:
            return None
        fits = (found.recipe.version, found.recipe.store) == (schema.VERSION, db.recall("store_id"))
        return found if fits and cursor.is_in(db) else None

    def cursor(self) -> Cursor:
        return msgspec.json.decode((self.folder / "cursor").read_bytes(), type=Cursor)

    def publish(self) -> None:
        replace_file(self.folder.with_name("current"), self.folder.name.encode())

    def links(self) -> Path | None:
        try:
            return self.folder / (self.folder / "links").read_text()
        except FileNotFoundError:
            return None

    def _segments(self) -> list[dict[str, Any]]:
        return list(json.loads((self.folder / "pages/meta.json").read_bytes())["segments"])

    def segment_counts(self) -> tuple[int, int]:
        """How many are at the lowest level of tantivy's merge policy, and how many there are."""
        segments = self._segments()
        return sum(segment["max_doc"] <= 10_000 for segment in segments), len(segments)

    def is_bloated(self) -> bool:
        """tantivy frees a replaced page only when it merges its segment, which a large one may wait for for ever."""
        segments = self._segments()
        dead = sum(segment["deletes"]["num_deleted_docs"] for segment in segments if segment["deletes"])
        return bool(dead > 50 + sum(segment["max_doc"] for segment in segments) / 4)

    def is_intact(self, up_to: float = math.inf) -> bool:
        """This reads the whole index, unless it is larger than `up_to` bytes."""
        return all(checksums.hold(meta, up_to) for meta in self.folder.glob("*/meta.json"))


def remove_others(kept: Generation) -> None:
    """Call with the build lock held. A generation that is still being written is left for the next time."""
    for folder in kept.folder.parent.iterdir():
        if folder.is_dir() and folder != kept.folder:
            with held(folder / "writer.lock", wait=False) as idle, held(folder / "links.lock", wait=False) as unlinked:
                if idle and unlinked:
                    shutil.rmtree(folder, ignore_errors=True)
