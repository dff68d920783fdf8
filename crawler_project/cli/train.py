"""`zhuwang train`."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from crawler_project.config import load_config
from crawler_project.errors import BadInput
from crawler_project.index.classifier import Classifier
from crawler_project.index.follower import catch_up
from crawler_project.index.layout import MODEL_FILE, replace_file
from crawler_project.store.database import open_database
from crawler_project.transfer.csv_rows import csv_rows
from crawler_project.transfer.json_rows import json_rows
from crawler_project.transfer.lines import lines_of
from crawler_project.user_content import FIELD_PREFIX, meanings_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="FILE", help="JSON Lines or CSV: `category`, and `title` or `text`")
    parser.add_argument("--test", metavar="FILE", help="other examples, to report the accuracy on")
    parser.add_argument("--encoding", help="such as gbk (default: told from the content)")


def run(args: argparse.Namespace) -> int:
    config = load_config(args.config, data=args.data)
    examples = [example for path in args.paths for example in _examples(path, args.encoding)]
    tests = list(_examples(args.test, args.encoding)) if args.test else []
    classifier = Classifier.train([text for text, _ in examples], [label for _, label in examples])
    open_database(config.data).close()
    replace_file(Path(config.data, MODEL_FILE), classifier.to_bytes())
    print(f"Learned {len(classifier.names)} categories from {len(examples):,} examples.", file=sys.stderr)
    if tests:
        right = sum(classifier.predict(text)[0] == label for text, label in tests)
        print(f"Accuracy: {right / len(tests):.4f} on {len(tests):,} examples")
    catch_up(config)
    return 0


def _examples(path: str, encoding: str | None) -> Iterator[tuple[str, str]]:
    with Path(path).open("rb") as file:
        head = file.peek(1024)
        is_json = path.lower().endswith((".jsonl", ".json")) or head.lstrip(
            b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"
        ).startswith((b"{", b"["))
        try:
            lines = lines_of(file, head, encoding, path)
            for number, row in json_rows(lines) if is_json else csv_rows(lines, "category"):
                if isinstance(row, str):
                    raise BadInput(f"line {number}: {row}")
                values = dict(zip(meanings_of(tuple(row)), row.values(), strict=True))
                label = values.get("category", values.get(f"{FIELD_PREFIX}label"))
                text = f"{values.get('title') or ''}\n{values.get('text') or ''}".strip()
                if label is None or not (label := str(label).strip()) or not text:
                    raise BadInput(f"line {number}: an example needs a `category` or `label`, and a `title` or `text`")
                if not label.isprintable():
                    raise BadInput(f"line {number}: the category is not one line of text")
                yield text, label
        except (BadInput, LookupError) as error:
            raise BadInput(f"{path}: {error}") from None
