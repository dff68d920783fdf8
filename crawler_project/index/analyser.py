"""Turns text into strings that tantivy's own tokenizers can take, as a Python loop over tokens would cost too much.

Text is indexed three ways:
- words: English stems without stop words, and the segmenter's Chinese words. For ranking and for loose English.
- exact: every token as it is written, with its position. A CJK run ABC becomes A AB BC C, so that any substring is a
  phrase of terms that are far rarer than single characters, and none matches across punctuation.
- characters: single CJK characters.
"""

import re
from array import array
from functools import cached_property, lru_cache
from typing import NamedTuple

from msgspec import Struct
from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from crawler_project.index import stop_words
from crawler_project.index.folding import fold
from crawler_project.index.segmenters import Segmenter, load_segmenter

_CJK = "々〇ぁ-ゖゝゞァ-ヺー-ヾ㐀-䶿一-鿿가-힣\U00020000-\U000323af"
CJK_RUN = re.compile(f"([{_CJK}]+)")
_GAP = "[ \xa0\u3000]"
# It starts at the first gap, so that the search skips quickly over text with none.
_SPACED_OUT = re.compile(f"{_GAP}(?<=(?<![一-鿿])[一-鿿].)(?:{_GAP}{{0,3}}[一-鿿](?![一-鿿]))+")

# The symbols inside names such as C++ and 3.11 become letters that no folded text holds, to keep the name one token.
_SYMBOLS = str.maketrans("UPSD", "_+#.")
_PLUSES = re.compile(r"\+(?<=[a-z]\+)\+")
_SHARP = re.compile(r"#(?<=(?<![a-z0-9])[a-z]#)(?![a-z])")
_VERSION_DOT = re.compile(r"\.(?<=[0-9]\.)(?=[0-9])")
_DOT_NET = re.compile(r"\.net(?![a-z])")

_STEMMER = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer("english")).build()
PLAIN = TextAnalyzerBuilder(Tokenizer.simple()).build()
TOKENIZERS: dict[str, TextAnalyzer] = {
    "plain": PLAIN,
    "characters": TextAnalyzerBuilder(Tokenizer.ngram(1, 1)).build(),
    "words": TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.custom_stopword(sorted(stop_words.ENGLISH)))
    .filter(Filter.stemmer("english"))
    .build(),
}


class Prepared(NamedTuple):
    words: str
    exact: str
    characters: str


class Analyser(Struct, frozen=True, dict=True):
    """An index records the one that it was built with, and its queries use that one."""

    segmenter: str = "jieba"
    model: str = ""
    own_words: tuple[str, ...] = ()

    @cached_property
    def cut(self) -> Segmenter:
        runs = {run for word in self.own_words for run in CJK_RUN.findall(fold(word))}
        return load_segmenter(self.segmenter, self.model, tuple(sorted(runs)))

    def prepare(self, text: str) -> Prepared:
        folded = fold(text)
        if folded.isascii() or len(parts := CJK_RUN.split(folded)) == 1:
            return Prepared(folded, _keep_names_whole(folded), "")
        runs = parts[1::2]
        return Prepared(self._words(parts), _exact(parts), "".join(runs))

    def words(self, text: str) -> str:
        folded = fold(text)
        return folded if folded.isascii() else self._words(CJK_RUN.split(folded))

    def terms(self, text: str) -> list[str]:
        return TOKENIZERS["words"].analyze(self.words(text))

    def _words(self, parts: list[str]) -> str:
        return " ".join(parts[::2] + self.cut(" ".join(parts[1::2]))) if len(parts) > 1 else parts[0]


def closed_up(text: str) -> list[str]:
    """Words whose characters are set apart, as 王 五 is in a list of names, or 通 知 in a heading."""
    return [text[run.start() - 1] + "".join(run[0].split()) for run in _SPACED_OUT.finditer(text)]


def exact(folded: str) -> str:
    return _keep_names_whole(folded) if folded.isascii() else _exact(CJK_RUN.split(folded))


def _exact(parts: list[str]) -> str:
    if len(parts) > 1:
        characters = array("w", "\0".join(["", *parts[1::2], ""]))
        pairs = array("w", " ") * (3 * len(characters) - 2)
        pairs[1::3], pairs[2::3] = characters[:-1], characters[1:]
        parts[1::2] = [f" {run} " for run in pairs.tounicode().split("\0 \0")]
    return _keep_names_whole("".join(parts))


def _keep_names_whole(folded: str) -> str:
    text = folded.replace("_", "U")
    if "++" in text:
        text = _PLUSES.sub("PP ", text)
    if "#" in text:
        text = _SHARP.sub("S ", text)
    if "." in text:
        text = _DOT_NET.sub(" Dnet ", _VERSION_DOT.sub("D", text))
    return text


def tokens(folded: str) -> list[str]:
    """Exact tokens, but with each CJK run left whole."""
    return PLAIN.analyze(_keep_names_whole(folded if folded.isascii() else " ".join(CJK_RUN.split(folded))))


def spelling(token: str) -> str:
    return token.translate(_SYMBOLS)


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    return _STEMMER.analyze(word)[0]
