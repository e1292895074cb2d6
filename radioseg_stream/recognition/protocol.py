"""What a recogniser is: audio in, transcripts out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from radioseg_stream.units import Samples


@dataclass(frozen=True, slots=True)
class Transcript:
    """What was said from `start` to `end`, in seconds from the beginning of a clip."""

    text: str | None  # None for speech that could not be made out, which becomes a gap
    start: float
    end: float
    confidence: float | None = None  # from 0 to 1


class Recogniser(Protocol):
    """Implement this to use a recogniser of your own. Units carry its `name`, if it has one."""

    def transcribe(self, clips: Sequence[Samples]) -> Sequence[Sequence[Transcript]]:
        """For each clip (16 kHz, mono, under 30 s) its transcripts in order, or none if it is not
        speech. The clips have nothing to do with each other. It is called from many threads.
        """


@runtime_checkable
class InContext(Protocol):
    """A recogniser that does better if it hears neighbouring clips together."""

    context: float  # the most seconds that a run may hold

    def transcribe_runs(self, runs: Sequence[Sequence[Samples]]) -> Sequence[Sequence[Transcript]]:
        """As `transcribe` gives them for all the clips of all the runs."""


def name_of(recogniser: Recogniser) -> str:
    return str(getattr(recogniser, "name", type(recogniser).__name__))
