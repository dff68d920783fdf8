"""A page's text, sorted into its body and the rest. The full extractor and templates both give one."""

from msgspec import Struct

from crawler_project.extract.html.body import Body
from crawler_project.extract.html.outline import HEADINGS, Line, Outline, Passage
from crawler_project.extract.html.roles import Role

_ABOVE, _INTO = 40, 16  # how many lines round the body's start may hold its headline and byline


type Head = tuple[list[str], int]  # lines, and where among them the body starts


class Other(Struct, gc=False):
    """A line that is no part of the body."""

    line: Line
    role: Role
    at: int  # how many lines of the body come before it


class Reading(Struct):
    body: Passage
    rest: list[Other]
    posts: list[int] = []  # if the page is a thread, where each post ends among the lines of the body

    def head(self) -> Head:
        """The lines round the start of the body, menus aside."""
        near = [other for other in self.rest if other.at < _INTO and other.role != Role.MENU]
        above = [other.line.text for other in near if not other.at][-_ABOVE:]
        lines = self.body.lines[:_INTO]
        for other in reversed([other for other in near if 0 < other.at < len(self.body.lines)][:_INTO]):
            lines.insert(other.at, other.line.text)
        return above + lines[:_INTO], len(above)

    def below(self) -> list[str]:
        """The lines after the body, but for menus and comments."""
        end = len(self.body.lines)
        return [other.line.text for other in self.rest if other.at == end and other.role < Role.COMMENTS]


def reading_of(outline: Outline, body: Body) -> Reading:
    passage, rest = Passage([], [], []), []
    before = [0]  # how many lines of the body come before each of the outline's
    for line, role, is_kept in zip(outline.lines, outline.roles(), body.kept, strict=True):
        before.append(before[-1] + is_kept * (1 + line.text.count("\n")))
        if not is_kept:
            rest.append(Other(line, role, len(passage.lines)))
            continue
        passage.lines += line.text.split("\n")
        if line.block.tag in HEADINGS:
            passage.headings.append(line.text)
        if line.linked:
            passage.links.append(line.link_text)
    return Reading(passage, rest, sorted(before[post.end] for kind in body.posts.values() for post in kind))
