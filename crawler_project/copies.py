"""Decides whether two pages with like sketches are one text, or two texts from one template.

No measure of overlap can tell: two notices that differ in a name share more than an article and its repost do.
So this reads the differences. A copy gains or loses a credit line, a paragraph or a typo; it keeps its names and
numbers. In doubt the pages stay apart, since a wrong group hides a result and a missed one only repeats it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from crawler_project.model import Page

NOTICE_BYTES = 900  # in a text shorter than this, 300 Chinese characters or 150 English words, every word counts
MAX_CHARACTERS = 200_000  # longer texts are grouped only when they are the same
MAX_ADDED = 0.3  # the share of a text that its copy may lack
MAX_REWORDED = 0.1
EDGE = 200  # characters at each end of a text where credit lines are found

_HAN = "\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_HAN}]|[^\W{_HAN}]+[+#]*")
_CLAUSE = re.compile(r"[^\n，。；！？,.;!?]+")
_SITE_SUFFIX = re.compile(r"(?: [-–—] |[|_｜]).{1,30}$")
_CREDIT = re.compile(
    r"来源|來源|编辑|編輯|责编|[转轉][载載自]|原文|原标题|[浏瀏][览覽]|点击|點擊|阅读|访问量|打印|列印|分享|版权|版權|镜像|关闭窗口|[上下]一[篇条]|©"
    r"|\b(?:source:|editor|views?\b|print|repost|republish|reprint|originally|mirror|copyright|share\b|retrieved)",
    re.I,
)
_NUMBER = re.compile(r"[\d〇零一二三四五六七八九十百千万两]")
# Those that are seldom anything but a surname, then those that are common words too.
_SURE_SURNAMES = frozenset(
    "王李张張刘劉陈陳杨楊黄黃赵趙吴吳徐孙孫朱胡郭郑鄭梁谢謝宋唐韩韓冯馮邓鄧曹彭肖袁潘蒋蔣蔡杜魏吕沈姚卢崔谭廖贾邹孟秦邱侯薛郝龚邵"
)
_SURNAMES = _SURE_SURNAMES | frozenset(
    "周马馬何林高罗羅许許曾田董于余叶葉程苏丁任姜钟陆汪范金石夏韦付方白熊江尹闫段雷龙史陶黎贺顾毛万钱严武戴莫孔向汤欧司"
)


class _Change(NamedTuple):
    old: list[str]
    new: list[str]
    before: list[str]  # the tokens just ahead of it


def is_copy(one: Page, other: Page) -> bool:
    if one.fields != other.fields:
        return False
    is_notice = min(len(page.text[:NOTICE_BYTES].encode()) for page in (one, other)) < NOTICE_BYTES
    if is_notice and one.published and other.published and one.published[:10] != other.published[:10]:
        return False
    if one.sketch[:8] == other.sketch[:8]:
        return True
    titles = _tokens(_SITE_SUFFIX.sub("", one.title)), _tokens(_SITE_SUFFIX.sub("", other.title))
    same_title = _is_same_title(*titles) or _is_same_title(_tokens(one.title), _tokens(other.title))
    if not same_title and (is_notice or (_is_related(*titles) and any(map(_alters_a_fact, _changes(*titles))))):
        return False
    return _is_same_text(one.text, other.text, may_reword=same_title and not is_notice)


def _is_same_title(one: list[str], other: list[str]) -> bool:
    """One may add to the other, as `转载：` does, but not a number, as `Part 2` does."""
    short, long = sorted((" ".join(["", *tokens, ""]).casefold() for tokens in (one, other)), key=len)
    return short in long and 3 * len(short) >= len(long) and not _NUMBER.search(long.replace(short, "", 1))


def _is_same_text(one: str, other: str, may_reword: bool) -> bool:
    size = max(len(one), len(other))
    if size > MAX_CHARACTERS or min(len(one), len(other)) < size * (1 - MAX_ADDED) - EDGE:
        return one == other
    added = reworded = 0
    seen: set[tuple[str, str]] = set()
    for old, new in _differing_passages(_without_credits(one), _without_credits(other)):
        if not (old and new) or (may_reword and min(len(old), len(new)) > 8 and not _is_related(old, new)):
            if _is_name(old or new):  # one more in a list of people
                return False
            added += _size(old) + _size(new)
            continue
        for change in _changes(old, new):
            swap = "".join(change.old).casefold(), "".join(change.new).casefold()
            if swap[0] == swap[1]:
                continue
            # A word that is replaced wherever it occurs is the subject of the text.
            if not may_reword or _alters_a_fact(change) or (all(swap) and swap in seen):
                return False
            seen.add(swap)
            reworded += min(map(len, swap))
            added += abs(len(swap[0]) - len(swap[1]))
    return added <= size * MAX_ADDED and reworded <= size * MAX_REWORDED


def _without_credits(text: str) -> list[str]:
    """The clauses of a text, less the short lines at its ends that say where it came from or count its readers."""
    kept = []
    start = 0
    for line in text.split("\n"):
        at_edge = start < EDGE or start + len(line) > len(text) - EDGE
        if not (at_edge and len(line.encode()) < min(160, len(text) // 2) and _CREDIT.search(line)):
            kept.append(line)
        start += len(line) + 1
    return [clause for clause in map(str.strip, _CLAUSE.findall("\n".join(kept))) if clause]


def _differing_passages(one: list[str], other: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Clauses are aligned first, which is far cheaper than aligning every word."""
    for start, end, other_start, other_end in _gaps(one, other):
        yield _tokens(" ".join(one[start:end])), _tokens(" ".join(other[other_start:other_end]))


def _changes(old: list[str], new: list[str]) -> Iterator[_Change]:
    for start, end, new_start, new_end in _gaps(old, new):
        yield _Change(old[start:end], new[new_start:new_end], old[max(start - 2, 0) : start])


def _gaps(one: list[str], other: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """The start and end, in each list, of every stretch where they differ."""
    start = other_start = 0
    for block in Levenshtein.editops(one, other, score_hint=32).as_matching_blocks():
        if block.a > start or block.b > other_start:
            yield start, block.a, other_start, block.b
        start, other_start = block.a + block.size, block.b + block.size


def _alters_a_fact(change: _Change) -> bool:
    old, new = "".join(change.old), "".join(change.new)
    if _NUMBER.search(old) and _NUMBER.search(new):
        return True
    if _NUMBER.search("".join(change.before[-1:])) and _NUMBER.fullmatch(old + new):  # 十 and 十二
        return True
    if not old.isascii() or not new.isascii():
        if max(len(change.old), len(change.new)) <= 2 and not _SURE_SURNAMES.isdisjoint(change.before):
            return True
        if not _SURNAMES.isdisjoint(change.old[:1]) and not _SURNAMES.isdisjoint(change.new[:1]):
            return True
    return all(any(token[0].isupper() for token in side) for side in (change.old, change.new))


def _is_name(tokens: list[str]) -> bool:
    return 2 <= len(tokens) <= 3 and tokens[0] in _SURNAMES


def _is_related(one: list[str], other: list[str]) -> bool:
    return Indel.normalized_similarity(one, other) >= 0.4


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


def _size(tokens: list[str]) -> int:
    return sum(map(len, tokens))
