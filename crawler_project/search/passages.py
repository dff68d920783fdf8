"""Chooses the passage of a text that shows a query best."""

import re

from crawler_project.index.folding import Folded
from crawler_project.search.marking import Needle
from crawler_project.search.model import Span

_SENTENCE_END = re.compile(r"(?s).*(?:[.!?] |[。！？；\n])").match
_WIDTH, _CJK_WIDTH = 200, 100  # of a snippet, in characters
_FIRST_BLOCK = 2500  # most snippets come from the start of a page, so it is read in growing blocks
_PLACES = 6  # tried in each block


class Chooser:
    def __init__(self, needles: list[Needle], whole: Needle | None, complete: float) -> None:
        """`needles` has the rarest first. A passage is best if it has `whole`, or needles that weigh `complete`."""
        self._needles = needles
        self._whole = whole
        self._complete = complete - 1e-9

    def passage(self, text: str, side_text: str = "", is_start: bool = True) -> str:
        place = self._best_place(text) if len(text) > _CJK_WIDTH or side_text else None
        if place is None and side_text and (place := self._best_place(side_text)):
            text = side_text
        at, reach = place or (0, 0)
        width = _CJK_WIDTH if len(text[at : at + 40].encode()) > 60 else _WIDTH
        start = max(0, min(at - width // 4, len(text) - width))
        is_cut = not is_start
        if start and (sentence := _SENTENCE_END(text, start, at)):
            start, is_cut = sentence.end(), False
        elif start:
            start, is_cut = text.find(" ", start, min(at, start + 20)) + 1 or start, True
        end = max(start + width, min(reach, start + 2 * width))
        if end < len(text):
            end = max(text.rfind(" ", max(reach, end - 20), end), 0) or end
        return f"{'…' * is_cut}{' '.join(text[start:end].split())}{'…' * (end < len(text))}"

    def _best_place(self, text: str) -> Span | None:
        """Where the rarest term has most of the others near it."""
        best, best_score, start, size = None, -1.0, 0, _FIRST_BLOCK
        while start < len(text) and best_score < self._complete and self._needles:
            block = Folded(text[start : start + size + _WIDTH])
            score, place = self._best_in(block.text, best_score, skip=1 if start else 0)
            if place:
                first, last = block.original_span(*place)
                best, best_score = (start + first, start + last), score
            start, size = start + size, size * 3
        return best

    def _best_in(self, folded: str, best_score: float, skip: int) -> tuple[float, Span | None]:
        if self._whole and (places := self._whole.spans(folded, 1, skip)):
            return self._complete, places[0]
        present = [needle for needle in self._needles if needle.start in folded]
        possible, best = sum([needle.weight for needle in present]), None
        for needle in present:
            if possible <= best_score:
                break
            width = _WIDTH if needle.start.isascii() else _CJK_WIDTH
            places = needle.spans(folded, _PLACES if len(present) > 1 else 1, skip)
            for at, end in places:
                near = folded[max(0, at - width // 4) : at + width * 2 // 3]
                score = sum([other.weight for other in present if other.start in near])
                if score > best_score:
                    best, best_score = (at, end), score
                    if score >= possible:
                        break
            possible -= needle.weight
        return best_score, best
