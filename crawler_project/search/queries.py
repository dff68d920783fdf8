"""Builds tantivy queries. Its own parser is never used, as it fails on much that people type."""

from collections.abc import Collection, Sequence

from tantivy import Occur, Query, Schema

from crawler_project.index.schema import PAGES
from crawler_project.search.terms import is_cjk

NOTHING = Query.empty_query()
EVERYTHING = Query.all_query()
_REPEATS = 6
_MUST, _SHOULD, _MUST_NOT = Occur.Must, Occur.Should, Occur.MustNot
_ANY_PAGE = _MUST, Query.const_score_query(EVERYTHING, 0)


def term(field: str, text: str | int, schema: Schema = PAGES) -> Query:
    return Query.term_query(schema, field, text, "freq")


def with_ids(ids: Collection[int]) -> Query:
    if len(ids) > 100:  # a term set takes a quarter of a millisecond to set up
        return unscored(Query.term_set_query(PAGES, "id", list(ids)))
    return unscored(Query.boolean_query([(_SHOULD, Query.term_query(PAGES, "id", id, "basic")) for id in ids]))


def boosted(query: Query, weight: float) -> Query:
    return query if weight == 1 else Query.boost_query(query, weight)


def unscored(query: Query) -> Query:
    return Query.const_score_query(query, 0)


def any_of(queries: Sequence[Query]) -> Query:
    return queries[0] if len(queries) == 1 else Query.boolean_query([(_SHOULD, query) for query in queries])


def all_of(queries: Sequence[Query], excluded: Sequence[Query] = (), optional: Sequence[Query] = ()) -> Query:
    if len(queries) == 1 and not excluded and not optional:
        return queries[0]
    clauses = [(_MUST, query) for query in queries] or [_ANY_PAGE]
    return Query.boolean_query(
        clauses + [(_MUST_NOT, query) for query in excluded] + [(_SHOULD, query) for query in optional]
    )


def scored_by(candidates: Query, parts: Sequence[Query]) -> Query:
    """Wrapped so, each part skips from candidate to candidate. Plain optional clauses would score every page."""
    wrapped = [(_MUST, Query.boolean_query([_ANY_PAGE, (_SHOULD, part)])) for part in parts]
    return Query.boolean_query([(_MUST, candidates), *wrapped])


def pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def exact_terms(tokens: Sequence[str]) -> list[str]:
    """The terms of an exact field that these tokens make wherever they stand. None for one CJK character."""
    terms = [part for token in tokens for part in ([token[0], *pairs(token), token[-1]] if is_cjk(token) else [token])]
    # On the page, a run at either end may go on.
    return terms[is_cjk(tokens[0]) : len(terms) - is_cjk(tokens[-1])]


def in_a_row(field: str, tokens: Sequence[str], slop: int = 0) -> Query:
    terms = exact_terms(tokens)
    if len(terms) > 1:
        # Each repeat costs a pass over the term's positions, so "the the the …" must not have them all checked.
        kept = [(at, each) for at, each in enumerate(terms) if at < _REPEATS or terms[:at].count(each) < _REPEATS]
        return Query.phrase_query(PAGES, field, list(kept), slop)
    if terms:
        return term(field, terms[0])
    return term("characters", tokens[0]) if field == "exact" else Query.regex_query(PAGES, field, f"{tokens[0]}.?")
