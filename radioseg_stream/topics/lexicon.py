"""Finds words in a string of morae that has no word breaks."""

import math
from collections.abc import Iterator, Sequence

from radioseg_stream.japanese.morae import fold

UNKNOWN = -1  # the word number of a mora that no word covers
Span = tuple[int, int, int]  # first mora, one past the last, word number

UNKNOWN_COST = 13.0  # nats per mora: a little more than a word seen once


class Lexicon:
    """Words are numbered by their folded reading, so homophones are one word.

    That is deliberate: most of a recogniser's errors are homophones.
    """

    def __init__(self, readings: Sequence[str], costs: Sequence[float]) -> None:
        self._costs = costs
        self._table = {word[:end]: UNKNOWN for word in readings for end in range(1, len(word))}
        self._table.update(zip(readings, range(len(readings)), strict=True))

    def number(self, reading: str) -> int:
        return self._table.get(fold(reading), UNKNOWN)

    def candidates(self, morae: str) -> Iterator[Span]:
        """Every word at every start point, by start and then by length."""
        folded, lookup, length = fold(morae), self._table.get, len(morae)
        # A word's first mora is never folded into the word before it.
        for start, key in enumerate(morae):
            end = start + 1
            while (word := lookup(key)) is not None:
                if word != UNKNOWN:
                    yield start, end, word
                if end == length:
                    break
                key += folded[end]
                end += 1

    def decode(self, morae: str) -> list[Span]:
        """The likeliest words under a unigram model, by Viterbi.

        This is the hottest loop in the program, so it repeats `candidates` instead of calling it.
        """
        folded, lookup, costs, length = fold(morae) + "\0", self._table.get, self._costs, len(morae)
        best = [0.0, *[math.inf] * length]
        last = [(0, UNKNOWN)] * (length + 1)
        for start, key in enumerate(morae):
            so_far, end = best[start], start + 1
            if so_far + UNKNOWN_COST < best[end]:
                best[end], last[end] = so_far + UNKNOWN_COST, (start, UNKNOWN)
            while (word := lookup(key)) is not None:
                if word >= 0 and (cost := so_far + costs[word]) < best[end]:
                    best[end], last[end] = cost, (start, word)
                key += folded[end]
                end += 1
        path = []
        while length:
            start, word = last[length]
            path.append((start, length, word))
            length = start
        return path[::-1]

    def plausible(self, morae: str, slack: float) -> list[Span]:
        """The words and unknown morae on any path that costs at most `slack` over the best."""
        costs, length = self._costs, len(morae)
        spans = [(start, end, word, costs[word]) for start, end, word in self.candidates(morae)]
        spans += [(start, start + 1, UNKNOWN, UNKNOWN_COST) for start in range(length)]
        spans.sort()
        before, after = [0.0, *[math.inf] * length], [*[math.inf] * length, 0.0]
        for start, end, _, cost in spans:
            if before[start] + cost < before[end]:
                before[end] = before[start] + cost
        for start, end, _, cost in reversed(spans):
            if after[end] + cost < after[start]:
                after[start] = after[end] + cost
        limit = after[0] + slack
        return [(s, e, word) for s, e, word, cost in spans if before[s] + cost + after[e] <= limit]
