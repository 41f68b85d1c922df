"""/healthz and /metrics, for monitors."""

import time
from collections import Counter
from collections.abc import Iterator

from flask import Blueprint, Response, jsonify
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from dashboard import access
from dashboard.context import db
from store import articles, health, jobs, labels, links, models, sources

blueprint = Blueprint("monitoring", __name__)


@blueprint.get("/healthz")
def healthz() -> ResponseReturnValue:
    """It needs no login, so behind one it gives no reason."""
    if reason := health.stalled(db(), time.time()):
        return jsonify({"status": "stalled"} | ({} if access.is_protected() else {"reason": reason})), 503
    return jsonify(status="ok")


@blueprint.get("/metrics")
def metrics() -> Response:
    registry = CollectorRegistry()
    registry.register(_Gauges())
    ProcessCollector(registry=registry)
    return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)


class _Gauges(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        now, served = time.time(), models.served(db())
        yield _gauge("articles", "Stored articles.", articles.count(db()))
        yield _gauge("links_waiting", "Addresses that wait to be fetched.", links.count_waiting(db()))
        yield _gauge("concerns", "Things that need attention.", len(health.concerns(db(), now)))
        yield _gauge("stalled", "1 while /healthz fails.", bool(health.stalled(db(), now)))
        if served:
            yield _gauge("model_f1", "Held-out macro F1 of the served model.", served.f1)
        yield _gauges("labels", "Labelled articles.", "sport", labels.counts(db()))
        flags = Counter(health.condition(source, now)[0] for source in sources.every(db()))
        yield _gauges("sources", "Sources by health.", "health", flags)
        yield _gauges("job_success_timestamp_seconds", "When each job last succeeded.", "kind", jobs.last_success(db()))


def _gauge(name: str, description: str, value: float) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"sportsdesk_{name}", description, value)


def _gauges(name: str, description: str, label: str, values: dict[str, int] | dict[str, float]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"sportsdesk_{name}", description, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
