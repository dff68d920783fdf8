"""A page's title, without the site's name."""

import re

from crawler_project.extract.html.metadata import Declared
from crawler_project.extract.html.outline import HEADINGS
from crawler_project.extract.html.reading import Head, Reading

_SEPARATOR = re.compile(
    r"\s+(?:[-–—·•»«/~>]+|::)\s+|\s*(?:[|｜]|——|--+>?)\s*|(?<=[^\x00-\x7f])\s?[-_—]\s?|[-_](?=[^\x00-\x7f])"
)
_TAG = re.compile(r"</?(?:br|div|p|span|font)\b[^<>]*>", re.IGNORECASE)
_MAX_CUTS = 5
_NOT_WORD = re.compile(r"[\W_]+")


def title_of(declared: Declared, reading: Reading, around: Head) -> str:
    """The part of <title> that the page shows as its headline; failing that, all but the last part."""
    meta = declared.meta
    if stated := meta.get("articletitle"):  # Chinese government sites must give this
        return " ".join(_TAG.sub(" ", stated[:500]).split())
    title = declared.title or " ".join(meta.get("og:title", "")[:500].split())
    site = _letters(meta.get("og:site_name") or meta.get("sitename") or meta.get("application-name") or "")
    if not title or (site and _letters(title) == site):
        return headline_of(declared, reading) or title
    for headline in declared.headlines:  # Chinese titles need no spaces round a hyphen, even between Latin letters
        if not headline.isascii() and len(headline) > len(title) / 2 and title.startswith(f"{headline}-"):
            return headline
    cuts = list(_SEPARATOR.finditer(title))[-_MAX_CUTS:]
    if not cuts:
        return title
    head, start = around
    short = len(title) + 10
    close = {_letters(line) for line in head[max(0, start - 3) : start + 3] if len(line) < short}
    if _letters(title) in close:
        return title
    shown = close | {_letters(line) for line in (*declared.headlines, meta.get("og:title", "")) if len(line) < short}
    ends = [cut.start() for cut in cuts]
    starts = [0, *(cut.end() for cut in cuts)]
    parts = [part for begin in starts for end in ends if begin < end and _letters(part := title[begin:end]) in shown]
    # The last part is usually the site's name, which its logo shows too.
    parts = parts or [
        title[begin:] for begin in starts[1:] if _letters(title[begin:]) in close and begin < len(title) / 2
    ]
    parts = [part for part in parts if _letters(part) not in ("", site)]
    return max(parts, key=len) if parts else _without_site(title, cuts, site)


def headline_of(declared: Declared, reading: Reading) -> str:
    """The body's first heading if it comes early, else the last heading above the body."""
    early = [heading for heading in reading.body.headings[:1] if heading in reading.body.lines[:3]]
    above = [other for other in reading.rest if not other.at and not other.role][-3:]
    headings = early or [other.line.text for other in reversed(above) if other.line.block.tag in HEADINGS]
    return bare_heading(next(iter(headings + declared.headlines), ""))[:500]


def bare_heading(heading: str) -> str:
    """Without the sign that links to it."""
    return heading.rstrip("¶§ ").removesuffix(" #")


def _without_site(title: str, cuts: list[re.Match[str]], site: str) -> str:
    if site and _letters(title[: cuts[0].start()]) == site:
        return title[cuts[0].end() :] or title
    mark = cuts[-1][0].strip()
    alike = [cut for cut in cuts if cut[0].strip() == mark]
    # Chinese sites append the column too, each part short.
    end = alike[-1].start()
    for cut in reversed(alike[:-1]):
        part = title[cut.end() : end]
        if part.isascii() or len(part) > 8 or len(part) > cut.start():
            break
        end = cut.start()
    return title[:end] or title


def _letters(text: str) -> str:
    return _NOT_WORD.sub("", text).casefold()
