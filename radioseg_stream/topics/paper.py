"""The formulas of Suzuki, Fukumoto and Sekiguchi, "Discourse Segmentation for Radio News"."""

from collections.abc import Iterable
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.topics.lexicon import Span

MIN_COUNT = 6  # "larger than 5"
CANDIDATES = 5
SHORTEST_NEW_WORD = 4  # morae; a shorter rare noun is mostly spotted by accident
MIN_PAIR_COUNT = 2
MIN_MUTUAL_INFORMATION = 3.0  # bits; the paper gives no threshold

Matrix = NDArray[np.float64]


def chi_square(counts: Matrix) -> Matrix:
    """Formulas 1 to 3, for a matrix of nouns × topics."""
    ideal = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(counts.sum(), 1)
    return np.asarray(np.maximum(counts - ideal, 0) ** 2 / np.where(ideal > 0, ideal, 1))


def longest_candidates(spans: Iterable[Span]) -> list[Span]:
    """The five longest words at each start point. `spans` come by start, then by length."""
    groups = groupby(spans, key=lambda span: span[0])
    return [span for _, group in groups for span in list(group)[-CANDIDATES:]]


def similarity(
    spans: list[Span], vectors: NDArray[np.floating], length: int
) -> tuple[Matrix, Matrix]:
    """Formula 4 for each topic, and the table from which `chosen_words` reads its choices.

    `vectors` has a row for each span. W is the number of words spotted, the same for every topic,
    so the best choice of words that do not overlap is weighted interval scheduling.
    """
    best = np.zeros((length + 1, vectors.shape[1]))
    done = 0
    for index in sorted(range(len(spans)), key=lambda index: spans[index][1]):
        start, end, _ = spans[index]
        best[done : end + 1], done = best[done], end
        best[end] = np.maximum(best[end], best[start] + vectors[index])
    best[done:] = best[done]
    return best[-1] / max(1, len(spans)), best


def chosen_words(spans: list[Span], values: NDArray[np.floating], best: Matrix) -> list[int]:
    """The indices of the spans behind one topic's score, given its columns of both tables."""
    chosen, position = [], len(best) - 1
    for index in sorted(range(len(spans)), key=lambda index: -spans[index][1]):
        start, end, _ = spans[index]
        if end <= position and values[index] > 0 and best[start] + values[index] == best[position]:
            chosen.append(index)
            position = start
    return chosen[::-1]


def mutual_information(together: Matrix, first: Matrix, second: Matrix, total: float) -> Matrix:
    return np.asarray(np.log2(together * total / (first * second)))


def expand(
    vectors: Matrix, new: NDArray[np.integer], known: NDArray[np.integer], together: Matrix
) -> Matrix:
    """Formula 5: each `new` noun gets the mean of its `known` partners, by co-occurrence."""
    sums = np.zeros_like(vectors)
    np.add.at(sums, new, vectors[known] * together[:, None])
    totals = np.bincount(new, together, len(vectors))[:, None]
    return np.asarray(np.where(totals > 0, sums / np.maximum(totals, 1e-9), vectors))
