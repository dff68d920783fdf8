#!/usr/bin/env python3
"""Runs the benchmarks one after another, and prints each target beside what was measured.

    bench_all.py --shared DIR                     everything
    bench_all.py --shared DIR interfaces crawl    only these parts

Each part's own output goes to standard error as it comes, and the table to standard output. Exits 1 if a part fails or
a figure falls short of its `Must`. Use a quiet machine.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from measuring import ENVIRONMENT, SCRIPTS, hardware, parser_for

type Reader = Callable[[str], float]


def figure(measure: str, name: str) -> Reader:
    """From the last JSON line about `measure`."""

    def read(output: str) -> float:
        lines = (json.loads(line) for line in output.splitlines() if line.startswith("{"))
        return float([line for line in lines if line["measure"] == measure][-1][name])

    return read


def number_after(pattern: str) -> Reader:
    return lambda output: float(re.findall(rf"{pattern}([\d.]+)", output)[0])


def stock_ratio(row: str) -> Reader:
    return number_after(rf"\| {row} \|.*\|.*\| ")


class Target(NamedTuple):
    part: str
    name: str
    read: Reader
    must: float
    goal: float | None = None
    at_most: bool = False

    def meets(self, value: float, bound: float) -> bool:
        return value <= bound if self.at_most else value >= bound


_LATE, _MANY = "crawl, late against early", "queries, many against few"
TARGETS = [
    Target("crawl", "Crawl to searchable on realweb, speed against stock", figure("against stock", "speed"), 12, 20),
    Target("crawl", "Its memory, RSS of all processes in MB", figure("zhuwang", "rss_mb"), 700, at_most=True),
    Target("crawl", "Share of trafilatura's text kept", figure("text kept", "kept"), 0.97),
    Target("crawl", "Unchanged revisit, share of bytes", figure("revisit 1", "share_of_bytes"), 0.05, at_most=True),
    Target("small-sites", "Sites of 5 pages, speed against stock", figure("against stock", "speed"), 3, 5),
    Target("search", "`/api/search`, mean time against stock", stock_ratio("mean, ms"), 1, 0.5, at_most=True),
    Target("search", "Requests/s under wrk, against stock", stock_ratio("wrk, requests/s"), 1, 2),
    Target("million", "Query p50 at 1,000,000 pages against 100,000", figure(_MANY, "p50"), 5, 3, at_most=True),
    Target("million", "Query p99, the same", figure(_MANY, "p99"), 5, 3, at_most=True),
    Target("long-crawl", "Pages/s at page 200,000 against page 20,000", figure(_LATE, "pages_per_s"), 0.75, 1),
    Target("long-crawl", "Memory, the same", figure(_LATE, "rss_mb"), 1.25, 1, at_most=True),
    Target("import", "`import`, time against bare tantivy", number_after("same fields.*takes "), 2, 1.3, at_most=True),
    Target("interfaces", "`--help`, speed against `import scrapy`", figure("start-up", "help"), 1, 3),
    Target("interfaces", "`status`, the same", figure("start-up", "status"), 1, 3),
    Target(
        "frontier",
        "Lease and commit, cost at 5,000,000 waiting against 50,000",
        figure("bfs, many against few", "us_a_page"),
        2,
        at_most=True,
    ),
    Target("hosts", "Shortest gap on 1,000 hosts, in seconds", figure("whole crawl", "shortest_gap"), 0.5),
]


def commands(shared: Path, kept: list[object], crawled: Path) -> dict[str, list[object]]:
    stock = crawled.parent / "stock"
    return {
        "interfaces": ["bench_interfaces.py", "--shared", shared],
        "crawl": ["bench_crawl.py", "--data", crawled, "--stock-index", stock],
        "small-sites": ["bench_crawl.py", "--small-sites", 250, "--saved", shared, "--revisits", 0, "--sample", 0],
        "search": ["bench_search.py", crawled, "--stock-index", stock],
        "import": ["bench_import.py", *sorted(shared.glob("*/corpus.jsonl"))],
        "hosts": ["bench_hosts.py"],
        "frontier": ["bench_frontier.py", *kept],
        "million": ["bench_scale.py", "queries", "--shared", shared, *kept],
        "long-crawl": ["bench_scale.py", "crawl", "--shared", shared],
    }


def output_of(script: object, *arguments: object) -> str | None:
    """None if it failed."""
    command, started = [sys.executable, f"{SCRIPTS}/{script}", *map(str, arguments)], time.monotonic()
    print("$", script, *arguments, file=sys.stderr)
    lines = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT) as child:
        for line in child.stdout or ():
            lines.append(line)
            sys.stderr.write(line)
    print(f"({time.monotonic() - started:.0f} s)", file=sys.stderr)
    return None if child.returncode else "".join(lines)


def print_table(outputs: dict[str, str | None]) -> bool:
    """Whether every `Must` holds."""
    print(f"On {hardware()}.\n\n| Measure | Must | Goal | Measured | Met |\n|---|---|---|---|---|")
    all_hold = None not in outputs.values()
    for target in (target for target in TARGETS if target.part in outputs):
        bounds = [f"{'≤' if target.at_most else '≥'} {bound}" if bound else "" for bound in (target.must, target.goal)]
        measured, met = "the run failed", "no"
        if output := outputs[target.part]:
            measured = f"{(value := target.read(output)):.3g}"
            if target.meets(value, target.must):
                met = "goal" if target.goal and target.meets(value, target.goal) else "must"
        all_hold &= met != "no"
        print("|", " | ".join([target.name, *bounds, measured, met]), "|")
    return all_hold


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("parts", nargs="*", choices=list(commands(Path(), [], Path())))
    parser.add_argument("--shared", type=Path, required=True, metavar="DIR", help="the saved pages and corpora")
    parser.add_argument("--folder", type=Path, metavar="DIR", help="keeps the large stores from run to run")
    args = parser.parse_args()
    outputs = {}
    with tempfile.TemporaryDirectory() as scratch:
        crawled = Path(scratch, "realweb")
        for part, command in commands(args.shared, ["--folder", args.folder or scratch], crawled).items():
            if part in args.parts or not args.parts or (part == "crawl" and "search" in args.parts):
                outputs[part] = output_of(*command)
    return 0 if print_table(outputs) else 1


if __name__ == "__main__":
    sys.exit(main())
