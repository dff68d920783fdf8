"""Finds the terms of a query's loose text."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from msgspec import Struct
from tantivy import Query

from crawler_project.index import stop_words
from crawler_project.index.analyser import CJK_RUN, Analyser, spelling, stem, tokens
from crawler_project.index.folding import fold

_CAPITALS = re.compile(r"(?<![A-Za-z])[A-Z]{2,}(?![A-Za-z])")
_ASKS_FOR_NEW = re.compile(
    r"最新(?:消息|动态)?|最近|近期|近日|今天|今日|昨天|昨日|本周|(?<![a-z])(?:latest|newest|recent(?:ly)?|today|yesterday)(?![a-z])"
)


class Term(Struct, frozen=True):
    """Something to find: an English word in any of its forms, or else these very tokens, in a row."""

    tokens: tuple[str, ...]
    stem: str = ""
    synonyms: tuple[Term, ...] = ()

    @property
    def is_cjk(self) -> bool:
        return len(self.tokens) == 1 and is_cjk(self.tokens[0])

    @property
    def is_name(self) -> bool:
        """Such as C++, 3.11 or snake_case."""
        return spelling(self.tokens[0]) != self.tokens[0]

    @property
    def is_one_character(self) -> bool:
        return self.is_cjk and len(self.tokens[0]) == 1


class Wording(Struct):
    tokens: list[str]  # all of them, in order
    terms: list[Term]  # what a page should hold
    words: Counter[str]  # as the `words` field has them
    length: int  # in words, stop words too
    wants_new: bool = False
    address: Query | None = None  # for a pasted URL: the page that has it


def is_cjk(token: str) -> bool:
    return token[0] > "\u3000" and CJK_RUN.match(token) is not None


def term_of(found: Iterable[str]) -> Term:
    found = tuple(found)
    word = found[0]
    is_word = len(found) == 1 and word.isalpha() and word == word.lower() and not is_cjk(word)
    return Term(found, stem(word) if is_word and word not in stop_words.ENGLISH else "")


class Lexicon:
    """The owner's stop words and synonyms."""

    def __init__(self, own_stop_words: list[str], synonyms: list[list[str]]) -> None:
        self.stop_words = stop_words.ENGLISH | stop_words.CHINESE | {fold(word).strip() for word in own_stop_words}
        self._synonyms: dict[str, dict[Term, None]] = {}
        for words in synonyms:
            group = dict.fromkeys(term_of(found) for word in words if (found := tokens(fold(word))))
            for term in group:
                self._synonyms.setdefault(term.stem or "".join(term.tokens), {}).update(group)
        self._longest = max(map(len, self._synonyms), default=0)

    def read(self, text: str, analyser: Analyser) -> Wording:
        folded = fold(text)
        found = tokens(folded)
        pieces = [(at, piece) for at, token in enumerate(found) for piece in _pieces(token, analyser)]
        # In a query that is not all capitals, IT and WHO are names.
        names = (
            {word.lower() for word in _CAPITALS.findall(text) if word != "OR"}
            if len(found) < 5 or not text.isupper()
            else set()
        )
        cues = {piece for _, piece in pieces if _ASKS_FOR_NEW.fullmatch(piece)}
        terms = (
            list(self._terms(pieces, lambda piece: piece in cues or self._is_stop(piece, names)))
            or list(self._terms(pieces, lambda piece: self._is_stop(piece, names)))
            or [Term(tuple(found))] * bool(found)
        )
        words = [
            piece if is_cjk(piece) else stem(part)
            for _, piece in pieces
            for part in re.split("[A-Z]+", piece)
            if part and part not in self.stop_words
        ]
        return Wording(found, list(dict.fromkeys(terms)), Counter(words), len(pieces), bool(cues))

    def _is_stop(self, piece: str, names: set[str]) -> bool:
        return piece in self.stop_words and piece not in names

    def _terms(self, pieces: list[tuple[int, str]], is_optional: _Test) -> Iterator[Term]:
        for (_, is_stray), group in groupby(self._with_synonyms(pieces), lambda item: _stray(item, is_optional)):
            terms = [term for _, term in group]
            if is_stray:  # characters that the segmenter could not place are a name or a fragment
                yield Term(("".join(term.tokens[0] for term in terms),))
            else:
                yield from (term for term in terms if term.synonyms or not is_optional(term.tokens[0]))

    def _with_synonyms(self, pieces: list[tuple[int, str]]) -> Iterator[tuple[int, Term]]:
        start = 0
        while start < len(pieces):
            term, taken = term_of([pieces[start][1]]), 1
            for size in range(min(self._longest, len(pieces) - start), 0, -1):
                span = pieces[start : start + size]
                own = term_of("".join(piece for _, piece in same) for _, same in groupby(span, lambda item: item[0]))
                if group := self._synonyms.get(own.stem or "".join(own.tokens)):
                    term, taken = Term(own.tokens, own.stem, tuple(other for other in group if other != own)), size
                    break
            yield pieces[start][0], term
            start += taken


type _Test = Callable[[str], bool]


def _stray(item: tuple[int, Term], is_optional: _Test) -> tuple[int, bool]:
    at, term = item
    return at, term.is_one_character and not term.synonyms and not is_optional(term.tokens[0])


def _pieces(token: str, analyser: Analyser) -> list[str]:
    """Two characters stay together, or a query would find pages that share only one of them."""
    return analyser.cut(token) if len(token) > 2 and is_cjk(token) else [token]
