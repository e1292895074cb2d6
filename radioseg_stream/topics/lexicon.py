"""Finds words in a string of morae that has no word breaks."""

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
        """The likeliest words under a unigram model, by Viterbi."""
        costs, length = self._costs, len(morae)
        # Scores are savings over leaving every mora unknown, so an unknown mora adds nothing.
        best = [0.0] * (length + 1)
        last: list[Span | None] = [None] * (length + 1)
        settled = 0
        for span in (*self.candidates(morae), (length, length, UNKNOWN)):
            start, end, word = span
            while settled < start:
                settled += 1
                if best[settled - 1] > best[settled]:
                    best[settled], last[settled] = best[settled - 1], None
            if word != UNKNOWN:
                saving = best[start] + UNKNOWN_COST * (end - start) - costs[word]
                if saving > best[end]:
                    best[end], last[end] = saving, span
        path = []
        while length:
            path.append(last[length] or (length - 1, length, UNKNOWN))
            length = path[-1][0]
        return path[::-1]
