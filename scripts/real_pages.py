"""Real pages and sentences for the benchmarks: Debian's documentation sites, saved pages and corpora."""

import gzip
import json
import random
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from realweb import realweb
from selectolax.lexbor import LexborHTMLParser

REALWEB_SITES = Path(realweb.__file__).with_name("sites.tsv")
MAX_SMALL_SITES = 254  # realweb gives each an address in 127.0.1.0/24
_SMALL_SITE = 5  # pages
_REFRESH = re.compile(rb"<meta\b[^>]*\brefresh\b[^>]*>", re.I)
_SENTENCE_END = re.compile(r"(?<=[。！？])|(?<=[a-z)]\. )")
_HEAD = re.compile(rb"<head\b[^>]*>", re.I)


def site_roots(listing: Path = REALWEB_SITES) -> list[Path]:
    """Each site's folder. Stock Scrapy follows a meta refresh to any host, so a site with such a page is refused."""
    roots = realweb.site_roots(listing)
    for file in (root / page for root in roots for page in realweb.pages(root)):
        if any(b"//" in tag for tag in _REFRESH.findall(file.read_bytes())):
            sys.exit(f"{file} would send a crawler to another host: leave its site out")
    return roots


def saved_pages(folders: Iterable[Path]) -> list[bytes]:
    """Every .html and .html.gz below the folders."""
    files = sorted(file for folder in folders for file in folder.rglob("*.html*") if file.is_file())
    return [gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes() for file in files]


def write_small_sites(target: Path, count: int, roots: list[Path], saved: list[bytes]) -> list[Path]:
    """Sites of five pages: all of the saved pages first, then pages of one documentation site each."""
    chance = random.Random(1)
    sites = [saved[start : start + _SMALL_SITE] for start in range(0, len(saved) - _SMALL_SITE + 1, _SMALL_SITE)]
    groups = []
    for root in roots:
        files = [root / page for page in realweb.pages(root)]
        chance.shuffle(files)
        groups += [files[start : start + _SMALL_SITE] for start in range(0, len(files) - _SMALL_SITE + 1, _SMALL_SITE)]
    chance.shuffle(groups)
    sites += [[file.read_bytes() for file in group] for group in groups[: max(0, count - len(sites))]]
    folders = [target / str(number) for number in range(min(count, len(sites)))]
    for folder, pages in zip(folders, sites, strict=False):
        folder.mkdir(parents=True)
        for number, html in enumerate(pages):
            (folder / f"{number}.html").write_bytes(_cut_off(html))
    return folders


def _cut_off(html: bytes) -> bytes:
    """Its links are still there to be read, but lead out of scope instead of to hundreds of missing pages."""
    html = _REFRESH.sub(b"", html)
    at = head.end() if (head := _HEAD.search(html, 0, 2000)) else 0
    return html[:at] + b'<base href="http://elsewhere.invalid/">' + html[at:]


class Sentences:
    """Makes any number of pages, each of sentences drawn from one site or corpus."""

    def __init__(self, roots: Iterable[Path], shared: Path | None) -> None:
        """`shared` has JSON Lines files with a `text` on each line, one folder down."""
        sources = [list(_paragraphs(root)) for root in roots]
        for file in sorted(shared.glob("*/*.jsonl")) if shared else ():
            if file.stem != "queries":
                sources.append([json.loads(line).get("text") or "" for line in file.read_bytes().splitlines()])
        self.pools = [pool for texts in sources if (pool := _sentences_of(texts))]
        self._weights = list(map(len, self.pools))

    def page(self, number: int) -> tuple[str, list[str]]:
        """A title, and ten sentences on average. The same number gives the same page."""
        chance = random.Random(number)
        title, *body = chance.choices(chance.choices(self.pools, self._weights)[0], k=1 + chance.randint(1, 19))
        return title[:40], body

    def write_rows(self, target: Path, numbers: range) -> None:
        """For `zhuwang import`."""
        with target.open("w", encoding="utf-8") as file:
            for number in numbers:
                title, body = self.page(number)
                url = f"https://site{number % 200}.example.org/part{number % 7}/{number}.html"
                published = f"{2015 + number % 11}-{1 + number % 12:02}-{1 + number % 28:02}"
                row = {"url": url, "title": title, "text": "".join(body), "published": published}
                print(json.dumps(row, ensure_ascii=False), file=file)


def _paragraphs(root: Path) -> Iterator[str]:
    for page in realweb.pages(root):
        yield from (node.text() for node in LexborHTMLParser((root / page).read_bytes()).css("p, div.para"))


def _sentences_of(texts: list[str]) -> list[str]:
    parts = (part for text in texts for part in _SENTENCE_END.split(" ".join(text.split()) + " "))
    return list(dict.fromkeys(part for part in parts if 15 < len(part) < 400))
