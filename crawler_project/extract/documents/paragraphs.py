"""Text documents and slides: DOCX, PPTX, ODT and ODP."""

import re
from collections.abc import Iterator

from crawler_project.extract.documents.package import Attributes, Package, local
from crawler_project.extract.documents.reading import Reading, reading_of

_PARTS = {
    "docx": (r"word/document\d*\.xml", r"word/(?:foot|end)notes\.xml", r"word/(?:header|footer)\d*\.xml"),
    "pptx": (r"ppt/slides/slide\d+\.xml", r"ppt/notesSlides/notesSlide\d+\.xml", r"ppt/diagrams/data\d+\.xml"),
    "odt": (r"content\.xml",),
    "odp": (r"content\.xml",),
}
# A text box for older programs, deleted or moved text, a slide's number, ruby, a comment
_SKIPPED = frozenset(("Fallback", "moveFrom", "tracked-changes", "fld", "rt", "annotation"))
_SPACES = {"tab": " ", "s": " ", "br": "\n", "cr": "\n", "line-break": "\n", "noBreakHyphen": "-"}
_HEADING_STYLE = re.compile(r"heading [1-3]|title", re.I)


def read_paragraphs(filetype: str, body: bytes) -> Reading:
    package = Package(body)
    reader = _Paragraphs(filetype.startswith("od"), _heading_styles(package))
    parts = [
        part
        for pattern in _PARTS[filetype]
        for part in sorted(
            filter(re.compile(pattern).fullmatch, package.namelist()), key=lambda name: (len(name), name)
        )
    ]
    if not parts:
        raise ValueError("it has no text part")
    reading = reading_of(line for part in parts for line in reader.read(package, part))
    reading.headings = reader.headings[:200]
    return package.describe(reading)


def _heading_styles(package: Package) -> set[str]:
    """Style ids differ with Word's language, but the built-in names do not."""
    styles = set()
    style = ""
    for name, attributes in package.elements("word/styles.xml"):
        if name == "style":
            style = attributes.get("w:styleId", "")
        elif name == "name" and _HEADING_STYLE.fullmatch(attributes.get("w:val", "")):
            styles.add(style)
    return styles


class _Paragraphs:
    def __init__(self, is_open_document: bool, heading_styles: set[str]) -> None:
        self.headings: list[str] = []
        self._holders = ("p", "h") if is_open_document else ("t",)  # the elements whose text is the document's
        self._heading_styles = heading_styles
        self._lines: list[str] = []
        self._runs: list[str] = []
        self._holding = self._skipping = 0
        self._is_heading = False

    def read(self, package: Package, part: str) -> Iterator[str]:
        for _ in package.parse(part, self._start, self._end, self._text):
            yield from self._lines
            self._lines.clear()

    def _start(self, name: str, attributes: Attributes) -> None:
        name = local(name)
        if name in self._holders:
            self._holding += 1
        elif name in _SKIPPED:
            self._skipping += 1
        elif name in _SPACES:
            self._runs.append(_SPACES[name])
        elif name == "pStyle":
            self._is_heading = attributes.get("w:val") in self._heading_styles
        elif name == "ph":
            self._is_heading = attributes.get("type") in ("title", "ctrTitle")

    def _end(self, name: str) -> None:
        name = local(name)
        if name in self._holders:
            self._holding -= 1
        elif name in _SKIPPED:
            self._skipping -= 1
        if name in ("p", "h"):
            if line := "".join(self._runs).strip():
                self._lines.append(line)
                if self._is_heading or name == "h":
                    self.headings.append(line)
            self._runs.clear()
            self._is_heading = False

    def _text(self, text: str) -> None:
        if self._holding and not self._skipping:
            self._runs.append(text)
