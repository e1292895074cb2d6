"""Hashed runs of three morae. They show that a name recurs even when no lexicon knows it."""

import numpy as np
from numpy.typing import NDArray

TABLE_BITS = 20
TABLE_SIZE = 1 << TABLE_BITS

_MIX = np.uint64(0x9E3779B97F4A7C15)
_THREE_MORAE = np.uint64((1 << 48) - 1)
_SHIFT = np.uint64(64 - TABLE_BITS)


def gram_slots(folded: str) -> NDArray[np.int64]:
    """The place in a table of each run. Model files depend on this function."""
    codes = (folded + "\0").encode("utf-16-le")
    runs = np.ndarray(max(0, len(folded) - 2), "<u8", codes, strides=2)
    slots: NDArray[np.uint64] = (runs & _THREE_MORAE) * _MIX >> _SHIFT
    return slots.view(np.int64)
