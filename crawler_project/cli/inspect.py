"""`zhuwang inspect`: one page, fetched and extracted as a crawl would, with nothing stored."""

import argparse
import asyncio
from collections.abc import Iterator
from contextlib import closing

from msgspec.structs import asdict

from crawler_project.cli.output import print_json, print_lines
from crawler_project.config import Config, load_config
from crawler_project.errors import ZhuwangError
from crawler_project.extract.jobs import Extracted
from crawler_project.extract.pool import ExtractorPool
from crawler_project.frontier.messages import Lease
from crawler_project.frontier.recording import MAX_HOPS
from crawler_project.frontier.scope import are_twins
from crawler_project.model import Kind
from crawler_project.terminal import printable
from crawler_project.urls import from_typed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL")
    parser.add_argument("--json", action="store_true", help="print it as JSON")


def run(args: argparse.Namespace) -> int:
    config = load_config(args.config, data=args.data)
    url = from_typed(args.url)
    extracted = asyncio.run(_extract(config, url))
    page: dict[str, object] = asdict(extracted.page) if extracted.page else {"url": url}
    page.pop("sketch", None)
    links = [
        {"url": link.url, "text": link.text, "kind": link.kind.name.lower()} for link in extracted.links if link.follow
    ]
    if args.json:
        print_json(page | {"not_indexed": extracted.error or None, "links": links})
    else:
        print_lines(_lines(page, extracted))
    return 0


async def _extract(config: Config, url: str) -> Extracted:
    from spiders.answers import read_answer
    from spiders.download.client import Client

    client, first = Client(config), url
    try:
        with closing(ExtractorPool(config)) as pool:
            for _ in range(MAX_HOPS):
                # As a list page, so that it shows what the site's rules would follow from it.
                lease = Lease(token=0, url=url, kind=Kind.LIST, named=are_twins(first, url))
                outcome, job = read_answer(lease, await client.fetch(lease, {}))
                if job:
                    return await pool.extract(job)
                if not outcome.location:
                    break
                url = outcome.location
    finally:
        await client.close()
    raise ZhuwangError(printable(f"{url}: {outcome.reason.with_detail(outcome.detail) if outcome.reason else ''}"))


def _lines(page: dict[str, object], extracted: Extracted) -> Iterator[str]:
    if extracted.error:
        yield f"not indexed: {extracted.error}"
    texts = {name: str(page.pop(name, "")) for name in ("text", "side_text")}
    for name, value in page.items():
        if isinstance(value, dict):
            yield from (f"field {key}: {item}" for key, item in value.items())
        elif value:
            yield f"{name}: {', '.join(value) if isinstance(value, list) else value}"
    for name, text in texts.items():
        if text:
            yield from ("", f"{name}:", *(f"  {line}" for line in text.splitlines()))
    followed = [link for link in extracted.links if link.follow]
    yield from ("", f"links ({len(followed)}):")
    for link in followed:
        yield f"  {link.url}  {link.text}" + ("" if link.kind is Kind.PAGE else f"  [{link.kind.name.lower()}]")
