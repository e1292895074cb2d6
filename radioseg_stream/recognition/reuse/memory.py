"""The takes of all the streams of one engine, and where new audio may hold them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from radioseg_stream.events import Voice
from radioseg_stream.recognition.reuse.prints import HOP, KEY, Print, keys_of
from radioseg_stream.recognition.scheduler import Request
from radioseg_stream.units import SAMPLE_RATE

_KEYS = 3  # of a take: those of its first peaks
_SLOTS = 1 << 16  # keys; with brief takes this is reached first
_LIKE = 0.8  # a cosine
_FOR_A_PEAK = 4  # takes at most, since many may begin alike


@dataclass(eq=False)
class Take:
    """`start` and `end` are those of its speech, in samples of the `size` that it has."""

    print: Print
    start: int
    end: int
    size: int
    final: bool
    voice: Voice | None
    request: Request | None = None  # that has its words, or will have


class Memory:
    """It forgets first what has gone unheard the longest."""

    def __init__(self, seconds: float) -> None:
        self._size = self._room = seconds * SAMPLE_RATE
        self._slots: dict[Take, list[int]] = {}  # the latest heard comes last
        self._keys = np.zeros((_SLOTS, KEY), np.float32)  # its pages cost nothing until used
        self._owners: list[tuple[Take, int] | None] = []  # with the key's frame
        self._free: list[int] = []

    def add(self, take: Take) -> None:
        if take.size > self._size:
            return
        self._room -= take.size
        while self._slots and (
            self._room < 0 or len(self._owners) - len(self._free) + _KEYS > _SLOTS
        ):
            self._forget(next(iter(self._slots)))
        self._slots[take], (peaks, keys) = [], keys_of(take.print)
        for peak, key in zip(peaks[:_KEYS].tolist(), keys, strict=False):
            if not self._free:
                self._free.append(len(self._owners))
                self._owners.append(None)
            self._slots[take].append(slot := self._free.pop())
            self._keys[slot], self._owners[slot] = key, (take, peak)

    def refresh(self, take: Take) -> None:
        if take in self._slots:
            self._slots[take] = self._slots.pop(take)

    def candidates(self, whole: Print) -> Iterator[tuple[Take, int]]:
        """Each with about the sample of the new audio at which it would begin; earliest first."""
        peaks, keys = keys_of(whole)
        found: dict[tuple[Take, int], tuple[int, float]] = {}
        for peak, row in zip(peaks.tolist(), keys @ self._keys[: len(self._owners)].T, strict=True):
            alike = np.flatnonzero(row > _LIKE)
            for slot in alike[np.argsort(-row[alike])[:_FOR_A_PEAK]].tolist():
                if owner := self._owners[slot]:
                    take, frame = owner[0], peak - owner[1]
                    if not any((take, frame + near) in found for near in (-1, 0, 1)):
                        found[take, frame] = frame + take.start // HOP, -row[slot]
        return ((take, frame * HOP) for take, frame in sorted(found, key=found.__getitem__))

    def _forget(self, take: Take) -> None:
        self._room += take.size
        for slot in self._slots.pop(take):
            self._keys[slot], self._owners[slot] = 0, None
            self._free.append(slot)
