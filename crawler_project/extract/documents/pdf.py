"""PDF, through PDFium."""

import time
from collections.abc import Iterator
from itertools import islice

import pypdfium2 as pdfium

from crawler_project.extract.documents.reading import ENCRYPTED, MAX_SECONDS, Reading, Unreadable, reading_of, unwrapped

_SCANNED_BELOW = 10  # characters a page: a scan often has a page number or a stamp as text


def read_pdf(body: bytes) -> Reading:
    try:
        document = pdfium.PdfDocument(body)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Unreadable(ENCRYPTED) from None
        raise
    with document:
        problems: list[str] = []
        reading = reading_of(_pages(document, problems))
        if not problems and len(reading.text) < _SCANNED_BELOW * len(document) and _has_picture(document):
            problems.append("the file seems to be scanned: its pages are pictures, and those are not read")
        reading.note = reading.note or next(iter(problems), "")
        reading.title = _metadata(document, "Title")
        reading.author = _metadata(document, "Author")
        reading.date = _metadata(document, "CreationDate").removeprefix("D:")[:8]
        reading.headings = [entry.get_title() for entry in islice(document.get_toc(max_depth=2), 200)]
    return reading


def _pages(document: pdfium.PdfDocument, problems: list[str]) -> Iterator[str]:
    deadline = time.monotonic() + MAX_SECONDS * 2 / 3
    for number in range(len(document)):
        if time.monotonic() > deadline:
            problems.append(f"only {number} of its {len(document)} pages were read in the time allowed")
            return
        try:
            page = document[number]
            text = page.get_textpage().get_text_range()
            page.close()
        except pdfium.PdfiumError:
            problems.append(f"the file is damaged: page {number + 1} cannot be read")
            continue
        # PDFium marks a hyphen that ends a line with U+FFFE.
        yield unwrapped(text.replace("\ufffe", ""))


def _has_picture(document: pdfium.PdfDocument) -> bool:
    return any(True for _ in document[0].get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))


def _metadata(document: pdfium.PdfDocument, key: str) -> str:
    try:
        return str(document.get_metadata_value(key))
    except UnicodeDecodeError:
        return ""
