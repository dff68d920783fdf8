"""Real pages for the benchmarks: Debian's documentation sites, and folders of saved pages."""

import gzip
import random
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from realweb import realweb

REALWEB_SITES = Path(realweb.__file__).with_name("sites.tsv")
MAX_SMALL_SITES = 254  # realweb gives each an address in 127.0.1.0/24
_SMALL_SITE = 5  # pages
_REFRESH = re.compile(rb"<meta\b[^>]*\brefresh\b[^>]*>", re.I)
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
