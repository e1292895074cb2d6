"""Hashed runs of morae or characters. They stand for words that no lexicon knows."""

import numpy as np
from numpy.typing import NDArray

TABLE_BITS = 20
TABLE_SIZE = 1 << TABLE_BITS

_MIX = np.uint64(0x9E3779B97F4A7C15)
_THREE_MORAE = np.uint64((1 << 48) - 1)
_MASKS = [np.uint64((1 << 16 * length) - 1) for length in range(1, 5)]
_SHIFT = np.uint64(64 - TABLE_BITS)


def gram_slots(folded: str) -> NDArray[np.int64]:
    """The place in a table of each run. Model files depend on this function."""
    codes = (folded + "\0").encode("utf-16-le")
    runs = np.ndarray(max(0, len(folded) - 2), "<u8", codes, strides=2)
    slots: NDArray[np.uint64] = (runs & _THREE_MORAE) * _MIX >> _SHIFT
    return slots.view(np.int64)


def run_slots(text: str, longest: int, bits: int) -> NDArray[np.int64]:
    """Likewise for every run of one to `longest` (at most four) characters."""
    codes = (text + "\0\0\0").encode("utf-16-le", "replace")
    runs = np.ndarray(len(codes) // 2 - 3, "<u8", codes, strides=2)
    parts = [runs[: len(runs) - n] & _MASKS[n] for n in range(min(longest, len(runs)))]
    slots: NDArray[np.uint64] = np.concatenate(parts or [runs]) * _MIX >> np.uint64(64 - bits)
    return slots.view(np.int64)
