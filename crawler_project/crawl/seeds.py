"""Seeds as people give them: typed, in a file, or as a range of addresses."""

import asyncio
import csv
import ipaddress
import re
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from crawler_project.config import Config
from crawler_project.errors import BadInput
from crawler_project.frontier.scope import Seed
from crawler_project.urls import from_typed

MAX_RANGE = 65_536  # addresses times ports
MAX_FILE_MB = 100
_KNOCK_SECONDS = 1.5
_KNOCKS_AT_ONCE = 256
_COMMENT = re.compile(r"(?:^|\s)#.*")
_SEPARATOR = re.compile(r"[\s，；、|]+|[,;](?=https?://)", re.I)
_ADDRESS = re.compile(
    r"https?[:：]//\S+|(?:(?:[\w-]+\.)+(?:[^\W\d_]{2,}|xn--\w+)\.?|\d+(?:\.\d+){3}|localhost|\[[0-9a-f:]+\]|[a-z][\w-]*(?=:\d))"
    r"(?::\d+)?(?:[/?#]\S*)?",
    re.I,
)


def seeds_of(config: Config) -> list[Seed]:
    """Those that the settings name. An empty list stands for every site that the data folder has had."""
    urls = [from_typed(text) for text in config.seeds]
    if config.ranges:
        urls += listening_in(config.ranges, config.ports)
    hosts = {url.split("/")[2] for url in urls}
    urls += [url for url in vertical_lists(config) if not urls or url.split("/")[2] in hosts]
    return [Seed(url, config.scope) for url in dict.fromkeys(urls)]


def vertical_lists(config: Config) -> list[str]:
    return [from_typed(url) for site in config.site.values() if site.vertical for url in site.vertical.lists]


def read_seeds(path: Path) -> list[str]:
    """Every address in a list, or a table saved from a spreadsheet. Other cells, and lines above, are labels."""
    from crawler_project.extract.decoding import decode

    try:
        with path.open("rb") as file:
            data = file.read((MAX_FILE_MB << 20) + 1)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_FILE_MB << 20:
        raise BadInput(f"{path} is larger than {MAX_FILE_MB} MB")
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise BadInput(f"{path} is an Office file: save it as CSV")
    lines = [
        "" if line.lstrip().startswith(("#", "```")) else line.strip()
        for line in decode(data, "text/plain")[0].splitlines()
    ]
    separator = _separator_of([line for line in lines if line])
    urls: list[str] = []
    for number, line in enumerate(lines, 1):
        try:
            urls += _addresses_in(_cells(line, separator), may_be_label=bool(separator) or not urls)
        except (BadInput, csv.Error) as error:
            raise BadInput(f"{path}, line {number}: {error}") from None
    if not urls:
        raise BadInput(f"{path} has no URL in it")
    return urls


def _separator_of(lines: list[str]) -> str:
    """That of a table, or "" for a list, where a comma is part of its URL. In a table every row has it."""
    rows = [line for line in lines if "." in line or "//" in line]
    for separator in ("\t", ",", ";"):
        outside_urls = any(re.match(rf"(?!https?://\S*$).*{separator}", line, re.I) for line in lines)
        in_each = [row.count(separator) for row in rows]
        if rows and (
            (outside_urls and sum(map(bool, in_each)) * 2 >= len(rows))
            or (len(rows) > 1 and min(in_each) == max(in_each) > 0)
        ):
            return separator
    return ""


def _cells(line: str, separator: str) -> list[str]:
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), []) if separator else [line]
    words = (word for cell in row for word in _SEPARATOR.split(_COMMENT.sub("", cell)))
    return [_half_width(word).strip("\"'<>,;") for word in words if word]


def _addresses_in(cells: list[str], may_be_label: bool) -> list[str]:
    found = [from_typed(cell) for cell in cells if _ADDRESS.fullmatch(cell)]
    meant = [cell for cell in cells if "://" in cell or not may_be_label]
    if meant and not found:
        raise BadInput(f"{meant[0]!r} is not an http or https URL")
    return found


def _half_width(word: str) -> str:
    """Only in the scheme and host, where a Chinese keyboard slips: a path may really have such characters."""
    head = re.match(r"(?:[^/／]*[/／]{2})?[^/／]*[/／]?", word)
    assert head
    return unicodedata.normalize("NFKC", head[0]).replace("。", ".") + word[head.end() :]


def listening_in(ranges: list[str], ports: tuple[int, ...]) -> list[str]:
    """The home page of each address and port in one's own network that takes a connection."""
    try:
        networks = [ipaddress.ip_network(text.strip(), strict=False) for text in ranges]
    except ValueError as error:
        raise BadInput(f"bad value for `ranges`: {error}") from None
    if (count := sum(network.num_addresses for network in networks) * len(ports)) > MAX_RANGE:
        raise BadInput(f"`ranges` and `ports` make {count:,} addresses, and the limit is {MAX_RANGE:,}")
    pairs = iter([(address, port) for network in networks for address in network for port in ports])
    found: list[str] = []

    async def knock() -> None:
        for address, port in pairs:
            try:
                _, writer = await asyncio.wait_for(asyncio.open_connection(str(address), port), _KNOCK_SECONDS)
            except OSError:
                continue
            writer.close()
            host = f"[{address}]" if address.version == 6 else address
            found.append(from_typed(f"{host}:{port}"))

    async def knock_on_all() -> None:
        await asyncio.gather(*(knock() for _ in range(_KNOCKS_AT_ONCE)))

    with ThreadPoolExecutor(1) as thread:  # Scrapy's event loop may be running in this one
        thread.submit(asyncio.run, knock_on_all()).result()
    if not found:
        raise BadInput(f"nothing in {', '.join(ranges)} answers on port {', '.join(map(str, ports))}")
    return sorted(found)
