"""Finds a query's terms in text, and marks them in the text's own spelling."""

import copy
import os.path
import re

from crawler_project.index.analyser import spelling, stem
from crawler_project.index.folding import Folded
from crawler_project.search.model import Marked, Span
from crawler_project.search.terms import Term, is_cjk

_LETTER = r"0-9a-z\xc0-\u1fff"  # of the scripts that put spaces between words
_WORD_FROM = re.compile(rf"(?<![{_LETTER}])[{_LETTER}]+").match
_NAME_STARTS = re.compile(rf"(?<![_{_LETTER}])(?!(?<=\d\.)\d)|(?<=(?<![a-z])v)(?=\d+\.\d)").match
_NAME_ENDS = re.compile(rf"(?![_{_LETTER}]|(?<=\d)\.\d|(?<=[a-z])\+\+)").match
_MAX_MARKS = 50_000


class Needle:
    """One term, to be found in folded text."""

    __slots__ = ("_is_cjk", "_phrase", "_stem", "is_character", "start", "weight")

    def __init__(self, term: Term, weight: float = 1) -> None:
        self.weight = weight
        self._stem = term.stem
        self._is_cjk = term.is_cjk
        self.start = spelling(term.tokens[0])  # what every occurrence starts with
        self.is_character = self._is_cjk and len(self.start) == 1
        self._phrase = None
        if term.stem:  # the stem of "study" is "studi"
            root = term.stem[:-1] if len(term.stem) > 3 and term.stem[-1] in "eil" else term.stem
            self.start = root if self.start.startswith(root) else os.path.commonprefix([self.start, root])  # noqa: RUF071
        elif len(term.tokens) > 1:
            self._phrase = re.compile(r"[^\w\x1e]*?".join(re.escape(spelling(token)) for token in term.tokens))

    def spaced_out(self) -> Needle:
        """For 王五 where it is written 王 五."""
        needle = copy.copy(self)
        needle.start = " ".join(self.start) if self._is_cjk else self.start
        return needle

    def next_span(self, folded: str, at: int = 0) -> Span:
        """(0, 0) if there is none."""
        start, own_stem = self.start, self._stem
        while (at := folded.find(start, at)) >= 0:
            if self._is_cjk:
                return at, at + len(start)
            if own_stem:
                if (word := _WORD_FROM(folded, at)) and stem(word[0]) == own_stem:
                    return word.span()
            elif end := self._exact_end(folded, at):
                return at, end
            at += 1
        return 0, 0

    def _exact_end(self, folded: str, at: int) -> int:
        end = at + len(self.start)
        if self._phrase:
            if not (phrase := self._phrase.match(folded, at)):
                return 0
            end = phrase.end()
        starts = self.start[0] == "." or is_cjk(self.start) or _NAME_STARTS(folded, at)
        return end if starts and (folded[end - 1] in "+#" or _NAME_ENDS(folded, end) or is_cjk(folded[end - 1])) else 0


def mark(texts: list[str], needles: list[Needle]) -> list[Marked]:
    """All the texts are searched as one, which is several times quicker than each by itself."""
    folded = Folded("\x1e".join(texts))
    spans: list[Span] = []
    for needle in needles:
        span = -1, 0
        while (span := needle.next_span(folded.text, span[0] + 1))[1] and len(spans) < _MAX_MARKS:
            spans.append(span)
    spans.sort()
    characters = any(needle.is_character for needle in needles)
    marked, start, at = [], 0, 0
    if folded.has_shifted:
        spans = [folded.original_span(*span) for span in spans]
    for text in texts:
        end = start + len(text)
        marks: list[Span] = []
        while at < len(spans) and spans[at][0] <= end:
            first, last = spans[at][0] - start, min(end, spans[at][1]) - start
            if marks and first <= marks[-1][1]:
                marks[-1] = marks[-1][0], max(last, marks[-1][1])
            elif first < last:
                marks.append((first, last))
            at += 1
        marked.append(Marked(text, _without_strays(text, marks) if characters else marks))
        start = end + 1
    return marked


def _without_strays(text: str, marks: list[Span]) -> list[Span]:
    """Where a character is seen in its place among the query's other words, it is noise elsewhere."""
    placed = {character for start, end in marks if end - start > 1 for character in text[start:end]}
    return [(start, end) for start, end in marks if end - start > 1 or text[start] not in placed]
