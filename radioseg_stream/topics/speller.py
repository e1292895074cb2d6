"""Writes morae in normal Japanese spelling, for headlines and keywords from phoneme input."""

import math
from bisect import bisect_left
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.japanese.morae import to_kana
from radioseg_stream.topics.lexicon import Lexicon
from radioseg_stream.topics.model import TopicModel

_BEAM = 3
_HOMOPHONES = 5
_DISCOUNT = 0.8
_UNKNOWN_COST = 12.0

_Path = tuple[float, int, str]  # cost, last entry or -1, text


def _view(array: NDArray[Any]) -> Any:
    """Single items come out of a memoryview several times faster than out of an array."""
    return np.ascontiguousarray(array).data


class Speller:
    """A beam search over pairs of words, backing off to how common a spelling is in the topic."""

    def __init__(self, model: TopicModel, lexicon: Lexicon) -> None:
        language = model.language
        self._lexicon, self._spellings, self._topics = lexicon, language.spellings, model.topics
        size = len(language.spellings)
        self._entries: dict[int, list[int]] = defaultdict(list)
        order = np.argsort(-language.entry_count, kind="stable")
        for entry, word in zip(order.tolist(), language.entry_word[order].tolist(), strict=True):
            self._entries[word].append(entry)
        self._overall = (language.entry_count + 0.01) / language.entry_count.sum()
        totals = model.entry_topics.sum(axis=0)
        trust = 0.7 * totals / (totals + 5000)
        by_topic = trust * model.entry_topics / np.maximum(totals, 1)
        self._by_topic = np.ascontiguousarray((by_topic + (1 - trust) * self._overall[:, None]).T)

        before, after, counts = language.pairs  # sorted by `before`, then by `after`
        followers = np.bincount(before, counts, size) + 2
        self._rows = _view(np.searchsorted(before, np.arange(size + 1)))
        self._after = _view(after)
        self._pair_chance = _view((counts - _DISCOUNT) / followers[before])
        self._back_off = _view((_DISCOUNT * np.bincount(before, None, size) + 2) / followers)

    def spell(self, morae: str, topic: str | None) -> str:
        chances = self._overall if topic is None else self._by_topic[self._topics.index(topic)]
        alone = _view(chances)
        starting: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for start, end, word in self._lexicon.candidates(morae):
            starting[start] += [(end, entry) for entry in self._entries[word][:_HOMOPHONES]]
        beams: list[list[_Path]] = [[(0.0, -1, "")], *([] for _ in morae)]
        for start, mora in enumerate(morae):
            paths = sorted(beams[start])[:_BEAM]
            cost, _, text = paths[0]
            beams[start + 1].append((cost + _UNKNOWN_COST, -1, text + to_kana(mora)))
            for end, entry in starting[start]:
                cost, text = min(
                    [(c - math.log(self._chance(e, entry, alone[entry])), t) for c, e, t in paths]
                )
                beams[end].append((cost, entry, text + self._spellings[entry]))
        return min(beams[-1])[2]

    def _chance(self, before: int, entry: int, alone: float) -> float:
        if before < 0:
            return alone
        chance: float = self._back_off[before] * alone
        stop = self._rows[before + 1]
        index = bisect_left(self._after, entry, self._rows[before], stop)
        if index < stop and self._after[index] == entry:
            chance += self._pair_chance[index]
        return chance
