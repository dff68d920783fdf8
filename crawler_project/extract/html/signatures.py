"""Tells what was written in a post from the signature, buttons and labels that its block may hold too."""

import re
from collections import Counter
from itertools import pairwise

from crawler_project.extract.html.outline import Outline, size_of
from crawler_project.extract.html.phrases import PROSE, SENTENCE_END, STAMP

_SIGNATURE_NAME = re.compile(r"(?<!has-)signature|(?<![\w-])sign?\d*(?![\w-])", re.IGNORECASE)
_RULE = re.compile(r"_{8,}|--")  # a signature follows
_NUMBER = re.compile(r"\d[\d,.]*")
_LONGEST_SIGNATURE = 6  # lines


def split_off_buttons(lines: list[str], ends: list[int], title: str) -> tuple[list[str], list[str]]:
    """The title and what was written; and the signatures, and the labels that come with nearly every post."""
    posts = dict.fromkeys(tuple(lines[start:end]) for start, end in pairwise([0, *ends]))  # may be shown twice
    shapes = {line: shape_of(line) for line in lines if size_of(line) < PROSE * 0.6 and not SENTENCE_END.search(line)}
    posts_with = Counter(shape for post in posts for shape in {shapes.get(line) for line in post} if shape)
    written, rest = [title], []
    for post in posts:
        end = next((number for number, line in enumerate(post) if number and _RULE.fullmatch(line)), len(post))
        end = end if len(post) - end <= _LONGEST_SIGNATURE else len(post)
        labels = {line for line in post[:end] if posts_with[shapes.get(line, "")] >= max(2, len(posts) / 2)}
        labels = set() if len(labels) == end == 1 else labels  # many may say only "+1"
        written += [line for line in post[:end] if line not in labels and line.removeprefix("Re: ") != title]
        rest += [line for line in post[:end] if line in labels] + list(post[end:])
    return written, rest


def shape_of(line: str) -> str:
    """The same for lines that differ only in a number or a time."""
    return "0:00" if STAMP.search(line) else _NUMBER.sub("0", line.removeprefix("Re: "))


def in_signature(outline: Outline) -> list[bool]:
    """For each line, whether it is in a block that is named as a poster's signature."""
    signed = [False] * len(outline.lines)
    for block in outline.blocks:
        if block.names and block.end - block.start <= _LONGEST_SIGNATURE and _SIGNATURE_NAME.search(block.names):
            signed[block.start : block.end] = [True] * (block.end - block.start)
    return signed
