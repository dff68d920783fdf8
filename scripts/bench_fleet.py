#!/usr/bin/env python3
"""Pages/s with 1, 2 and 4 workers on a latency-bound synthetic web, each worker's connections capped. Needs Redis.

The rate is the server's own count, from the first page that it serves to the last. Each run has the same web.
"""

import tempfile
from pathlib import Path

from local_fleet import LocalFleet
from measuring import exported, hardware, parser_for, report
from synthetic_web import Log, SyntheticWeb


def crawl(web: SyntheticWeb, log: Log, workers: int, connections: int) -> float:
    log.clear()
    with tempfile.TemporaryDirectory() as folder, LocalFleet(Path(folder)) as fleet:
        fleet.workers(workers, "--connections", connections)
        coordinator = fleet.coordinator(*web.seeds, "--delay", 0, "--per-host", 2)
        if coordinator.wait():
            raise SystemExit(coordinator.output)
        if (stored := len(exported(Path(folder, "zhuwang-data")))) != web.pages:
            raise SystemExit(f"{stored} pages of {web.pages} were stored")
    pages = [request for request in log.requests() if request.status == 200 and request.path != "/robots.txt"]
    return web.pages / (pages[-1].ended - pages[0].started)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2, 4])
    parser.add_argument("--connections", type=int, default=8, help="for each worker")
    parser.add_argument("--latency", type=float, default=0.5, help="seconds")
    parser.add_argument("--hosts", type=int, default=64)
    parser.add_argument("--pages", type=int, default=3000)
    args = parser.parse_args()
    web = SyntheticWeb(hosts=args.hosts, pages=args.pages, latency=args.latency)
    report("machine", hardware=hardware())
    with web.serving() as log:
        first = 0.0
        for workers in args.workers:
            rate = crawl(web, log, workers, args.connections)
            first = first or rate
            report("fleet", workers=workers, pages_per_second=rate, speed_up=rate / first)


if __name__ == "__main__":
    main()
