"""Finds a query's terms in a page's own text, and the passage that shows them best."""

import os.path
import re
from collections.abc import Iterator
from itertools import islice

from crawler_project.index.analyser import CJK, spelling, stem
from crawler_project.index.folding import Folded
from crawler_project.search.model import Marked, Span
from crawler_project.search.terms import Term, is_cjk

_LETTER = rf"[^\W_{CJK}]"
_WORD_FROM = re.compile(rf"(?<!{_LETTER}){_LETTER}+").match
_NAME_STARTS = re.compile(rf"(?<![^\W{CJK}])(?!(?<=\d\.)\d)|(?<=(?<![a-z])v)(?=\d+\.\d)").match
_NAME_ENDS = re.compile(rf"(?![^\W{CJK}]|(?<=\d)\.\d|(?<=[a-z])\+\+)").match
_SENTENCE_END = re.compile(r"(?s).*(?:[.!?] |[。！？；\n])").match

_WIDTH, _CJK_WIDTH = 200, 100  # of a snippet, in characters
_FIRST_BLOCK = 2000  # most snippets come from the start of a page, so it is read in growing blocks
_PLACES = 12  # tried for each term in each block
_MAX_MARKS = 5000  # of one term in one text


class _Needle:
    __slots__ = ("_is_cjk", "_phrase", "_stem", "is_character", "start", "weight")

    def __init__(self, term: Term, weight: float) -> None:
        self.weight = weight
        self.is_character = term.is_one_character
        self._stem = term.stem
        self._is_cjk = term.is_cjk
        self.start = spelling(term.tokens[0])  # what every occurrence starts with
        self._phrase = None
        if term.stem:  # the stem of "study" is "studi"
            root = term.stem[:-1] if len(term.stem) > 3 and term.stem[-1] in "eil" else term.stem
            self.start = os.path.commonprefix([self.start, root])  # noqa: RUF071
        elif len(term.tokens) > 1:
            self._phrase = re.compile(r"\W*?".join(re.escape(spelling(token)) for token in term.tokens))

    def find(self, folded: str) -> Iterator[Span]:
        at = folded.find(self.start)
        while at >= 0:
            if end := self._end(folded, at):
                yield at, end
            at = folded.find(self.start, at + 1)

    def _end(self, folded: str, at: int) -> int:
        end = at + len(self.start)
        if self._is_cjk:
            return end
        if self._stem:
            word = _WORD_FROM(folded, at)
            return word.end() if word and stem(word[0]) == self._stem else 0
        if self._phrase:
            if not (phrase := self._phrase.match(folded, at)):
                return 0
            end = phrase.end()
        starts = self.start[0] == "." or is_cjk(self.start) or _NAME_STARTS(folded, at)
        return end if starts and (folded[end - 1] in "+#" or is_cjk(folded[end - 1]) or _NAME_ENDS(folded, end)) else 0


class Marker:
    def __init__(self, weights: dict[Term, float], runs: list[str]) -> None:
        """`weights` has the rarest term first. `runs` are the query's stretches of CJK text, best shown whole."""
        needles = [_Needle(each, weight) for term, weight in weights.items() for each in (term, *term.synonyms)]
        top = max(weights.values(), default=0)
        self._needles = [_Needle(Term((run,)), top) for run in runs if Term((run,)) not in weights] + needles
        self._complete = sum(weights.values()) - 1e-9
        self._perfect = self._complete + top * (len(self._needles) - len(needles))

    def mark(self, text: str, before: str = "", after: str = "") -> Marked:
        folded = Folded(text)
        spans: list[Span] = []
        characters: list[Span] = []
        for needle in self._needles:
            if needle.start in folded.text:
                (characters if needle.is_character else spans).extend(islice(needle.find(folded.text), _MAX_MARKS))
        if characters:  # where a character is seen in its place among the other words, it is noise elsewhere
            seen = "".join(folded.text[start:end] for start, end in spans[:100])
            spans += [span for span in characters if folded.text[span[0]] not in seen]
        marks: list[Span] = []
        for span in sorted(spans):
            start, end = folded.original_span(*span)
            start, end = start + len(before), end + len(before)
            if marks and start <= marks[-1][1]:
                marks[-1] = (marks[-1][0], max(end, marks[-1][1]))
            else:
                marks.append((start, end))
        return Marked(before + text + after, marks)

    def snippet(self, text: str, side_text: str = "", is_start: bool = True) -> Marked:
        place = self._best_place(text)
        if place is None and side_text and (place := self._best_place(side_text)):
            text = side_text
        at, reach = place or (0, 0)
        width = _width(text[at : at + 40])
        earliest = max(0, at - width // 4, min(at, reach - width))
        earliest = min(earliest, max(0, len(text) - width))
        if earliest and (sentence := _SENTENCE_END(text, earliest, at)):
            start, is_cut = sentence.end(), False
        else:
            start = earliest and (text.find(" ", earliest, min(at, earliest + 20)) + 1 or earliest)
            is_cut = start > 0 or not is_start
        end = max(start + width, min(reach, start + 2 * width))
        if end < len(text):
            end = max(text.rfind(" ", max(reach, end - 20), end), 0) or end
        return self.mark(" ".join(text[start:end].split()), "…" * is_cut, "…" * (end < len(text)))

    def _best_place(self, text: str) -> Span | None:
        """Where a rare term has most of the others near it."""
        best, best_score, start, size = None, -1.0, 0, _FIRST_BLOCK
        while start < len(text) and self._needles:
            block = Folded(text[start : start + size + _WIDTH])
            folded = block.text
            present = [needle for needle in self._needles if needle.start in folded]
            possible = sum(needle.weight for needle in present)
            for needle in present[:3]:
                for at, end in islice(needle.find(folded), _PLACES):
                    if possible <= best_score:
                        break
                    width = _width(folded[at : at + 40])
                    near = folded[max(0, at - width // 4) : at + width * 2 // 3]
                    score = sum(other.weight for other in present if other is needle or other.start in near)
                    is_cut_off = (start and not at) or (end == len(folded) and start + size + _WIDTH < len(text))
                    if score > best_score and not is_cut_off:
                        first, last = block.original_span(at, end)
                        best, best_score = (start + first, start + last), score
            if best_score >= (self._complete if start else self._perfect):
                break
            start, size = start + size, size * 4
        return best


def _width(sample: str) -> int:
    return _CJK_WIDTH if len(sample.encode()) > 1.5 * len(sample) else _WIDTH
