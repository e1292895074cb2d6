"""Finds words in a string of morae that has no word breaks."""

import math
from collections.abc import Iterator, Sequence
from sys import intern

from radioseg_stream.japanese.morae import fold

UNKNOWN = -1  # the word number of a mora that no word covers
Span = tuple[int, int, int]  # first mora, one past the last, word number

UNKNOWN_COST = 13.0  # nats per mora: a little more than a word seen once

# By the next mora: the word that ends with it (or UNKNOWN), its cost (or infinity), and the rest.
_Trie = dict[str, tuple[int, float, "_Trie"]]


class Lexicon:
    """Words are numbered by their folded reading, so homophones are one word.

    That is deliberate: most of a recogniser's errors are homophones.
    """

    def __init__(self, readings: Sequence[str], costs: Sequence[float] = ()) -> None:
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
        word, trie = UNKNOWN, self._trie
        for mora in fold(reading):
            if mora not in trie:
                return UNKNOWN
            word, _, trie = trie[mora]
        return word

    def candidates(self, morae: str) -> Iterator[Span]:
        """Every word at every start point, by start and then by length."""
        folded = _folded(morae)
        # A word's first mora is never folded into the word before it.
        for start, node in enumerate(map(self._trie.get, morae)):
            end = start + 1
            while node:
                word, _, rest = node
                if word != UNKNOWN:
                    yield start, end, word
                node = rest.get(folded[end])
                end += 1

    def decode(self, morae: str) -> list[Span]:
        """The likeliest words under a unigram model, by Viterbi.

        This and `plausible` are the program's hottest loops, so they repeat `candidates`.
        """
        folded, length = _folded(morae), len(morae)
        best = [0.0, *[math.inf] * length]
        last = [(0, 0, UNKNOWN)] * (length + 1)
        for start, node in enumerate(map(self._trie.get, morae)):
            so_far, end = best[start], start + 1
            if so_far + UNKNOWN_COST < best[end]:
                best[end], last[end] = so_far + UNKNOWN_COST, (start, end, UNKNOWN)
            while node:
                word, cost, rest = node
                if so_far + cost < best[end]:
                    best[end], last[end] = so_far + cost, (start, end, word)
                node = rest.get(folded[end])
                end += 1
        path = []
        while length:
            path.append(last[length])
            length = last[length][0]
        return path[::-1]

    def plausible(self, morae: str, slack: float) -> list[Span]:
        """The words and unknown morae on any path that costs at most `slack` over the best."""
        folded, length = _folded(morae), len(morae)
        before, spans = [0.0, *[math.inf] * length], []
        for start, node in enumerate(map(self._trie.get, morae)):
            so_far, end = before[start], start + 1
            if so_far + UNKNOWN_COST <= before[end] + slack:
                spans.append((start, end, UNKNOWN, UNKNOWN_COST))
                before[end] = min(before[end], so_far + UNKNOWN_COST)
            while node:
                word, cost, rest = node
                if word != UNKNOWN and so_far + cost <= before[end] + slack:
                    spans.append((start, end, word, cost))
                    if so_far + cost < before[end]:
                        before[end] = so_far + cost
                node = rest.get(folded[end])
                end += 1
        after, limit, kept = [*[math.inf] * length, 0.0], before[length] + slack, []
        for start, end, word, cost in reversed(spans):
            cost += after[end]
            if before[start] + cost <= limit:
                kept.append((start, end, word))
                if cost < after[start]:
                    after[start] = cost
        return kept[::-1]


def _folded(morae: str) -> list[str]:
    """With an end mark that no word holds."""
    return [*fold(morae), ""]
