"""`zhuwang doc`"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from crawler_project.config import Config
from crawler_project.config.loading import load_config
from crawler_project.errors import BadInput, ZhuwangError
from crawler_project.model import Page, StoredPage
from crawler_project.row_values import number_or_text
from crawler_project.store.database import open_database
from crawler_project.store.pages import Pages
from crawler_project.terminal import printable
from crawler_project.transfer.reporting import tell
from crawler_project.urls import site_of
from crawler_project.user_content import FIELD_PREFIX, document_url, edited, row_of

_VALUES = ("title", "text", "published", "author", "category", "private")
_FROM_FILE = ("text", "side_text", "headings", "keywords", "language", "filetype", "note")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("add", "change", "show", "delete", "block", "unblock"))
    parser.add_argument("url", metavar="URL")
    values = parser.add_argument_group("for add and change")
    values.add_argument("--title")
    body = values.add_mutually_exclusive_group()
    body.add_argument("--text", help="- reads it from standard input")
    body.add_argument("--file", help="take the text from a PDF, Office, HTML, Markdown or text file")
    values.add_argument("--published", metavar="DATE")
    values.add_argument("--author")
    values.add_argument("--category")
    values.add_argument("--field", action="append", default=[], metavar="NAME=VALUE", help="an extra field")
    values.add_argument("--private", action=argparse.BooleanOptionalAction, help="show it only to the admin")


def run(args: argparse.Namespace) -> int:
    config = load_config(args.config, data=args.data)
    url = document_url(Path(args.url).resolve().as_uri() if args.url.startswith(("/", "./", "../")) else args.url)
    changes = _changes(args)
    if args.action in ("add", "change") and not (changes or args.file):
        raise BadInput(f"`doc {args.action}` needs --title, --text, --file or another value")
    if args.action not in ("add", "change") and (changes or args.file):
        raise BadInput(f"`doc {args.action}` takes only a URL")
    read = _read(config, url, Path(args.file)) if args.file else None
    pages = Pages(open_database(config.data, create=args.action in ("add", "block")))
    if args.action == "show":
        row = row_of(_found(pages, url), pages)
        lines = json.dumps(row, ensure_ascii=False, indent=2).split("\n")
        sys.stdout.buffer.writelines(f"{printable(line)}\n".encode() for line in lines)
        return 0
    with pages.db.transaction():
        if args.action == "block":
            pages.block(url)
        elif args.action == "unblock":
            if not pages.unblock(url):
                raise ZhuwangError(f"{url} is not blocked")
        elif args.action == "delete":
            pages.delete((stored := _found(pages, url)).id)
            if stored.source == "crawl":
                print("A crawl may find this page again; `zhuwang doc block` keeps it out.", file=sys.stderr)
        elif pages.put(edited(_start(config, pages, url, args.action, read), changes), "user") is None:
            raise ZhuwangError(f"{url} is blocked: run `zhuwang doc unblock` first")
    from crawler_project.index.follower import catch_up

    catch_up(config)
    return 0


def _changes(args: argparse.Namespace) -> dict[str, Any]:
    changes = {name: value for name in _VALUES if (value := getattr(args, name)) is not None}
    if args.text == "-":
        from crawler_project.extract.decoding import decode

        changes["text"] = decode(sys.stdin.buffer.read(), "text/plain")[0]
    for field in args.field:
        name, equals, value = field.partition("=")
        if not (name and equals):
            raise BadInput(f"--field takes NAME=VALUE, not {field!r}")
        changes[FIELD_PREFIX + name] = number_or_text(value)
    return changes


def _found(pages: Pages, url: str) -> StoredPage:
    if stored := pages.find(url):
        return stored
    raise ZhuwangError(f"{url} is blocked" if pages.is_blocked(url) else f"no document is stored at {url}")


def _start(config: Config, pages: Pages, url: str, action: str, read: Page | None) -> Page:
    """The page that the flags then change. A private page stays so unless they say otherwise."""
    if action == "change":
        page = _found(pages, url).page
        if read:
            page = edited(page, {name: getattr(read, name) for name in _FROM_FILE})
        return page
    page, replaced = read or Page(url=url), pages.find(url)
    page.private = replaced.page.private if replaced else config.for_site(site_of(url)).is_private
    return page


def _read(config: Config, url: str, path: Path) -> Page:
    from crawler_project.extract.pool import extract_all
    from crawler_project.transfer.items import download_of

    with path.open("rb") as file:
        job = download_of(config, path.resolve().as_uri(), {}, file, str(path)).job
    [(_, result)] = extract_all(config, [job])
    if result.page is None:
        raise BadInput(f"{path}: {result.error or 'it is a sitemap or a feed'}")
    if result.page.note:
        tell(str(path), result.page.note)
    result.page.url = url
    return result.page
