"""How the corpus spells: which words it has, and which follow each other."""

import numpy as np

from radioseg_stream.topics.model import Language


class Usage:
    def __init__(self, language: Language) -> None:
        self._numbers: dict[str, int] = {}
        numbers = np.array(
            [self._numbers.setdefault(s, len(self._numbers)) for s in language.spellings]
        )
        self._counts = np.bincount(numbers, language.entry_count)
        before, after = numbers[language.pairs[:2]]
        self._pairs = np.sort(before * len(self._numbers) + after)

    def count(self, spelling: str) -> int:
        return int(self._counts[self._numbers[spelling]]) if spelling in self._numbers else 0

    def has_pair(self, first: str, second: str) -> bool:
        if first not in self._numbers or second not in self._numbers:
            return False
        pair = self._numbers[first] * len(self._numbers) + self._numbers[second]
        return bool(
            self._pairs[min(int(self._pairs.searchsorted(pair)), len(self._pairs) - 1)] == pair
        )
