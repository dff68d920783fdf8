"""Takes the headline, byline, credits and "related" lists off the two ends of an article."""

from crawler_project.dates import find_dates
from crawler_project.extract.html.outline import size_of
from crawler_project.extract.html.phrases import AFTER_BODY, CREDIT, PROSE, SENTENCE_END, SMALL_PRINT, STAMP

_HEAD_LINES = 12
_TAIL_LINES = 120


def body_span(lines: list[str], title: str, is_article: bool) -> range:
    """The lines of the body proper. Never empty, unless `lines` is."""
    start = _start(lines, title) if is_article else 0
    end = _first_afterword(lines, start) if is_article else len(lines)
    while end > start + 1 and _is_trimming(lines[end - 1]):
        end -= 1
    while start < end - 1 and _is_trimming(lines[start]):
        start += 1
    return range(start, end)


def _is_trimming(line: str) -> bool:
    size = size_of(line)
    if size < 1.5 * PROSE and CREDIT.match(line):
        return True
    return size < 3 * PROSE and bool(SMALL_PRINT.search(line))


def _start(lines: list[str], title: str) -> int:
    start = 0
    for number, line in enumerate(lines[: min(_HEAD_LINES, len(lines) - 1)]):
        size = size_of(line)
        if line == title or _is_trimming(line):
            start = number + 1
        elif size > 1.5 * PROSE or (size > 30 and SENTENCE_END.search(line)):
            if title not in lines[number:_HEAD_LINES]:
                break
        elif STAMP.search(line) and _is_byline(line):
            start = number + 1
    return start


def _is_byline(line: str) -> bool:
    return "，" not in line and any(find_dates(line, day_first=True))


def _first_afterword(lines: list[str], start: int) -> int:
    total = sum(map(len, lines[start:]))
    end, after = len(lines), 0
    for number in range(len(lines) - 1, max(start, len(lines) - _TAIL_LINES), -1):
        line = lines[number]
        after += len(line)
        if after > 0.7 * total:
            break
        if (
            len(line) < 30
            and AFTER_BODY.fullmatch(line)
            and (after < 0.1 * total or not _goes_on(lines[number + 1 : end]))
        ):
            end = number
    return end


def _goes_on(lines: list[str]) -> bool:
    """The article resumes after a box of links."""
    return sum(size_of(line) > 2 * PROSE and bool(SENTENCE_END.search(line)) for line in lines) > max(1, len(lines) / 4)
