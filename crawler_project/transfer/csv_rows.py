"""CSV as spreadsheets save it, and as they can safely open it."""

import csv
import re
from codecs import StreamWriter
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from crawler_project.errors import BadInput
from crawler_project.row_values import MAX_TEXT, number_or_text
from crawler_project.transfer.json_rows import Row
from crawler_project.user_content import COLUMNS, FIELD_PREFIX, meanings_of

_SEPARATORS = ",;\t|，"
_HEADER_WITHIN = 30  # lines
_FORMULA = re.compile(r"'*\s*[-=+@＝＋－＠]|'*[\t\r\n]")


def header_in(line: str, key: str = "url") -> tuple[str, list[str]] | None:
    """The separator and the column names, if this line is a header."""
    for separator in _SEPARATORS:
        names = next(csv.reader([line[:20_000].rstrip()], delimiter=separator, skipinitialspace=True), [])
        meanings = meanings_of(tuple(names))
        if key in meanings and ("title" in meanings or "text" in meanings):
            return separator, names
    return None


def csv_rows(lines: Iterator[str], key: str = "url") -> Iterator[Row]:
    """The header is the first line that names the column `key`, and a title or a text."""
    for number, line in enumerate(islice(lines, _HEADER_WITHIN), 1):
        if header := header_in(line, key):
            return _rows(lines, number, *header)
    raise BadInput(
        f"its first {_HEADER_WITHIN} lines have no header with a `{key}` column and a `title` or `text` column"
    )


def _rows(lines: Iterator[str], number: int, separator: str, names: list[str]) -> Iterator[Row]:
    meanings = meanings_of(tuple(names))
    if twice := next((name for name in meanings if name and meanings.count(name) > 1), None):
        raise BadInput(f"the header names `{twice.removeprefix(FIELD_PREFIX)}` twice")
    extra = [name for name, meaning in zip(names, meanings, strict=True) if meaning.startswith(FIELD_PREFIX)]
    is_export = "duplicate_of" in names
    for start, cells in _records(lines, number, separator):
        if isinstance(cells, str):
            yield start, cells
        elif any(map(str.strip, cells[len(names) :])):
            yield start, f"it has {len(cells)} cells for {len(names)} columns: put quotes round text with {separator!r}"
        elif any(map(str.strip, cells)) and cells != names:  # joined files repeat the header
            row: dict[str, Any] = dict.fromkeys(names, "")
            row.update(zip(names, map(_unguarded, cells) if is_export else cells, strict=False))
            row.update((name, number_or_text(row[name], separator == ";")) for name in extra)
            yield start, row


def _records(lines: Iterator[str], number: int, separator: str) -> Iterator[tuple[int, list[str] | str]]:
    """A quote that is never closed would swallow the rows after it, so those lines are read again."""
    csv.field_size_limit(2 * MAX_TEXT)
    taken: list[str] = []
    again: deque[str] = deque()

    def source() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(source(), delimiter=separator, skipinitialspace=True, strict=True):
                yield number + 1, cells
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            number += 1
            too_long = "limit" in str(error)
            fault = f"a cell is longer than the limit of {MAX_TEXT:,} characters, or " if too_long else ""
            yield number, f'{fault}a quote is not closed at the end of its cell (inside quotes, write " as "")'
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def write_csv(rows: Callable[[], Iterable[dict[str, Any]]], output: StreamWriter) -> None:
    """`rows` is called twice: the header needs the names of all extra fields."""
    columns = [name for name in COLUMNS if name != "fields"]
    extra = sorted({name for row in rows() for name in row["fields"]})
    writer = csv.writer(output, quoting=csv.QUOTE_STRINGS)  # quotes hold even where `;` is taken for the separator
    csv.writer(output).writerow(chain(columns, (FIELD_PREFIX + re.sub(r"[;\t]", " ", name) for name in extra)))
    for row in rows():
        writer.writerow(map(_cell, chain((row[name] for name in columns), map(row["fields"].get, extra))))


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = "\n".join(value) + ("\n" if len(value) == 1 else "")  # a line end marks commas as part of the item
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
