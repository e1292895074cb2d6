"""Cuts one stream's speech as it was cut when it was first heard, so that its words fit.

Another codec or delay moves the pauses a little. So an utterance may hold several takes, or only
the beginning of one, in which case it waits for the rest.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from radioseg_stream.audio.voice import voice_of
from radioseg_stream.recognition.reuse.memory import Memory, Take
from radioseg_stream.recognition.reuse.prints import HOP, difference, is_quiet, print_of
from radioseg_stream.units import SAMPLE_RATE, Mark, Samples, Tick, Utterance

_SLACK = SAMPLE_RATE // 8  # by which the edges of speech may differ
_SCRAP = SAMPLE_RATE // 2  # less speech than this is not left to be recognised by itself
_WAIT = 1.0  # seconds of quiet, after which no more of a take is coming
_STEPS = np.arange(-3 * HOP // 2, 3 * HOP // 2 + 1, HOP // 4)  # samples, by which it is aligned
_ALIGNING, _EDGE = 48, 2  # frames: that align it; and at its edges, too few to hold a sound


class Cut(NamedTuple):
    """If the take has a request already, the utterance is a repeat of it, sample for sample."""

    utterance: Utterance
    take: Take | None


class Recutter:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._held: tuple[Utterance, Take, int] | None = None  # and where in it the take begins

    def feed(self, cut: Utterance | Mark) -> Iterator[Cut | Mark]:
        """A new take is found again at once, so give it its request before asking for more."""
        if self._held and isinstance(cut, Tick) and cut.time < self._held[0].end + _WAIT:
            return
        if not isinstance(cut, Utterance):
            yield from (*self.flush(), cut)
        elif self._held and not len(cut.samples):
            self._held = (replace(self._held[0], final=cut.final), *self._held[1:])
        elif self._held and (both := _joined(self._held[0], cut)) and _fits(both, *self._held[1:]):
            (_, take, at), self._held = self._held, None
            yield from self._repeat(both, take, at)
        else:
            yield from self.flush()
            yield from self._search(cut)

    def flush(self) -> Iterator[Cut]:
        if self._held:
            (held, *_), self._held = self._held, None
            yield self._new(held)

    def _search(self, said: Utterance) -> Iterator[Cut]:
        whole = print_of(said.plain)
        for take, near in self._memory.candidates(whole):
            if (at := _aligned(said.plain, take, near)) is not None and _fits(said, take, at):
                if at > _span(said)[0] + _SLACK:
                    yield self._new(replace(_part(said, 0, at), final=False))
                    said, at = _part(said, at, len(said.samples)), 0
                yield from self._repeat(said, take, at)
                return
        yield self._new(said)

    def _repeat(self, said: Utterance, take: Take, at: int) -> Iterator[Cut]:
        if at + take.end > len(said.samples) + _SLACK:
            self._held = said, take, at
            return
        self._memory.refresh(take)
        zero, stop = said.start - said.lead + at / SAMPLE_RATE, at + take.size
        start = max(said.start, zero + take.start / SAMPLE_RATE)
        end = max(start, min(said.end, zero + take.end / SAMPLE_RATE))
        goes_on = _span(said)[1] > stop + _SLACK
        final = take.final or (said.final and not goes_on)
        samples = _stretch(said.samples, at, stop)
        yield Cut(Utterance(start, end, samples, final, start - zero, take.voice), take)
        if goes_on:
            yield from self._search(_part(said, stop, len(said.samples)))

    def _new(self, said: Utterance) -> Cut:
        if not len(said.samples):
            return Cut(said, None)
        voice = voice_of(said.samples)
        take = Take(print_of(said.plain), *_span(said), len(said.samples), said.final, voice)
        self._memory.add(take)
        return Cut(replace(said, voice=voice), take)


def _span(said: Utterance) -> tuple[int, int]:
    """Of its speech, in its samples."""
    start = round(said.lead * SAMPLE_RATE)
    return start, start + round((said.end - said.start) * SAMPLE_RATE)


def _stretch(samples: Samples, start: int, stop: int) -> Samples:
    """With silence for what they do not have."""
    inside = samples[max(0, start) : max(0, stop)]
    before = min(max(0, -start), stop - start)
    return np.pad(inside, (before, stop - start - before - len(inside)))


def _part(said: Utterance, first: int, stop: int) -> Utterance:
    zero = said.start - said.lead
    start, end = (
        max(said.start, zero + first / SAMPLE_RATE),
        min(said.end, zero + stop / SAMPLE_RATE),
    )
    lead = start - zero - first / SAMPLE_RATE
    samples, plain = said.samples[first:stop], said.plain[first:stop]
    return replace(said, start=start, end=end, samples=samples, plain=plain, lead=lead)


def _joined(first: Utterance, second: Utterance) -> Utterance | None:
    at = round((second.start - second.lead - first.start + first.lead) * SAMPLE_RATE)
    if at > len(first.samples) + _WAIT * SAMPLE_RATE:
        return None
    samples = np.concatenate([_stretch(first.samples, 0, at), second.samples])
    plain = np.concatenate([_stretch(first.plain, 0, at), second.plain])
    return replace(first, end=second.end, samples=samples, plain=plain, final=second.final)


def _aligned(samples: Samples, take: Take, near: int) -> int | None:
    """To a quarter of a frame, by how the take's speech begins."""
    first = max(take.start // HOP, -((near + int(_STEPS[0])) // HOP))
    old = take.print[first : min(first + _ALIGNING, (len(samples) - near) // HOP - 3)]
    if len(old) < _ALIGNING // 4 or near + take.start < -_SCRAP:
        return None

    def misfit(at: int) -> float:
        new = print_of(_stretch(samples, at + first * HOP, at + (first + len(old) + 1) * HOP))
        return float(np.abs(np.diff(new.astype(np.float32) - old, axis=0)).mean())

    return min((near + step for step in _STEPS.tolist()), key=misfit)


def _fits(said: Utterance, take: Take, at: int) -> bool:
    """Whether they are alike wherever they overlap, margins too, and leave no scrap outside."""
    start, end = (edge - at for edge in _span(said))
    before, after = -start, end - take.size  # samples of speech that lie outside the take
    if at + take.start < -_SLACK or any(_SLACK < scrap < _SCRAP for scrap in (before, after)):
        return False
    first, stop = -(min(0, at) // HOP), min(take.size, len(said.samples) - at) // HOP
    old = take.print[first : stop - 1]
    new = print_of(said.plain[at + first * HOP : at + stop * HOP])
    if len(old) < _ALIGNING // 4 or difference(old, new) >= 1:
        return False
    # A faint first or last sound may lie in a margin that only one of them has.
    whole, is_complete = print_of(said.plain), at + take.end <= len(said.samples) + _SLACK
    margins = (
        (take.print, slice(max(0, first - _EDGE)), True),
        (take.print, slice(stop + _EDGE, None), is_complete),
        (whole, slice(max(0, at // HOP - _EDGE)), before <= _SLACK),
        (whole, slice(at // HOP + stop + _EDGE, None), after <= _SLACK),
    )
    return all(is_quiet(own, part) for own, part, is_dropped in margins if is_dropped)
