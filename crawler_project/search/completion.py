"""Completions from titles and keywords, and related searches. Neither uses what other people have searched for."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from crawler_project.index import stop_words
from crawler_project.index.analyser import spelling
from crawler_project.index.documents import completion_key, completions_of
from crawler_project.model import Page
from crawler_project.search import pinyin, queries
from crawler_project.search.view import View

_MAX_TYPED = 100
_CANDIDATES = 200
_PINYIN = re.compile(r"([^ -~]*)([a-z][a-z' ]*)")
_RELATED = 8


def complete(typed: str, view: View, limit: int, private: bool) -> list[str]:
    key = completion_key(typed)
    if not key or len(key) > _MAX_TYPED:
        return []
    found: dict[str, str] = {}
    for completion in _completions(key, " ".join(typed.split()), view, private):
        found.setdefault(completion_key(completion), completion)
        if len(found) >= limit:
            break
    return list(found.values())[:limit]


def _completions(key: str, typed: str, view: View, private: bool) -> Iterator[str]:
    """The index also lists terms of deleted and private pages, so each is checked against the pages."""
    for term in candidates(key, view):
        if view.count(queries.term("completion", term), private):
            yield term.partition("\t")[2]
    # Then the last word alone, as long as some page has it with the words before.
    before, _, last = key.rpartition(" ")
    context = [queries.term("title", word) for word in view.analyser.terms(before)]
    shown = typed.rpartition(" ")[0] if before else ""
    words = [("title_exact", term, spelling(term)) for term in _commonest(view, "title_exact", last) if term.isascii()]
    words += [("completion", term, term.partition("\t")[2]) for term in candidates(last, view)] if before else []
    for field, term, word in words[:_CANDIDATES]:
        if word not in stop_words.ENGLISH and view.count(
            queries.all_of([queries.term(field, term), *context]), private
        ):
            yield f"{shown} {word}".strip()


def candidates(key: str, view: View) -> Iterator[str]:
    yield from _commonest(view, "completion", key)
    if (typed := _PINYIN.fullmatch(key)) and len(key) > 1 and view.has_chinese:
        start, letters = typed[1], re.sub("[' ]", "", typed[2])
        terms = [
            each
            for character in pinyin.first_characters(letters)
            for each in view.pages.terms_with_prefix("completion", start + character, limit=_CANDIDATES)
            if pinyin.spells(letters, each[0].partition("\t")[0][len(start) :])
        ]
        yield from islice(_in_order(terms), _CANDIDATES)


def _commonest(view: View, field: str, prefix: str) -> list[str]:
    return _in_order(view.pages.terms_with_prefix(field, prefix, limit=_CANDIDATES))


def _in_order(terms: list[tuple[str, int]]) -> list[str]:
    return [term for term, _ in sorted(terms, key=lambda each: (-each[1], len(each[0]), each[0]))]


def related(query: str, best: list[Page], view: View) -> list[str]:
    """The query, narrowed by each of the words that stand out in the titles and keywords of its best results."""
    asked, asked_words = completion_key(query), set(view.analyser.terms(query))
    weights: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for page in best:
        words = completions_of(page, view.analyser.words(page.title)) - {page.title}
        for word in sorted(words.union(re.findall("[A-Za-z]{3,}", page.title))):
            key, terms = completion_key(word), view.analyser.terms(word)
            if terms and key not in asked and key not in stop_words.CHINESE and not asked_words.issuperset(terms):
                spellings.setdefault(name := " ".join(terms), word)
                weights[name] += 1
    order = sorted(weights, key=lambda name: -(weights[name] ** 2) * view.rarity("words", name.split()[0]))
    words_found = [spellings[name] for name in order[:_RELATED]]
    return [word if asked in completion_key(word) else f"{query} {word}" for word in words_found]
