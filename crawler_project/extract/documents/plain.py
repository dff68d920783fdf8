"""Plain text and Markdown."""

import re

from crawler_project.extract.documents.reading import MAX_CHARACTERS, Reading, reading_of, unwrapped

_FRONT_MATTER = re.compile(r"(---|\+\+\+)\r?\n(.{0,5000}?)\n\1\s*\n", re.S)
_PROPERTY = re.compile(r"""^(title|author|date) *[:=] *["']?(.*?)["']?\r?$""", re.M)
_TAG = re.compile(r"<[^<>]*>")


def read_text(text: str) -> Reading:
    return reading_of(unwrapped(text[: 2 * MAX_CHARACTERS]).splitlines())


def read_markdown(text: str) -> Reading:
    from markdown_it import MarkdownIt

    properties = {}
    if front := _FRONT_MATTER.match(text):
        properties, text = dict(_PROPERTY.findall(front[2])), text[front.end() :]
    lines, headings = [], []
    previous = ""
    for block in MarkdownIt("commonmark").enable("table").parse(text[: 2 * MAX_CHARACTERS]):
        if block.children:
            words = (
                part.content or ("\n" if part.tag == "br" else "")
                for part in block.children
                if part.type != "html_inline"
            )
            lines.append(unwrapped("".join(words)))
            if previous == "heading_open":
                headings.append(lines[-1])
        else:
            lines.append(_TAG.sub(" ", block.content) if block.type == "html_block" else block.content)
        previous = block.type
    reading = reading_of(lines)
    reading.headings = headings[:200]
    reading.title = properties.get("title") or next(iter(headings), "")
    reading.author, reading.date = properties.get("author", ""), properties.get("date", "")
    return reading
