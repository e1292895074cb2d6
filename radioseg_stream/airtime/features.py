"""The evidence in a unit: of its kind, that a piece ends or starts there, and that it goes on from
the units before it, for every place where its piece may have begun.

In a table with a row for each start, row j stands for "the piece began j units ago", and the last
row for one older than the window. The work does not depend on the stream's length.
"""

import math
from collections import deque
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.airtime.pauses import PauseGauge
from radioseg_stream.events import Voice
from radioseg_stream.japanese import phrases
from radioseg_stream.japanese.places import regions_of
from radioseg_stream.japanese.reading import Kind, clean
from radioseg_stream.topics import grams, scorer
from radioseg_stream.topics.encoder import WIDTH, direction
from radioseg_stream.topics.lexicon import UNKNOWN
from radioseg_stream.topics.scorer import ScoredUnit
from radioseg_stream.topics.sense import Role
from radioseg_stream.topics.vocabulary import Vocabulary

WINDOW = 20  # units

# Scales, chosen so that each feature is near 1 for ordinary input. The weights do the rest.
_USUAL_UNIT, _LONG_UNIT = 40, 200  # morae; a longer unit is no further evidence
_DURATIONS = np.array((50, 150, 500), np.float32)  # morae over which a piece's shortness falls
_GROWN = 700  # morae past which a piece's age counts for no more
_SUNG = 2.2  # morae a second; speech is over twice as fast
_OTHER_VOICE = (3, 7)  # semitones that one speaker may differ by, and that two surely do
_FLOOR = 0.01  # under logarithms
_HABITS, _STORIES = 6, 4  # sentences, and stories, over which a programme's are averaged
_USUAL = 0.2  # a programme's share of leads, of closing remarks and of brief stories, at first
_ALIKE = 0.5  # the cosine of two sentences that may or may not share a story
_TOLD = 200  # units whose words a recap may repeat

# The roles that a sentence of each kind may have; and those that tell a story's start.
_GROUPS = {
    "news": (Role.LEAD, Role.BODY, Role.VOICE, Role.FLASH, Role.ENTRY),
    "talk": (Role.TALK, Role.VOICE),
    "advert": (Role.ADVERT,),
    "music": (Role.SONG,),
    "frame": (Role.FRAME, Role.ANNOUNCE, Role.PREVIEW),  # an entry needs a list to be in
    "opening": (Role.LEAD, Role.FLASH),
    "sequel": (Role.BODY, Role.VOICE),
}
_POOLING = np.array([[role in group for group in _GROUPS.values()] for role in Role], np.float32)
_OF_ROLES = (
    *(role.name.lower() for role in Role),
    *(f"{form}_{group}" for form in ("log", "sized_log") for group in _GROUPS),
)
UNIT = (
    *(f"{source}{name}" for source in ("", "sound_") for name in _OF_ROLES),
    *("any", "size", "leaning", "cost", "high_cost", "lead_words", "unfinished", "slow", "bed"),
    *("lead_odds", "whole_lead_odds"),
)
SPAN = (
    *("shared_words", "shared_morae", "shared_morae_by_age", "any_shared_morae", "age"),
    *("size_by_age", "related_words", "same_topic", "same_meaning", "nearest_meaning", "late_lead"),
    *("talk_after_talk", "talk_among_talk", "talk_after_lead", "report_after_lead"),
    *("second_lead", "new_words", "new_morae", "new_name"),
    *("elsewhere", "lead_elsewhere", "like_last_sentence"),
    *("listed_entry", "listed_report", "listed_long_report", "listed_flash", "listed_again"),
)
START = (
    *("after_sentence", "after_misheard_ending", "first_word", "adds"),
    *("adds_in_digest", "moves_on", "lead", "first_size", "long_pause", "pauses_tell"),
    *("announced", "after_frame", "other_voice", "other_bed"),
    *("after_sure_closing", "adds_to_closing", "goes_on", "adds_a_lead"),
    *("after_lead", "after_body", "after_voice"),
)
END = (
    *("very_short", "short", "not_long", "closes", "closes_by_sound", "unannounced"),
    *(f"{habit}{age}" for habit in ("leads", "closings", "briefs") for age in ("", "_if_short")),
)

Table = NDArray[np.float32]

_SHARES = np.array([np.tri(WINDOW, WINDOW + 1), 1 - np.tri(WINDOW, WINDOW + 1)])  # sums, by age
_TALK_AFTER_TALK, _LIKE_LAST_SENTENCE = map(SPAN.index, ("talk_after_talk", "like_last_sentence"))
_BRIEFS = END.index("briefs")
_REPORTS = [Role.LEAD, Role.BODY, Role.VOICE]
_UNSCRIPTED = itemgetter(Role.VOICE, Role.TALK, Role.ADVERT, Role.SONG)


class Evidence(NamedTuple):
    unit: Table
    earlier: int  # units before this one in its sentence
    span: Table  # a row for each start
    start: Table
    end: Table  # a row for each start of the piece that would end before the unit
    topics: Table  # a row for each start: the chance of each topic, if it is news


class _Gist(NamedTuple):
    topics: Table
    meaning: Table  # a direction
    sentence: Table  # and that of its sentence so far
    names: set[str]
    regions: set[str]


class Features:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._pauses = vocabulary, PauseGauge()
        self._habits = np.zeros(len(Role), np.float32)  # the share of sentences in each role
        self._habits[Role.LEAD] = _USUAL
        self._closings = _USUAL  # and the share that sound like a story's last
        self._briefs = _USUAL  # the share of its stories that have been brief
        self._told: deque[frozenset[int]] = deque(maxlen=_TOLD)
        self._count = 0  # of units; and the latest to have each word, and each run of morae
        self._seen = [
            np.zeros(len(each), np.int32) for each in (vocabulary.rarity, vocabulary.gram_rarity)
        ]
        self.restart()

    def restart(self) -> None:
        """Forget the units so far, but not the programme's habits."""
        vocabulary = self._vocabulary
        self._last: ScoredUnit | None = None
        self._earlier = 0
        widths = [len(scorer.empty_tally(vocabulary)), vocabulary.vectors.shape[1], WIDTH, 1]
        self._parts = [slice(sum(widths[:n]), sum(widths[: n + 1])) for n in range(len(widths))]
        # Each has a row for each of the latest units, the latest first.
        self._sums = np.zeros((WINDOW + 1, sum(widths)), np.float32)  # of the units since that one
        self._best = np.zeros((WINDOW, len(Role)), np.float32)  # of their roles
        self._directions = np.zeros((WINDOW, WIDTH), np.float32)
        self._topics = np.zeros((WINDOW + 1, len(vocabulary.topics)), np.float32)
        self._gists = deque[_Gist](maxlen=WINDOW)
        self._sentence = self._open = self._directions[0]  # the last one's direction, and a sum
        self._count += WINDOW

    def story_ended(self, morae: int) -> None:
        self._briefs += ((morae < _LONG_UNIT) - self._briefs) / _STORIES

    def feed(self, scored: ScoredUnit) -> Evidence:
        vocabulary, roles = self._vocabulary, scored.roles
        size = math.sqrt(min(len(scored.morae), _LONG_UNIT) / _USUAL_UNIT)
        related = np.add.reduce(vocabulary.vectors.take(scored.content, 0))
        chatty = [_unscripted(scored) * len(scored.morae)]
        row = np.concatenate([scored.tally, related, scored.meaning, chatty], dtype=np.float32)
        sums = _pushed(self._sums + row, row)
        topics = scorer.judge(sums[:, self._parts[0]])
        names = {word.reading for word in scored.written if word.kind == Kind.NAME}
        meaning, self._open = direction(scored.meaning), self._open + scored.meaning
        sentence = direction(self._open) if self._earlier else meaning
        regions = regions_of(clean(scored.unit.text)) if scored.unit.text else set()
        gist = _Gist(topics[0], meaning, sentence, names, regions)
        self._count += 1
        evidence = Evidence(
            self._of_unit(scored, size),
            self._earlier,
            self._of_span(scored, size, row, gist),
            self._of_start(scored, size),
            self._of_end(),
            topics,
        )
        self._sums, self._topics, self._last = sums, topics, scored
        self._best = _pushed(np.maximum(self._best, roles), roles)
        self._directions = _pushed(self._directions, meaning)
        self._gists.appendleft(gist)
        self._told.append(frozenset(scored.content.tolist()))
        self._earlier = 0 if scored.ends_sentence else min(WINDOW, self._earlier + 1)
        if scored.ends_sentence:
            self._sentence, self._open = sentence, 0 * sentence
            self._habits += (roles - self._habits) / _HABITS
            self._closings += ((1 + math.tanh(scored.closes[1] / 2)) / 2 - self._closings) / _HABITS
        return evidence

    def _of_unit(self, scored: ScoredUnit, size: float) -> Table:
        vocabulary, unit, morae = self._vocabulary, scored.unit, len(scored.morae)
        roles = np.array([scored.roles, scored.roles_by_sound])
        logs = 1 - np.log(roles @ _POOLING + _FLOOR / 3) / math.log(_FLOOR)
        forms = np.concatenate([roles * size, logs, logs * size], axis=1)
        cost = sum([vocabulary.costs[word] for word in scored.known]) / morae
        cost += scored.unknown_cost / morae
        lead_words = sum([vocabulary.lead_odds[word] for word in set(scored.known)])
        lead, body = [math.log(roles.item(role) + _FLOOR**2) for role in (Role.LEAD, Role.BODY)]
        others = (
            *(1, size, scorer.leaning(scored.tally), size * (cost - 3), size * max(0, cost - 5)),
            *(math.tanh(lead_words / 6), not scored.ends_sentence),
            max(0.0, min(1.0, 2 - morae / max(unit.end - unit.start, 0.1) / _SUNG)),
            min(1.0, max(0.0, unit.voice.bed)) if unit.voice else 0.0,
            *((lead - body) / 4, (lead - body) / 4 * scored.ends_sentence),
        )
        return np.concatenate([forms.ravel(), others], dtype=np.float32)

    def _of_span(self, scored: ScoredUnit, size: float, row: Table, own: _Gist) -> Table:
        """Row j compares the unit with the j before it."""
        vocabulary, roles, sums = self._vocabulary, scored.roles.tolist(), self._sums[:-1]
        _, words, meaning, chatty = self._parts
        morae = scorer.length(sums)
        age = np.log(np.minimum(morae, _GROWN) / _LONG_UNIT + 0.1)
        slots = grams.gram_slots(scored.folded)
        shared, new = self._shared(scored.content, vocabulary.rarity, self._seen[0])
        runs, new_runs = self._shared(slots, vocabulary.gram_rarity, self._seen[1])
        best = self._best
        led, listed = np.maximum(best[:, Role.LEAD], best[:, Role.FLASH]), best[:, Role.PREVIEW]
        talk, report = size * _unscripted(scored), size * (roles[Role.LEAD] + roles[Role.BODY])
        lead = 0.0 if self._earlier else roles[Role.LEAD]
        new_name, elsewhere = self._new_names(own)
        span = np.zeros((len(SPAN), WINDOW + 1), np.float32)
        of_talk, of_sentence = span[_TALK_AFTER_TALK, 1:], span[_LIKE_LAST_SENTENCE, 1:]
        span[:_TALK_AFTER_TALK, 1:] = (
            *(shared, runs, runs * age, np.minimum(runs, 0.7), age, size * age),
            size * _cosines(sums[:, words], row[words]),
            np.log(self._topics[:-1] @ own.topics * len(own.topics) + 3 * _FLOOR),
            _cosines(sums[:, meaning], row[meaning]),
            np.maximum.accumulate(self._directions @ own.meaning),
            (1 - led) * np.exp(morae / -_DURATIONS[0]) * lead,
        )
        of_talk[:] = talk * _unscripted(self._last) if self._last else 0
        span[_TALK_AFTER_TALK + 1 : _LIKE_LAST_SENTENCE, 1:] = (
            *(talk * sums[:, chatty.start] / (morae + 1), talk * led, report * led, lead * led),
            *(new, new_runs, new_name, elsewhere),
            elsewhere * (roles[Role.LEAD] + roles[Role.FLASH]),
        )
        if scored.ends_sentence:  # for the starts that lie before its sentence
            of_sentence[self._earlier :] = self._sentence @ own.sentence - _ALIKE
        of_a_list = (
            *(roles[Role.ENTRY], report, report * len(scored.sound) / _LONG_UNIT),
            *(roles[Role.FLASH], self._repeated(scored) if listed[-1] > _FLOOR else 0),
        )
        span[_LIKE_LAST_SENTENCE + 1 :, 1:] = np.multiply.outer(of_a_list, listed)
        return span.T

    def _of_start(self, scored: ScoredUnit, size: float) -> Table:
        if (last := self._last) is None:
            return np.zeros(len(START), np.float32)
        ended, opening, before = last.ends_sentence, scored.opening, last.roles.tolist()
        lead = scored.roles.item(Role.LEAD)
        adds, first = opening in phrases.ADDS, scored.spans[0][2]
        closing = ended * (1 + math.tanh((last.closes[0] + last.closes[1] / 2) / 2 - 1)) / 2
        cues = (
            *(ended, 0.0 if ended else phrases.ending_likeness(last.folded)),
            0.0 if adds or first == UNKNOWN else self._vocabulary.first_word_odds[first],
            *(adds, adds * self._closings),
            *(opening in phrases.MOVES_ON, lead, size),
            *self._pauses.feed(scored.pause, ended),
            *(before[Role.ANNOUNCE] + before[Role.PREVIEW], before[Role.FRAME]),
            *_changes(last.unit.voice, scored.unit.voice),
            *(closing, adds * closing, opening in phrases.GOES_ON, adds * lead),
            *[math.log(before[role] + _FLOOR / 3) / 3 + 1 for role in _REPORTS],
        )
        return np.array(cues, np.float32)

    def _of_end(self) -> Table:
        habits = np.array((self._habits[Role.LEAD], self._closings, math.sqrt(self._briefs)))
        closes = self._last.closes if self._last and self._last.ends_sentence else (0, 0)
        end = np.empty((WINDOW + 1, len(END)), np.float32)
        end[:, :3] = np.exp(scorer.length(self._sums)[:, None] / -_DURATIONS)
        end[:, 3:6] = *closes, math.sqrt(self._habits[Role.ANNOUNCE])
        end[:, 6::2], end[:, 7::2] = habits, end[:, 1:2] * habits
        end[:, _BRIEFS] *= end[:, 2]  # a story that has grown long is none of those
        return end

    def _shared(self, items: NDArray[np.intp], rarity: Table, seen: NDArray[np.int32]) -> Table:
        """How much rare matter the unit shares with the 1, 2, ... WINDOW units before it, and how
        much it does not.
        """
        slots = items % len(seen)  # a word may be listed after the stream has begun
        ages = np.minimum(self._count - 1 - seen[slots], WINDOW)
        seen[slots] = self._count
        return np.log1p(_SHARES @ np.bincount(ages, rarity[items], WINDOW + 1))

    def _new_names(self, own: _Gist) -> Table:
        """Whether the units before it have names, and it has another; and whether they have a
        region or two, and it has only others.
        """
        found, names, regions = np.zeros((2, WINDOW), np.float32), set[str](), set[str]()
        for at, each in enumerate(self._gists if own.names or own.regions else ()):
            if own.names and each.names:
                names |= each.names
                found[0, at:] = not own.names <= names
            if own.regions and each.regions:
                regions |= each.regions
                found[1, at:] = regions.isdisjoint(own.regions) / len(regions)
        return found

    def _repeated(self, scored: ScoredUnit) -> float:
        """The share of its words that were said lately, but not just now."""
        words = set(scored.content.tolist())
        unheard = words.difference(*islice(reversed(self._told), 1, None))
        return (len(words) - len(unheard)) / (len(words) + 1)


def _unscripted(scored: ScoredUnit) -> float:
    return float(sum(_UNSCRIPTED(scored.roles.tolist())))


def _changes(before: Voice | None, now: Voice | None) -> tuple[float, float]:
    if before is None or now is None or min(before.pitch, now.pitch) <= 0:
        return 0.0, 0.0
    leap = abs(12 * math.log2(now.pitch / before.pitch))
    return float(np.interp(leap, _OTHER_VOICE, (0, 1))), min(1.0, abs(now.bed - before.bed))


def _pushed(rows: Table, row: Table) -> Table:
    return np.concatenate([row[None], rows[:-1]])


def _cosines(rows: Table, own: Table) -> Table:
    return np.asarray(rows @ own / (np.sqrt(np.vecdot(rows, rows) * own.dot(own)) + 1e-6))
