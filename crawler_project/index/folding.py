"""One spelling for text: no case, width, accents or traditional forms, and no punctuation beyond ASCII's.

Invariant: a character folds the same way wherever it stands, so a substring of a page is one of the folded page too.
"""

import re
import unicodedata
from bisect import bisect_right
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np

_EXPANDS = "\ufffe"  # stands for a character that folds to several, such as ﬁ
_JOINS = "\uffff"  # stands for one that vanishes or merges with the one before, such as a loose accent
_IRREGULAR = re.compile(f"[{_EXPANDS}{_JOINS}]{_JOINS}*")
_MERGING = re.compile("[\u1160-\u11ff\u3099\u309a\uff9e\uff9f]")
_VANISHING = re.compile("[\u00ad\u0300-\u036f\u200b-\u200d\u2060\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef]")
# Unicode does not take these apart, and OpenCC needs the whole word to choose between 著 and 着.
_VARIANTS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "著": "着"})
_SHORT = 100  # characters; numpy is quicker for more
_allowance = 100_000  # characters to fold without it first, as loading it would take a third of `zhuwang search`


@cache
def _simplifier() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


@cache
def _fold_character(character: str) -> str:
    if character.isascii():
        return character.lower().replace("\0", " ")
    if unicodedata.category(character)[0] not in "LMN" and not _VANISHING.match(character):
        plain = unicodedata.normalize("NFKC", character)
        return plain.lower() if len(plain) == 1 and (plain.isascii() or plain.isalnum()) else " "
    apart = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    folded = unicodedata.normalize("NFC", _VANISHING.sub("", apart))
    while folded >= "\u3400" and (simpler := _simplifier().convert(folded)) != folded:
        folded = simpler
    return folded.translate(_VARIANTS)


class _StandIns(dict[int, int]):
    """Each character's folded form, if that is one character."""

    def __missing__(self, code: int) -> int:
        folded = _fold_character(chr(code))
        joins = not folded or _MERGING.match(chr(code))
        self[code] = ord(_JOINS if joins else folded if len(folded) == 1 else _EXPANDS)
        return self[code]


_stand_ins = _StandIns()


@cache
def _table() -> np.ndarray:
    import numpy as np

    return np.zeros(0x110000, "<u4")  # filled as characters are met


def _aligned(text: str) -> str:
    global _allowance
    _allowance -= len(text)
    if len(text) < _SHORT or _allowance > 0:
        return text.translate(_stand_ins)
    import numpy as np

    table = _table()
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")
    folded = str(table.take(codes).data, "utf-32-le")
    if "\0" not in folded:
        return folded
    for code in set(codes[table.take(codes) == 0].tolist()):
        table[code] = _stand_ins[code]
    return str(table.take(codes).data, "utf-32-le")


def load_folding() -> None:
    """Take up the quick way now, rather than in the middle of a search."""
    _aligned("é" * max(_SHORT, _allowance))


class Folded:
    """Folded text that can tell where its parts stand in the original."""

    __slots__ = ("_changes", "text")

    def __init__(self, original: str) -> None:
        self.text = original.lower() if original.isascii() else _aligned(original)
        self._changes: list[tuple[int, int, int, int]] = []  # start and end here, then in the original
        if _EXPANDS not in self.text and _JOINS not in self.text:
            return
        pieces: list[str] = []
        done = shift = 0
        for match in _IRREGULAR.finditer(self.text):
            start, end = max(done, match.start() - (match[0][0] == _JOINS)), match.end()
            piece = unicodedata.normalize("NFC", "".join(map(_fold_character, original[start:end])))
            pieces += self.text[done:start], piece
            self._changes.append((start + shift, start + shift + len(piece), start, end))
            done, shift = end, shift + len(piece) - (end - start)
        self.text = "".join([*pieces, self.text[done:]])

    @property
    def has_shifted(self) -> bool:
        return bool(self._changes)

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        if not self._changes:
            return start, end
        return self._source(start)[0], self._source(end - 1)[1]

    def _source(self, position: int) -> tuple[int, int]:
        if at := bisect_right(self._changes, position, key=lambda change: change[0]):
            _, end, original_start, original_end = self._changes[at - 1]
            if position < end:
                return original_start, original_end
            position += original_end - end
        return position, position + 1


def fold(text: str) -> str:
    return text.lower() if text.isascii() else Folded(text).text
