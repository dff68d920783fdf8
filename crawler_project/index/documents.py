"""What the index holds about a page."""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

import msgspec
from tantivy import Document

from crawler_project.index.analyser import CJK_RUN, Analyser, closed_up, exact, tokens
from crawler_project.index.folding import Folded, fold
from crawler_project.index.schema import DUPLICATE, PRIVATE, UNDATED, name_key, seconds_of, sortable
from crawler_project.model import Page, StoredPage

_PASSAGE = 4000  # characters
_OVERLAP = 200
_MAX_COMPLETION = 80
_MAX_TAG = 300
_URL_NOISE = re.compile(r"\.[a-z0-9]{1,5}$|\b[0-9]+\b|\bindex\b")
_NUMBERING = re.compile(r"\s*(?:(?:[0-9]+|[a-z])\.(?:[0-9]+\.?)*\s|(?:chapter|第)\s*[0-9]+\s*[章.]+)")


def page_document(stored: StoredPage, category: str, analyser: Analyser) -> Document:
    page = stored.page
    _, _, site, path = page.url.split("/", 3)
    path = fold(unquote(path))
    folder, slash, _ = path.partition("?")[0].partition("/")
    title = analyser.prepare(page.title)
    document = Document()
    add = document.add_text

    add("title", title.words)
    add("title_exact", title.exact)
    add("url", exact(f"{site}/{path}".replace("_", " ")))
    add("words", analyser.words(_URL_NOISE.sub(" ", path)))
    side = "\n".join(filter(None, [page.side_text, page.author, *_text_fields(page)]))
    closed = closed_up(page.title)
    # A heading is in the text too, so its words count twice. The rest is findable, but does not count as the text does.
    for field, text in (("words", page.text), ("words", "\n".join(page.headings)), ("side", side)):
        if text:
            prepared = analyser.prepare(text)
            add(field, prepared.words)
            add("exact", prepared.exact)
            if prepared.characters:
                add("characters", prepared.characters)
                closed += closed_up(text)
    add("words", title.words)
    add("exact", title.exact)
    add("characters", title.characters)
    if closed:
        add("exact", exact(fold(" ".join(dict.fromkeys(closed)))))
    if page.keywords:
        add("side", analyser.words(" ".join(page.keywords)))

    facets = {
        "site": site,
        "section": f"{site}/{folder}" if slash else site,
        "filetype": page.filetype,
        "lang": page.language,
        "category": category,
        "year": (page.published or "")[:4],
    }
    for name, value in facets.items():
        if value:
            add(name, value[:_MAX_TAG])
    for tag in _tags(stored, site, category):
        add("tag", tag)
    for completion in completions_of(page, title.words if title.characters else ""):
        add("completion", f"{completion_key(completion)}\t{completion}")
    document.add_integer("id", stored.id)
    document.add_integer("group", stored.group)
    document.add_integer("published", seconds_of(page.published) if page.published else UNDATED)
    document.add_integer("length", len(page.text))
    document.add_integer("listing", int(page.is_listing))
    document.add_integer("title_key", name_key(name_of(page.title)))
    return document


def name_of(title: str) -> list[str]:
    """The tokens of a title or an anchor, without a chapter's number."""
    folded = fold(title)
    numbering = _NUMBERING.match(folded)
    return tokens(folded[numbering.end() :] if numbering else folded)


@lru_cache(maxsize=20_000)
def completion_key(text: str) -> str:
    return " ".join(fold(text).split())


def field_tag(name: str, value: str | float) -> str:
    kind, text = ("text", completion_key(value)[:_MAX_TAG]) if isinstance(value, str) else ("number", sortable(value))
    return f"{kind}:{fold(name)}:{text}"


def _text_fields(page: Page) -> list[str]:
    return [value for value in page.fields.values() if isinstance(value, str)]


def _tags(stored: StoredPage, site: str, category: str) -> list[str]:
    tags = [*_site_tags(site), *(field_tag(name, value) for name, value in stored.page.fields.items())]
    tags.append(f"path:/{stored.page.url.split('/', 3)[3]}")
    if category:
        tags.append(f"category:{completion_key(category)}")
    if stored.page.private:
        tags.append(PRIVATE)
    if stored.group != stored.id:
        tags.append(DUPLICATE)
    return tags


@lru_cache(maxsize=1000)
def _site_tags(site: str) -> set[str]:
    """`site:example.org` takes in its subdomains, on any port."""
    host = re.sub(r":[0-9]+$", "", site)
    labels = host.split(".")
    domains = [] if labels[-1].isdigit() else [".".join(labels[start:]) for start in range(1, len(labels))]
    return {f"site:{name}" for name in (site, host, *domains)}


def completions_of(page: Page, cut_title: str) -> set[str]:
    found = {" ".join(text.split()) for text in (page.title, *page.keywords) if 1 < len(text) <= _MAX_COMPLETION}
    if cut_title:
        folded = Folded(page.title)
        for word in {word for word in CJK_RUN.findall(cut_title) if len(word) > 1}:
            at = folded.text.find(word)
            found.add(page.title[slice(*folded.original_span(at, at + len(word)))])
    return found


def passage_documents(stored: StoredPage) -> Iterator[Document]:
    """Number 0 holds the page with only the start of its text. The others hold the text, piece by piece."""
    text = stored.page.text
    outline = msgspec.structs.replace(stored.page, text=text[:_PASSAGE], side_text="", headings=[], sketch=b"")
    for number, start in enumerate([None, *range(0, len(text), _PASSAGE)]):
        document = Document()
        document.add_integer("id", stored.id)
        document.add_integer("number", number)
        if start is None:
            document.add_bytes("part", msgspec.msgpack.encode(outline))
        else:
            passage = text[start : start + _PASSAGE + _OVERLAP]
            folded = fold(passage)
            document.add_text("exact", exact(folded))
            document.add_text(
                "words", folded if folded.isascii() else CJK_RUN.sub(lambda run: run[0].replace("", " "), folded)
            )
            document.add_bytes("part", passage.encode())
        yield document
