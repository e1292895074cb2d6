"""Prometheus metrics. Their labels are station names and event types, never sources."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, Counter, Gauge, ProcessCollector, start_http_server

from radioseg_stream.errors import RadiosegError, reason
from radioseg_stream.events import Event, GapEvent, HeartbeatEvent


@contextmanager
def serve_metrics(address: str) -> Iterator[Callable[[Event], None]]:
    """Yields the function to call with each event and heartbeat."""
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    events = Counter("radioseg_events", "Events published", ["station", "type"], registry=registry)
    lost = Counter("radioseg_gap_seconds", "Input lost or skipped", ["station"], registry=registry)
    live = Gauge("radioseg_station_up", "1 if its state is live", ["station"], registry=registry)
    lag = Gauge("radioseg_lag_seconds", "How far recognition lags", ["station"], registry=registry)
    writable = Gauge("radioseg_journal_up", "1 if the journal can be written", registry=registry)

    def observe(event: Event) -> None:
        if isinstance(event, HeartbeatEvent):
            writable.set(event.journal_error is None)
            for name, status in event.stations.items():
                live.labels(name).set(status.state == "live")
                lag.labels(name).set(status.lag)
            return
        events.labels(event.station, event.type).inc()
        if isinstance(event, GapEvent):
            lost.labels(event.station).inc(event.end - event.start)

    host, _, port = address.rpartition(":")
    try:
        server, _ = start_http_server(int(port), host.strip("[]"), registry)
    except OSError as error:
        raise RadiosegError(f"metrics: cannot bind {address}: {reason(error)}") from error
    try:
        yield observe
    finally:
        server.shutdown()
        server.server_close()
