"""Spreadsheets, through calamine."""

import io
from collections.abc import Iterator

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from crawler_project.extract.documents.package import Package
from crawler_project.extract.documents.reading import ENCRYPTED, Reading, Unreadable, reading_of


def read_sheets(filetype: str, body: bytes) -> Reading:
    package = None if filetype == "xls" else Package(body)
    try:
        reading = reading_of(_rows(CalamineWorkbook.from_filelike(io.BytesIO(body))))
    except PasswordError:
        raise Unreadable(ENCRYPTED) from None
    return package.describe(reading) if package else reading


def _rows(workbook: CalamineWorkbook) -> Iterator[str]:
    for about in workbook.sheets_metadata:
        # Whoever hid a sheet would not expect it in a snippet.
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            sheet = workbook.get_sheet_by_name(about.name)
            if sheet.start is not None:
                if not about.name.startswith("Sheet"):
                    yield about.name
                for row in sheet.iter_rows():
                    yield " ".join(cell_text(cell) for cell in row if cell != "")


def cell_text(cell: object) -> str:
    """As a spreadsheet shows it: a phone number has no `.0`, and 0.1 + 0.2 is 0.3."""
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
