"""How alike two stories are, as reports of an event."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from radioseg_stream.japanese.morae import fold
from radioseg_stream.japanese.reading import Kind, clean
from radioseg_stream.threads.said import Sentence
from radioseg_stream.topics.grams import gram_slots
from radioseg_stream.topics.lexicon import UNKNOWN
from radioseg_stream.topics.vocabulary import Vocabulary

# The share of words, against runs of morae, in likeness; and the least likeness within a thread.
# tools/training/fit_threads.py chooses the two.
WORDS_SHARE, THRESHOLD = 0.75, 0.27
_ELSEWHERE = 0.5  # what is left of the likeness of events in different towns

_LEAD_WEIGHT = 3  # the first sentence says which event it is
_UNKNOWN_IDF = 8.0  # of a word that the model's corpus lacks
_MOST_TERMS = 400  # of each kind, so that a very long story costs no more to compare
_PLACE = re.compile(r"([一-鿿]{2,3}?[都道府県])?([一-鿿ヶケ]{1,5}?[市町村区])(?![場民長議役])")

Key = TypeVar("Key", str, int)


@dataclass(frozen=True)
class Portrait:
    words: dict[str, float]
    runs: dict[int, float]  # of morae; they match where a name is misheard
    towns: frozenset[str]  # where its first sentence says that it happened


def portrait_of(sentences: Sequence[Sentence], vocabulary: Vocabulary) -> Portrait:
    words, runs = Counter[str](), Counter[int]()
    for number, sentence in enumerate(sentences):
        weight = 1 if number else _LEAD_WEIGHT
        words.update(_nouns(sentence, vocabulary) * weight)
        runs.update(gram_slots(sentence.wording.sound).tolist() * weight)
    known = map(vocabulary.lexicon.number, words)
    places = _PLACE.findall(clean(sentences[0].text)) if sentences else ()
    return Portrait(
        _vector(words, [_UNKNOWN_IDF if w == UNKNOWN else float(vocabulary.idf[w]) for w in known]),
        _vector(runs, vocabulary.gram_rarity[list(runs)].tolist()),
        frozenset(town[-3:] for _, town in places),
    )


def _nouns(sentence: Sentence, vocabulary: Vocabulary) -> list[str]:
    """By their sound, so that a misspelling, or a station that sends phonemes, changes nothing."""
    if sentence.text:
        return [fold(w.reading) for w in sentence.words if w.kind >= Kind.NOUN and w.reading]
    return [
        fold(morae[start:end])
        for morae in sentence.pieces
        for start, end, word in vocabulary.lexicon.decode(morae)
        if word != UNKNOWN and vocabulary.kinds[word] >= Kind.NOUN
    ]


def likeness(one: Portrait, other: Portrait) -> float:
    """From 0 to 1."""
    words, runs = _cosine(one.words, other.words), _cosine(one.runs, other.runs)
    elsewhere = one.towns and other.towns and one.towns.isdisjoint(other.towns)
    return (WORDS_SHARE * words + (1 - WORDS_SHARE) * runs) * (_ELSEWHERE if elsewhere else 1)


def _cosine(one: dict[Key, float], other: dict[Key, float]) -> float:
    return math.fsum([one[key] * other[key] for key in one.keys() & other.keys()])


def _vector(counts: Counter[Key], rarities: Sequence[float]) -> dict[Key, float]:
    """Of length 1, with the heaviest first."""
    weights = [(1 + math.log(n)) * each for n, each in zip(counts.values(), rarities, strict=True)]
    kept = sorted(zip(counts, weights, strict=True), key=lambda pair: -pair[1])[:_MOST_TERMS]
    length = math.hypot(*(weight for _, weight in kept)) or 1
    return {key: weight / length for key, weight in kept}
