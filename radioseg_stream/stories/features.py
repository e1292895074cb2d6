"""How well a unit goes on from the units before it, for every place where the story may have begun.

Each unit gives a matrix with a column for each of FEATURES. Row j stands for "the story began j
units ago": row 0 for a boundary just before this unit, the last row for a story older than the
window. The work does not depend on the stream's length.
"""

import math

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.japanese import phrases
from radioseg_stream.japanese.reading import Kind
from radioseg_stream.stories.pauses import PauseGauge
from radioseg_stream.topics import grams, scorer
from radioseg_stream.topics.lexicon import UNKNOWN
from radioseg_stream.topics.scorer import ScoredUnit
from radioseg_stream.topics.vocabulary import Vocabulary

WINDOW = 20  # units
_BRIEF = 200  # morae

_COHESION = (
    *("shared_words", "shared_morae", "shared_words_by_age", "shared_morae_by_age"),
    *("unit_length", "story_length", "both_lengths", "similar_meaning", "same_topic"),
    "any_shared_morae",
)
_IN_LEAD = (
    *("lead_words", "lead_attributes", "lead_quotes", "lead_gives_time", "lead_numbers"),
    *("lead_length", "lead_wraps_up", "lead_past", "lead_is_news"),
)
_AT_BOUNDARY = (
    *("boundary", "after_sentence", "after_misheard_ending", "after_wrap_up", "connective"),
    *("first_word", "first_unit_length", "long_pause", "pauses_tell"),
    "boundary_by_brevity",
)
FEATURES = (*_COHESION, *_IN_LEAD, *_AT_BOUNDARY)
SHORTNESS = ("short_story", "short_story_by_brevity")
_LEAD_COLUMNS = slice(len(_COHESION), len(_COHESION) + len(_IN_LEAD))
_UP_TO_AGE = np.triu(np.ones((WINDOW + 2, WINDOW), np.float32), -1)  # sums faster than cumsum

Matrix = NDArray[np.float32]


class FeatureStream:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._pauses = PauseGauge()
        # The number of the last unit in which each word, and each hashed run of morae, was heard.
        self._word_seen = np.zeros(len(vocabulary.idf), np.int32)
        self._gram_seen = np.zeros(grams.TABLE_SIZE, np.int32)
        self._number = 0
        self._brevity = 0.15  # the share of this station's recent stories that were brief
        self.restart()

    def story_ended(self, morae: float) -> None:
        self._brevity += 0.25 * ((morae < _BRIEF) - self._brevity)

    def restart(self) -> None:
        """Forget the units so far, but not the announcer's pauses."""
        self._number += WINDOW + 1
        self._previous: ScoredUnit | None = None
        # Row j sums the latest j + 1 units.
        self.tallies = np.zeros(
            (WINDOW + 1, scorer.TALLY_SUMS + len(self._vocabulary.topics)), np.float32
        )
        self._meanings = np.zeros((WINDOW + 1, self._vocabulary.vectors.shape[1]), np.float32)
        self._into_sentence = 0  # units since a sentence ended
        self.topics, self.news = scorer.judge(self.tallies)

    def feed(self, scored: ScoredUnit, pause: float | None) -> tuple[Matrix, Matrix]:
        """The matrix, and for each of the previous unit's rows the SHORTNESS of that story."""
        vocabulary = self._vocabulary
        self._number += 1
        story_morae, story_topics = scorer.length(self.tallies).copy(), self.topics[:-1]
        meaning = np.add.reduce(vocabulary.vectors.take(scored.content, 0))
        size = math.sqrt(min(len(scored.morae), 200) / 40)
        age = np.log(story_morae[:-1] / 200 + 0.1)
        overlaps = self._overlaps(scored)
        earlier = self._meanings[:-1]
        norms = np.sqrt(np.vecdot(earlier, earlier) * meaning.dot(meaning))
        similar = earlier.dot(meaning) / (norms + 1e-6)
        in_lead = slice(self._into_sentence + 1)  # where this would be the story's first sentence
        self._into_sentence = 0 if scored.ends_sentence else self._into_sentence + 1

        for sums, value in ((self.tallies, scored.tally), (self._meanings, meaning)):
            sums[1:] = sums[:-1] + value
            sums[0] = value
        self.topics, self.news = scorer.judge(self.tallies)

        matrix = np.zeros((WINDOW + 1, len(FEATURES)), np.float32)
        goes_on = matrix[1:].T
        goes_on[0:2], goes_on[2:4] = overlaps, overlaps * age
        goes_on[4], goes_on[5], goes_on[6], goes_on[7] = size, age, size * age, size * similar
        goes_on[8] = np.log(story_topics.dot(self.topics[0]) * len(vocabulary.topics) + 1e-3)
        goes_on[9] = np.minimum(overlaps[1], 0.7)
        matrix[in_lead, _LEAD_COLUMNS] = self._lead_cues(scored, size)
        if self._previous is not None:
            matrix[0, _LEAD_COLUMNS.stop :] = self._boundary_cues(
                self._previous, scored, size, pause
            )
        self._previous = scored
        short = np.exp(story_morae / -150)
        return matrix, np.array((short, short * math.sqrt(self._brevity)), np.float32).T

    def _overlaps(self, scored: ScoredUnit) -> Matrix:
        """How much rare matter the unit shares with the last 1, 2, ... WINDOW units."""
        vocabulary = self._vocabulary
        by_age = np.empty((2, WINDOW + 2), np.float32)
        for row, items, seen, rarity in (
            (0, scored.content, self._word_seen, vocabulary.rarity),
            (1, grams.gram_slots(scored.folded), self._gram_seen, vocabulary.gram_rarity),
        ):
            ages = np.minimum(self._number - seen[items], WINDOW + 1)
            seen[items] = self._number
            by_age[row] = np.bincount(ages, rarity[items], WINDOW + 2)
        return np.asarray(np.log1p(by_age.dot(_UP_TO_AGE)))

    def _lead_cues(self, scored: ScoredUnit, size: float) -> tuple[float, ...]:
        vocabulary, folded, tail = self._vocabulary, scored.folded, scored.folded[-14:]
        return (
            sum([vocabulary.lead_odds[word] for word in set(scored.known)]) / 3,
            bool(phrases.ATTRIBUTION.search(folded)),
            bool(phrases.QUOTE.search(folded)),
            bool(phrases.TIME_OF_DAY.search(folded)),
            math.log1p([vocabulary.kinds[word] for word in scored.known].count(Kind.NUMBER)),
            size,
            bool(phrases.HEARSAY.search(tail) or phrases.WRAP_UP.search(tail)),
            bool(phrases.PAST.search(tail)),
            size * self.news[0],
        )

    def _boundary_cues(
        self, previous: ScoredUnit, scored: ScoredUnit, size: float, pause: float | None
    ) -> tuple[float, ...]:
        first = scored.spans[0][2]
        return (
            1.0,
            previous.ends_sentence,
            0.0 if previous.ends_sentence else phrases.ending_likeness(previous.folded[-6:]),
            bool(phrases.WRAP_UP.search(previous.folded[-14:])),
            bool(phrases.CONNECTIVE.match(scored.folded)),
            0.0 if first == UNKNOWN else self._vocabulary.first_word_odds[first],
            size,
            *self._pauses.feed(pause, previous.ends_sentence),
            math.sqrt(self._brevity),
        )
