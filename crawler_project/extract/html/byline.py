"""Who wrote a page and when: from its declarations, else from the short lines round its headline and its end."""

import datetime
import re
import unicodedata
from collections.abc import Iterator

from crawler_project.dates import find_dates, parse_date
from crawler_project.extract.html.metadata import Declared
from crawler_project.extract.html.phrases import SENTENCE_END, SMALL_PRINT
from crawler_project.extract.html.reading import Head, Reading

_PUBLISHED = (
    *("article:published_time", "ld:date", "datepublished", "pubdate", "publishdate", "publish_date", "publish-date"),
    *("og:published_time", "og:release_date", "firstpublishedtime", "published_time", "parsely-pub-date"),
    *("citation_publication_date", "citation_date", "dc.date.issued", "dcterms.issued", "dcterms.created"),
)
_DATED = ("date", "dc.date", "dcterms.date", "sailthru.date")  # often only when the page was generated
_AUTHORS = ("ld:author", "author", "article:author", "dc.creator", "citation_author", "parsely-author", "byl")
_EARLIEST = "1900"
_LONGEST_BYLINE = 160
_SHORT_BYLINE = 50
_NEAR = 8
_FIRST_POST = 100  # lines

_HAS_YEAR = re.compile(r"19\d\d|20\d\d|年|-\d\d\b")
_LABEL = re.compile(
    r"(?:(?:[发發][布佈表稿帖]|刊[登发]|上传|添加|录入|创建|成文)(?:[时時][间間]|日期|[于於])?|(?<![\u4e00-\u9fff])(?:[时時][间間]|日期)"
    r"|\b(?:published|posted|post date|submitted|written|asked)(?: on| at| date)?|(?<![a-z] )\bdate)\W{0,4}"
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\W{0,3})?$",
    re.IGNORECASE,
)
# With no label these could be a serial number, or start with the day.
_TERSE_DATE = re.compile(r"(?:(?<=[间間期]:)|(?<=[间間期]: ))((?:19|20)\d\d|\d\d(?=-))(-?)(\d\d)\2(\d\d)(?![\d-])")
_PUBLISHING = re.compile("[发發][布佈表]|publish|posted", re.IGNORECASE)
_LABEL_AFTER = re.compile("[发發][表布佈]\\W?$")
_OTHER_DATE = re.compile(
    r"(?:今天|今日|现在|当前|注册|註冊|加入|登录|截止|截至|有效期|today|current|joined|registered|since|deadline|expires)[^\d]{0,12}$",
    re.IGNORECASE,
)
_UPDATED = re.compile(r"(?:更新|修改|updated?|modified|edited|generated)[^\d]{0,12}$", re.IGNORECASE)
_WEEKDAY = re.compile(r"星期|农历|農曆|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b", re.IGNORECASE)
_IN_URL = re.compile(r"(?<![\da-z])t?((?:19|20)\d\d)[-/_]?(\d\d)[-/_]?(\d\d)(?=[-/_.]|$)")
_NOT_NAME = re.compile(r"/|www\.|\w@|^\d+$")
_AUTHOR = re.compile(
    r"(?:作者|撰稿人?|[记記]者|发布者|文)\s*[:：/]\s*(?!\S{2,4}[:：])([^\s:：|/,，)）\]】=]{2,20})(?![\w=])"
    r"|\b(?:[Pp]osted |[Ww]ritten |^)[Bb]y:? ((?:[A-Z][\w.'’-]+ ?){1,3})(?![\w:])|^Author: ([\w .'’-]{2,40})$"
)


type Shown = Iterator[tuple[int, int, str]]


def published_of(
    url: str, declared: Declared, reading: Reading, head: Head, title: str, is_listing: bool
) -> str | None:
    day_first = is_day_first(declared.language)
    latest = (datetime.datetime.now(datetime.UTC) + datetime.timedelta(hours=14)).date().isoformat()

    def candidates() -> Iterator[str | None]:
        yield from (parse_date(declared.meta[name][:80], day_first) for name in _PUBLISHED if name in declared.meta)
        if not is_listing:
            shown = sorted(_shown(declared, reading, head, title, day_first), reverse=True)
            yield from (date for _, _, date in shown)
            if in_url := _IN_URL.search(url.split("/", 3)[-1].partition("?")[0]):
                yield parse_date("-".join(in_url.groups()))
        for name in _DATED:
            if (date := parse_date(declared.meta.get(name, "")[:80], day_first)) and not _is_today(date):
                yield date

    return next((date for date in candidates() if date and _EARLIEST < date[:10] <= latest), None)


def is_day_first(language: str) -> bool | None:
    """How readers of a language take 03/05/2024, if they agree."""
    language = language.lower().replace("_", "-")
    if language == "en-us":
        return False
    return None if language in ("", "en") or language.startswith(("zh", "ja", "ko")) else True


def _is_today(date: str) -> bool:
    """Anywhere on Earth."""
    now = datetime.datetime.now(datetime.UTC)
    return any(date[:10] == (now + datetime.timedelta(hours=hours)).date().isoformat() for hours in (-12, 0, 14))


def _shown(declared: Declared, reading: Reading, around: Head, title: str, day_first: bool | None) -> Shown:
    """Each date that may be the page's, with how sure that is and how near the headline it stands."""
    head = around[0]
    lines, after = reading.body.lines[:_FIRST_POST], reading.below()[:_NEAR]
    ending = reading.body.lines[-4:]
    tail = ending[ending.index(title) + 1 if title in ending else 0 :] + after
    if _HAS_YEAR.search(" ".join([line for line in head if len(line) <= _LONGEST_BYLINE])) or declared.times:
        yield from _near_headline(declared, reading, around, title, day_first)
    # On a page of several posts, the first one's date is the page's.
    for number in [number for number, line in enumerate(lines) if "发" in line or "發" in line]:
        for date, is_labelled, _ in _dates_in(lines, number, declared, day_first):
            if is_labelled:
                yield 1, -50 - number, date
    if reading.posts:  # its time stands just above it, or else below
        above = [other.line.text for other in reversed(reading.rest) if not other.at][:_FIRST_POST]
        below = [other.line.text for other in reading.rest if other.at == reading.posts[0]][:_NEAR]
        for number, line in enumerate(above + below):
            for date, _, _ in _dates_in([line], 0, declared, day_first):
                if "T" in date and not _is_today(date):
                    yield 0, -number, date
    for number in range(len(tail)):
        for date, is_labelled, is_bare in _dates_in(tail, number, declared, day_first):
            if is_labelled or (is_bare and number < len(tail) - len(after)):  # a notice is signed with its date
                yield int(is_labelled), -200 - number, date


def _near_headline(declared: Declared, reading: Reading, around: Head, title: str, day_first: bool | None) -> Shown:
    head, start = around
    found = [number for number, line in enumerate(head) if line == title or line in declared.headlines[-1:]]
    headline = min(found, key=lambda number: (head[number] != title, abs(number - start)), default=None)
    anchor = start if headline is None else headline
    links = {other.line.text for other in reading.rest if other.line.linked > 30}
    sentences = 0  # a summary may come between the headline and the byline, but no more
    for number, line in enumerate(head):
        sentences += number - 1 > anchor and bool(SENTENCE_END.search(head[number - 1]))
        if number < min(anchor, start) - _NEAR or line == title:
            continue
        for date, is_labelled, is_bare in _dates_in(head, number, declared, day_first):
            is_above = number < anchor - (headline is None) * 2
            if is_above and _is_today(date) and not _PUBLISHING.search(line):
                continue  # the site's clock
            if is_labelled:
                yield 3, -abs(number - anchor), date
            elif (line in links and ":" not in line) or "=" in line or sentences > (len(line) < _SHORT_BYLINE):
                continue  # another page's, or the text's
            elif is_above or headline is None:
                is_clock = _is_today(date) and (is_bare or _WEEKDAY.search(line))
                if not is_clock and -3 <= number - anchor <= _NEAR and (number >= start or not _WEEKDAY.search(line)):
                    yield 1, -abs(number - anchor), date
            elif number <= max(anchor, start) + _NEAR and not (_is_today(date) and _WEEKDAY.search(line) and is_bare):
                yield 2, anchor - number, date


def _dates_in(
    lines: list[str], number: int, declared: Declared, day_first: bool | None
) -> Iterator[tuple[str, bool, bool]]:
    """Each date in a short line, whether it is labelled as the publication date, and whether it stands alone."""
    line = lines[number]
    if len(line) > _LONGEST_BYLINE:
        return
    for text, moment in declared.times.items():
        if text and text in line:
            line = line.replace(text, moment[:40], 1)
            break
    if not _HAS_YEAR.search(line):
        return
    line = _TERSE_DATE.sub(r"\1年\3月\4日", unicodedata.normalize("NFKC", line))
    for date in find_dates(line, day_first):
        before = line[: date.start] or (lines[number - 1][-20:] if number else "")
        is_labelled = bool(_LABEL.search(before) or (before.endswith("于") and _LABEL_AFTER.search(line, date.end)))
        other = len(line) - (date.end - date.start)
        is_sentence = other > 4 and (SENTENCE_END.search(line) or "，" in lines[number])
        if _OTHER_DATE.search(line[: date.start]) or _UPDATED.search(before):
            continue
        if is_labelled or not (is_sentence or SMALL_PRINT.search(line)):
            yield date.iso, is_labelled, len(_WEEKDAY.sub("", line)) - (date.end - date.start) < 5


def _is_name(author: str, declared: Declared) -> bool:
    """Not an address or a number, nor the makers of the site's software."""
    is_software = author.split()[0] in declared.meta.get("generator", "").split()
    return len(author) < 100 and not _NOT_NAME.search(author) and not is_software


def author_of(declared: Declared, reading: Reading, around: Head) -> str:
    head, start = around
    for name in _AUTHORS:
        if (author := " ".join(declared.meta.get(name, "").split())) and _is_name(author, declared):
            return author.removeprefix("By ")
    for line in head[max(0, start - _NEAR) : start + 5] + reading.body.lines[-2:]:
        if len(line) < _LONGEST_BYLINE and (match := _AUTHOR.search(line)) and not SENTENCE_END.search(line):
            return (match[1] or match[2] or match[3]).strip()
    return ""
