"""Keeps time that is counted from samples true to the wall clock."""

import math
from collections import deque

_SETTLING = 10.0  # seconds in which a server's opening burst arrives
_WINDOW = 30.0  # longer than any HLS segment, so that each window sees the stream at its newest
_TOLERANCE = 2.0  # seconds of jitter in the network
_BURST_JITTER = 2  # bursts; when a segment is fetched depends on when its playlist was asked for
_DRIFT = 0.001  # the most that two clocks may differ, as a share
_REMEMBERED, _NEAR = 3600, 120.0  # seconds of audio


class LiveClock:
    """For one connection. Its lead is the audio received less the wall time since it began.

    The lead starts at the size of the server's burst and should stay there. A slow creep is the
    drift between two clocks. A drop is audio that never came.
    """

    def __init__(self, now: float) -> None:
        self.heard_until = now  # the wall time up to which the audio would play
        self._window_end = now + _SETTLING
        self._usual: float | None = None
        self._best = -math.inf
        self.burst = 0.0  # seconds of audio that come at a time

    def carry_on(self, now: float) -> None:
        """On a new connection that has lost nothing, and will soon have caught up."""
        self._window_end = now + _WINDOW

    def lead(self, now: float) -> float:
        return self.heard_until - now

    def advance(self, seconds: float, now: float) -> float:
        """Count audio that has just come, and return the seconds found to be missing, if any."""
        self.heard_until += seconds
        self._best = max(self._best, self.lead(now))
        if now < self._window_end:
            return 0.0
        best, self._best, self._window_end = self._best, -math.inf, now + _WINDOW
        if self._usual is None:
            self._usual = best
        behind = self._usual - best
        if behind > _TOLERANCE + _BURST_JITTER * self.burst:
            self.heard_until += behind
            return behind
        self.heard_until += max(-_DRIFT * _WINDOW, min(_DRIFT * _WINDOW, behind))
        return 0.0


class Arrivals:
    """When each part of a station's audio came, however long it then waits to be recognised."""

    def __init__(self) -> None:
        self._delays: deque[tuple[float, float]] = deque(maxlen=_REMEMBERED)

    def note(self, reached: float, now: float) -> None:
        if not self._delays or reached - self._delays[-1][0] >= 1:
            self._delays.append((reached, now - reached))

    def ago(self, moment: float, now: float) -> float | None:
        """By the audio near it that was held up least. Safe beside a thread that notes."""
        delays = list(self._delays)
        near = (delay for reached, delay in delays if abs(reached - moment) < _NEAR)
        return now - moment - min(near, default=delays[0][1]) if delays else None
