"""What a recogniser is: audio in, transcripts out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from radioseg_stream.units import SAMPLE_RATE, Doubt, Samples

_STRAY = 30.0  # seconds by which a time may lie outside its clip, as in a padded window


@dataclass(frozen=True, slots=True)
class Transcript:
    """What was said from `start` to `end`, in seconds from the beginning of a clip."""

    text: str | None  # None for speech that could not be made out, which becomes a gap
    start: float
    end: float
    confidence: float | None = None  # from 0 to 1
    doubts: tuple[Doubt, ...] = field(default=(), compare=False, repr=False)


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


def checked(
    heard: Sequence[Sequence[Transcript]], clips: Sequence[Samples]
) -> list[list[Transcript]]:
    """What a recogniser of the user's own has returned, in plain numbers."""
    try:
        if len(heard) != len(clips):
            raise TypeError
        return [
            [_plain(each, len(clip) / SAMPLE_RATE) for each in own]
            for own, clip in zip(heard, clips, strict=True)
        ]
    except (TypeError, AttributeError):
        shape = "a list of Transcript(text, start, end) for each clip"
        raise ValueError(f"transcribe must return {shape}") from None


def _plain(heard: Transcript, length: float) -> Transcript:
    start, end, confidence = float(heard.start), float(heard.end), heard.confidence
    if not isinstance(heard.text, str | None):
        raise TypeError
    if not -_STRAY <= start <= end <= length + _STRAY:
        raise ValueError(f"{start:g} to {end:g} are no seconds of a clip of {length:.1f}")
    if confidence is not None and not 0 <= (confidence := float(confidence)) <= 1:
        raise ValueError(f"a confidence is from 0 to 1, and not {confidence:g}")
    return Transcript(heard.text, start, end, confidence, getattr(heard, "doubts", ()))


def name_of(recogniser: Recogniser) -> str:
    return str(getattr(recogniser, "name", type(recogniser).__name__))
