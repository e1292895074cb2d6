"""Hashed runs of morae. They show that a name recurs even when no lexicon knows it."""

import numpy as np
from numpy.typing import NDArray

LENGTHS = (3, 5)
TABLE_BITS = 20
TABLE_SIZE = 1 << TABLE_BITS

_MIX = np.uint64(0x9E3779B97F4A7C15)


def gram_hashes(folded: str) -> list[NDArray[np.uint64]]:
    """For each of LENGTHS, the hash of every run of that many morae."""
    codes = np.frombuffer(folded.encode("utf-16-le"), "<u2").astype(np.uint64)
    hashes, found = codes * _MIX, []
    for length in range(2, max(LENGTHS) + 1):
        hashes = (hashes[:-1] + codes[length - 1 :]) * _MIX
        if length in LENGTHS:
            found.append(hashes)
    return found


def slots(hashes: NDArray[np.uint64]) -> NDArray[np.intp]:
    return (hashes >> np.uint64(64 - TABLE_BITS)).astype(np.intp)
