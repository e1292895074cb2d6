"""What a sentence means and what kind it is, whatever the topics. See `tools/training`."""

import math
from enum import IntEnum
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.topics.grams import run_slots

SENSE_FILE = Path(__file__).parent.parent / "data" / "sense.npz"
BITS, DIMENSIONS = 16, 96

_LONGEST = 200  # morae; the start and end of a longer sentence are enough to tell its kind

Vector = NDArray[np.float32]


class Role(IntEnum):
    LEAD = 0  # a story's first sentence
    BODY = 1  # a later one
    VOICE = 2  # a soundbite in a story
    FLASH = 3  # of an urgent one, or a warning
    FRAME = 4  # a greeting, the date or time, a sign-off
    ANNOUNCE = 5  # it says that an item follows, and nothing of what happened
    PREVIEW = 6  # it opens a list of the items to come, or gone by
    ENTRY = 7  # in that list
    ADVERT = 8
    SONG = 9
    TALK = 10


def meaning_slots(text: str) -> NDArray[np.int64]:
    return run_slots(text, 2, BITS)


def role_slots(folded: str, is_whole: bool) -> NDArray[np.int64]:
    if len(folded) > _LONGEST:
        folded = folded[: _LONGEST // 2] + folded[-_LONGEST // 2 :]
    length = chr(ord("a") + int(math.sqrt(len(folded))))
    return run_slots(f"^{folded}{'$' if is_whole else '~'}{length * 4}", 4, BITS)


class Meanings:
    """Those of two texts add up to about that of both. Like meanings point the same way."""

    def __init__(self, name: str) -> None:
        with np.load(SENSE_FILE) as tables:
            self._rows, self._scale = tables[name], tables[f"{name}_scale"].astype(np.float32)

    def of(self, text: str) -> Vector:
        rows = self._rows.take(meaning_slots(text), 0)
        return np.asarray(np.add.reduce(rows, dtype=np.float32) * self._scale)


class Sense:
    """A table is read when it is first needed."""

    def __init__(self) -> None:
        with np.load(SENSE_FILE) as tables:
            self._roles, self._bias = (tables[n].astype(np.float32) for n in ("roles", "bias"))

    @cached_property
    def meanings(self) -> Meanings:
        """Of words that were found in morae, perhaps misheard. They tell one story from another."""
        return Meanings("meanings")

    @cached_property
    def subjects(self) -> Meanings:
        """Of written words, for search. A search index holds their sums."""
        return Meanings("subjects")

    def roles(self, folded: str, is_whole: bool) -> tuple[Vector, float]:
        """For a sentence, or for as much of one as has been said."""
        slots = role_slots(folded, is_whole)
        scores = np.add.reduce(self._roles.take(slots, 0)) / math.sqrt(len(slots)) + self._bias
        return verdict(scores)


def verdict(scores: Vector) -> tuple[Vector, float]:
    """The chance of each Role; and the log odds that the sentence is its story's last."""
    chances = np.exp(scores[:-1] - scores[:-1].max())
    return chances / chances.sum(), scores.item(-1)


@cache
def shipped_sense() -> Sense:
    return Sense()
