"""Scores the best few matches on every signal.

A score is a weighted sum of BM25 scores, which the qualities of the page then multiply.
"""

import math
import time
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct
from tantivy import Query

from crawler_project.index.documents import name_of
from crawler_project.index.schema import UNDATED, name_key
from crawler_project.model import Page
from crawler_project.search import signals
from crawler_project.search.filters import DAY
from crawler_project.search.matching import Plan
from crawler_project.search.queries import boosted, scored_by, with_ids
from crawler_project.search.view import Hits

WEIGHTS = {
    # Of BM25 scores.
    "words": 1.0,
    "title": 0.35,
    "address": 10.0,
    "exact": 0.25,
    "characters": 1.0,
    "title_pairs": 0.35,
    "proximity": 0.1,
    "adjacent": 0.1,
    "phrase": 0.4,
    "anchors": 0.3,
    "feedback": 1.0,
    # Of qualities, which run from 0 to 1: the share by which each can raise a score.
    "whole_title": 0.5,
    "length": 0.25,
    "pagerank": 0.1,
    "article": 1.0,
    "freshness": 2.0,
}
_FEEDBACK_PAGES = 5
_HALF_LIFE = 30 * DAY

type Read = Callable[[int], Page | None]


class Ranked(Struct, gc=False):
    id: int
    score: float
    parts: dict[str, float] | None = None
    pinned: bool = False


class Scorer:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._signals = {
            name: [boosted(part, WEIGHTS[name]) for part in parts]
            for name, parts in signals.text_signals(plan).items()
            if parts and WEIGHTS[name]
        }

    def by_text(self, candidates: Query) -> Query:
        return scored_by(candidates, [part for parts in self._signals.values() for part in parts])

    def ranked(self, hits: Hits, ids: list[int], anchors: dict[int, float], read: Read, explain: bool) -> list[Ranked]:
        """`hits` were scored `by_text`."""
        scores = [score for score, _ in hits]
        parts = {name: self._scores(ids, queries) for name, queries in self._signals.items()} if explain else {}
        qualities = dict(self._qualities(hits, ids))
        feedback = {} if "whole_title" in qualities else self._feedback(ids, scores, read)  # a title is no question
        for name, by_id in (("anchors", anchors), ("feedback", feedback)):
            if by_id:
                weight = WEIGHTS[name]
                scores = [score + weight * by_id.get(id, 0) for id, score in zip(ids, scores, strict=True)]
                parts[name] = {id: weight * score for id, score in by_id.items()} if explain else {}
        for name, shares in qualities.items():
            weight, before = WEIGHTS[name], scores
            scores = [score * (1 + weight * share) for score, share in zip(scores, shares, strict=True)]
            if explain:
                parts[name] = {id: score - was for id, score, was in zip(ids, scores, before, strict=True)}
        # Rounded, so that equal pages come in the same order however the index was built.
        order = sorted(zip([-int(score * 1e4 + 0.5) for score in scores], ids, strict=True))
        ranked = [Ranked(id, -score / 1e4) for score, id in order]
        for each in ranked if explain else ():
            each.parts = {name: round(part, 4) for name, by_id in parts.items() if (part := by_id.get(each.id))}
        return ranked

    def _qualities(self, hits: Hits, ids: list[int]) -> Iterator[tuple[str, Sequence[float]]]:
        view = self._plan.view
        title = name_key(name_of(self._plan.text) if "." in self._plan.text else self._plan.tokens)
        if title in (titles := view.values("title_key", hits)):
            yield "whole_title", [key == title for key in titles]
        if self._plan.has_cjk:  # BM25 is too hard on long Chinese pages, though not on English ones
            yield "length", [math.log(1 + min(size, 20_000) / 600) / 3.5 for size in view.values("length", hits)]
        if ranks := view.pageranks(ids):
            yield "pagerank", [1 - 2 / (2 + math.log(rank)) for rank in ranks]
        if self._plan.wants_new:
            yield "freshness", _freshness(view.values("published", hits))
        if any(listings := view.values("listing", hits)):
            yield "article", [1 - listing for listing in listings]

    def _feedback(self, ids: list[int], scores: list[float], read: Read) -> dict[int, float]:
        if not self._plan.is_english_question or len(ids) < 2 or not WEIGHTS["feedback"]:
            return {}
        first = zip(ids[:_FEEDBACK_PAGES], scores, strict=False)
        return self._scores(
            ids, signals.feedback(self._plan, [(page, score) for id, score in first if score and (page := read(id))])
        )

    def _scores(self, ids: list[int], parts: list[Query]) -> dict[int, float]:
        hits = self._plan.view.best(scored_by(with_ids(ids), parts), len(ids))[1]
        return dict(zip(self._plan.view.values("id", hits), [score for score, _ in hits], strict=True))


def _freshness(published: list[int]) -> list[float]:
    """From 1 for the newest result down to 0, so that "latest" works in an archive too."""
    now = min(max(published, default=0), time.time())
    return [0 if moment == UNDATED else 1 / (1 + max(0, now - moment) / _HALF_LIFE) for moment in published]
