#!/usr/bin/env python3
"""Rebuilds crawler_project/extract/english_words.txt, the word ranks that stand in for English IDF.

    count_english_words.py FILE.jsonl... > crawler_project/extract/english_words.txt

Each file is one kind of writing, with a `text` in each row. Words are ranked by the share of texts that use them,
as a geometric mean over the kinds, so that a word common in only one field still counts as rare.
"""

import json
import math
import re
import sys
from collections import Counter
from pathlib import Path

WORDS = 3000
RAREST = 0.002


def shares(file: Path) -> dict[str, float]:
    texts = [json.loads(line)["text"] for line in file.read_bytes().splitlines() if line.strip()]
    english = [text for text in texts if " the " in text]
    counts = Counter(word for text in english for word in set(re.findall(r"\b[a-z]{3,}\b", text)))
    return {word: count / len(english) for word, count in counts.items()}


def main() -> None:
    kinds = [shares(Path(name)) for name in sys.argv[1:]]
    score = {word: sum(math.log(kind.get(word, 0) + RAREST) for kind in kinds) for word in set().union(*kinds)}
    print("\n".join(sorted(score, key=lambda word: (-score[word], word))[:WORDS]))


if __name__ == "__main__":
    main()
