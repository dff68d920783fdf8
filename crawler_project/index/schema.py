"""The fields of the three indexes. None stores a page: results are read from the store."""

import datetime
import struct
import zlib
from pathlib import Path
from typing import Final

from tantivy import Index, Schema, SchemaBuilder

from crawler_project.index.analyser import TOKENIZERS

VERSION = 1  # raise it with any change to the fields or to analysis, so that old indexes are rebuilt
FACETS: Final = ("site", "section", "filetype", "lang", "category")
PRIVATE, DUPLICATE = "private", "duplicate"  # tags
UNDATED = -(2**62)
LONG_TEXT = 100_000  # characters; a longer page also has passages, so that a snippet never needs all of it


def _schema(text: dict[str, str], positions: tuple[str, ...] = ()) -> SchemaBuilder:
    builder = SchemaBuilder().add_integer_field("id", indexed=True, fast=True)
    for name, tokenizer in text.items():
        builder.add_text_field(name, tokenizer_name=tokenizer, index_option="freq")
    for name in positions:
        builder.add_text_field(name, tokenizer_name="plain")
    return builder


def _pages() -> Schema:
    text = {"words": "words", "title": "words", "side": "words", "characters": "characters"}
    builder = _schema(text, ("exact", "title_exact", "url"))
    for name in ("tag", "completion", *FACETS, "year"):
        is_facet = name not in ("tag", "completion")
        builder.add_text_field(name, name == "category", is_facet, tokenizer_name="raw", index_option="basic")
    for name in ("group", "published", "length", "listing", "title_key"):
        builder.add_integer_field(name, indexed=name == "group", fast=True)
    return builder.build()


PAGES = _pages()
ANCHORS = _schema({"words": "words", "name": "raw"}).build()
PASSAGES = (
    _schema({"exact": "plain", "words": "words"})
    .add_integer_field("number", indexed=True)
    .add_bytes_field("part", stored=True)
    .build()
)


def create_index(schema: Schema, folder: Path) -> Index:
    folder.mkdir()
    return _ready(Index(schema, str(folder)))


def open_index(folder: Path) -> Index:
    return _ready(Index.open(str(folder)))


def _ready(index: Index) -> Index:
    index.config_reader("manual")
    for name, tokenizer in TOKENIZERS.items():
        index.register_tokenizer(name, tokenizer)
    return index


def name_key(tokens: list[str]) -> int:
    """Equal for a title and a query that differ only in spacing and punctuation."""
    return zlib.crc32("".join(tokens).encode())


def seconds_of(iso: str) -> int:
    """The time on the publisher's own clock, so that a date filter agrees with the date that is shown."""
    return int(datetime.datetime.fromisoformat(iso).replace(tzinfo=datetime.UTC).timestamp())


def sortable(number: float) -> str:
    """Text that sorts as the number does."""
    (bits,) = struct.unpack(">Q", struct.pack(">d", number + 0.0))
    return f"{bits ^ (2**64 - 1 if bits >> 63 else 2**63):016x}"
