"""Tells a text's language."""

import re


def language_of(text: str, declared: str = "") -> str:
    sample = text[:1000]
    if len(re.findall("[\u4e00-\u9fff]", sample)) * 10 > len(sample):
        return "zh"
    return declared[:2].lower() or ("en" if sample else "")
