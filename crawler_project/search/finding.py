"""Runs one query: which pages match, how many, and which of them fill the page of results."""

from tantivy import Query

from crawler_project.search import ranking, vectors
from crawler_project.search.filters import chosen_filters
from crawler_project.search.hits import Reader
from crawler_project.search.matching import Plan, collapsed
from crawler_project.search.model import Request
from crawler_project.search.queries import NOTHING, all_of, any_of, with_ids
from crawler_project.search.ranking import WINDOW, Ranked

_ENOUGH = 10  # results, below which a middling query is relaxed


class Finding:
    """`matching` is the whole result set, `total` its size, and `ranked` its start, down to the page asked for."""

    def __init__(self, request: Request, plan: Plan, reader: Reader, pinned: list[int]) -> None:
        self._request, self._plan, self._reader, self._view = request, plan, reader, plan.view
        self._chosen = chosen_filters(request)
        self._named = ranking.named_by_anchors(plan)
        self._added = [*pinned, *self._named]  # found though their own text may not match
        by_date = request.sort == "date" or not plan.wordings
        depth = request.offset + request.limit

        for relax in [True] if plan.is_long else [False, True] if plan.may_relax else [False]:
            unfiltered = self._match(relax)
            if by_date:
                self.total, hits = self._view.best(self.matching, depth, "published")
            else:
                self.total, hits = self._view.best(
                    all_of([self.matching], optional=ranking.in_titles(plan)), max(WINDOW, depth)
                )
            # Choosing a facet must narrow the results that it counted, not find others.
            if self.total >= _ENOUGH or (self._chosen and self._view.count(unfiltered, True) >= _ENOUGH):
                break

        ids = self._view.values("id", hits)
        if by_date or not hits:
            self.ranked = [Ranked(id, 0) for id in ids]
            return
        window = self._rescored(ids[:WINDOW], pinned)
        rescored = {each.id for each in window}
        # The rest keep their order, with scores that carry on from the window's.
        scale = window[-1].score / max(1e-9, hits[min(WINDOW, len(hits)) - 1][0])
        rest = [Ranked(id, scale * score) for id, (score, _) in zip(ids, hits, strict=True) if id not in rescored]
        for each in rest if request.explain else ():
            each.parts = {"words": each.score}
        self.ranked = window + rest

    def _match(self, relax: bool) -> Query:
        plan = self._plan
        required = list(plan.conditions)
        if plan.loose.terms:
            words = plan.relaxed() if relax else plan.strict()
            required.append(any_of([words, with_ids(self._added)]) if self._added else words)
        elif not required and (plan.text or not self._chosen):
            required.append(NOTHING)
        hidden = plan.excluded + self._view.hidden(self._reader.private)
        self._excluded = collapsed(self._view, required, hidden, thorough=plan.has_filter)
        self.matching = all_of(required + self._chosen, self._excluded)
        return all_of(required, self._excluded) if self._chosen else self.matching

    def _rescored(self, ids: list[int], pinned: list[int]) -> list[Ranked]:
        plan, request = self._plan, self._request
        ids = list({*ids, *self._added, *ranking.newest(plan, self.matching)})
        candidates = with_ids(ids)
        if self._added:
            candidates = Query.const_score_query(
                all_of([candidates, *plan.conditions, *self._chosen], self._excluded), 0
            )
        window = ranking.rescore(plan, candidates, len(ids), self._named, self._reader.page, request.explain)
        if similarity := vectors.RANKERS.get(request.ranker):
            words = [word for wording in plan.wordings for word in wording.words]
            for each in window:
                page = self._reader.page(each.id)
                each.score = similarity(words, vectors.words_of(page, self._view), self._view) if page else 0
                each.parts = {request.ranker: each.score} if request.explain else None
            window.sort(key=lambda each: -each.score)
        for each in window if pinned else ():
            each.pinned = each.id in pinned
        return (
            sorted(window, key=lambda each: pinned.index(each.id) if each.pinned else len(pinned)) if pinned else window
        )
