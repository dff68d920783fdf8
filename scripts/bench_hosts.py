#!/usr/bin/env python3
"""Many slow hosts at default politeness: is every gap kept, and is the crawl bound by CPU rather than by waiting?

The gaps are from the server's own log. The rate and the CPU are taken over the middle half of the requests, when all
hosts have work. Exits 1 if a gap is shorter than the delay.
"""

import sys
import tempfile
import time

import psutil
from measuring import ZHUWANG, cpu_used, hardware, parser_for, report, timed, total
from synthetic_web import SyntheticWeb

from crawler_project.config import Config


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--hosts", type=int, default=1000)
    parser.add_argument("--pages", type=int, default=20_000)
    parser.add_argument("--latency", type=float, default=0.1, metavar="SECONDS")
    args = parser.parse_args()
    report("hardware", machine=hardware())
    web, delay = SyntheticWeb(hosts=args.hosts, pages=args.pages, latency=args.latency), Config().delay
    samples: list[list[float]] = []

    def watch(processes: list[psutil.Process]) -> None:
        machine = psutil.cpu_times()
        groups = processes[:1], processes
        used = [total(group, cpu_used) for group in groups]
        samples.append([time.monotonic(), *used, machine.idle + getattr(machine, "iowait", 0)])

    with tempfile.TemporaryDirectory() as data, web.serving() as log:
        run = timed(*ZHUWANG, "crawl", *web.seeds, "--data", data, watch=watch)
        requests, gap = log.requests(), log.shortest_gap()
    start, end = requests[len(requests) // 4].started, requests[3 * len(requests) // 4].started
    first, *_, last = (sample for sample in samples if start <= sample[0] <= end)
    seconds, crawler, all_processes, idle = (after - before for before, after in zip(first, last, strict=True))
    report("whole crawl", requests=len(requests), **run.figures(), delay=delay, shortest_gap=gap)
    report(
        "middle half",
        requests_per_s=len(requests) / 2 / (end - start),
        politeness_allows=args.hosts / (delay + args.latency),
        cores_of_main_process=crawler / seconds,
        cores_of_all_processes=all_processes / seconds,
        share_of_machine_idle=idle / seconds / psutil.cpu_count(),
    )
    return int(gap < delay)


if __name__ == "__main__":
    sys.exit(main())
