"""Picks the words that say what a text is about, by TF-IDF over its title and opening.

IDF does not depend on the collection, so a text always gets the same keywords. For Chinese it comes from the counts in
jieba's dictionary, and for English from a word's rank in english_words.txt.
"""

import math
import re
from collections import Counter
from functools import cache, lru_cache
from operator import mul
from pathlib import Path

_KEYWORDS = 8
_OPENING = 900  # characters; a third as many for Chinese
_TITLE_REPEATS = 2
_LATIN = re.compile("[a-zà-ÿ0-9_'’]{3,}")
_HAN = re.compile("[\u4e00-\u9fff]{2,}")
_RAREST = 10.0  # the IDF of a word that no list has
_DICTIONARY_WORDS = 60_000_000  # the size of the text that jieba's counts come from
_CONTENT_TAGS = ("n", "vn", "v", "j", "l", "i", "x")  # nouns, verbs, abbreviations, set phrases, unknown words
_STOP_WORDS = frozenset(
    """
    about above after again against all also although always among and another any are around because been before
    being below between both but can cannot com could did does doing done down during each either else etc even ever
    every few for from further had has have having her here hers him his how however html http https into its itself
    just least less let like many may might more most much must neither never nor not now off often once one only onto
    org other others otherwise our ours out over own per rather said same says see shall she should since some still
    such than that the their theirs them then there therefore these they this those though through thus too two under
    unless until upon use used uses using very via was were what when where whether which while who whom whose why will
    with within without would www yes yet you your yours
    进行 可以 可能 没有 表示 认为 需要 使用 应该 能够 成为 作为 包括 开始 出现 时候 方面 情况 问题 相关 有关 记者
    是否 不能 進行 沒有 認為 應該 能夠 成為 作為 開始 出現 時候 情況 問題 相關 有關 記者
    """.split()  # noqa: SIM905
)


def keywords_of(title: str, text: str) -> list[str]:
    opening = text[:_OPENING]
    sample = f"{title[:200]}\n" * _TITLE_REPEATS + opening
    counts = Counter(_LATIN.findall(sample.lower()))
    if not sample.isascii() and (runs := _HAN.findall(sample)):
        import rjieba  # its dictionary takes 30 MB

        counts.update(rjieba.cut("\n".join(runs)[: _OPENING // 3 + 2 * len(title[:200])]))
    scores = dict(zip(counts, map(mul, map(math.sqrt, counts.values()), map(_idf, counts), strict=True), strict=True))
    return [word for word in sorted(scores, key=scores.__getitem__, reverse=True)[:_KEYWORDS] if scores[word]]


@lru_cache(maxsize=30_000)
def _idf(word: str) -> float:
    """0 for a word that cannot be a keyword."""
    if len(word) < 2 or word in _STOP_WORDS:
        return 0
    if word[0] < "\u4e00":
        is_word = word.isalnum() and word[0].isalpha() and len(word) < 25
        return _english_idf().get(word, min(_RAREST, 6 + len(word) / 4)) if is_word else 0
    import rjieba

    if not rjieba.tag(word)[0][1].startswith(_CONTENT_TAGS):
        return 0
    if not rjieba.has_word(word):
        return _RAREST * 0.8  # a name, or a wrong cut
    return min(_RAREST, math.log(_DICTIONARY_WORDS / 10 / rjieba.suggest_freq(word)))


@cache
def _english_idf() -> dict[str, float]:
    words = Path(__file__).with_name("english_words.txt").read_text(encoding="ascii").split()
    return {word: math.log(1 + rank / 5) for rank, word in enumerate(words, 1)}
