"""Precision and recall of duplicate groups, on seeded edited copies of real texts and on pages that only look alike.

    python scripts/bench_duplicates.py CORPUS.jsonl...

A corpus has a `text` on each line, and may have a `title`. Figures count pairs of pages: a pair is right when both
were made from one text. Texts that a corpus itself repeats count against precision, unless they are exactly the same.
"""

import argparse
import json
import random
import re
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from crawler_project.model import Page
from crawler_project.sketch import sketch_of
from crawler_project.store.database import open_database
from crawler_project.store.pages import Pages

MIN_BYTES = 1000  # shorter texts are stored too, but get only copies whose own words are unchanged
SURNAMES = "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗方白金夏于石江田叶任"
GIVEN = "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚"
ENGLISH_NAMES = ("Ann", "Anne", "Li", "Lu", "Smith", "Jones", "Patel", "Garcia", "Brown", "Chen", "Okafor", "Novak")


class Text(NamedTuple):
    title: str
    body: str

    @property
    def is_chinese(self) -> bool:
        return len(self.body.encode()) > 1.5 * len(self.body)

    @property
    def sentences(self) -> list[str]:
        return re.split(r"(?<=[。！？\n])|(?<=[.!?] )", self.body)


class Sample(NamedTuple):
    origin: int  # equal for duplicates
    kind: str
    text: Text


class Editor:
    def __init__(self, rng: random.Random, texts: list[Text]) -> None:
        self.rng = rng
        self.by_language = {
            chinese: [text for text in texts if text.is_chinese == chinese] for chinese in (True, False)
        }

    def other(self, text: Text) -> Text:
        return self.rng.choice(self.by_language[text.is_chinese])

    def day(self, chinese: bool) -> str:
        year, month, day = self.rng.randint(2019, 2025), self.rng.randint(1, 12), self.rng.randint(1, 28)
        return f"{year}年{month}月{day}日" if chinese else f"{day} {('March', 'May', 'June')[month % 3]} {year}"

    def name(self, chinese: bool) -> str:
        if chinese:
            return self.rng.choice(SURNAMES) + "".join(self.rng.sample(GIVEN, self.rng.randint(1, 2)))
        return " ".join(self.rng.sample(ENGLISH_NAMES, 2))

    def mirror(self, text: Text) -> Text:
        return Text(text.title, self.rng.choice([text.body, "\n\n".join(map(str.strip, text.sentences))]))

    def print_view(self, text: Text) -> Text:
        if text.is_chinese:
            return Text(f"{text.title} - 打印", f"{text.body}\n打印时间：{self.day(True)} 【关闭窗口】")
        return Text(f"{text.title} | Print", f"{text.body}\nPrinted on {self.day(False)}")

    def repost(self, text: Text) -> Text:
        day, name, views = self.day(text.is_chinese), self.name(text.is_chinese), self.rng.randint(1, 9999)
        if text.is_chinese:
            return Text(f"【转载】{text.title}", f"{day} 来源：新闻网 浏览：{views}\n{text.body}\n责任编辑：{name}")
        return Text(text.title, f"Reposted by {name}, {day}. {views} views\n{text.body}")

    def added_sentence(self, text: Text) -> Text:
        sentences = text.sentences
        sentences.insert(
            self.rng.randint(0, len(sentences)), self.other(text).sentences[0][: len(text.body) // 8] + "\n"
        )
        return Text(text.title, "".join(sentences))

    def cut_short(self, text: Text) -> Text:
        return Text(text.title, text.body[: int(len(text.body) * self.rng.uniform(0.85, 0.97))])

    def new_headline(self, text: Text) -> Text:
        return Text(self.rng.choice(text.sentences[:-1] or text.sentences)[:40], text.body)

    def changed_words(self, text: Text) -> Text:
        """One in a hundred, at random. Some will be names or numbers, and those copies will be missed."""
        pattern = r"([\u4e00-\u9fff])" if text.is_chinese else r"(\w+)"
        parts, others = re.split(pattern, text.body), re.findall(pattern, self.other(text).body)
        for _ in range(1 + len(parts) // 200 if others and len(parts) > 1 else 0):
            parts[self.rng.randrange(1, len(parts), 2)] = self.rng.choice(others)
        return Text(text.title, "".join(parts))

    def notices(self, text: Text) -> Iterator[Text]:
        """One wording, in which only a name or only a date changes. It is at the start, in the middle or at the end."""
        chinese, sentences = text.is_chinese, text.sentences
        sentences = sentences[: self.rng.choice([2, 4, len(sentences)])]
        place = self.rng.choice([0, len(sentences) // 2, len(sentences)])
        value, wording = self.rng.choice(
            [(self.name, "现任命{}为办公室主任。" if chinese else "We have appointed {} as head of the office. "),
             (self.name, "\n{}\n"),
             (self.day, "申请截止到{}。" if chinese else "Applications close on {}. "),
             (self.day, "\n{}\n")]
        )  # fmt: skip
        for chosen in sorted({value(chinese) for _ in range(5)}):
            yield Text(
                "通知" if chinese else "Notice",
                "".join([*sentences[:place], wording.format(chosen), *sentences[place:]]),
            )

    def templated(self, text: Text) -> Iterator[Text]:
        """Short pages that are mostly the same template."""
        template = text.body[: 200 if text.is_chinese else 600]
        for own in {self.other(text): None for _ in range(5)}:
            yield Text(self.rng.choice([own.title, "Shop"]), f"{template}\n{own.body[: len(template) // 6]}")


def samples_of(texts: list[Text], rng: random.Random) -> Iterator[Sample]:
    editor = Editor(rng, texts)
    framings: list[Callable[[Text], Text]] = [editor.mirror, editor.print_view, editor.repost]
    edits = [*framings, editor.added_sentence, editor.cut_short, editor.new_headline, editor.changed_words]
    for number, text in enumerate(texts):
        if number % 10 == 0:
            family = editor.notices if number % 20 else editor.templated
            for index, member in enumerate(family(text), 1):
                yield Sample(-(10 * number + index), family.__name__, member)
            continue
        yield Sample(number, "original", text)
        if number % 2:
            for edit in rng.sample(edits if len(text.body.encode()) >= MIN_BYTES else framings, rng.randint(1, 3)):
                yield Sample(number, edit.__name__, edit(text))


def pairs_by(keys: list[int]) -> set[tuple[int, int]]:
    members = defaultdict(list)
    for index, key in enumerate(keys):
        members[key].append(index)
    return {pair for group in members.values() for pair in combinations(group, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="print the pairs that are wrongly grouped")
    args = parser.parse_args()
    rng = random.Random(args.seed)
    texts = []
    for path in args.corpora:
        rows = {row["text"]: row.get("title") or "" for row in map(json.loads, path.read_bytes().splitlines())}
        usable = [Text(title, body) for body, title in rows.items() if len(body.encode()) >= 300]
        texts += rng.sample(usable, min(len(usable), 1500))
    samples = list(samples_of(texts, rng))
    rng.shuffle(samples)

    sketch_of("", "numpy is loaded before the clock starts " * 20)
    started = time.process_time()
    made = [Page(url=f"http://example.org/{index}", title=title, text=body, sketch=sketch_of(title, body))
            for index, (*_, (title, body)) in enumerate(samples)]  # fmt: skip
    sketched = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        pages = Pages(db := open_database(folder))
        with db.transaction():
            for page in made:
                pages.put(page, "crawl")
        stored = time.process_time()
        found = pairs_by([page.group for page in pages])
        db.close()

    true = pairs_by([sample.origin for sample in samples])
    print(f"{len(samples):,} pages, {len(true):,} pairs of duplicates")
    print(f"precision {len(found & true) / len(found):.4f}, recall {len(found & true) / len(true):.4f}")
    with_original = [pair for pair in true if "original" in (samples[pair[0]].kind, samples[pair[1]].kind)]
    total = Counter(samples[index].kind for pair in with_original for index in pair)
    right = Counter(samples[index].kind for pair in with_original if pair in found for index in pair)
    for kind in sorted(total):
        name = "any copy" if kind == "original" else kind
        print(f"  grouped with its original, {name}: {right[kind] / total[kind]:.3f}")
    for kind in ("notices", "templated"):
        wrong = {index for pair in found - true for index in pair if samples[index].kind == kind}
        print(f"  wrongly grouped, {kind}: {len(wrong)} of {sum(sample.kind == kind for sample in samples)}")
    natural = sum(min(samples[one].origin, samples[other].origin) >= 0 for one, other in found - true)
    print(f"  pairs made from two texts of a corpus, which may be reposts in truth: {natural} of {len(found - true)}")
    sketching, storing = (1000 * seconds / len(made) for seconds in (sketched - started, stored - sketched))
    print(f"CPU a page: sketch {sketching:.3f} ms, storing and grouping {storing:.3f} ms")
    for pair in sorted(found - true) if args.show else ():
        print(*(samples[index] for index in pair), "", sep="\n")


if __name__ == "__main__":
    main()
