"""`zhuwang export`"""

import argparse
import codecs
import gzip
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from crawler_project.config.loading import load_config
from crawler_project.model import StoredPage
from crawler_project.store.database import open_database
from crawler_project.store.pages import Pages
from crawler_project.user_content import row_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=("jsonl", "csv", "warc"), help="(default: by the file's name, else jsonl)")
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="compressed if it ends in .gz (default: standard output)"
    )
    parser.add_argument("--public", action="store_true", help="leave out private pages")


def run(args: argparse.Namespace) -> int:
    db = open_database(load_config(args.config, data=args.data).data, create=False)
    pages = Pages(db)
    name = (args.output or "").lower()
    compress = name.endswith(".gz")
    kind = args.format or name.removesuffix(".gz").rpartition(".")[2]

    def chosen() -> Iterator[StoredPage]:
        return (stored for stored in pages if not (args.public and stored.page.private))

    def rows() -> Iterator[dict[str, Any]]:
        return (row_of(stored, pages) for stored in chosen())

    db.execute("BEGIN")  # one snapshot, whatever a crawl does meanwhile
    with _opened(args.output) as file:
        if kind == "warc":
            from crawler_project.transfer.warc import write_warc

            write_warc(pages, chosen(), file, compress)  # each record is compressed by itself
            return 0
        with gzip.GzipFile(fileobj=file, mode="wb", compresslevel=6) if compress else nullcontext(file) as output:
            if kind == "csv":
                from crawler_project.transfer.csv_rows import write_csv

                write_csv(rows, codecs.getwriter("utf-8-sig")(output))  # Excel needs the BOM to read UTF-8
            else:
                output.writelines(map(_json_line, rows()))
    return 0


def _json_line(row: dict[str, Any]) -> bytes:
    """Readers that split lines as Python's `splitlines` does would break a row at these characters."""
    line = msgspec.json.encode(row)
    for character in "\x85\u2028\u2029":
        line = line.replace(character.encode(), b"\\u%04x" % ord(character))
    return line + b"\n"


@contextmanager
def _opened(name: str | None) -> Iterator[BinaryIO]:
    """A file is replaced only by a whole export."""
    if name in (None, "-"):
        yield sys.stdout.buffer
        return
    path = Path(str(name))
    if path.exists() and not path.is_file():  # a pipe or a device
        with path.open("wb") as file:
            yield file
        return
    partial = path.resolve().with_name(f"{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path.resolve())
    finally:
        partial.unlink(missing_ok=True)
