"""A page's title, without the site's name."""

import re

from crawler_project.extract.html.metadata import Declared

_SEPARATOR = re.compile(
    r"\s+(?:[-–—·•»«/~>]+|::)\s+|\s*(?:[|｜]|——|--+>?)\s*|(?<=[^\x00-\x7f])\s?[-_—]\s?|[-_](?=[^\x00-\x7f])"
)
_NOT_WORD = re.compile(r"[\W_]+")


def title_of(declared: Declared, nearby: list[str]) -> str:
    """`nearby` is the lines round the start of the body, where the headline usually is."""
    meta = declared.meta
    headlines = [headline.rstrip("¶#§ ") for headline in declared.headlines]
    title = declared.title or " ".join(meta.get("og:title", "").split())[:500]
    site = _letters(meta.get("og:site_name") or meta.get("sitename") or meta.get("application-name") or "")
    if stated := meta.get("articletitle"):  # Chinese government sites must give this
        return " ".join(stated.split())[:500]
    if not title:
        return headlines[0] if headlines else ""
    cuts = list(_SEPARATOR.finditer(title))
    if not cuts:
        return headlines[0] if headlines and _letters(title) == site else title
    parts = [title[: cut.start()] for cut in reversed(cuts)] + [title[cut.end() :] for cut in cuts]
    parts = [part for part in parts if _letters(part) not in ("", site)]
    shown = {_letters(line) for line in (*headlines, *nearby) if len(line) <= len(title) + 10}
    if _letters(title) in shown:
        return title
    shown.add(_letters(meta.get("og:title", "")))
    fallback = _without_site(title, cuts, site)
    matching = [part for part in parts if _letters(part) in shown]
    # A part that is shown but comes last is more likely the site's logo, unless it is the longer.
    matching = [part for part in matching if title.startswith(part) or len(part) * 2 > len(title)]
    return matching[0] if matching else fallback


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
