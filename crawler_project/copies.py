"""Decides whether two pages with like sketches are one text, or two texts from one template.

No measure of overlap can tell: two notices that differ in a name share more than an article and its repost do.
So this reads the differences. A copy gains or loses a credit line, a paragraph or a typo; it keeps its names and
numbers. In doubt the pages stay apart, since a wrong group hides a result and a missed one only repeats it.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from crawler_project.model import Page

NOTICE_BYTES = 900  # in a text shorter than this, 300 Chinese characters or 150 English words, every word counts
MAX_CHARACTERS = 200_000  # longer texts are grouped only when they are the same
MAX_ADDED = 0.3  # the share of a text that its copy may lack
MAX_REWORDED = 0.1
EDITS_PER_FACT = 4  # a template differs in little but facts; among many edits, a few look like facts by chance
EDGE = 200  # characters at each end of a text where credit lines are found

_HAN = "\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_HAN}]|[^\W{_HAN}]+[+#]*")
_HAN_WORD = re.compile(rf"[{_HAN}]{{2}}")
_CLAUSE = re.compile(r"[^\n，。；！？,.;!?]+")
_SITE_SUFFIX = re.compile(r"(?: [-–—] |[|_｜]).{1,30}$")
_CREDIT = re.compile(
    r"""(?:来源|來源|编辑|編輯|责编|原标题|[浏瀏][览覽]|点击|點擊|阅读|访问|打印|列印|原文)
      (?:次数|[量数率]|时间|日期|链接|地址)?\ ?[:：(（]
    | [转轉](?:[载載]|自) | 版[权權]所有 | 本文[来來] | 镜像站 | (?:打印|列印)(?:本|此|预览|版|】|\])
    | 关闭窗口 | 分享到 | [上下]一[篇条][:：] | ©
    | \b(?:(?:source|editor|views)\ ?: | \d+\ views | print(?:ed\ (?:on|from|at)|\ (?:this|view|version))
      | re(?:post|publish|print)ed | originally\ (?:publ|post|appear) | mirror(?:ed)?\ (?:of|from)
      | all\ rights\ reserved | share\ this | retrieved\ (?:on|from))""",
    re.I | re.X,
)
_NUMBER = re.compile(r"[\d〇零一二三四五六七八九十百千万两]+")
_SURNAMES = frozenset(  # the commonest hundred
    "王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何林高罗羅郑鄭梁谢謝宋唐许許韩韓冯馮邓鄧曹彭曾肖田董袁潘于蒋蔣蔡余杜叶葉程苏"
    "魏吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤欧司"
)
_PARTICLES = frozenset("的了是在和与及或也就都而被把这那个不有为以等于其他她它们到从对很")  # in no given name
_PHRASE = 8  # tokens; a difference that is longer is a sentence, not a name or a date
_FACTS: tuple[Callable[[list[str]], object], ...] = (
    lambda tokens: _NUMBER.search("".join(tokens)),
    lambda tokens: any(token[0].isupper() for token in tokens),
    lambda tokens: tokens[0] in _SURNAMES,
)


class _Change(NamedTuple):
    old: list[str]
    new: list[str]
    before: list[str]  # the tokens just ahead of it


def is_copy(one: Page, other: Page) -> bool:
    is_notice = min(len(page.text[:NOTICE_BYTES].encode()) for page in (one, other)) < NOTICE_BYTES
    days = {page.published[:10] for page in (one, other) if page.published}
    if is_notice and (
        len(days) > 1 or any(other.fields.get(name, value) != value for name, value in one.fields.items())
    ):
        return False
    if one.sketch[:8] == other.sketch[:8]:
        return True
    titles = _tokens(_SITE_SUFFIX.sub("", one.title)), _tokens(_SITE_SUFFIX.sub("", other.title))
    same_title = _is_same_title(*titles) or _is_same_title(_tokens(one.title), _tokens(other.title))
    if not same_title and (is_notice or (_is_related(*titles) and any(map(_alters_a_fact, _changes(*titles))))):
        return False
    return _is_same_text(one.text, other.text, is_notice, may_reword=same_title and not is_notice)


def _is_same_title(one: list[str], other: list[str]) -> bool:
    """One may add to the other, as `转载：` does, but not a number, as `Part 2` does."""
    short, long = sorted((" ".join(["", *tokens, ""]).casefold() for tokens in (one, other)), key=len)
    return short in long and 3 * len(short) >= len(long) and not _NUMBER.search(long.replace(short, "", 1))


def _is_same_text(one: str, other: str, is_notice: bool, may_reword: bool) -> bool:
    size = max(len(one), len(other))
    if size > MAX_CHARACTERS or min(len(one), len(other)) < size * (1 - MAX_ADDED) - EDGE:
        return one == other
    added = reworded = facts = insertions = 0
    swaps: set[tuple[str, str]] = set()
    for old, new, at_end in _differing_passages(_without_credits(one), _without_credits(other)):
        short, long = sorted(("".join(old).casefold(), "".join(new).casefold()), key=len)
        if short == long:
            continue
        if not short or (abs(len(old) - len(new)) > _PHRASE and (long.startswith(short) or long.endswith(short))):
            if (is_notice and not at_end) or _is_name(old or new):  # one more in a list of people
                return False
            added += len(long) - len(short)
            insertions += not at_end
        elif not may_reword:
            return False
        elif min(len(old), len(new)) > _PHRASE and not _is_related(old, new):
            # Each has words of its own here. At an end that is a site's footer; inside, it is what fills a template.
            reworded += len(short) * (1 if at_end else 2)
            added += len(long) - len(short)
        else:
            for change in _changes(old, new):
                swap = "".join(change.old).casefold(), "".join(change.new).casefold()
                if swap[0] == swap[1]:
                    continue
                # A word that is replaced in several places is what the text is about.
                facts += _alters_a_fact(change) or (all(swap) and swap in swaps)
                swaps.add(swap)
                reworded += min(map(len, swap))
                added += abs(len(swap[0]) - len(swap[1]))
    if insertions > 2 + size // 1000:  # two lists that share most of their items
        return False
    # Chinese has no capitals to mark a place or a rare name, so a lone word that became another may be one.
    if len(swaps) < EDITS_PER_FACT and any(all(map(_HAN_WORD.match, swap)) for swap in swaps):
        return False
    return facts * EDITS_PER_FACT <= len(swaps) and added <= size * MAX_ADDED and reworded <= size * MAX_REWORDED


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


def _differing_passages(one: list[str], other: list[str]) -> Iterator[tuple[list[str], list[str], bool]]:
    """Each as both have it, and whether it is at either end. Aligning clauses is far cheaper than aligning words."""
    for start, end, other_start, other_end in _gaps(one, other, 0):
        old, new = " ".join(one[start:end]), " ".join(other[other_start:other_end])
        yield _tokens(old), _tokens(new), start == 0 or end == len(one)


def _changes(old: list[str], new: list[str]) -> Iterator[_Change]:
    for start, end, new_start, new_end in _gaps(old, new, 1):  # from Ann Lee to Lee Wong is one change
        yield _Change(old[start:end], new[new_start:new_end], old[max(start - 2, 0) : start])


def _gaps(one: list[str], other: list[str], bridge: int) -> Iterator[tuple[int, int, int, int]]:
    """The start and end, in each list, of every stretch where they differ. Up to `bridge` equal items end none."""
    start = other_start = 0
    blocks = Levenshtein.editops(one, other, score_hint=32).as_matching_blocks()
    for block in blocks:
        is_after_gap = block.a > start or block.b > other_start
        is_last = (block.a + block.size, block.b + block.size) == (len(one), len(other))
        if is_after_gap and block.size <= bridge and not is_last:
            continue
        if is_after_gap:
            yield start, block.a, other_start, block.b
        start, other_start = block.a + block.size, block.b + block.size


def _alters_a_fact(change: _Change) -> bool:
    """Whether one number, date or name became another."""
    old, new, before = change
    if not old or not new:  # 十 to 十二, Ann to Ann Lee, 王伟 to 王伟芳
        old, new = before[-1:] + old, before[-1:] + new
        if abs(len(old) - len(new)) > 1:
            return False
        if all(map(_NUMBER.fullmatch, old + new)) or (before and all(token[0].isupper() for token in old + new)):
            return True
    elif any(is_fact(old) and is_fact(new) for is_fact in _FACTS):
        return True
    is_given_name = max(len(old), len(new)) <= 2 and not _SURNAMES.isdisjoint(before)
    return is_given_name and not _PARTICLES.intersection(old + new)


def _is_name(tokens: list[str]) -> bool:
    return 2 <= len(tokens) <= 3 and (tokens[0] in _SURNAMES or all(map(str.istitle, tokens)))


def _is_related(one: list[str], other: list[str]) -> bool:
    return Indel.normalized_similarity(one, other) >= 0.4


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)
