"""The zip of XML parts that every current Office and OpenDocument file is."""

import io
import zipfile
from collections.abc import Callable, Iterator
from xml.parsers import expat

from crawler_project.extract.documents.reading import ENCRYPTED, MAX_TAGS, MAX_UNPACKED_MB, Reading, Unreadable

type Attributes = dict[str, str]

_CHUNK = 1 << 16


class Package(zipfile.ZipFile):
    def __init__(self, body: bytes) -> None:
        super().__init__(io.BytesIO(body))
        self._tags = 0
        parts = [part for part in self.infolist() if part.filename.endswith((".xml", ".rels"))]
        # zipfile reads no more than a part declares, so a false size gains nothing.
        if sum(part.file_size for part in parts) > MAX_UNPACKED_MB << 20:
            raise Unreadable(f"the file unpacks to more than the limit of {MAX_UNPACKED_MB} MB")
        if any(part.flag_bits & 1 for part in parts) or self._is_encrypted_open_document():
            raise Unreadable(ENCRYPTED)

    def _is_encrypted_open_document(self) -> bool:
        return any(name == "encryption-data" for name, _ in self.elements("META-INF/manifest.xml"))

    def parse(
        self,
        part: str,
        start: Callable[[str, Attributes], None],
        end: Callable[[str], None] | None = None,
        text: Callable[[str], None] | None = None,
    ) -> Iterator[None]:
        """Call the handlers, pausing after each chunk. No tree is built, so nesting and size cost no memory."""
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = _refuse_doctype
        parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, text
        with self.open(part) as file:
            while chunk := file.read(_CHUNK):
                self._tags += chunk.count(b"<")
                if self._tags > MAX_TAGS:
                    raise Unreadable(f"the file has more than the limit of {MAX_TAGS:,} XML tags")
                parser.Parse(chunk)
                yield
        parser.Parse(b"", True)
        yield

    def elements(self, part: str) -> list[tuple[str, Attributes]]:
        """The elements of a small part, which may be missing. Each one's text is under the key `""`."""
        found: list[tuple[str, Attributes]] = []

        def start(name: str, attributes: Attributes) -> None:
            found.append((local(name), attributes | {"": ""}))

        def text(data: str) -> None:
            found[-1][1][""] += data

        if part in self.NameToInfo:
            list(self.parse(part, start, text=text))
        return found

    def describe(self, reading: Reading) -> Reading:
        """Add the title, author and date from the file's properties."""
        elements = self.elements("docProps/core.xml") or self.elements("meta.xml")
        properties = {name: attributes[""].strip() for name, attributes in elements}
        reading.title = properties.get("title", "")
        reading.author = properties.get("creator", "")
        reading.date = properties.get("modified", properties.get("date", ""))[:10]  # `created` is often a template's
        return reading


def local(name: str) -> str:
    return name.rpartition(":")[2]


def _refuse_doctype(*_: object) -> None:
    raise Unreadable("the file declares XML entities, which no office program writes")
