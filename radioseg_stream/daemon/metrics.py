"""Prometheus metrics. Their labels are station names and event types, never sources."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, Counter, ProcessCollector, start_http_server
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from radioseg_stream.daemon.followers import Handler
from radioseg_stream.daemon.timetable import RESTING
from radioseg_stream.errors import RadiosegError, reason
from radioseg_stream.events import Event, GapEvent, HeartbeatEvent
from radioseg_stream.transport.endpoints import split_address

_JOURNALLED = ("unit", "boundary", "story", "segment", "alert", "gap", "dead_air")


class _Health(Collector):
    def __init__(self, state: Callable[[], HeartbeatEvent]) -> None:
        self._state = state

    def collect(self) -> list[GaugeMetricFamily]:
        state = self._state()
        live = GaugeMetricFamily("radioseg_station_up", "1 if it is well", labels=["station"])
        lag = GaugeMetricFamily("radioseg_lag_seconds", "Of recognition", labels=["station"])
        model = GaugeMetricFamily(
            "radioseg_recogniser", "1 for the one in use", labels=["station", "model"]
        )
        for name, status in state.stations.items():
            if status.recogniser:
                model.add_metric([name, status.recogniser], 1)
            live.add_metric([name], status.is_well)
            lag.add_metric([name], status.lag)
        writable = state.journal_error is None
        return [
            live,
            lag,
            model,
            GaugeMetricFamily("radioseg_journal_up", "1 if writable", writable),
        ]


@contextmanager
def serve_metrics(address: str, state: Callable[[], HeartbeatEvent]) -> Iterator[Handler]:
    """Yields the function to call with each event."""
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_Health(state))
    events = Counter("radioseg_events", "Events published", ["station", "type"], registry=registry)
    lost = Counter("radioseg_gap_seconds", "Input lost or skipped", ["station"], registry=registry)
    for station in state().stations:  # at zero, or an alarm on their increase misses the first
        lost.labels(station)
        for kind in _JOURNALLED:
            events.labels(station, kind)

    def observe(event: Event) -> None:
        events.labels(event.station, event.type).inc()
        if isinstance(event, GapEvent) and event.reason != RESTING:
            lost.labels(event.station).inc(event.end - event.start)

    host, port = split_address(address)
    try:
        server, _ = start_http_server(port, host, registry)
    except OSError as error:
        raise RadiosegError(f"metrics: cannot bind {address}: {reason(error)}") from error
    try:
        yield observe
    finally:
        server.shutdown()
        server.server_close()
