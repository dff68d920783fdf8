"""Pages and queries as vectors of words: the cosine and Jaccard rankers, and similar pages."""

import math
from collections import Counter

from tantivy import Query

from crawler_project.model import Page
from crawler_project.search import queries
from crawler_project.search.view import View

_READ = 20_000  # characters of a page
_TELLING = 20  # words that stand for a page


def words_of(page: Page, view: View, characters: int = _READ) -> Counter[str]:
    return Counter(view.analyser.terms(f"{page.title[:characters]}\n{page.text[:characters]}"))


def cosine(query: list[str], page: Counter[str], view: View) -> float:
    """SMART's lnc.ltc: logarithmic counts, with rarity on the query's side."""
    asked = {word: view.rarity("words", word) for word in query}
    held = {word: 1 + math.log(count) for word, count in page.items()}
    lengths = math.hypot(*asked.values()) * math.hypot(*held.values())
    return sum(weight * held.get(word, 0) for word, weight in asked.items()) / lengths if lengths else 0.0


def jaccard(query: list[str], page: Counter[str], view: View) -> float:
    return len(page.keys() & query) / max(1, len(page.keys() | query))


RANKERS = {"cosine": cosine, "jaccard": jaccard}


def telling_words(page: Page, view: View, characters: int = _READ) -> dict[str, float]:
    """TF-IDF weights, without the words that no other page has."""
    alone = view.rarity_at(1)
    return {
        word: (1 + math.log(count)) * rarity
        for word, count in words_of(page, view, characters).most_common(400)
        if 0 < (rarity := view.word_rarity(word)) < alone
    }


def resembling(page: Page, view: View) -> Query:
    weights = {
        word: weight for word, weight in telling_words(page, view).items() if len(word) > 1 and not word.isdigit()
    }
    telling = sorted(weights, key=weights.__getitem__, reverse=True)[:_TELLING]
    return queries.any_of([queries.term("words", word) for word in telling])
