"""Orders results in two steps. Plain BM25 picks the best few, and only those are scored on every signal.

Invariant: which pages are scored again does not depend on the page of results asked for, so paging is stable.
"""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import pairwise

from msgspec import Struct
from tantivy import Query

from crawler_project.index.schema import ANCHORS, UNDATED, name_key
from crawler_project.model import Page
from crawler_project.search import queries
from crawler_project.search.filters import DAY
from crawler_project.search.matching import MAX_TERMS, Plan
from crawler_project.search.queries import all_of, any_of, in_a_row, term
from crawler_project.search.terms import is_cjk

WINDOW = 50
_NAMED = 10  # pages that anchor text alone can add
_NEWEST = 20  # pages that their date alone can add to the window
_FEEDBACK_FROM, _FEEDBACK_PAGES, _FEEDBACK_WORDS = 3, 5, 15
_HALF_LIFE = 30 * DAY

# The first group weighs BM25 scores. The second gives the share by which a page's score can grow.
WEIGHTS = {
    "words": 1.0,
    "title": 0.45,
    "side": 0.1,
    "url": 0.2,
    "exact": 0.2,
    "characters": 1.0,
    "pairs": 0.1,
    "title_pairs": 0.1,
    "proximity": 0.05,
    "adjacent": 0.1,
    "phrase": 0.1,
    "anchors": 0.3,
    "feedback": 0.4,
    "whole_title": 0.5,
    "pagerank": 0.1,
    "article": 1.0,
    "freshness": 2.0,
}


class Ranked(Struct):
    id: int
    score: float
    parts: dict[str, float] | None = None
    pinned: bool = False


def named_by_anchors(plan: Plan) -> dict[int, float]:
    """The pages whose incoming links say all the query's words, with a BM25 score."""
    anchors, loose = plan.view.anchors, plan.loose
    if anchors is None or plan.is_long or not loose.words or not WEIGHTS["anchors"]:
        return {}
    name = term("name", "".join(loose.tokens), ANCHORS)
    # Anchors have no positions, so only one that is the very query can stand for a name or a fragment.
    in_words = {term.stem or term.tokens[0] for term in loose.terms} <= set(loose.words)
    query = all_of([term("words", word, ANCHORS) for word in loose.words], optional=[name]) if in_words else name
    hits = anchors.search(query, _NAMED, False).hits
    ids = anchors.fast_field_values("id", [address for _, address in hits])
    return {int(id or 0): score for id, (score, _) in zip(ids, hits, strict=True)}


def in_titles(plan: Plan) -> list[Query]:
    """Helps the first step to keep pages that the second will favour."""
    words = [word for wording in plan.wordings for word in wording.words][:MAX_TERMS]
    return [Query.boost_query(term("title", word), WEIGHTS["title"]) for word in words]


def signals(plan: Plan) -> dict[str, list[Query]]:
    kept = set(plan.terms)
    terms = [each for wanted in plan.terms for each in (wanted, *wanted.synonyms)]
    repeats = sum((wording.words for wording in plan.wordings), Counter[str]())
    words = list(repeats)
    if len(words) > MAX_TERMS:
        words.sort(key=lambda word: -plan.view.rarity("words", word))
    words = words[:MAX_TERMS] + [each.stem or each.tokens[0] for each in terms if each not in kept]
    runs = [token for wording in plan.wordings for token in wording.tokens if is_cjk(token)]
    runs += [each.tokens[0] for each in terms if each.is_cjk and each not in kept]
    pairs = list(dict.fromkeys(pair for run in runs for pair in queries.pairs(run)))[: 2 * MAX_TERMS]
    characters = list(dict.fromkeys("".join(runs)))[: 2 * MAX_TERMS]
    latin = [each for each in terms if not each.is_cjk]
    near = [
        pair
        for wording in plan.wordings
        for pair in pairwise(each.tokens[0] for each in wording.terms if each.stem and each in kept)
    ]
    adjacent = [pair for wording in plan.wordings for pair in pairwise(wording.tokens) if not any(map(is_cjk, pair))]
    whole = [wording.tokens for wording in plan.wordings if len(queries.exact_terms(wording.tokens)) > 1]
    return {
        "words": [Query.boost_query(term("words", word), min(3, repeats[word] or 1)) for word in words],
        "title": [term("title", word) for word in words],
        "side": [term("side", word) for word in words],
        "url": [term("url", each.tokens[0]) for each in latin if len(each.tokens) == 1]
        + [Query.boost_query(wording.address, 10) for wording in plan.wordings if wording.address],
        "exact": [in_a_row("exact", each.tokens) for each in latin],
        "characters": [term("characters", character) for character in characters],
        "pairs": [term("exact", pair) for pair in pairs],
        "title_pairs": [term("title_exact", pair) for pair in pairs],
        "proximity": [in_a_row("exact", pair, slop=6) for pair in near],
        "adjacent": [in_a_row("exact", pair) for pair in adjacent[:MAX_TERMS]],
        "phrase": [in_a_row("exact", tokens) for tokens in whole if not plan.is_long],
    }


def newest(plan: Plan, matching: Query) -> list[int]:
    if not any(wording.wants_new for wording in plan.wordings):
        return []
    return plan.view.values("id", plan.view.best(matching, _NEWEST, "published")[1])


def _feedback(plan: Plan, best: list[tuple[Page | None, float]]) -> Query | None:
    """The words that the best pages' titles add to a question, which bring up other pages on the same subject."""
    weights: dict[str, float] = defaultdict(float)
    for page, score in best:
        words = plan.view.analyser.terms(page.title[:200]) if page and page.text and score else []
        for word in words:
            weights[word] += (score / best[0][1]) ** 4 / len(words) * plan.view.rarity("words", word)
    chosen = sorted(weights, key=weights.__getitem__, reverse=True)[:_FEEDBACK_WORDS]
    scale = WEIGHTS["feedback"] * len(plan.loose.words) / (sum(weights[word] for word in chosen) or 1)
    added = [
        Query.boost_query(term("words", word), scale * weights[word]) for word in chosen if word not in plan.loose.words
    ]
    return any_of(added) if added else None


def rescore(
    plan: Plan, candidates: Query, size: int, named: dict[int, float], read: Callable[[int], Page | None], explain: bool
) -> list[Ranked]:
    """`candidates` must be unscored, and match at most `size` pages."""
    view = plan.view
    weighted = {
        name: Query.boost_query(any_of(parts), WEIGHTS[name])
        for name, parts in signals(plan).items()
        if parts and WEIGHTS[name]
    }
    hits = view.best(all_of([candidates], optional=list(weighted.values())), size)[1]
    ids, listings, titles = (view.values(field, hits) for field in ("id", "listing", "title_key"))
    feedback = {}
    if len(plan.loose.terms) >= _FEEDBACK_FROM and len(ids) > 1 and WEIGHTS["feedback"]:
        best = [(read(id), score) for id, (score, _) in zip(ids[:_FEEDBACK_PAGES], hits, strict=False)]
        feedback = _scores(plan, candidates, query, size) if (query := _feedback(plan, best)) else {}
    wants_new = any(wording.wants_new for wording in plan.wordings)
    freshness = _freshness(view.values("published", hits)) if wants_new else [0.0] * len(hits)
    title = name_key([token for wording in plan.wordings for token in wording.tokens])
    by_signal = {name: _scores(plan, candidates, query, size) for name, query in weighted.items()} if explain else {}
    ranked = []
    for (text, _), id, listing, its_title, fresh in zip(hits, ids, listings, titles, freshness, strict=True):
        rank = math.log(view.pagerank(id))
        growth = {
            "whole_title": its_title == title,
            "pagerank": rank / (rank + 2),
            "freshness": fresh,
            "article": not listing,
        }
        parts = {"anchors": WEIGHTS["anchors"] * named.get(id, 0), "feedback": feedback.get(id, 0)}
        score = text + sum(parts.values())
        for name, share in growth.items():
            if share:
                parts[name] = score * share * WEIGHTS[name]
                score += parts[name]
        if explain:
            parts = {name: scores.get(id, 0) for name, scores in by_signal.items()} | parts
        ranked.append(Ranked(id, score, {name: part for name, part in parts.items() if part} if explain else None))
    return sorted(ranked, key=lambda each: (-round(each.score, 4), each.id))


def _scores(plan: Plan, candidates: Query, signal: Query, size: int) -> dict[int, float]:
    hits = plan.view.best(all_of([candidates, signal]), size)[1]
    return dict(zip(plan.view.values("id", hits), (score for score, _ in hits), strict=True))


def _freshness(published: list[int]) -> list[float]:
    """From 1 for the newest result down to 0, so that "latest" works in an archive too."""
    now = min(max(published, default=0), time.time())
    return [0 if moment == UNDATED else 1 / (1 + max(0, now - moment) / _HALF_LIFE) for moment in published]
