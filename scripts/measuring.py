"""What the benchmarks share: timing a whole command with its children, sizes on disk, and the form of a report."""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

SCRIPTS = Path(__file__).parent
ZHUWANG = [sys.executable, "-m", "crawler_project"]
IMPOLITE = ["--delay", "0", "--per-host", "8"]
# The servers are on loopback, where a proxy would only be in the way.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
_SAMPLE_PERIOD = 0.2  # seconds


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    rss_mb: int  # the peak of the sum over all processes, which counts shared libraries once for each
    pss_mb: int  # at that peak, counting them once in all
    output: str

    def figures(self) -> dict[str, Any]:
        """A very short run has none for memory."""
        return {name: value for name, value in self._asdict().items() if name != "output" and value}


def family(pid: int) -> list[psutil.Process]:
    try:
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


def total(processes: list[psutil.Process], measure: Callable[[psutil.Process], float]) -> float:
    """The sum over those that are still there."""
    amount = 0.0
    for process in processes:
        with suppress(psutil.Error):
            amount += measure(process)
    return amount


def cpu_used(process: psutil.Process) -> float:
    """In seconds, with that of its children that have ended."""
    return float(sum(process.cpu_times()[:4]))


def timed(*command: object, watch: Callable[[list[psutil.Process]], None] | None = None, **options: Any) -> Run:
    """Run a command from start to exit. `watch` is shown its processes several times a second."""
    rss = pss = 0.0
    ended = threading.Event()

    def sample(pid: int) -> None:
        nonlocal rss, pss
        pss_taken_at = 0.0
        while not ended.wait(_SAMPLE_PERIOD):
            processes = family(pid)
            rss = max(rss, total(processes, lambda process: process.memory_info().rss))
            if rss > 1.02 * pss_taken_at:  # PSS is slow to read, and the time would count against the command
                pss_taken_at = rss
                pss = max(pss, total(processes, lambda process: getattr(process.memory_full_info(), "pss", 0)))
            if watch:
                watch(processes)

    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        child = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors, env=ENVIRONMENT, **options)
        sampler = threading.Thread(target=sample, args=(child.pid,), daemon=True)
        sampler.start()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        ended.set()
        sampler.join()
        output.seek(0)
        errors.seek(0)
        if child.returncode:
            raise subprocess.SubprocessError(f"{' '.join(map(str, command))[:300]} failed:\n{errors.read().decode()}")
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Run(seconds, cpu_seconds, round(rss / 1e6), round(pss / 1e6), output.read().decode(errors="replace"))


def exported(data: Path) -> list[dict[str, Any]]:
    output = subprocess.check_output([*ZHUWANG, "export", "--data", str(data)])
    return [json.loads(line) for line in output.splitlines()]


def disk_use(data: Path) -> dict[str, int]:
    def size(pattern: str) -> int:
        return sum(file.stat().st_size for file in data.glob(pattern) if file.is_file())

    return {"store_bytes": size("store.*"), "index_bytes": size("index/**")}


def hardware() -> str:
    system = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    return f"{os.process_cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GB, {system}"


def report(measure: str, **figures: Any) -> None:
    """One JSON line, with floats to four digits."""
    rounded = {name: float(f"{value:.4g}") if isinstance(value, float) else value for name, value in figures.items()}
    print(json.dumps({"measure": measure} | rounded, ensure_ascii=False), flush=True)


def ratios(base: dict[str, float], other: dict[str, float]) -> dict[str, float]:
    return {name: other[name] / value for name, value in base.items()}


def parser_for(description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
