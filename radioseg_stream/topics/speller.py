"""Writes morae in normal Japanese spelling, for headlines and keywords from phoneme input."""

import math
from bisect import bisect_left
from collections import defaultdict
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.japanese.morae import to_kana
from radioseg_stream.topics.lexicon import UNKNOWN, UNKNOWN_COST, Lexicon
from radioseg_stream.topics.model import TopicModel

_SLACK = 5.0  # nats
_RARE = 0.01  # a spelling with less than this share of its reading is not tried
_BEAM, _HOMOPHONES = 2, 4  # paths kept at each place, and spellings tried for each word
_DISCOUNT = 0.8  # taken from the count of each pair, and left for pairs not seen
_UNSEEN_FOLLOWERS, _UNSEEN_COUNT = 2, 0.01  # so that nothing is impossible
_TOPIC_SHARE, _TOPIC_HALF_TRUST = 0.7, 5000  # a topic's own counts: at most; words for half of that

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
        order = np.lexsort((-language.entry_count, language.entry_word))
        totals = np.bincount(language.entry_word, language.entry_count)
        order = order[language.entry_count[order] >= _RARE * totals[language.entry_word[order]]]
        words = np.arange(len(language.readings) + 1)
        self._by_word = _view(order)  # each word's entries, commonest first
        self._first_entry = _view(np.searchsorted(language.entry_word[order], words))
        self._overall = (language.entry_count + _UNSEEN_COUNT) / language.entry_count.sum()
        totals = model.entry_topics.sum(axis=0)
        trust = _TOPIC_SHARE * totals / (totals + _TOPIC_HALF_TRUST)
        by_topic = trust * model.entry_topics / np.maximum(totals, 1)
        self._by_topic = np.ascontiguousarray((by_topic + (1 - trust) * self._overall[:, None]).T)

        before, after, counts = language.pairs  # sorted by `before`, then by `after`
        followers = np.bincount(before, counts, size) + _UNSEEN_FOLLOWERS
        self._rows = _view(np.searchsorted(before, np.arange(size + 1)))
        self._after = _view(after)
        self._pair_chance = _view((counts - _DISCOUNT) / followers[before])
        self._back_off = _view(
            (_DISCOUNT * np.bincount(before, None, size) + _UNSEEN_FOLLOWERS) / followers
        )

    def spell(self, morae: str, topic: str | None) -> str:
        chances = self._overall if topic is None else self._by_topic[self._topics.index(topic)]
        alone = _view(chances)
        beams: dict[int, list[_Path]] = defaultdict(list, {0: [(0.0, -1, "")]})
        spans = self._lexicon.plausible(morae, _SLACK)
        for start, group in groupby(spans, key=itemgetter(0)):
            paths = sorted(beams[start])[:_BEAM]
            for _, end, word in group if paths else ():
                if word == UNKNOWN:
                    cost, _, text = paths[0]
                    beams[end].append((cost + UNKNOWN_COST, -1, text + to_kana(morae[start])))
                    continue
                for entry in self._entries(word):
                    best = (math.inf, entry, "")
                    for cost, before, text in paths:
                        cost -= math.log(self._chance(before, entry, alone[entry]))
                        if cost < best[0]:
                            best = (cost, entry, text + self._spellings[entry])
                    beams[end].append(best)
        return min(beams[len(morae)])[2]

    def _entries(self, word: int) -> Any:
        start = self._first_entry[word]
        return self._by_word[start : min(start + _HOMOPHONES, self._first_entry[word + 1])]

    def _chance(self, before: int, entry: int, alone: float) -> float:
        if before < 0:
            return alone
        chance: float = self._back_off[before] * alone
        stop = self._rows[before + 1]
        index = bisect_left(self._after, entry, self._rows[before], stop)
        if index < stop and self._after[index] == entry:
            chance += self._pair_chance[index]
        return chance
