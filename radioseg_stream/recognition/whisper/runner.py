"""What the two ways of running Whisper have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.units import SAMPLE_RATE, Doubt, Samples

Table = NDArray[np.float32]

FRAMES_PER_SECOND = 50  # of the encoder, each made of two frames of features
FULL_WINDOW = 1500  # frames
HEAD = 64  # the width of an attention head, in every size of Whisper

_TOKENS_PER_SECOND, _SPARE_TOKENS = 14, 12  # nobody speaks faster; it ends a loop early


@dataclass(frozen=True)
class Draft:
    """What Whisper made of one clip."""

    tokens: list[str]
    times: list[float]  # when each token was said, in seconds
    log_chances: list[float]
    doubts: list[Doubt] = field(default_factory=list)


class Runner(Protocol):
    tells_times: bool  # or only guesses them

    def hear(self, clips: Sequence[Samples], closely: bool) -> list[Draft]:
        """`closely` asks for its best, whatever that costs."""


def most_tokens(clip: Samples) -> int:
    return _SPARE_TOKENS + _TOKENS_PER_SECOND * len(clip) // SAMPLE_RATE


def features_of(clip: Samples, bands: int) -> Table:
    """Log-mel features: bands × time."""
    return np.asarray(_extractor(bands)(clip), np.float32)


@cache
def _extractor(bands: int) -> Any:
    from faster_whisper.feature_extractor import FeatureExtractor

    return FeatureExtractor(feature_size=bands)
