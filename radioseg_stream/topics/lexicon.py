"""Finds words in a string of morae that has no word breaks."""

import math
from collections.abc import Sequence
from functools import lru_cache
from sys import intern

from radioseg_stream.japanese.morae import fold

UNKNOWN = -1  # the word number of a mora that no word covers
_SOUGHT = -2
Span = tuple[int, int, int]  # first mora, one past the last, word number
_Arc = tuple[int, int, int, float]  # a span and its cost

_REMEMBERED = 256  # units
UNKNOWN_COST = 13.0  # nats per mora: a little more than a word seen once

# By the next mora: the word that ends with it (or UNKNOWN), its cost (or infinity), and the rest.
_Trie = dict[str, tuple[int, float, "_Trie"]]


class Lexicon:
    """Words are numbered by their folded reading, so homophones are one word.

    That is deliberate: most of a recogniser's errors are homophones.
    """

    def __init__(self, readings: Sequence[str], costs: Sequence[float] = ()) -> None:
        self._numbers = dict(zip(readings, range(len(readings)), strict=True))
        self._numbers.pop("", None)
        # A story's units are decoded again when it is given its thread.
        self.decode = lru_cache(_REMEMBERED)(self._decode)
        self._trie: _Trie = {}
        for word, reading in enumerate(readings):
            rest = self._trie
            for mora in reading:
                trie = rest
                if mora not in trie:
                    trie[intern(mora)] = (UNKNOWN, math.inf, {})
                rest = trie[mora][2]
            if reading:
                trie[mora] = (word, costs[word] if costs else 0.0, rest)

    def number(self, reading: str) -> int:
        return self._numbers.get(fold(reading), UNKNOWN)

    def _arcs(self, morae: str) -> list[_Arc]:
        """At every start point, its mora as unknown and then each word, shortest first."""
        folded, arcs = [*fold(morae), ""], []  # no word holds the end mark
        # A word's first mora is never folded into the word before it.
        for start, node in enumerate(map(self._trie.get, morae)):
            end = start + 1
            arcs.append((start, end, UNKNOWN, UNKNOWN_COST))
            while node:
                word, cost, rest = node
                if word != UNKNOWN:
                    arcs.append((start, end, word, cost))
                node = rest.get(folded[end])
                end += 1
        return arcs

    def candidates(self, morae: str) -> list[Span]:
        """Every word at every start point, by start and then by length."""
        return [arc[:3] for arc in self._arcs(morae) if arc[2] != UNKNOWN]

    def _decode(self, morae: str) -> list[Span]:
        """The likeliest words under a unigram model, by Viterbi."""
        _, last = _cheapest(self._arcs(morae), len(morae))
        path, end = [], len(morae)
        while end:
            path.append(last[end][:3])
            end = last[end][0]
        return path[::-1]

    def plausible(self, morae: str, slack: float) -> list[Span]:
        """The words and unknown morae on any path that costs at most `slack` over the best."""
        return _nearly_cheapest(self._arcs(morae), len(morae), slack)

    def allows(self, morae: str, reading: str, cost: float, slack: float) -> bool:
        """Whether a word of this cost, known or not, lies on a nearly cheapest path."""
        starts = [at for at in range(len(morae)) if fold(morae[at : at + len(reading)]) == reading]
        arcs = self._arcs(morae) + [(at, at + len(reading), _SOUGHT, cost) for at in starts]
        return any(
            word == _SOUGHT for *_, word in _nearly_cheapest(sorted(arcs), len(morae), slack)
        )


def _nearly_cheapest(arcs: list[_Arc], length: int, slack: float) -> list[Span]:
    before, _ = _cheapest(arcs, length)
    after, limit, kept = [*[math.inf] * length, 0.0], before[length] + slack, []
    for start, end, word, cost in reversed(arcs):
        cost += after[end]
        if before[start] + cost <= limit:
            kept.append((start, end, word))
            if cost < after[start]:
                after[start] = cost
    return kept[::-1]


def _cheapest(arcs: list[_Arc], length: int) -> tuple[list[float], list[_Arc]]:
    """The least cost of reaching each place, and the arc by which it is reached."""
    best, last = [0.0, *[math.inf] * length], arcs[:1] * (length + 1)
    for arc in arcs:
        start, end, _, cost = arc
        cost += best[start]
        if cost < best[end]:
            best[end], last[end] = cost, arc
    return best, last
