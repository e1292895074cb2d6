"""Measures a pause against the announcer's own."""

import math

_MEMORY = 0.97  # per pause of the same kind
_FLOOR = 0.2  # seconds added to each pause, so that very short ones do not differ wildly in ratio
# Of an announcer not yet heard, we assume this pause after a sentence, as if seen this often.
_USUAL, _USUAL_WEIGHT = math.log(1.4 + _FLOOR), 2
# The rest are differences of logarithms.
_SAME = 0.05  # pauses this alike were made up by a program
_TRUST_FROM, _TRUST_RANGE = 0.1, 0.25  # by how much pauses after sentences exceed those inside
_SHORTEST, _LONGEST = -0.5, 0.9  # beyond these, a pause says nothing more
_LEAST_SPREAD = 0.25  # added to the announcer's own, by which a pause is divided


class _Mean:
    def __init__(self) -> None:
        self.value = self.count = self.spread = 0.0

    def add(self, value: float) -> None:
        self.count = self.count * _MEMORY + 1
        if self.count > 1:
            self.spread += (abs(value - self.value) - self.spread) / (self.count - 1)
        self.value += (value - self.value) / self.count


class PauseGauge:
    """People pause longer after a sentence than inside one, and not always for as long. Where the
    input shows no such differences, its pauses are made up, and they are given no weight.
    """

    def __init__(self) -> None:
        self._inside, self._after = _Mean(), _Mean()

    def feed(self, pause: float | None, after_sentence: bool) -> tuple[float, float]:
        """How unusually long the pause is, times how far pauses can be trusted; and that trust."""
        if pause is None:
            return 0.0, 0.0
        length = math.log(max(pause, 0) + _FLOOR)
        inside, after = self._inside, self._after
        usual = (after.value * after.count + _USUAL * _USUAL_WEIGHT) / (after.count + _USUAL_WEIGHT)
        (after if after_sentence else inside).add(length)
        trust = min(1.0, max(0.0, (after.spread - _SAME) / _SAME))
        if inside.count and after.count:
            trust *= min(1.0, max(0.0, (after.value - inside.value - _TRUST_FROM) / _TRUST_RANGE))
        excess = min(_LONGEST, max(_SHORTEST, length - usual))
        return trust * excess / (after.spread + _LEAST_SPREAD), trust
