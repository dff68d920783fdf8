#!/usr/bin/env python3
"""Time PageRank on a seeded graph with heavy-tailed in-links, and compare a smaller one with networkx.

bench_pagerank.py [--links 10000000]
"""

import argparse
import time

import networkx
import numpy as np
from numpy.typing import NDArray

from crawler_project.pagerank import pagerank


def graph(links: int) -> tuple[NDArray[np.int64], NDArray[np.int64], int]:
    """Ten links a page. Most stay near their source, as within a site, which makes convergence slow."""
    generator, size = np.random.default_rng(1), links // 10
    sources = np.sort(generator.integers(size, size=links))
    near = (sources + generator.integers(-50, 50, links)) % size
    popular = (size * generator.random(links) ** 4).astype(np.int64)
    return sources, np.where(generator.random(links) < 0.8, near, popular), size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--links", type=int, default=10_000_000)
    links = parser.parse_args().links
    sources, targets, size = graph(100_000)
    reference = networkx.MultiDiGraph(zip(sources.tolist(), targets.tolist(), strict=True))
    reference.add_nodes_from(range(size))
    expected = networkx.pagerank(reference, tol=1e-13, max_iter=1000)
    error = np.abs(pagerank(sources, targets, size) - [expected[node] for node in range(size)]).sum()
    print(f"100,000 links: total difference from networkx {error:.1e}")
    large = graph(links)
    started, cpu = time.perf_counter(), time.process_time()
    pagerank(*large)
    print(f"{links:,} links: {time.perf_counter() - started:.1f} s, {time.process_time() - cpu:.1f} CPU s")


if __name__ == "__main__":
    main()
