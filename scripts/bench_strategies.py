#!/usr/bin/env python3
"""How soon each crawl order finds the pages that matter: the share of total PageRank against pages fetched.

    bench_strategies.py [--plot docs/images/strategies.svg] [--site FOLDER]

The real frontier crawls a power-law synthetic web from its home pages, and the link graph of a real site (by default
Python's documentation) from its index.html. PageRank is networkx's, on the whole graph. Exits 1 unless `opic` and
`pagerank` beat `bfs` on the synthetic web at 10% and 25% of the pages.
"""

import itertools
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import urldefrag, urljoin

import networkx
from measuring import parser_for, report
from real_pages import REALWEB_SITES
from realweb import realweb
from selectolax.lexbor import LexborHTMLParser
from simulated_crawl import SimulatedCrawl, page_outcome
from synthetic_web import SyntheticWeb

from crawler_project.frontier.strategies import STRATEGIES

type Graph = dict[str, list[str]]
type Curves = dict[str, list[float]]  # the share of PageRank after 0%, 1% ... 100% of the pages
MARKS = (10, 25, 50)
BEST = "best possible"


def synthetic_graph(pages: int, seed: int) -> tuple[Graph, list[str]]:
    web = SyntheticWeb(hosts=20, pages=pages, seed=seed)
    web.port = 8000
    return {web.url(page): list(map(web.url, links)) for page, links in enumerate(web.graph)}, web.seeds


def site_graph(root: Path) -> tuple[Graph, list[str]]:
    files = {f"http://site.test/{page}": root / page for page in realweb.pages(root)}
    graph: Graph = {}
    for url, file in files.items():
        hrefs = ((link.attributes["href"] or "") for link in LexborHTMLParser(file.read_bytes()).css("a[href]"))
        targets = dict.fromkeys(urljoin(url, href) for href in dict.fromkeys(urldefrag(href).url for href in hrefs))
        graph[url] = [target for target in targets if target in files and target != url]
    seed = "http://site.test/index.html"
    reached = {seed} | networkx.descendants(networkx.DiGraph(graph), seed)
    return {url: links for url, links in graph.items() if url in reached}, [seed]


def order_of(strategy: str, graph: Graph, seeds: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        crawl = SimulatedCrawl(
            Path(folder), seeds, lambda lease: page_outcome(lease, graph[lease.url]), strategy=strategy, cut_traps=False
        )
        with closing(crawl.db), crawl.db.transaction():  # only the order counts, so one commit will do
            order = list(crawl.run(at_once=1))
    if sorted(order) != sorted(graph):
        sys.exit(f"{strategy} did not fetch each page once")
    return order


def curves_of(graph: Graph, seeds: list[str]) -> Curves:
    ranks = networkx.pagerank(networkx.DiGraph(graph), tol=1e-10, max_iter=500)
    orders = {strategy: order_of(strategy, graph, seeds) for strategy in STRATEGIES}
    orders[BEST] = sorted(ranks, key=ranks.get, reverse=True)
    sums = {name: [0.0, *itertools.accumulate(ranks[url] for url in order)] for name, order in orders.items()}
    return {name: [each[len(graph) * percent // 100] for percent in range(101)] for name, each in sums.items()}


def plot(panels: dict[str, Curves], target: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "zhuwang", "font.family": "sans-serif"})
    matplotlib.rcParams["font.sans-serif"] = ["DejaVu Sans"]
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    all_axes = figure.subplots(1, len(panels), sharey=True)
    for axes, (title, curves) in zip(all_axes, panels.items(), strict=True):
        for name, curve in curves.items():
            percents = [*range(10), *range(10, 101, 5)]
            style = "k:" if name == BEST else "--" if name in ("large-site", "pagerank") else "-"
            axes.plot(percents, [100 * curve[percent] for percent in percents], style, label=name)
        axes.set(title=title, xlabel="pages fetched (%)", xlim=(0, 100), ylim=(0, 100))
    all_axes[0].set_ylabel("PageRank fetched (%)")
    all_axes[0].legend(loc="lower right", frameon=False, ncols=2)
    target.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(target, metadata={"Date": None, "Creator": None})


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--pages", type=int, default=10_000, help="of the synthetic web")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--site", type=Path, metavar="FOLDER")
    parser.add_argument("--plot", type=Path, metavar="FILE")
    args = parser.parse_args()
    webs = {
        "Synthetic web": synthetic_graph(args.pages, args.seed),
        "Real site": site_graph(args.site or realweb.site_roots(REALWEB_SITES)[0]),
    }
    panels = {f"{name}, {len(graph):,} pages": curves_of(graph, seeds) for name, (graph, seeds) in webs.items()}
    for title, curves in panels.items():
        for name, curve in curves.items():
            report(title, strategy=name, **{f"at_{percent}%": curve[percent] for percent in MARKS})
    if args.plot:
        plot(panels, args.plot)
    synthetic = next(iter(panels.values()))
    return int(any(synthetic[name][at] <= synthetic["bfs"][at] for name in ("opic", "pagerank") for at in (10, 25)))


if __name__ == "__main__":
    sys.exit(main())
