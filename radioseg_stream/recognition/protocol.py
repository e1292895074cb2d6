"""What a recogniser is: audio in, transcripts out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from radioseg_stream.units import Samples


@dataclass(frozen=True, slots=True)
class Transcript:
    """What was said from `start` to `end`, in seconds from the beginning of a clip."""

    text: str
    start: float
    end: float
    confidence: float | None = None  # from 0 to 1


class Recogniser(Protocol):
    """Implement this to use a recogniser of your own."""

    def transcribe(self, clips: Sequence[Samples]) -> Sequence[Sequence[Transcript]]:
        """For each clip (16 kHz, mono, under 30 s) its transcripts in order, or none if it is not
        speech. The clips have nothing to do with each other. It is called from many threads.
        """
