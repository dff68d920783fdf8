"""A page as lines of text in nested blocks.

Walking lexbor's nodes from Python is slow. So marks are put into the tree round each block and link, lexbor joins all
the text in one call, and the marks are read back. A mark starts with NUL, which parsed HTML never holds.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, takewhile

from msgspec import Struct
from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.extract.html.roles import Role, role_of

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCK_TAGS = HEADINGS | {
    *("p", "div", "pre", "blockquote", "center", "address", "ul", "ol", "li", "dl", "dt", "dd", "menu"),
    *("table", "caption", "tr", "td", "th", "section", "article", "main", "header", "footer", "aside", "nav"),
    *("figure", "figcaption", "form", "fieldset", "legend", "details", "summary", "dialog", "br", "hr"),
}
_NO_TEXT_AFTER = frozenset({"br", "hr", "tr", "td", "th"})  # that a second mark would have to part from theirs
_MOST_MENUS = 30
_NOT_TEXT = {
    *("script", "style", "title", "nav", "svg", "select", "button", "noscript", "iframe", "textarea"),
    *("video", "audio", "canvas", "rt", "rp"),
}


def _by_id(tags: Iterable[str]) -> dict[int, str]:
    """Filtering a walk by tag id is five times as fast as a CSS selector that lists the tags."""
    document = LexborHTMLParser("")
    return {document.create_node(tag).tag_id: tag for tag in tags}


_MARKED_IDS = _by_id(BLOCK_TAGS | {"a"})
_NOT_TEXT_IDS = _by_id(_NOT_TEXT)


class Block(Struct, eq=False, gc=False):
    node: LexborNode
    tag: str
    parent: Block | None
    start: int  # its lines are lines[start:end]
    end: int = 0
    role: Role = Role.PLAIN
    names: str = ""

    def lineage(self) -> Iterator[Block]:
        block: Block | None = self
        while block:
            yield block
            block = block.parent

    def holds(self, other: Block) -> bool:
        return self.start <= other.start and other.end <= self.end


class Line(Struct, gc=False):
    text: str
    size: int
    linked: int  # how much of the size is in links
    links: int
    link_text: str
    block: Block

    @property
    def is_link(self) -> bool:
        return self.linked > 0.7 * self.size or (self.links > 2 and self.linked > 0.5 * self.size)


class Totals:
    """Sums a value of each line over any block, in constant time."""

    def __init__(self, values: list[int] | list[float] | list[bool]) -> None:
        self._before = [0, *accumulate(values)]

    def __call__(self, block: Block) -> float:
        return self._before[block.end] - self._before[block.start]

    def between(self, start: int, end: int) -> float:
        return self._before[end] - self._before[start]


def is_links(size: float, linked: float, links: float) -> bool:
    return linked > (0.5 if links > 2 else 0.6) * size


def size_of(text: str) -> int:
    """UTF-8 bytes: a Han character says about as much as three letters."""
    return len(text.encode())


def remove_unseen(root: LexborNode, html: str) -> None:
    """Drop what is not text, and navigation that is marked as such."""
    unseen = [node for node in root.traverse() if node.tag_id in _NOT_TEXT_IDS]
    if '="navigation"' in html:
        unseen += root.css("div[role=navigation]")
    if "display:none" in html:
        unseen += root.css('span[style*="display:none"]')
    menus = 0
    for node in unseen:
        tag = node.tag
        if tag in ("nav", "div") and (menus := menus + 1) > _MOST_MENUS:
            continue  # they may be nested, and each is searched; the rest are still told by their role
        if tag == "noscript" and (len(node.text()) > 500 or node.css_first("article")) and node.css_first("h1,h2,p"):
            continue  # the whole page, for readers without scripts
        if tag in ("nav", "div", "button") and any(
            map(_is_text, node.css("p,h1,h2,h3" if tag == "button" else "p,h1"))
        ):
            continue  # left unclosed, or more than navigation
        if tag == "button" and (parent := node.parent) and (parent.tag in HEADINGS or parent.tag == "dt"):
            continue  # the heading of a section that folds
        node.decompose(recursive=False)


def _is_text(node: LexborNode) -> bool:
    return node.tag != "p" or size_of(node.text(deep=False).strip()) > 30


class Outline:
    """Reading one spoils the tree for any other use of its text."""

    def __init__(self, root: LexborNode) -> None:
        self.root = Block(root, "body", None, 0)
        self.blocks = [self.root]  # those with text, each before the blocks inside it
        self.lines: list[Line] = []
        self._read(root, iter(_mark(root)))

    @cached_property
    def size(self) -> Totals:
        return Totals([line.size for line in self.lines])

    @cached_property
    def linked(self) -> Totals:
        return Totals([line.linked for line in self.lines])

    @cached_property
    def links(self) -> Totals:
        return Totals([line.links for line in self.lines])

    def make_plain(self, blocks: list[Block]) -> None:
        """Body text is in these blocks, so nothing round them is furniture."""
        seen = set()
        for block in blocks:
            for outer in takewhile(lambda outer: id(outer) not in seen, block.lineage()):
                seen.add(id(outer))
                outer.role = Role.PLAIN

    def own(self, block: Block) -> float:
        return self.size(block) - self.linked(block)

    def is_links(self, block: Block) -> bool:
        return is_links(self.size(block), self.linked(block), self.links(block))

    def roles(self) -> list[Role]:
        """For each line, the strongest role of the blocks round it."""
        roles = [Role.PLAIN] * len(self.lines)
        for block in self.blocks:
            if block.role and block.role > roles[block.start]:
                roles[block.start : block.end] = [block.role] * (block.end - block.start)
        return roles

    def _read(self, root: LexborNode, nodes: Iterator[tuple[LexborNode, str]]) -> None:
        lines, blocks, block = self.lines, self.blocks, self.root
        text, link_text, links, in_link, in_pre = "", "", 0, 0, 0
        for piece in f"|{root.text_lexbor()}\0|".split("\0"):
            mark = piece[0]
            if mark == "[":
                in_link += 1
                links += 1
            elif mark == "]":
                in_link -= 1
            else:
                if text and not text.isspace():
                    text = _lines_of_code(text) if in_pre else " ".join(text.split())
                    size = len(text.encode())
                    link_text = " ".join(link_text.split())
                    linked = min(size, len(link_text.encode()))
                    lines.append(Line(text, size, linked, links or bool(linked), link_text, block))
                text, link_text, links = "", "", 0
                if mark == "<":
                    node, tag = next(nodes)
                    blocks.append(block := Block(node, tag, block, len(lines)))
                    in_pre += tag == "pre"
                elif mark == ">":
                    in_pre -= block.tag == "pre"
                    block.end = len(lines)
                    if block.end == block.start:
                        blocks.pop()
                    else:
                        block.role, block.names = role_of(block.node, block.tag)
                    block = block.parent or block
            if piece := piece[1:]:
                text += piece
                if in_link:
                    link_text += piece
        self.root.end = len(lines)


def _mark(root: LexborNode) -> list[tuple[LexborNode, str]]:
    blocks = []
    for node in _inside(root):
        tag = _MARKED_IDS[node.tag_id]
        if tag == "a":
            if "href" in node.attrs:
                node.insert_before(b"\0[")
                node.insert_after(b"\0]")
        elif tag in ("br", "hr"):
            node.insert_before(b"\0|")
        else:
            node.insert_before(b"\0<")
            node.insert_after(b"\0>")
            blocks.append((node, tag))
    return blocks


def _inside(root: LexborNode) -> list[LexborNode]:
    nodes = root.traverse()
    next(nodes)
    return [node for node in nodes if node.tag_id in _MARKED_IDS]


def _lines_of_code(text: str) -> str:
    return "\n".join([" ".join(words) for line in text.split("\n") if (words := line.split())])


class Passage(Struct):
    lines: list[str]
    headings: list[str]
    links: list[str]  # their text


def read_passage(root: LexborNode) -> Passage:
    """The same lines as an outline has, several times as fast, for text that is known to be wanted."""
    headings, links, code = [], [], []
    for node in _inside(root):
        tag = _MARKED_IDS[node.tag_id]
        if tag == "a":
            if (text := node.text_lexbor().strip()) and "href" in node.attrs:
                links.append(text)
            continue
        if tag == "pre":
            code.append(node)
        elif tag in HEADINGS:
            headings.append(" ".join(node.text_lexbor().split()))
        node.insert_before(b"\0")
        if tag not in _NO_TEXT_AFTER:
            node.insert_after(b"\0")
    for node in code:
        node.replace_with(node.text_lexbor().replace("\n", "\0"))
    lines = [" ".join(words) for piece in root.text_lexbor().split("\0") if (words := piece.split())]
    return Passage(lines, headings, links)
