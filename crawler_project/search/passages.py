"""Chooses the passage of a text that shows a query best. It runs for every hit, so it is written for speed."""

import re

from crawler_project.index.folding import Folded
from crawler_project.index.schema import LONG_TEXT
from crawler_project.search.marking import Needle
from crawler_project.search.model import Span

_SENTENCE_END = re.compile(r"(?s).*(?:[.!?] |[。！？；\n])").match
_WIDTH, _CJK_WIDTH = 200, 100  # of a snippet, in characters
_PLACES = 8  # tried for one term


class Chooser:
    def __init__(self, needles: list[Needle], whole: str) -> None:
        """`needles` has the rarest first. No passage beats one with `whole`."""
        self._needles = [(needle.weight, needle.start, needle) for needle in needles if needle.weight]
        self._whole = whole

    def passage(self, text: str, folded: Folded, side_text: str, first: int, is_cut: bool = False) -> str:
        """From the text after `first`, or from `side_text` if only that has a term."""
        at, reach = self._best_place(folded.text, first)
        if not reach and side_text:
            aside = Folded(side_text[:LONG_TEXT])
            at, reach = self._best_place(aside.text, 0)
            if reach:
                text, folded, first, is_cut = side_text, aside, 0, False
        at, reach = folded.original_span(at, reach) if reach else (first, first)
        width = _CJK_WIDTH if len(text[at : at + 40].encode()) > 60 else _WIDTH
        start = min(at - width // 4, len(text) - width)
        if start <= first:
            start = first
        elif sentence := _SENTENCE_END(text, start, at):
            start, is_cut = sentence.end(), False
        else:
            start, is_cut = text.find(" ", start, min(at, start + 20)) + 1 or start, True
        end = start + width
        if end < len(text):
            space = text.rfind(" ", end - 20, end)
            end = space if space >= reach else max(end, min(reach, end + width))
        return f"{'…' * is_cut}{' '.join(text[start:end].split())}{'…' * (end < len(text))}"

    def _best_place(self, text: str, first: int) -> Span:
        """Where a rare term has most of the others near it, or (0, 0)."""
        if self._whole and (at := text.find(self._whole, first)) >= 0:
            return at, at + len(self._whole)
        if len(self._needles) == 1:
            return self._needles[0][2].next_span(text, first)
        present = [each for each in self._needles if each[1] in text]
        best, best_score = (0, 0), 0.0
        possible = sum([each[0] for each in present]) - 1e-9
        for weight, start, needle in present[:3]:
            before, after = (50, 130) if start.isascii() else (25, 65)
            at = first - 1
            for _ in range(_PLACES):
                if possible <= best_score:
                    return best
                at, end = needle.next_span(text, at + 1)
                if not end:
                    break
                near, score = text[at - before if at > before else 0 : at + after], 0.0
                for other_weight, other_start, _ in present:
                    if other_start in near:
                        score += other_weight
                if score > best_score:
                    best, best_score = (at, end), score
            possible -= weight
        return best
