"""Turns the paths that a user names into pages, downloads and problems."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, cast
from urllib.parse import quote

from crawler_project.config import Config
from crawler_project.errors import BadInput
from crawler_project.extract.documents.kinds import EXTENSIONS, filetype_of
from crawler_project.extract.documents.names import extension_of
from crawler_project.transfer.csv_rows import csv_rows, header_in
from crawler_project.transfer.items import Item, Problem, download_of, entry_of
from crawler_project.transfer.json_rows import json_rows
from crawler_project.transfer.lines import lines_of
from crawler_project.user_content import document_url

FORMATS = {"jsonl": "jsonl", "ndjson": "jsonl", "csv": "csv", "tsv": "csv", "warc": "warc"}
_HEAD = 1 << 16


@dataclass
class Sources:
    config: Config
    format: str | None = None
    encoding: str | None = None
    day_first: bool | None = None
    base_url: str | None = None
    passed_over: int = 0  # files in folders that are of no type that can be read

    def items(self, name: str) -> Iterator[Item]:
        path = Path(name)
        if name == "-":
            yield from self._guarded("standard input", self._stream(sys.stdin.buffer, "standard input", None))
        elif path.is_dir():
            yield from self._folder(path)
        else:
            yield from self._guarded(name, self._file(path, None))

    def _folder(self, root: Path) -> Iterator[Item]:
        errors: list[OSError] = []
        for folder, subfolders, files in root.walk(on_error=errors.append):
            data = Path(self.config.data).resolve()
            subfolders[:] = sorted(name for name in subfolders if name[0] != "." and (folder / name).resolve() != data)
            for name in sorted(files):
                if name.startswith((".", "~$")) or not (folder / name).is_file():  # `~$` is Office's lock file
                    continue
                if extension_of(name) in EXTENSIONS or _named_format(name):
                    yield from self._guarded(str(folder / name), self._file(folder / name, root))
                else:
                    self.passed_over += 1
        yield from (Problem(error.filename, error.strerror or str(error)) for error in errors)

    def _guarded(self, place: str, items: Iterator[Item]) -> Iterator[Item]:
        """A fault in one file ends that file only."""
        try:
            yield from items
        except (BadInput, OSError, EOFError, UnicodeError, zlib.error) as error:
            yield Problem(place, getattr(error, "strerror", None) or str(error))

    def _file(self, path: Path, root: Path | None) -> Iterator[Item]:
        url = path.resolve().as_uri()
        if self.base_url:
            relative = path.relative_to(root or path.parent)
            url = f"{self.base_url.rstrip('/')}/{quote(os.fsencode(relative), "/!$&'()*+,=:@")}"
        with path.open("rb", _HEAD) as file:
            yield from self._stream(file, str(path), document_url(url))

    def _stream(self, stream: BinaryIO, name: str, url: str | None) -> Iterator[Item]:
        head = cast(io.BufferedReader, stream).peek(_HEAD)
        if head.startswith(b"\x1f\x8b"):
            stream = cast(BinaryIO, gzip.GzipFile(fileobj=stream))
            head, url = cast(gzip.GzipFile, stream).peek(_HEAD), None
        kind = self.format or _format_of(name, head, url)
        if kind == "warc":
            from crawler_project.transfer.warc import warc_items

            yield from warc_items(self.config, stream, name)
        elif kind == "file" and url:
            yield download_of(self.config, url, {}, stream, name)
        elif 4 * head.count(0) > len(head) and not self.encoding and not head.startswith((b"\xff\xfe", b"\xfe\xff")):
            raise BadInput("not a document, or JSON Lines, CSV or WARC (for UTF-16 with no BOM, give --encoding)")
        else:
            lines = lines_of(stream, head, self.encoding, name)
            for number, row in (csv_rows if kind == "csv" else json_rows)(lines):
                yield entry_of(row, f"{name}: line {number}", self.day_first)


def _named_format(name: str) -> str | None:
    return FORMATS.get(extension_of(name.lower().removesuffix(".gz")))


def _format_of(name: str, head: bytes, url: str | None) -> str:
    """A file's start counts for more than its name: Excel saves rows as `.txt`, and a pipe has no name."""
    text = head.decode("utf-16" if head.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", "replace").lstrip()
    first_line = next(iter(text.splitlines()), "")
    filetype = filetype_of(url, {}, head) if url else ""
    if filetype not in ("", "txt") and not _named_format(name):
        return "file"
    if text.startswith("WARC/"):
        return "warc"
    if text.startswith(("{", "[")) and '"url"' in text.lower():
        return "jsonl"
    if header_in(first_line):
        return "csv"
    if not url and not _named_format(name) and '\n{"' in text:  # its first row is a bad one
        return "jsonl"
    if url and head.startswith(b"PK") and not _named_format(name):
        return "file"  # the parts that tell its type may come later
    return (
        "file" if filetype else _named_format(name) or ("jsonl" if not text or text.startswith(("{", "[")) else "csv")
    )
