"""Chooses the passage of a text that shows a query best. It runs for every hit, so it is written for speed."""

import re

from crawler_project.index.folding import Folded
from crawler_project.search.marking import Needle

_SENTENCE_END = re.compile(r"(?s).*(?:[.!?] |[。！？；\n])").match
_WIDTH, _CJK_WIDTH = 200, 100  # of a snippet, in characters
_START = 2000  # most snippets come from the start of a page, which is tried first
_PLACES = 8  # tried for one term

type _Place = tuple[float, int, int]  # the weight of the terms there, and the start and end of the rarest
_NOWHERE: _Place = -1, 0, 0


class Chooser:
    def __init__(self, needles: list[Needle], whole: str, complete: float) -> None:
        """`needles` has the rarest first. No passage beats one with `whole`, or with needles that weigh `complete`."""
        self._needles = needles
        self._whole = whole
        self._complete = complete - 1e-9
        self._foreign = [needle.start for needle in needles if not needle.start.isascii()]
        self._has_case = any(needle.start != needle.start.upper() for needle in needles)

    def passage(self, text: str, side_text: str, is_start: bool) -> str:
        if len(text) <= _CJK_WIDTH and is_start and not side_text:
            return " ".join(text.split())
        weight, at, reach = self._best_place(text)
        if weight < 0 and side_text and (aside := self._best_place(side_text)) != _NOWHERE:
            text, (_, at, reach) = side_text, aside
        width = _CJK_WIDTH if len(text[at : at + 40].encode()) > 60 else _WIDTH
        start, before, after = min(at - width // 4, len(text) - width), "" if is_start else "…", ""
        if start <= 0:
            start = 0
        elif sentence := _SENTENCE_END(text, start, at):
            start, before = sentence.end(), ""
        else:
            start, before = text.find(" ", start, min(at, start + 20)) + 1 or start, "…"
        end = start + width
        if end < len(text):
            space = text.rfind(" ", end - 20, end)
            end = space if space >= reach else max(end, min(reach, end + width))
            after = "…" if end < len(text) else ""
        return f"{before}{' '.join(text[start:end].split())}{after}"

    def _best_place(self, text: str) -> _Place:
        """Lower case is nearly always folding enough to find a place, and takes far less time."""
        if len(text) > 2 * _START and (place := self._best_in(text[:_START].lower()))[0] >= self._complete:
            return place if "İ" not in text[:_START] else self._best_when_folded(text)
        rough = text.lower() if self._has_case else text
        place = self._best_in(rough)
        if place[0] >= self._complete or text.isascii():
            return place if len(rough) == len(text) else self._best_when_folded(text)
        is_in_doubt = place[0] < 0 or len(rough) != len(text) or not all(map(rough.__contains__, self._foreign))
        return self._best_when_folded(text) if is_in_doubt else place

    def _best_when_folded(self, text: str) -> _Place:
        folded = Folded(text)
        weight, start, end = place = self._best_in(folded.text)
        return (weight, *folded.original_span(start, end)) if end else place

    def _best_in(self, text: str) -> _Place:
        """Where a rare term has most of the others near it."""
        if self._whole and (at := text.find(self._whole)) >= 0:
            return self._complete, at, at + len(self._whole)
        present = [(needle.weight, needle.start, needle) for needle in self._needles if needle.start in text]
        best = _NOWHERE
        possible = sum([weight for weight, _, _ in present]) - 1e-9
        for weight, start, needle in present[:3]:
            if possible <= best[0]:
                break
            width = _WIDTH if start.isascii() else _CJK_WIDTH
            at = -1
            for _ in range(_PLACES):
                at, end = needle.next_span(text, at + 1)
                if not end:
                    break
                near, score = text[max(0, at - width // 4) : at + width * 2 // 3], 0.0
                for other_weight, other_start, _ in present:
                    if other_start in near:
                        score += other_weight
                if score > best[0]:
                    best = score, at, end
                    if score >= possible:
                        break
            possible -= weight
        return best
