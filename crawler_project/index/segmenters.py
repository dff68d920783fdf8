"""Cut Chinese into words. A segmenter is given folded runs of CJK characters, with spaces between them."""

import re
from collections.abc import Callable
from functools import lru_cache

from crawler_project.errors import BadInput

type Segmenter = Callable[[str], list[str]]


@lru_cache(maxsize=2)
def load_segmenter(name: str, model: str, words: tuple[str, ...]) -> Segmenter:
    """`words` are the user's own, which are never cut."""
    cut = _pkuseg(model) if name == "pkuseg" else _jieba()
    if not words:
        return cut
    own = re.compile(f"({'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})")

    def cut_around_own_words(text: str) -> list[str]:
        return [word for at, part in enumerate(own.split(text)) for word in ([part] if at % 2 else cut(part))]

    return cut_around_own_words


def _jieba() -> Segmenter:
    import rjieba

    return rjieba.cut


def _pkuseg(model: str) -> Segmenter:
    try:
        import spacy_pkuseg
    except ImportError:
        raise BadInput('segmenter = "pkuseg" needs spacy-pkuseg: pip install spacy-pkuseg') from None
    try:
        cut: Segmenter = spacy_pkuseg.pkuseg(model).cut
    except Exception as error:  # its download and its loaders raise errors of many kinds
        raise BadInput(f"cannot load the pkuseg model {model!r} (see `pkuseg_model`): {error}") from error
    return cut
