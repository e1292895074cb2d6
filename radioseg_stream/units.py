"""What flows between the stages. All times are seconds of input."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.events import Voice

Samples = NDArray[np.float32]
# Given a text's left part, the word heard, another and the right part: the log chance of each word.
Proofreader = Callable[[str, str, str, str], tuple[float, float]]

SAMPLE_RATE = 16_000
DEAD_AIR_LEVEL = 10 ** (-65 / 20)  # RMS
FAINTEST_DOUBT = -9.0  # log odds
UNCLEAR = "speech that could not be made out"  # a reason for a Loss


@dataclass(frozen=True, slots=True)
class Utterance:
    """Speech between two pauses. `samples` includes a margin of real audio on both sides.

    It may come in pieces, of which only the last, perhaps without samples, is `final`.
    """

    start: float
    end: float
    samples: Samples
    final: bool = True
    lead: float = 0.0  # seconds of the samples that come before `start`
    voice: Voice | None = None
    plain: Samples = field(default_factory=lambda: np.zeros(0, np.float32))  # before levelling


@dataclass(frozen=True, eq=False)
class Airing:
    """The story or segment in which some audio was first heard."""

    id: str
    said: str  # folded morae
    times: Counter[object] = field(default_factory=Counter)  # that each station has aired it


@dataclass(slots=True, eq=False)
class Origin:
    """Is shared by every hearing of one clause of one recording."""

    airing: Airing | None = None  # once a piece that holds it has closed
    spelled: tuple[str, str] | None = None  # the unit that began with it: as heard, and respelled


class Doubt(NamedTuple):
    """A recogniser's second choices for one token. They are UTF-8, and may split a character."""

    before: bytes  # enough to tell where it stands
    token: bytes
    others: tuple[bytes, ...]
    odds: Sequence[float]  # of each: the logarithm of its chance, over the token's


@dataclass(frozen=True, slots=True)
class Unit:
    """What was said between two pauses, as phonemes (our symbols), text or both."""

    start: float
    end: float
    phonemes: tuple[str, ...] = ()
    text: str | None = None
    recogniser: str | None = None  # if the text was written down from its sound by a machine
    confidence: float | None = None
    voice: Voice | None = None
    origins: tuple[Origin, ...] = field(default=(), compare=False, repr=False)  # if it was audio
    doubts: tuple[Doubt, ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Tick:
    """No unit that is yet to come starts before `time`."""

    time: float
    sound_since: float | None = None  # if there has been sound until now, but no speech


@dataclass(frozen=True, slots=True)
class Loss:
    """Input that was lost or skipped."""

    start: float
    end: float
    reason: str


@dataclass(frozen=True, slots=True)
class Silence:
    """Dead air has lasted since `start`; with `end`, it is over."""

    start: float
    end: float | None = None


Mark = Tick | Loss | Silence  # what a stream holds besides speech


@dataclass(frozen=True, slots=True)
class Outage:
    """From an audio source: it is down, and has been for `seconds`. A Skip will follow."""

    seconds: float


@dataclass(frozen=True, slots=True)
class Skip:
    """From an audio source: the next samples come `seconds` after the last ones."""

    seconds: float
    reason: str
