#!/usr/bin/env python3
"""Fuzzes Zhuwang's own parsers with seeded mutations, keeping each input that reaches a new line of code.

    fuzz.py [TARGET...] [--seconds 20] [--seed 1]

A finding is an error other than BadInput, a broken promise such as a URL that changes when normalised again, or an
input that takes over a second of CPU. Each is printed once, shortened as far as it will go. Exits 1 if there is any.
"""

import io
import random
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, suppress
from pathlib import Path
from types import CodeType

from fuzz_targets import TARGETS, Target
from measuring import parser_for, report

import crawler_project
from crawler_project.errors import BadInput

MAX_BYTES = 60_000
_TOO_SLOW = 1  # CPU-seconds
_PACKAGE = str(Path(crawler_project.__file__).parent)
_ODD_NUMBERS = [b"-1", b"0", b"1e999", b"nan", b"inf", b"9" * 20]
_ODD_ESCAPES = [b"\xff", b"\xed\xa0\x80", b"\\ud800", b"&#xd800;", b"%00", b"%"]
_ODD = [*map(str.encode, "\0\r\n\t \ufeff\u2028\xa0\u3000²٣ⅧßİﬃＯ㍿𠀀😀\u0301：，０"), *_ODD_NUMBERS, *_ODD_ESCAPES]


class TooSlow(BaseException):
    pass


def mutated(corpus: list[bytes], chance: random.Random) -> bytes:
    def piece(data: bytes) -> bytes:
        start = chance.randint(0, len(data))
        return data[start : start + chance.choice([1, 1, 2, 4, 10, 40])]

    data = chance.choice(corpus)
    for _ in range(chance.choice([1, 1, 2, 3, 6])):
        at = chance.randint(0, len(data))
        choices = [b"", bytes([chance.randrange(32, 127)]), chance.choice(_ODD), piece(chance.choice(corpus))]
        new = chance.choice(choices)
        if new and chance.random() < 0.003:
            new *= chance.choice([50, 1500, MAX_BYTES]) // len(new)
        data = data[:at] + new + data[at + chance.choice([0, 0, 1, 3, 10]) :]
    return data[:MAX_BYTES]


def finding_in(run: Callable[[bytes], object], data: bytes) -> str:
    """The kind of error and where it arose, or nothing."""
    try:
        try:
            signal.setitimer(signal.ITIMER_PROF, _TOO_SLOW)
            with redirect_stderr(io.StringIO()):
                run(data)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except BadInput:
        pass
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        frames = traceback.extract_tb(error.__traceback__)
        frame = next((frame for frame in reversed(frames) if frame.filename.startswith(_PACKAGE)), frames[-1])
        return f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
    return ""


def shortened(run: Callable[[bytes], object], data: bytes, finding: str) -> bytes:
    size = 0 if finding.startswith(TooSlow.__name__) else len(data) // 2
    while size > len(data) // 200:
        for start in reversed(range(0, len(data), size)):
            if finding_in(run, shorter := data[:start] + data[start + size :]) == finding:
                data = shorter
        size //= 2
    return data


def fuzz(name: str, target: Target, seconds: float, chance: random.Random, keep: Path) -> int:
    new_lines = 0

    def on_line(code: CodeType, line: int) -> object:
        nonlocal new_lines
        new_lines += code.co_filename.startswith(_PACKAGE)
        return sys.monitoring.DISABLE  # each line reports only once

    sys.monitoring.register_callback(sys.monitoring.COVERAGE_ID, sys.monitoring.events.LINE, on_line)
    corpus = [example.encode() for example in target.examples]
    for example in corpus:
        with suppress(Exception):  # loading is not timed; a failure here shows again below
            target.run(example)
    found: set[str] = set()
    runs, end = 0, time.process_time() + seconds
    while time.process_time() < end:
        data, new_lines, runs = mutated(corpus, chance), 0, runs + 1
        finding = finding_in(target.run, data)
        if finding and finding not in found:
            found.add(finding)
            (file := keep / f"{name}-{len(found)}").write_bytes(data := shortened(target.run, data, finding))
            report(name, finding=finding, bytes=len(data), input=repr(data)[:200], file=str(file))
        elif new_lines and not finding and len(data) < 2000:
            corpus.append(data)
    report(name, runs=runs, corpus=len(corpus), findings=len(found))
    return len(found)


def _interrupt(*_: object) -> None:
    raise TooSlow


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("targets", nargs="*", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=20, help="of CPU for each target")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    signal.signal(signal.SIGPROF, _interrupt)
    sys.monitoring.use_tool_id(sys.monitoring.COVERAGE_ID, "fuzz")
    sys.monitoring.set_events(sys.monitoring.COVERAGE_ID, sys.monitoring.events.LINE)
    keep, findings = Path(tempfile.mkdtemp(prefix="fuzz-")), 0
    for name in args.targets or TARGETS:
        findings += fuzz(name, TARGETS[name], args.seconds, random.Random(f"{name} {args.seed}"), keep)
    if not findings:
        keep.rmdir()
    return int(findings > 0)


if __name__ == "__main__":
    sys.exit(main())
