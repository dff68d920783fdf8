#!/usr/bin/env python3
"""Ends a crawl, an import, an index rebuild and a migration with `kill -9`, at seeded random moments.

After each kill: no process is left, all that was stored is still there, and the index equals one rebuilt from the
store. The same command then runs again, and may be killed again. When it gets to the end, it must have stored what an
undisturbed run does. A moment is an amount of CPU time, so the kills are spread alike on a busy machine.
"""

import json
import math
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from local_fleet import wait_for
from measuring import ENVIRONMENT, IMPOLITE, ZHUWANG, cpu_used, family, parser_for, report, timed, total
from soundness import Fault, check_sound, stored_pages, write_next_format
from synthetic_web import SyntheticWeb

from crawler_project.config import Config
from crawler_project.search.model import Request
from crawler_project.search.searcher import Searcher

WORDS = ["first", "second", "蜘蛛", "page", "bako", "zulu", *map(str, range(5, 200, 13))]
_MAX_IN_A_ROW = 3  # kills on one folder: later ones would find the work all done
_MIGRATE = """
import pathlib, sys
from crawler_project.store.database import open_database
open_database("data", migrations=pathlib.Path(sys.argv[1])).close()
"""


class Job(NamedTuple):
    command: list[object]  # it works on the folder `data` where it is run
    start: Path | None = None  # what that folder holds before
    keeps_serving: bool = False


def write_rows(target: Path, numbers: range, edition: str) -> Path:
    """Every tenth row repeats the text of the one before, so that there are groups of duplicates."""
    with target.open("w", encoding="utf-8") as file:
        for number in numbers:
            chance = random.Random(f"{edition} {number - (number % 10 == 9)}")
            words = ["".join(chance.choices("bkzl蜘蛛网页aou", k=4)) for _ in range(150)]
            row = {"url": f"https://example.org/{number}", "title": f"{edition} {number}", "text": " ".join(words)}
            print(json.dumps(row, ensure_ascii=False), file=file)
    return target


def _filled(scratch: Path, size: int) -> Path:
    timed(*ZHUWANG, "import", write_rows(scratch / "first.jsonl", range(size), "first"), "--data", scratch / "start")
    return scratch / "start"


@contextmanager
def crawl(scratch: Path, size: int) -> Iterator[Job]:
    web = SyntheticWeb(hosts=4, pages=size)
    with web.serving():
        yield Job([*ZHUWANG, "crawl", *web.seeds, "--data", "data", "--strategy", "opic", *IMPOLITE])


@contextmanager
def import_(scratch: Path, size: int) -> Iterator[Job]:
    """Half of the stored pages are replaced, and more are added."""
    rows = write_rows(scratch / "second.jsonl", range(size // 4, size * 2), "second")
    yield Job([*ZHUWANG, "import", rows, "--data", "data"], _filled(scratch, size // 2))


@contextmanager
def rebuild(scratch: Path, size: int) -> Iterator[Job]:
    yield Job([*ZHUWANG, "reindex", "--data", "data"], _filled(scratch, size), keeps_serving=True)


@contextmanager
def migration(scratch: Path, size: int) -> Iterator[Job]:
    yield Job([sys.executable, "-c", _MIGRATE, write_next_format(scratch / "migrations")], _filled(scratch, size))


JOBS: dict[str, Callable[[Path, int], AbstractContextManager[Job]]] = {
    "crawl": crawl,
    "import": import_,
    "rebuild": rebuild,
    "migration": migration,
}


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False


def run_until(job: Job, folder: Path, moment: float, children_too: bool) -> dict[str, bytes] | None:
    """The pages that were stored just before the kill. None if the job ended first."""
    with (folder / "log").open("w") as log:
        child = subprocess.Popen(list(map(str, job.command)), cwd=folder, stdout=log, stderr=log, env=ENVIRONMENT)
    try:
        while child.poll() is None and total(family(child.pid), cpu_used) < moment:
            time.sleep(0.01)
        if child.returncode:
            raise Fault(f"it failed: {(folder / 'log').read_text()}")
        if child.returncode == 0:
            return None
        psutil.Process(child.pid).suspend()  # so that it starts no process that the list would miss
        processes = family(child.pid)
        # A copy of the files is read, as the stopped process may hold a lock. Only that one process writes pages.
        with tempfile.TemporaryDirectory() as copy:
            for file in (folder / "data").glob("store.sqlite*"):
                with suppress(FileNotFoundError):
                    shutil.copy(file, copy)
            stored = stored_pages(Path(copy))
    finally:
        child.kill()
        child.wait()
    try:
        if not children_too:
            wait_for(lambda: not any(map(_is_alive, processes)), seconds=30)
    except TimeoutError:
        raise Fault(f"left running: {[process.cmdline() for process in filter(_is_alive, processes)]}") from None
    finally:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
    wait_for(lambda: not any(map(_is_alive, processes)))
    return stored


def _searchable(data: Path) -> int:
    with closing(Searcher(Config(data=str(data)))) as searcher:
        return searcher.search(Request(q="first")).total


def stress(job: Job, scratch: Path, kills: int, chance: random.Random) -> int:
    """Returns how many runs went on to the end after kills."""
    data = scratch / "data"

    def reset() -> dict[str, bytes]:
        shutil.rmtree(data, ignore_errors=True)
        return stored_pages(shutil.copytree(job.start, data)) if job.start else {}

    reset()
    whole = timed(*job.command, cwd=scratch).cpu_seconds
    expected, searchable = stored_pages(data), job.keeps_serving and _searchable(data)
    ends = 0
    while kills:
        known, in_a_row = reset(), 0
        while True:
            moment = chance.uniform(0, whole) if kills and in_a_row < _MAX_IN_A_ROW else math.inf
            if (before := run_until(job, scratch, moment, children_too=kills % 3 == 0)) is None:
                break
            kills, in_a_row = kills - 1, in_a_row + 1
            after = stored_pages(data)
            if before.items() - after.items() or known.keys() - after.keys():
                raise Fault("pages that were stored are lost")
            known = after
            if job.keeps_serving and _searchable(data) != searchable:
                raise Fault("the old index no longer serves")
            if data.exists():
                check_sound(data, WORDS)
        if in_a_row:
            ends += 1
            if differing := {url for url, _ in stored_pages(data).items() ^ expected.items()}:
                raise Fault(f"{len(differing)} pages differ from an undisturbed run's, such as {min(differing)}")
            check_sound(data, WORDS)
    return ends


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--kills", type=int, default=25, metavar="N", help="of each job")
    parser.add_argument("--pages", type=int, default=1000, metavar="N")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    faults = 0
    for name in args.jobs:
        scratch = Path(tempfile.mkdtemp(prefix=f"kills-{name}-"))
        try:
            with JOBS[name](scratch, args.pages) as job:
                ends = stress(job, scratch, args.kills, random.Random(f"{name} {args.seed}"))
            report(name, kills=args.kills, resumed_to_the_end=ends)
            shutil.rmtree(scratch)
        except Fault as fault:
            report(name, fault=str(fault), kept_in=str(scratch))
            faults += 1
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
