"""Makes a page of a file. Whatever becomes of its text, it can be found by its name and link text."""

import datetime
import re
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING

from crawler_project.dates import parse_date
from crawler_project.extract.decoding import decode
from crawler_project.extract.documents.kinds import OVERSIZED_HEADER
from crawler_project.extract.documents.names import file_name
from crawler_project.extract.documents.plain import read_markdown, read_text
from crawler_project.extract.documents.reading import Reading
from crawler_project.extract.keywords import keywords_of
from crawler_project.extract.language import language_of
from crawler_project.model import Page

if TYPE_CHECKING:
    from crawler_project.extract.documents.sandbox import Sandbox

MAX_TITLE = 200

# What links, programs and upload scripts call any file at all
_NO_NAME = re.compile(
    r"""(?:[\W\d_]|[0-9a-f]{8,}|点击|點擊|此处|这里|下载|下載|查看|预览|附件|文件|文档|全文|链接|新建|未命名|无标题|演示文稿|幻灯片|工作簿
    |click|here|download|view|open|file|attachment|link|full|text|the|this|untitled|document|presentation|slide|book
    |microsoft|word|powerpoint|wps|pdf|docx?|xlsx?|pptx?|txt|[km]b|[a-z]\d)*+""",
    re.I | re.X,
)
_PRINTED_FROM = re.compile(r"^Microsoft \w+ - |\.(?:docx?|dvi|indd|tex|qxd|cdr)$", re.I)
_NOBODY = frozenset(
    ("administrator", "admin", "user", "lenovo", "dell", "hp", "pc", "微软用户", "windows 用户", "unknown")
)


def extract_document(url: str, filetype: str, headers: Mapping[str, str], body: bytes, anchor: str = "") -> Page:
    name = file_name(url, headers)
    reading = _read(filetype, headers, body)
    if not reading.text and not reading.note:
        reading.note = "the file has no text; pictures in it are not read"
    own_title = "" if _PRINTED_FROM.search(reading.title) else reading.title
    # A title in a file's properties is often left over from the file that it was copied from.
    titles = [own_title, anchor, name] if filetype == "md" else [anchor, own_title, name]
    titles.append(reading.text[:100].partition("\n")[0])
    title = next((title for title in titles if not _NO_NAME.fullmatch(title[:MAX_TITLE])), name or anchor)
    title = " ".join(title.split())[:MAX_TITLE]
    published = parse_date(reading.date)
    return Page(
        url=url,
        title=title,
        text=reading.text,
        side_text="\n".join(dict.fromkeys(filter(None, [anchor, name, re.sub(r"[-_.+]", " ", name), own_title]))),
        headings=reading.headings,
        author="" if reading.author.lower() in _NOBODY else reading.author[:MAX_TITLE],
        language=language_of(reading.text or title),
        published=published if published and "1990" < published[:10] <= str(datetime.date.today()) else None,
        keywords=keywords_of(title, reading.text),
        filetype=filetype,
        note=reading.note,
    )


def _read(filetype: str, headers: Mapping[str, str], body: bytes) -> Reading:
    if limit := headers.get(OVERSIZED_HEADER):
        return Reading(note=f"the file is larger than the limit of {limit}, so it was not read")
    if not body:
        return Reading(note="the file is empty")
    if filetype in ("txt", "md"):
        text = decode(body, headers.get("content-type", "text/plain"))[0]
        return read_text(text) if filetype == "txt" else read_markdown(text)
    return _sandbox().read(filetype, body)


@cache
def _sandbox() -> Sandbox:
    from crawler_project.extract.documents.sandbox import Sandbox

    return Sandbox()
