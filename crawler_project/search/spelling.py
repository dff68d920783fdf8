"""Finds "did you mean" among the index's own words: for English typos, Chinese homophones and bare pinyin."""

import string
from collections.abc import Iterable, Iterator
from itertools import islice

from crawler_project.index.folding import Folded
from crawler_project.search import pinyin, queries
from crawler_project.search.completion import candidates
from crawler_project.search.marking import Needle
from crawler_project.search.matching import Plan
from crawler_project.search.reading import Reader
from crawler_project.search.terms import Term, is_cjk

_MAX_WORDS = 12  # a longer query is pasted, not typed
_MAX_RUN = 16
_MAX_FIXES = 3
_CHECKED = 10  # candidates for one word


def correction(query: str, plan: Plan, reader: Reader) -> str | None:
    """The query with the terms that no page has replaced by their likeliest neighbours."""
    if plan.loose.length > _MAX_WORDS:
        return None
    speller = _Speller(plan, reader)
    fixes = islice(speller.fixes(), _MAX_FIXES)
    corrected = query
    for wrong, right in fixes:
        folded = Folded(corrected)
        start, end = Needle(Term((wrong,))).next_span(folded.text)
        if end:
            start, end = folded.original_span(start, end)
            corrected = corrected[:start] + speller.as_pages_write(right) + corrected[end:]
    return corrected if corrected != query else None


class _Speller:
    def __init__(self, plan: Plan, reader: Reader) -> None:
        self._plan, self._view, self._reader = plan, plan.view, reader

    def fixes(self) -> Iterator[tuple[str, str]]:
        terms = self._plan.loose.terms
        for word in self._plan.unknown:
            if right := self._first_seen(self._near_words(word)) or self._first_seen(self._spelled_by(word)):
                yield word, right
        for run in self._plan.loose.tokens:
            if 1 < len(run) <= _MAX_RUN and is_cjk(run):
                yield from self._homophones(run, [term for term in terms if term.is_cjk and term.tokens[0] in run])

    def as_pages_write(self, word: str) -> str:
        """Folding loses accents and traditional forms, and leaves a few simplified words in a form nobody writes."""
        view, query = self._view, queries.in_a_row("exact", [word])
        hits = [] if word.isascii() else view.best(queries.all_of([query], view.hidden(self._reader.private)), 1)[1]
        if hits and (page := self._reader.page(view.values("id", hits)[0])):
            folded = Folded(text := f"{page.title}\n{page.text}")
            if (at := folded.text.find(word)) >= 0:
                return text[slice(*folded.original_span(at, at + len(word)))]
        return word

    def _first_seen(self, words: Iterable[str]) -> str | None:
        return next(
            (
                word
                for word in list(words)[:_CHECKED]
                if self._view.count(queries.in_a_row("exact", [word]), self._plan.private)
            ),
            None,
        )

    def _near_words(self, word: str) -> list[str]:
        """Two slips are allowed in a long word, but only one in its first two letters."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        pages = self._view.pages
        counts = dict(pages.terms_with_prefix("exact", word[:2], limit=5000))
        for at in (0, 1):
            start, rest = word[:at], word[at:]
            slips = [start + rest[1:], start + rest[1] + rest[0] + rest[2:]]
            slips += [start + letter + rest[skip:] for letter in string.ascii_lowercase for skip in (0, 1)]
            counts |= {slip: count for slip in slips if (count := pages.doc_freq("exact", slip))}
        near = process.extract(word, list(counts), scorer=OSA.distance, score_cutoff=1 + (len(word) > 6), limit=None)
        order = sorted(near, key=lambda each: (each[1], -counts[each[0]]))
        return [other for other, distance, _ in order if distance and other.isalpha() and other.islower()]

    def _spelled_by(self, letters: str) -> list[str]:
        if not self._view.has_chinese:
            return []
        words = self._words_from(pinyin.first_characters(letters, whole=True))
        words += [term.partition("\t")[0] for term in candidates(letters, self._view)]
        return [word for word in words if len(word) > 1 and is_cjk(word) and pinyin.spells(letters, word, whole=True)]

    def _homophones(self, run: str, terms: list[Term]) -> Iterator[tuple[str, str]]:
        """A wrong character leaves a word that no page has, or a stray character beside the rest of its word."""
        suspects: set[int] = set()
        for term in terms:
            at, size = run.find(term.tokens[0]), len(term.tokens[0])
            is_stray = size == 1 and not self._plan.is_seen(Term((run[max(0, at - 1) : at + 2],)))
            if not term.synonyms and (is_stray or not self._plan.is_seen(term)):
                suspects.update(range(at, at + size))
        start = max(0, min(suspects, default=len(run)) - 3)
        while suspects and start <= max(suspects):
            right = self._first_seen(self._sounding_like(run, start, suspects))
            if right:
                yield run[start : start + len(right)], right
            start += len(right) if right else 1

    def _sounding_like(self, run: str, start: int, suspects: set[int]) -> list[str]:
        """Words that sound like the run from `start` on, and differ from it only in suspect characters."""
        choices = [pinyin.homophones(each) if at in suspects else [each] for at, each in enumerate(run[start:], start)]
        words = [
            word
            for word in self._words_from(choices[0])
            if 1 < len(word) <= len(choices)
            and all(each in choice for each, choice in zip(word, choices, strict=False))
            if not run.startswith(word, start) and not self._plan.is_seen(Term((run[start : start + len(word)],)))
        ]
        if start + 2 in suspects and start + 1 not in suspects and start not in suspects:
            # The end of a word that the segmenter does not know, such as 透视表.
            endings = [run[start + 1] + each for each in choices[2][1:]]
            words += [run[start] + ending for ending in endings if self._view.pages.doc_freq("exact", ending)]
        return sorted(words, key=lambda word: (-len(word), sum(map(str.__ne__, word, run[start:], strict=False))))

    def _words_from(self, characters: list[str]) -> list[str]:
        """The commonest first."""
        found = [each for first in characters for each in self._view.pages.terms_with_prefix("words", first, limit=500)]
        return [word for word, _ in sorted(found, key=lambda each: -each[1])]
