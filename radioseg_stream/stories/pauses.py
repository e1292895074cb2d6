"""Measures a pause against the announcer's own."""

import math

_MEMORY = 0.97  # per pause of the same kind


class _Mean:
    def __init__(self) -> None:
        self.value = self.count = 0.0

    def add(self, value: float) -> None:
        self.count = self.count * _MEMORY + 1
        self.value += (value - self.value) / self.count


class PauseGauge:
    """People pause longer after a sentence than inside one. Where the input shows no such
    difference, its pauses are made up or meaningless, and they are given no weight.
    """

    def __init__(self) -> None:
        self._inside, self._after = _Mean(), _Mean()

    def feed(self, pause: float | None, after_sentence: bool) -> tuple[float, float]:
        """How unusually long the pause is, times how far pauses can be trusted; and that trust."""
        if pause is None:
            return 0.0, 0.0
        length = math.log(max(pause, 0) + 0.2)
        inside, after = self._inside, self._after
        usual = after.value if after.count else inside.value + 0.5
        (after if after_sentence else inside).add(length)
        if not (inside.count and after.count):
            return 0.0, 0.0
        trust = min(1.0, max(0.0, (after.value - inside.value - 0.1) / 0.25))
        return trust * min(0.8, max(-0.5, length - usual)), trust
