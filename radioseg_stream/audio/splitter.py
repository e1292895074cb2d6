"""Cuts a stream of samples into utterances at its pauses."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.audio.level import BLOCK, Leveller, quietest
from radioseg_stream.audio.vad import FRAME, Detector
from radioseg_stream.units import (
    DEAD_AIR_LEVEL,
    SAMPLE_RATE,
    Loss,
    Mark,
    Silence,
    Skip,
    Tick,
    Utterance,
)

FRAME_SECONDS = FRAME / SAMPLE_RATE
LONGEST_PIECE = 18.0  # seconds; in longer clips, dense speech loses whole phrases

_LONGEST = int(LONGEST_PIECE / FRAME_SECONDS) - 1
_SHORTEST = 5  # frames; anything briefer is a click
_LEAD, _TAIL = 8, 8  # frames of real audio kept on each side, for faint first and last sounds
_BREATH = 3  # frames without speech at which a piece may end; two are only the っ of a word
_TICK_EVERY = 32  # frames
_SOUND_LEVEL = 10 ** (-50 / 20)  # RMS; above the hiss of a studio
_INTERLUDE = 3.0  # seconds


class PauseSplitter:
    """Feed it samples in pieces of any size: the size never changes what comes out.

    Speech without a pause is handed over in pieces, cut where it is quietest.
    With `piece`, it is also handed over at its breaths, in pieces of at least that many
    seconds, so that most of it has been recognised by the time it ends.
    """

    def __init__(
        self,
        detector: Detector,
        pause: float,
        *,
        piece: float = math.inf,
        dead_air: float = math.inf,
        start: float = 0.0,
    ) -> None:
        self._shortest_piece = piece / FRAME_SECONDS
        self._detector = detector
        self._leveller = Leveller()
        self._pause = max(1, math.ceil(pause / FRAME_SECONDS) - detector.hangover)
        self._dead_air = dead_air
        self._silent_since: float | None = None
        self._dead = self._is_loud = False
        self._restart(start)

    def _restart(self, time: float) -> None:
        self._origin = time
        self._rest = np.zeros(0, np.float32)
        self._frames: list[NDArray[np.float32]] = []  # the latest ones: levelled, and as they came
        self._count = 0  # frames since the origin
        self._first: int | None = None  # of the open utterance
        self._last = 0  # one past its last frame of speech
        self._sound_since: float | None = None  # with no speech since
        self._cut_at = 0  # audio before this frame has been handed over

    @property
    def time(self) -> float:
        return self._at(self._count) + len(self._rest) / SAMPLE_RATE

    def _at(self, frame: int) -> float:
        return self._origin + frame * FRAME_SECONDS

    def feed(self, samples: NDArray[np.float32]) -> list[Utterance | Mark]:
        samples = np.concatenate([self._rest, samples])
        whole = len(samples) - len(samples) % BLOCK
        self._rest = samples[whole:]
        return [cut for block in samples[:whole].reshape(-1, BLOCK) for cut in self._block(block)]

    def skip(self, skip: Skip) -> list[Utterance | Mark]:
        cuts = self.flush()
        start = self.time
        self._restart(start + skip.seconds)
        if not self._dead:
            self._silent_since = None
        return [*cuts, Loss(start, self.time, skip.reason)]

    def flush(self) -> list[Utterance | Mark]:
        end = self.time
        cuts = self._close(self._count) if self._first is not None else []
        self._restart(end)
        return [*cuts, Tick(end)]

    def _block(self, block: NDArray[np.float32]) -> list[Utterance | Mark]:
        cuts = self._watch_level(block)
        both = np.stack([self._leveller(block), block])
        frames = both.reshape(2, -1, FRAME).swapaxes(0, 1)
        for frame, speech in zip(frames, self._detector(both[0]), strict=True):
            self._frames.append(frame)
            self._count += 1
            if speech:
                self._last, self._sound_since = self._count, None
                if self._first is None:
                    self._first = self._count - 1
            if self._first is None:
                del self._frames[:-_LEAD]
                if self._count % _TICK_EVERY == 0:
                    cuts.append(self._tick())
            elif self._count - self._last >= self._pause:
                cuts += self._close(self._count)
            elif speech and self._count - max(self._first, self._cut_at) >= _LONGEST:
                cuts.append(self._cut_at_quietest(self._first))
            elif self._count - self._last == _BREATH:
                cuts += self._piece(self._first)
        return cuts

    def _tick(self) -> Tick:
        now, was_loud, self._is_loud = self._at(self._count), self._is_loud, False
        if not was_loud:
            self._sound_since = None
        elif self._sound_since is None:
            self._sound_since = self._at(max(self._last, self._count - _TICK_EVERY))
        # A breath between two sentences is no interlude.
        is_long = self._sound_since is not None and now - self._sound_since >= _INTERLUDE
        return Tick(now, self._sound_since if is_long else None)

    def _close(self, heard: int) -> list[Utterance | Mark]:
        first, self._first = self._first, None
        assert first is not None
        end = self._last - (self._detector.hangover if self._last < heard else 0)
        if end - first < _SHORTEST:
            return []
        return [self._utterance(first, end, min(end + _TAIL, heard))]

    def _piece(self, first: int) -> list[Utterance | Mark]:
        if self._last - max(first, self._cut_at) < self._shortest_piece:
            return []
        piece = self._utterance(first, self._last - self._detector.hangover, self._count)
        self._cut_at = self._count
        self._frames.clear()
        return [replace(piece, final=False)]

    def _cut_at_quietest(self, first: int) -> Utterance:
        earliest, latest = self._count - _LONGEST // 2, self._count
        cut = earliest + quietest(self._audio(earliest, latest)[0]) // FRAME
        utterance = self._utterance(first, cut, cut)
        del self._frames[: cut - self._count]
        self._cut_at = cut
        return replace(utterance, final=False)

    def _utterance(self, first: int, end: int, stop: int) -> Utterance:
        start = min(end, max(first, self._cut_at))
        if end - start < 2:
            return Utterance(self._at(start), self._at(end), np.zeros(0, np.float32))
        earliest = max(first - _LEAD, self._cut_at, self._count - len(self._frames))
        lead = (start - earliest) * FRAME_SECONDS
        samples, plain = self._audio(earliest, stop)
        return Utterance(self._at(start), self._at(end), samples, True, lead, plain=plain)

    def _audio(self, first: int, stop: int) -> NDArray[np.float32]:
        offset = self._count - len(self._frames)
        return np.concatenate(self._frames[max(0, first - offset) : stop - offset], axis=1)

    def _watch_level(self, block: NDArray[np.float32]) -> list[Utterance | Mark]:
        now, since = self._at(self._count), self._silent_since
        self._is_loud |= (level := float(block.std())) > _SOUND_LEVEL
        if level > DEAD_AIR_LEVEL:
            was_dead, self._dead, self._silent_since = self._dead, False, None
            return [Silence(since, now)] if was_dead and since is not None else []
        if since is None:
            self._silent_since = now
        elif not self._dead and now - since >= self._dead_air:
            self._dead = True
            return [Silence(since)]
        return []
