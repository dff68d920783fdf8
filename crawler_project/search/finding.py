"""Runs one query in two steps: plain BM25 counts the matches and picks the best, then `ranking` scores those again.

Invariant: which pages are scored again does not depend on the page of results that is asked for, so paging is stable.
"""

from tantivy import Query

from crawler_project.search import signals, vectors
from crawler_project.search.collapsing import DUPLICATES, stand_ins
from crawler_project.search.matching import MAX_TERMS, Plan
from crawler_project.search.model import Request
from crawler_project.search.queries import NOTHING, all_of, any_of, term, unscored, with_ids
from crawler_project.search.ranking import WEIGHTS, Ranked, Scorer
from crawler_project.search.reading import Reader

_WINDOW, _QUESTION_WINDOW = 20, 50  # pages that are scored again; feedback can raise one from far down
_NEWEST = 20  # pages that their date alone can add to the window
_FEW = 600  # pages with the rarest term
_MANY = 100  # results
_ENOUGH = 10  # results, below which a middling query is relaxed


class Finding:
    """`matching` is the whole result set, `total` its size, and `ranked` its start, down to the page asked for."""

    def __init__(self, request: Request, chosen: list[Query], plan: Plan, reader: Reader, pinned: list[int]) -> None:
        self._request, self._plan, self._reader, self._view = request, plan, reader, plan.view
        self._chosen = chosen
        self._anchors = signals.named_by_anchors(plan) if WEIGHTS["anchors"] else {}
        self._added = [*pinned, *self._anchors]  # found though their own text may not match
        self._by_date = request.sort == "date" or not plan.wordings
        self._window = _QUESTION_WINDOW if plan.is_english_question else _WINDOW
        self._scorer = Scorer(plan)

        # Where few pages can match, scoring them all in full is quicker than two steps.
        self._is_scored = not plan.is_long and plan.has_rare_term(_FEW)
        self._first_step(plan.relaxed() if plan.is_long else plan.strict())
        if plan.may_relax and not plan.is_long and self._unfiltered_total(_ENOUGH) < _ENOUGH:
            self._is_scored = False
            self._first_step(plan.relaxed())
        hits, ids = self._hits, self._ids
        if self._by_date or not hits:
            self.ranked = [Ranked(id, 0) for id in ids]
            return
        self.ranked = self._second_step(ids[: self._window], pinned)
        if len(ids) > self._window:  # the rest keep their order, with scores that carry on from the window's
            rescored, scale = (
                {each.id for each in self.ranked},
                self.ranked[-1].score / (hits[self._window - 1][0] or 1),
            )
            rest = [(id, scale * score) for id, (score, _) in zip(ids, hits, strict=True) if id not in rescored]
            self.ranked += [Ranked(id, score, {"words": score} if request.explain else None) for id, score in rest]

    def _first_step(self, words: Query) -> None:
        plan, view = self._plan, self._view
        self._required = list(plan.conditions)
        if plan.loose.terms:
            self._required.append(any_of([words, with_ids(self._added)]) if self._added else words)
        elif not self._required and (plan.text or not self._chosen):
            self._required.append(NOTHING)
        hidden = plan.excluded + view.hidden(plan.private)
        self._search([*hidden, DUPLICATES] if view.has_duplicates else hidden)
        # Among many results a duplicate's own words add little, but a filter may have shut its leader out.
        if view.has_duplicates and (plan.has_filter or self._unfiltered_total(_MANY) < _MANY):
            leaders = self._ids if self.total == len(self._ids) and not self._chosen else None
            if shown := stand_ins(view, self._required, hidden, leaders):
                self._search([*hidden, all_of([DUPLICATES], [with_ids(shown)])])

    def _search(self, excluded: list[Query]) -> None:
        view, depth = self._view, self._request.offset + self._request.limit
        self._excluded = excluded
        self.matching = all_of(self._required + self._chosen, excluded)
        if self._by_date:
            self.total, self._hits = view.best(self.matching, depth, "published")
        elif self._is_scored:
            self.total, self._hits = view.best(self._scorer.by_text(unscored(self.matching)), max(self._window, depth))
        else:
            titles = [term("title", word) for wording in self._plan.wordings for word in wording.words][:MAX_TERMS]
            self.total, self._hits = view.best(all_of([self.matching], optional=titles), max(self._window, depth))
        self._ids = view.values("id", self._hits)

    def _unfiltered_total(self, enough: int) -> int:
        """Before any facet is chosen: choosing one must narrow the results that it counted, not find others."""
        if self.total >= enough or not self._chosen:
            return self.total
        return self._view.count(all_of(self._required, self._excluded), private=True)

    def _second_step(self, ids: list[int], pinned: list[int]) -> list[Ranked]:
        plan, request, view = self._plan, self._request, self._view
        newest = view.values("id", view.best(self.matching, _NEWEST, "published")[1]) if plan.wants_new else []
        hits, wanted = self._hits[: self._window], {*ids, *newest}
        unchecked = set(self._added) - wanted if self.total > self._window else set()
        if not self._is_scored or len(wanted) + len(unchecked) > len(ids):
            candidates = with_ids(wanted)
            if unchecked:
                allowed = all_of([with_ids(unchecked), *plan.conditions, *self._chosen], self._excluded)
                candidates = any_of([candidates, unscored(allowed)])
            hits = view.best(self._scorer.by_text(candidates), len(wanted) + len(unchecked))[1]
            ids = view.values("id", hits)
        ranked = self._scorer.ranked(hits, ids, self._anchors, self._reader.page, request.explain)
        if similarity := vectors.RANKERS.get(request.ranker):
            words = [word for wording in plan.wordings for word in wording.words]
            for each in ranked:
                page = self._reader.page(each.id)
                each.score = similarity(words, vectors.words_of(page, view), view) if page else 0
                each.parts = {request.ranker: each.score} if request.explain else None
            ranked.sort(key=lambda each: -each.score)
        if pinned:
            for each in ranked:
                each.pinned = each.id in pinned
            ranked.sort(key=lambda each: pinned.index(each.id) if each.pinned else len(pinned))
        return ranked
