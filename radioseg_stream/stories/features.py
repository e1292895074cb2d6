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
from radioseg_stream.japanese.sentences import lacks_verb
from radioseg_stream.stories.pauses import PauseGauge
from radioseg_stream.stories.programme import Part
from radioseg_stream.topics import grams, scorer
from radioseg_stream.topics.encoder import WIDTH
from radioseg_stream.topics.lexicon import UNKNOWN
from radioseg_stream.topics.scorer import ScoredUnit
from radioseg_stream.topics.vocabulary import Vocabulary

WINDOW = 20  # units

# Scales, chosen so that each feature is near 1 for ordinary input. The weights do the rest.
_USUAL_UNIT, _LONG_UNIT = 40, 200  # morae; a longer unit is no further evidence
_USUAL_STORY = 200  # morae
_SHORT_STORY = 150  # morae over which a story's shortness falls by a factor of e
_TEASER = 80  # morae, likewise, for the chance that its lead is still to come
_LEAD_WORDS = 3  # nats of lead-like words in a usual lead
_LEAST_AGE, _LEAST_AGREEMENT = 0.1, 0.03  # floors under two logarithms
_NEWS_BY_LEAD = 0.7  # the chance that a sure lead is news, however unfamiliar its words
_SOME_OVERLAP = 0.7  # about one rare run of morae in common
_MOST_CHATTER, _CHATTER_SHARPNESS = 0.35, 8  # the share of talk and adverts that news can hold
_USUAL_SHARE, _SHARE_MEMORY = 0.2, 6  # of leads, or of remarks; the sentences that it is taken over
_USUAL_CLOSING = -1.5  # log odds that a sentence ends its story
_VERB, _ENDING = 14, 6  # the last morae, in which a closing verb and its polite ending lie

_COHESION = (
    *("shared_words", "shared_morae", "shared_morae_by_age", "any_shared_morae"),
    *("story_length", "both_lengths", "related_words", "same_topic"),
    *("same_meaning", "nearest_meaning", "late_lead"),
)
_IN_LEAD = (
    *("lead_words", "lead_attributes", "lead_quotes"),
    *("lead_length", "lead_is_news", "lead_role"),
)
_AT_BOUNDARY = (
    *("boundary", "after_sentence", "after_misheard_ending", "after_wrap_up", "after_closing"),
    *("refers_back", "adds", "adds_in_digest", "adds_to_closing"),
    *("first_word", "first_unit_length", "sure_lead"),
    *("long_pause", "pauses_tell", "remarks_often", "remark_among_many"),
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
    density: Table  # by how much leads have lately been commoner than usual; one for each unit
    topics: Table
    news: Table


class FeatureStream:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._pauses = PauseGauge()
        self._leads = self._remarks = _USUAL_SHARE  # of the sentences; both tell a digest
        self.restart()

    def restart(self) -> None:
        """Forget the units so far, but not the announcer's habits."""
        vocabulary = self._vocabulary
        self._recent: list[ScoredUnit] = []
        self._recent_tallies = np.tile(scorer.empty_tally(vocabulary), (WINDOW + 1, 1))
        self._recent_words = np.zeros((WINDOW + 1, vocabulary.vectors.shape[1]), np.float32)
        self._recent_meanings = np.zeros((WINDOW + 1, WIDTH + 1), np.float32)  # and chatter
        self._recent_leads = np.zeros(WINDOW + 1, np.float32)
        self._into_sentence = 0  # units since a sentence ended

    def feed(self, parts: Sequence[Part]) -> Evidence:
        vocabulary, units = self._vocabulary, [part.scored for part in parts]
        vectors = [np.add.reduce(vocabulary.vectors.take(unit.content, 0)) for unit in units]
        self._recent_words, story_words = _running_sums(self._recent_words, vectors)
        tallies = [unit.tally for unit in units]
        self._recent_tallies, story_tallies = _running_sums(self._recent_tallies, tallies)
        topics, news = scorer.judge(story_tallies)
        leads = self._best_leads(parts)
        news = np.maximum(news, _NEWS_BY_LEAD * leads)
        story_morae = scorer.length(story_tallies[:-1])
        meanings = [
            np.append(p.scored.meaning, np.float32(p.chatter * len(p.scored.morae))) for p in parts
        ]
        nearest = _nearest(np.concatenate([self._recent_meanings, meanings])[:, :-1])
        self._recent_meanings, story_meanings = _running_sums(self._recent_meanings, meanings)
        chatter = story_meanings[..., -1] / (scorer.length(story_tallies) + 1)
        news *= 0.5 + 0.5 * np.tanh(_CHATTER_SHARPNESS * (_MOST_CHATTER - chatter))
        same = _cosines(story_meanings[..., :-1])

        sizes = [math.sqrt(min(len(unit.morae), _LONG_UNIT) / _USUAL_UNIT) for unit in units]
        size = np.array(sizes, np.float32)[:, None]
        age = np.log(story_morae[:, :-1] / _USUAL_STORY + _LEAST_AGE)
        words, morae = self._overlaps(units)
        agreement = np.vecdot(topics[:-1, :-1], topics[1:, :1]) * len(vocabulary.topics)
        # A story may open with a teaser or a soundbite, and only then give its lead.
        lacks_lead = (1 - leads[:-1, :-1]) * np.exp(story_morae[:, :-1] / -_TEASER)
        own_lead = leads[1:, :1] * np.array([[not part.earlier] for part in parts])
        cohesion = (
            *(words, morae, morae * age, np.minimum(morae, _SOME_OVERLAP)),
            *(age, size * age, size * _cosines(story_words), np.log(agreement + _LEAST_AGREEMENT)),
            *(same, nearest, lacks_lead * own_lead),
        )
        features = np.zeros((len(units), WINDOW + 1, len(FEATURES)), np.float32)
        for column, values in enumerate(cohesion):
            features[:, 1:, column] = values
        shortness, density = np.exp(story_morae / -_SHORT_STORY), np.zeros(len(units), np.float32)
        for at, part in enumerate(parts):
            in_lead = slice(self._into_sentence + 1)  # where it is in the story's first sentence
            cues = self._lead_cues(part.scored, sizes[at], news.item(at + 1, 0))
            features[at, in_lead, _LEAD_COLUMNS] = (*cues, part.leads / _LEAD_WORDS)
            self._into_sentence = 0 if part.scored.ends_sentence else self._into_sentence + 1
            if self._recent:
                previous = self._recent[-1]
                shortness[at] *= 1 - _is_remark(previous) / 2  # it may end even so
                features[at, 0, _LEAD_COLUMNS.stop :] = self._boundary_cues(
                    previous, part, sizes[at]
                )
            density[at] = self._density
            if part.scored.ends_sentence:
                self._leads += (part.lead - self._leads) / _SHARE_MEMORY
                self._remarks += (_is_remark(part.scored) - self._remarks) / _SHARE_MEMORY
            self._recent.append(part.scored)
        del self._recent[:-WINDOW]
        return Evidence(features, shortness, density, topics[1:], news[1:])

    @property
    def _density(self) -> float:
        return math.log(self._leads / _USUAL_SHARE + 1) - math.log(2)

    def _best_leads(self, parts: Sequence[Part]) -> Table:
        """Before the units and after each, the best chance of a lead among the latest 1, 2, ...
        WINDOW + 1. Only the encoder is trusted with that. After a heading, one is still to come.
        """
        new = [part.lead if part.scored.gist and not _is_heading(part) else 0 for part in parts]
        leads = np.append(self._recent_leads, np.array(new, np.float32))
        self._recent_leads = leads[len(new) :]
        return np.maximum.accumulate(leads[np.arange(WINDOW, len(leads))[:, None] - _ROWS], axis=1)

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
        vocabulary, folded = self._vocabulary, scored.folded
        return (
            sum([vocabulary.lead_odds[word] for word in set(scored.known)]) / _LEAD_WORDS,
            bool(phrases.ATTRIBUTION.search(folded)),
            bool(phrases.QUOTE.search(folded)),
            size,
            size * news,
        )

    def _boundary_cues(self, previous: ScoredUnit, part: Part, size: float) -> tuple[float, ...]:
        scored, ended = part.scored, previous.ends_sentence
        adds = phrases.ADDS.match(scored.folded) is not None
        closing = previous.gist.closes - _USUAL_CLOSING if previous.gist and ended else 0.0
        first = UNKNOWN if adds else scored.spans[0][2]
        return (
            1.0,
            ended,
            0.0 if ended else phrases.ending_likeness(previous.folded[-_ENDING:]),
            bool(phrases.WRAP_UP.search(previous.folded[-_VERB:])),
            closing,
            bool(phrases.REFERS_BACK.match(scored.folded)),
            *(adds, adds * self._density, adds * closing),
            0.0 if first == UNKNOWN else self._vocabulary.first_word_odds[first],
            *(size, part.lead),
            *self._pauses.feed(scored.pause, ended),
            *(self._remarks, self._remarks * _is_remark(previous)),
        )


def _is_heading(part: Part) -> bool:
    return not part.earlier and lacks_verb(part.scored.sentence)


def _is_remark(scored: ScoredUnit) -> bool:
    return scored.ends_sentence and phrases.REMARK.search(scored.folded[-2 * _VERB :]) is not None


def _cosines(sums: Table) -> Table:
    """Of each new unit with the 1, 2, ... WINDOW units before it, given running sums."""
    own, earlier = sums[1:, :1], sums[:-1, :-1]
    norms = np.sqrt(np.vecdot(earlier, earlier) * np.vecdot(own, own))
    return np.asarray(np.vecdot(earlier, own) / (norms + 1e-6))


def _nearest(rows: Table) -> Table:
    """Each new row's greatest cosine with any of the 1, 2, ... WINDOW rows before it."""
    rows = rows / np.sqrt(np.vecdot(rows, rows) + 1e-12)[:, None]
    new = np.arange(WINDOW + 1, len(rows))[:, None]
    return np.maximum.accumulate(
        np.vecdot(rows.take(new - _ROWS[1:], 0), rows.take(new, 0)), axis=1
    )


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
