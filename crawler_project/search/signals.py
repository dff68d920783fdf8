"""The parts of a score that come from matching text, each a tantivy query."""

import math
from collections import Counter, defaultdict
from itertools import pairwise

from tantivy import Query

from crawler_project.index.schema import ANCHORS
from crawler_project.index.stop_words import ENGLISH
from crawler_project.model import Page
from crawler_project.search import queries, vectors
from crawler_project.search.matching import MAX_TERMS, Plan
from crawler_project.search.queries import all_of, boosted, in_a_row, term
from crawler_project.search.terms import is_cjk

_NAMED = 5  # pages that anchor text can raise, or add
_FEW_TERMS = 3  # an English phrase has about a third of the terms of a Chinese one, and so of the score
_NEAR = 6  # words apart
_FEEDBACK_WORDS = 30
_FEEDBACK_READ = 2000  # characters of a page


def text_signals(plan: Plan) -> dict[str, list[Query]]:
    synonyms = [synonym for each in plan.terms for synonym in each.synonyms]
    repeats = Counter(each.stem or each.tokens[0] for each in synonyms)
    runs = [each.tokens[0] for each in synonyms if each.is_cjk]
    near: list[tuple[str, str]] = []
    adjacent, whole, addresses = [], [], []
    for wording in plan.wordings:
        repeats.update(wording.words)
        runs += filter(is_cjk, wording.tokens)
        near += pairwise(each.tokens[0] for each in wording.terms if each.stem)
        adjacent += [
            pair for pair in pairwise(wording.tokens) if not any(map(is_cjk, pair)) and not ENGLISH.issuperset(pair)
        ]
        # A shorter one is a single term, or is among the adjacent pairs.
        whole += [wording.tokens] if 2 < len(queries.exact_terms(wording.tokens)) <= MAX_TERMS else []
        addresses += [wording.address] if wording.address else []
    words = list(repeats)
    if len(words) > MAX_TERMS:
        words = sorted(words, key=lambda word: -plan.view.rarity("words", word))[:MAX_TERMS]
    pairs = list(dict.fromkeys(pair for run in runs for pair in queries.pairs(run)))[: 2 * MAX_TERMS]
    latin = [each.tokens for each in (*plan.terms, *synonyms) if not each.is_cjk]
    return {
        "words": [boosted(term("words", word), min(3, repeats[word])) for word in words],
        "title": [term("title", word) for word in words],
        "address": addresses,
        "exact": [in_a_row("exact", tokens) for tokens in latin],
        "characters": [term("characters", each) for each in list(dict.fromkeys("".join(runs)))[: 2 * MAX_TERMS]],
        "title_pairs": [term("title_exact", pair) for pair in pairs],
        "proximity": [in_a_row("exact", pair, _NEAR) for pair in near[:MAX_TERMS]],
        "adjacent": [in_a_row("exact", pair) for pair in adjacent[:MAX_TERMS]],
        "phrase": [boosted(in_a_row("exact", tokens), 1 if plan.has_cjk else _FEW_TERMS) for tokens in whole],
    }


def feedback(plan: Plan, best: list[tuple[Page, float]]) -> list[Query]:
    """The telling words of the best pages, which bring up other pages on a question's subject."""
    weights: dict[str, float] = defaultdict(float)
    for page, score in best:
        vector = vectors.telling_words(page, plan.view, _FEEDBACK_READ)
        share = (score / best[0][1]) ** 3 / (math.hypot(*vector.values()) or 1)
        for word, weight in vector.items():
            weights[word] += share * weight
    chosen = sorted(weights, key=weights.__getitem__, reverse=True)[:_FEEDBACK_WORDS]
    scale = len(plan.loose.words) / (sum(weights[word] for word in chosen) or 1)
    return [boosted(term("words", word), scale * weights[word]) for word in chosen]


def named_by_anchors(plan: Plan) -> dict[int, float]:
    """The pages whose incoming links best say all the query's words, with their BM25 scores."""
    anchors, loose = plan.view.anchors, plan.loose
    if anchors is None or plan.is_long or not loose.words:
        return {}
    query = term("name", "".join(loose.tokens), ANCHORS)
    # Anchors have no positions, so only one that is the very query can stand for an exact name or a fragment.
    if all((each.stem or each.tokens[0]) in loose.words for each in loose.terms):
        query = all_of([term("words", word, ANCHORS) for word in loose.words], optional=[query])
    if not (hits := anchors.search(query, _NAMED, False).hits):
        return {}
    ids = anchors.fast_field_values("id", [address for _, address in hits])
    return {int(id or 0): score for id, (score, _) in zip(ids, hits, strict=True)}
