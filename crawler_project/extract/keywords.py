"""Picks the words that say what a text is about."""

import re
from collections import Counter


def keywords_of(title: str, text: str) -> list[str]:
    return [word for word, _ in Counter(re.findall(r"[a-z]{5,}", f"{title} {text[:2000]}".lower())).most_common(8)]
