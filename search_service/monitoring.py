"""`/healthz` for a supervisor, and `/metrics` for Prometheus."""

import itertools
from collections.abc import Iterator

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from search_service.api.crawls import get_status
from search_service.api.operation import Caller, json_response
from search_service.service import service_of
from search_service.usage import LATENCY_BOUNDS


class Figures(Collector):
    def __init__(self, caller: Caller) -> None:
        self.caller = caller

    def collect(self) -> Iterator[Metric]:
        counts, seconds = self.caller.service.usage.latencies()
        buckets = list(zip(map(floatToGoString, LATENCY_BOUNDS), itertools.accumulate(counts), strict=True))
        yield HistogramMetricFamily("zhuwang_search_seconds", "Time of a search, in all workers", buckets, seconds)
        if not self.caller.is_owner:  # the rest counts private pages too
            return
        index = self.caller.service.searcher.status()
        yield GaugeMetricFamily("zhuwang_index_pages", "Searchable pages", index.pages)
        yield GaugeMetricFamily("zhuwang_index_waiting", "Stored changes that are not searchable yet", index.waiting)
        yield GaugeMetricFamily("zhuwang_index_bytes", "Size of the index on disk", index.bytes)
        yield GaugeMetricFamily("zhuwang_index_rebuilding", "1 during a rebuild", index.rebuilding)
        crawl = get_status(self.caller)
        is_running = crawl.state == "running"
        yield GaugeMetricFamily("zhuwang_crawl_running", "1 while a crawl fetches", is_running)
        rate = crawl.activity.pages_per_second if is_running else 0
        yield GaugeMetricFamily("zhuwang_crawl_pages_per_second", "The running crawl's speed", rate)
        yield GaugeMetricFamily("zhuwang_held_removals", "Removals that wait to be confirmed", crawl.held_removals)
        urls = GaugeMetricFamily("zhuwang_urls", "Known URLs", labels=["state"])
        for state in ("waiting", "running", "done", "failed", "skipped"):
            urls.add_metric([state], getattr(crawl, state))
        yield urls


def health(request: Request) -> Response:
    """Answers only if the store and the index can be read."""
    service_of(request).searcher.status()
    return json_response({"status": "ok"})


def metrics(request: Request) -> Response:
    service = service_of(request)
    text = generate_latest(Figures(Caller(service, service.access.is_owner(request))))
    return Response(text, headers={"cache-control": "no-store"}, media_type=CONTENT_TYPE_PLAIN_0_0_4)


ROUTES = [Route("/healthz", health), Route("/metrics", metrics)]
