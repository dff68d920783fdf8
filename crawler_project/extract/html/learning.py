"""Learns a site's templates: where the full extractor found the body on some pages is where to look on the next.

Invariant: a template is used only once it has agreed with the full extractor on several pages of its site. Sample
pages still go to the full extractor, and a template that disagrees with it is set aside until it has agreed again.
"""

from selectolax.lexbor import LexborNode

from crawler_project.extract.html.body import Body
from crawler_project.extract.html.furniture import is_furniture
from crawler_project.extract.html.outline import Block, Outline, Totals
from crawler_project.extract.html.paths import Path, path_to, step_of
from crawler_project.extract.html.roles import Role, name_role, role_of
from crawler_project.extract.html.template import Template, parts_of

_LESSONS = 3  # pages on which a template must be right before it is used
_LESSONS_PER_MISTAKE = 4
_CANDIDATES = 4  # the innermost blocks that hold a page's body and nothing else
_MAX_TEMPLATES = 24
_MAX_SUSPECTS = 24
_MAX_PARTS = 60
_FIRST_AUDIT, _LONGEST_BETWEEN_AUDITS = 8, 512


class SiteTemplates:
    def __init__(self) -> None:
        self._templates: dict[Path | str, Template] = {}
        self._trusted: list[Template] = []
        self._until_audit = self._between_audits = _FIRST_AUDIT

    def match(self, root: LexborNode) -> tuple[Template, list[LexborNode]] | None:
        """The template for this page and what it selects, unless there is none or it is time for an audit."""
        for template in self._trusted:
            if nodes := template.find(root):
                self._until_audit -= 1
                if self._until_audit >= 0:
                    return template, nodes
                self._until_audit = self._between_audits = min(4 * self._between_audits, _LONGEST_BETWEEN_AUDITS)
                break
        return None

    def learn(self, outline: Outline, body: Body, essential: list[bool], prose_outside: int) -> None:
        """`essential` is the kept lines without the headline and credits, which a template may take or leave."""
        if not any(essential):
            return
        lesson = _Lesson(outline, body, essential)
        right = lesson.right_places()
        has_better = any(template.place in right for template in self._trusted)
        for place, template in self._templates.items():
            if place not in right and lesson.refutes(template, has_better):
                template.wrong += 1
                if any(template is trusted for trusted in self._trusted):
                    self._until_audit = self._between_audits = _FIRST_AUDIT
        for place, block in right.items():
            template = self._templates.setdefault(place, Template(place))
            template.right += 1
            template.prose_outside = max(template.prose_outside, prose_outside / lesson.size)
            if block:
                lesson.teach(template, block)
        self._choose()

    def _choose(self) -> None:
        if len(self._templates) > _MAX_TEMPLATES:
            ranked = sorted(self._templates.values(), key=lambda template: template.right - template.wrong)
            self._templates = {template.place: template for template in ranked[_MAX_TEMPLATES // 3 :]}
        trusted = [
            each for each in self._templates.values() if each.right >= _LESSONS + _LESSONS_PER_MISTAKE * each.wrong
        ]
        # The most particular first: posts, then the deepest block. But not a block that is only now and then all of
        # the body, inside one that always is.
        trusted = [inner for inner in trusted if not any(_supersedes(outer, inner) for outer in trusted)]
        self._trusted = sorted(trusted, key=lambda template: (isinstance(template.place, tuple), -len(template.place)))


def _supersedes(outer: Template, inner: Template) -> bool:
    is_around = isinstance(inner.place, tuple) and inner.place[: len(outer.place)] == outer.place
    return is_around and inner.wrong > outer.wrong and outer.right > 2 * inner.right


class _Lesson:
    """One page, as the full extractor read it."""

    def __init__(self, outline: Outline, body: Body, essential: list[bool]) -> None:
        self._outline, self._body = outline, body
        self._needed = Totals([line.size * need for line, need in zip(outline.lines, essential, strict=True)])
        self._kept = Totals(body.kept)
        self.size = self._needed(outline.root)
        self._furniture: list[Block] = []
        stray = [0 if kept else line.size for line, kept in zip(outline.lines, body.kept, strict=True)]
        for block in outline.blocks:
            if stray[block.start] and not self._kept(block) and is_furniture(outline, block):
                self._furniture.append(block)
                stray[block.start : block.end] = [0] * (block.end - block.start)
        self._stray = Totals(stray)  # what a template would wrongly take, even with its suspects

    def right_places(self) -> dict[Path | str, Block | None]:
        if posts := self._body.posts:
            in_posts = sum(self._needed(block) for blocks in posts.values() for block in blocks)
            return {",".join(sorted(posts)): None} if in_posts == self.size else {}
        exact = [block for block in self._outline.blocks if self._needed(block) == self.size and not self._stray(block)]
        places: dict[Path | str, Block | None] = {}
        for block in exact[-_CANDIDATES:]:
            if (path := path_to(block.node, self._outline.root.node)) is not None:
                places[path] = block
        return places

    def refutes(self, template: Template, has_better: bool) -> bool:
        """Whether the template would have read this page badly, or kept it from a better one."""
        found = {node.mem_id for node in template.find(self._outline.root.node)}
        blocks = [block for block in self._outline.blocks if block.node.mem_id in found] if found else []
        taken = sum(map(self._needed, blocks))
        if not blocks or not template.explains(taken, self.size - taken):
            return bool(blocks) and has_better
        return taken < 0.9 * self.size or sum(map(self._stray, blocks)) > 0.2 * self.size

    def teach(self, template: Template, container: Block) -> None:
        for selector, is_dropped in self._suspects(container):
            if selector in template.suspects or len(template.suspects) < _MAX_SUSPECTS:
                template.suspects[selector] = is_dropped and template.suspects.get(selector, True)
        holds_menus = any(block.role == Role.MENU and container.holds(block) for block in self._furniture)
        is_whole_page = self._outline.size(container) > 0.98 * self._outline.size(self._outline.root)
        if template.parts is not None or not template.place or (holds_menus and is_whole_page):
            template.parts = set(list((template.parts or set()) | parts_of(container.node))[:_MAX_PARTS])

    def _suspects(self, container: Block) -> list[tuple[str, bool]]:
        """Selectors of what looks like furniture in the container, and whether it was dropped."""
        dropped = [block for block in self._furniture if container.holds(block)]
        kept = [
            block
            for block in self._outline.blocks
            if block.names
            and self._kept(block)
            and container.holds(block)
            and not block.holds(container)
            and name_role(block.names)
        ]
        found = [(self._selector(block), True) for block in dropped[:50]]
        found += [(self._selector(block), False) for block in kept[:50]]
        return [(selector, is_dropped) for selector, is_dropped in found if selector]

    def _selector(self, block: Block) -> str:
        step = step_of(block.node)
        if role_of(block.node, block.tag)[0] or not (parent := block.node.parent):
            return step
        selector = f"{step_of(parent)}>{step}" if step == block.tag else step
        if block.end - block.start > 1 or block.tag == "ul":
            return selector
        # Testing every paragraph would be slow, and furniture stands at one end.
        siblings = [node.mem_id for node in parent.iter() if node.is_element_node]
        position = siblings.index(block.node.mem_id)
        if position < 2:
            return f"{step_of(parent)}>{step}:nth-child({position + 1})"
        if len(siblings) - position <= 2:
            return f"{step_of(parent)}>{step}:nth-last-child({len(siblings) - position})"
        return selector if self._outline.lines[block.start].links > 2 else ""
