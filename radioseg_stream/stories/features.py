"""How well a unit goes on from the units before it, for every place where the story may have begun.

Each unit gives a matrix with a column for each of FEATURES. Row j stands for "the story began j
units ago": row 0 for a boundary just before this unit, the last row for a story older than the
window. The work does not depend on the stream's length.

Units are taken many at a time, because NumPy's cost is in the calls. Every sum is made in the same
order however many come together, so the results are the same to the last bit.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.japanese import phrases
from radioseg_stream.japanese.reading import Kind
from radioseg_stream.stories.pauses import PauseGauge
from radioseg_stream.stories.programme import Part
from radioseg_stream.topics import grams, scorer
from radioseg_stream.topics.lexicon import UNKNOWN
from radioseg_stream.topics.scorer import ScoredUnit
from radioseg_stream.topics.sense import DIMENSIONS
from radioseg_stream.topics.vocabulary import Vocabulary

WINDOW = 20  # units

# Scales, chosen so that each feature is near 1 for ordinary input. The weights do the rest.
_USUAL_UNIT, _LONG_UNIT = 40, 200  # morae; a longer unit is no further evidence
_USUAL_STORY = 200  # morae
_SHORT_STORY = 150  # morae over which a story's shortness falls by a factor of e
_LEAD_WORDS = 3  # nats of lead-like words in a usual lead
_LEAST_AGE, _LEAST_AGREEMENT = 0.1, 1e-3  # floors under two logarithms
_SOME_OVERLAP = 0.7  # about one rare run of morae in common
_MOST_CHATTER, _CHATTER_SHARPNESS = 0.35, 8  # the share of talk and adverts that news can hold
_NEAR = np.minimum(np.arange(WINDOW), 1)  # the last two units, or the one, of each story
_USUAL_REMARKS, _REMARK_MEMORY = 0.2, 8  # a share, and the sentences over which it is taken
_VERB, _ENDING = 14, 6  # the last morae, in which a closing verb and its polite ending lie

_COHESION = (
    *("shared_words", "shared_morae", "shared_words_by_age", "shared_morae_by_age"),
    *("unit_length", "story_length", "both_lengths", "similar_meaning", "same_topic"),
    *("any_shared_morae", "same_sense", "near_sense", "sense_by_age"),
)
_IN_LEAD = (
    *("lead_words", "lead_attributes", "lead_quotes", "lead_gives_time", "lead_numbers"),
    *("lead_length", "lead_wraps_up", "lead_past", "lead_is_news"),
    *("lead_role", "lead_is_talk"),
)
_AT_BOUNDARY = (
    *(
        "boundary",
        "after_sentence",
        "after_misheard_ending",
        "after_wrap_up",
        "refers_back",
        "adds",
    ),
    *(
        "first_word",
        "first_unit_length",
        "long_pause",
        "pauses_tell",
        "after_remark",
        "remarks_often",
    ),
    "remark_among_many",
)
FEATURES = (*_COHESION, *_IN_LEAD, *_AT_BOUNDARY)
_LEAD_COLUMNS = slice(len(_COHESION), len(_COHESION) + len(_IN_LEAD))
_ROWS = np.arange(WINDOW + 1)
_RUNNING_SUM = np.tri(WINDOW + 1, dtype=np.float32)  # faster than cumsum

Table = NDArray[np.float32]


class Evidence(NamedTuple):
    """Each table has an entry for each unit, and in that a row for each start of the story."""

    features: Table
    shortness: Table  # of the story that a boundary just before the unit would end
    topics: Table
    news: Table


class FeatureStream:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._pauses = PauseGauge()
        self._remarks = _USUAL_REMARKS  # their share of the sentences, which tells a digest
        self.restart()

    def restart(self) -> None:
        """Forget the units so far, but not the announcer's habits."""
        vocabulary = self._vocabulary
        self._recent: list[ScoredUnit] = []
        columns = scorer.TALLY_SUMS + len(vocabulary.topics)
        self._recent_tallies = np.zeros((WINDOW + 1, columns), np.float32)
        self._recent_meanings = np.zeros((WINDOW + 1, vocabulary.vectors.shape[1]), np.float32)
        self._recent_senses = np.zeros((WINDOW + 1, DIMENSIONS + 1), np.float32)  # and chatter
        self._into_sentence = 0  # units since a sentence ended

    def feed(self, parts: Sequence[Part]) -> Evidence:
        vocabulary, units = self._vocabulary, [part.scored for part in parts]
        meanings = [np.add.reduce(vocabulary.vectors.take(unit.content, 0)) for unit in units]
        tallies = [unit.tally for unit in units]
        self._recent_meanings, story_meanings = _running_sums(self._recent_meanings, meanings)
        self._recent_tallies, story_tallies = _running_sums(self._recent_tallies, tallies)
        topics, news = scorer.judge(story_tallies)
        story_morae = scorer.length(story_tallies[:-1])
        senses = [
            np.append(p.scored.meaning, np.float32(p.chatter * len(p.scored.morae))) for p in parts
        ]
        self._recent_senses, story_senses = _running_sums(self._recent_senses, senses)
        chatter = story_senses[..., -1] / (scorer.length(story_tallies) + 1)
        news *= 0.5 + 0.5 * np.tanh(_CHATTER_SHARPNESS * (_MOST_CHATTER - chatter))
        sense = _cosines(story_senses[..., :-1])

        sizes = [math.sqrt(min(len(unit.morae), _LONG_UNIT) / _USUAL_UNIT) for unit in units]
        size = np.array(sizes, np.float32)[:, None]
        age = np.log(story_morae[:, :-1] / _USUAL_STORY + _LEAST_AGE)
        words, morae = self._overlaps(units)
        similar = _cosines(story_meanings)
        agreement = np.vecdot(topics[:-1, :-1], topics[1:, :1]) * len(vocabulary.topics)
        cohesion = (
            *(words, morae, words * age, morae * age, size, age, size * age, size * similar),
            *(np.log(agreement + _LEAST_AGREEMENT), np.minimum(morae, _SOME_OVERLAP)),
            *(size * sense, size * sense[:, _NEAR], size * sense * age),
        )
        features = np.zeros((len(units), WINDOW + 1, len(FEATURES)), np.float32)
        for column, values in enumerate(cohesion):
            features[:, 1:, column] = values
        shortness = np.exp(story_morae / -_SHORT_STORY)
        for at, (unit, part) in enumerate(zip(units, parts, strict=True)):
            in_lead = slice(self._into_sentence + 1)  # where it is in the story's first sentence
            cues = self._lead_cues(unit, sizes[at], news.item(at + 1, 0))
            features[at, in_lead, _LEAD_COLUMNS] = (*cues, part.leads / _LEAD_WORDS, part.chatter)
            self._into_sentence = 0 if unit.ends_sentence else self._into_sentence + 1
            if self._recent:
                shortness[at] *= 1 - _is_remark(self._recent[-1]) / 2  # it may end even so
                cues = self._boundary_cues(self._recent[-1], unit, sizes[at])
                features[at, 0, _LEAD_COLUMNS.stop :] = cues
            self._recent.append(unit)
        del self._recent[:-WINDOW]
        return Evidence(features, shortness, topics[1:], news[1:])

    def _overlaps(self, new: list[ScoredUnit]) -> tuple[Table, Table]:
        """In words, and in runs of morae."""
        vocabulary, units = self._vocabulary, self._recent + new
        places = np.arange(len(units))
        words = np.concatenate([unit.content for unit in units])
        word_places = places.repeat([len(unit.content) for unit in units])
        mora_places = places.repeat([len(unit.folded) for unit in units])
        inside = mora_places[:-2] == mora_places[2:]
        runs = grams.gram_slots("".join([unit.folded for unit in units]))[inside]
        return (
            _shared(words, word_places, len(units), vocabulary.rarity)[-len(new) :],
            _shared(runs, mora_places[2:][inside], len(units), vocabulary.gram_rarity)[-len(new) :],
        )

    def _lead_cues(self, scored: ScoredUnit, size: float, news: float) -> tuple[float, ...]:
        vocabulary, folded, tail = self._vocabulary, scored.folded, scored.folded[-_VERB:]
        return (
            sum([vocabulary.lead_odds[word] for word in set(scored.known)]) / _LEAD_WORDS,
            bool(phrases.ATTRIBUTION.search(folded)),
            bool(phrases.QUOTE.search(folded)),
            bool(phrases.TIME_OF_DAY.search(folded)),
            math.log1p([vocabulary.kinds[word] for word in scored.known].count(Kind.NUMBER)),
            size,
            bool(phrases.HEARSAY.search(tail) or phrases.WRAP_UP.search(tail)),
            bool(phrases.PAST.search(tail)),
            size * news,
        )

    def _boundary_cues(
        self, previous: ScoredUnit, scored: ScoredUnit, size: float
    ) -> tuple[float, ...]:
        adds = phrases.ADDS.match(scored.folded)
        remark = _is_remark(previous)
        if previous.ends_sentence:
            self._remarks += (remark - self._remarks) / _REMARK_MEMORY
        first = UNKNOWN if adds else scored.spans[0][2]
        return (
            1.0,
            previous.ends_sentence,
            0.0 if previous.ends_sentence else phrases.ending_likeness(previous.folded[-_ENDING:]),
            bool(phrases.WRAP_UP.search(previous.folded[-_VERB:])),
            bool(phrases.REFERS_BACK.match(scored.folded)),
            bool(adds),
            0.0 if first == UNKNOWN else self._vocabulary.first_word_odds[first],
            size,
            *self._pauses.feed(scored.pause, previous.ends_sentence),
            *(remark, self._remarks, remark * self._remarks),
        )


def _is_remark(scored: ScoredUnit) -> bool:
    return scored.ends_sentence and phrases.REMARK.search(scored.folded[-2 * _VERB :]) is not None


def _cosines(sums: Table) -> Table:
    """Of each new unit with the 1, 2, ... WINDOW units before it, given running sums."""
    own, earlier = sums[1:, :1], sums[:-1, :-1]
    norms = np.sqrt(np.vecdot(earlier, earlier) * np.vecdot(own, own))
    return np.asarray(np.vecdot(earlier, own) / (norms + 1e-6))


def _running_sums(recent: Table, new: list[Table]) -> tuple[Table, Table]:
    """The rows to keep as `recent`; and, before the new rows and after each, the sums of the
    latest 1, 2, ... WINDOW + 1 rows.
    """
    rows = np.concatenate([recent, new])
    latest_first = np.arange(WINDOW, len(rows))[:, None] - _ROWS
    return rows[len(new) :], _RUNNING_SUM @ rows.take(latest_first, 0)


def _shared(items: NDArray[np.intp], places: NDArray[np.intp], units: int, rarity: Table) -> Table:
    """How much rare matter each unit shares with the 1, 2, ... WINDOW units before it.

    Sorted by item and then by unit, each use of an item follows the use before it.
    """
    stride = units + WINDOW
    keys, uses = np.unique(items * stride + places, return_counts=True)
    ages = np.minimum(np.diff(keys, prepend=-stride), WINDOW + 1)
    items, places = np.divmod(keys, stride)
    cells = places * (WINDOW + 1) + ages - 1
    by_age = np.bincount(cells, rarity[items] * uses, units * (WINDOW + 1)).reshape(units, -1)
    return np.asarray(np.log1p(by_age[:, :-1].cumsum(axis=1)), np.float32)
