"""Where talk turns to another subject: where what went before is least like what is to come."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from radioseg_stream.topics.encoder import direction
from radioseg_stream.topics.scorer import ScoredUnit

_BEFORE, _AHEAD = 40, 4  # units: at most, and at least
_SHORTEST = 30.0  # seconds of a subject
_ALIKE = (0.7, 0.8)  # cosines, for phonemes and for text; all talk is somewhat alike


class Subject:
    """Of the piece that is open."""

    def __init__(self, start: float) -> None:
        self._start, self._said = start, deque[ScoredUnit](maxlen=_BEFORE)

    def add(self, scored: ScoredUnit) -> None:
        self._said.append(scored)

    def ends_before(self, ahead: Sequence[ScoredUnit]) -> bool:
        if len(ahead) < _AHEAD or ahead[0].unit.start - self._start < _SHORTEST:
            return False
        sums = np.cumsum([each.meaning for each in (*self._said, *ahead)], axis=0)
        places = sums[len(self._said) - 1 :][: len(ahead) // 2 + 1]
        alike = [direction(before) @ direction(sums[-1] - before) for before in places]
        return bool(alike[0] == min(alike) < _ALIKE[bool(ahead[0].unit.text)])
