"""A template: where a layout keeps its body, and how to read a page by it without trafilatura."""

from msgspec import Struct
from selectolax.lexbor import LexborNode

from crawler_project.extract.html.listing import names_pages
from crawler_project.extract.html.outline import Outline, Passage, is_links, read_passage, size_of
from crawler_project.extract.html.paths import Path, follow, step_of
from crawler_project.extract.html.phrases import ATTACHMENT, PROSE
from crawler_project.extract.html.reading import Other, Reading
from crawler_project.extract.html.roles import role_of

_FRAMES = frozenset({"div", "ul", "table", "header", "footer", "aside", "section", "main", "form", "center"})
_GAP = "\ufdd0"  # a noncharacter: stands where something was taken out of the tree


class Template(Struct):
    place: Path | str  # the block that holds the body, or a selector for a thread's posts
    right: int = 0
    wrong: int = 0
    suspects: dict[str, bool] = {}  # selectors of blocks in the body that may be furniture; False if once body text
    parts: set[str] | None = None  # if the block holds menus too: its known children, as others may hide new menus
    prose_outside: float = 0  # the most seen, as a multiple of the body

    def find(self, root: LexborNode) -> list[LexborNode]:
        if isinstance(self.place, str):
            return root.css(self.place)
        node = follow(self.place, root)
        return [node] if node and (self.parts is None or parts_of(node) <= self.parts) else []

    def explains(self, body: float, prose_outside: float) -> bool:
        """Whether a page with so much of its own prose outside the body is like those that it was learned from."""
        return body > 0 and prose_outside <= min(body, 2 * PROSE) + body * (0.02 + 1.5 * self.prose_outside)

    def read(self, root: LexborNode, found: list[LexborNode]) -> Reading | None:
        """Spoils the tree. None if the page does not fit."""
        if isinstance(self.place, str):
            return _read_thread(root, found)
        node = found[0]
        taken = self._take_furniture(node)
        body = read_passage(node)
        inner = _fill_gaps(body, taken) if taken else []
        if not self.place:
            return Reading(body, inner)
        node.replace_with(f"\0|{_GAP}\0|")
        outer = _read_outside(root, [len(body.lines)])
        return None if outer is None else Reading(body, sorted(outer + inner, key=lambda other: other.at))

    def _take_furniture(self, container: LexborNode) -> list[list[Other]]:
        selector = ",".join(selector for selector, is_furniture in self.suspects.items() if is_furniture)
        taken: list[list[Other]] = []
        is_mostly_links: bool | None = None
        done = {container.mem_id}
        for node in container.css(selector) if selector else ():
            if node.mem_id in done or not (text := node.text().strip()):
                continue
            done.add(node.mem_id)
            others = []
            if role := role_of(node, node.tag or "")[0]:
                done.update(inner.mem_id for inner in node.css(selector))
                outline = Outline(node)
                roles = outline.roles()
                others = [Other(line, max(role, own), 0) for line, own in zip(outline.lines, roles, strict=True)]
            else:
                linked, links = _links_in(node)
                if not is_links(_size(text), linked, links) or ATTACHMENT.search(text):
                    continue
                done.update(inner.mem_id for inner in node.css(selector))
                if names_pages(linked, links):
                    if is_mostly_links is None:
                        whole = container.text()
                        is_mostly_links = len(whole) < 20 * len(text) and is_links(_size(whole), *_links_in(container))
                    if is_mostly_links:
                        continue
            node.replace_with(f"\0{_GAP}\0")
            taken.append(others)
        return taken


def parts_of(node: LexborNode) -> set[str]:
    return {step_of(child).partition("#")[0] for child in node.iter() if child.tag in _FRAMES}


def _size(text: str) -> int:
    return size_of(" ".join(text.split()))


def _links_in(node: LexborNode) -> tuple[int, int]:
    links = node.css("a[href]")
    return _size(" ".join([link.text() for link in links])), len(links)


def _fill_gaps(body: Passage, taken: list[list[Other]]) -> list[Other]:
    """Close the gaps in the body, and note where each taken line stood."""
    gaps = [number for number, line in enumerate(body.lines) if line == _GAP]
    for count, (number, others) in enumerate(zip(gaps, taken, strict=False)):
        for other in others:
            other.at = number - count
    body.lines = [line for line in body.lines if line != _GAP]
    body.headings = [heading.replace(f"\0{_GAP}\0", "") for heading in body.headings]
    return [other for others in taken for other in others]


def _read_outside(root: LexborNode, ends: list[int]) -> list[Other] | None:
    """`ends` is the body's length so far at each gap."""
    outline = Outline(root)
    gaps = [line for line in outline.lines if line.text == _GAP]
    if len(gaps) != len(ends):
        return None
    outline.make_plain([gap.block for gap in gaps])
    others, at, next_end = [], 0, iter(ends)
    for line, role in zip(outline.lines, outline.roles(), strict=True):
        if line.text == _GAP:
            at = next(next_end)
        else:
            others.append(Other(line, role, at))
    return others


def _read_thread(root: LexborNode, posts: list[LexborNode]) -> Reading | None:
    body, ends = Passage([], [], []), []
    for post in posts:
        passage = read_passage(post)
        body.lines += passage.lines
        body.headings += passage.headings
        ends.append(len(body.lines))
        post.replace_with(f"\0|{_GAP}\0|")
    rest = _read_outside(root, ends)  # None if one post was inside another
    return None if rest is None else Reading(body, rest, ends)
