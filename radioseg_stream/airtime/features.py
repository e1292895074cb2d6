"""The evidence in a unit: of its kind, that a piece ends or starts there, and that it goes on from
the units before it, for every place where its piece may have begun.

In a table with a row for each start, row j stands for "the piece began j units ago", and the last
row for one older than the window. The work does not depend on the stream's length.
"""

import math
from collections import deque
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.airtime.pauses import PauseGauge
from radioseg_stream.events import Voice
from radioseg_stream.japanese import phrases
from radioseg_stream.japanese.reading import Kind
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
    *("second_lead", "new_words", "new_morae", "new_name", "like_last_sentence"),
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

_SUMS = np.tri(WINDOW + 1, dtype=np.float32)  # faster than cumsum
_REPORTS = [Role.LEAD, Role.BODY, Role.VOICE]
_UNSCRIPTED = [Role.VOICE, Role.TALK, Role.ADVERT, Role.SONG]


class Evidence(NamedTuple):
    unit: Table
    earlier: int  # units before this one in its sentence
    span: Table  # a row for each start
    start: Table
    end: Table  # a row for each start of the piece that would end before the unit
    topics: Table  # a row for each start: the chance of each topic, if it is news


class Features:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._pauses = vocabulary, PauseGauge()
        self._habits = np.zeros(len(Role), np.float32)  # the share of sentences in each role
        self._habits[Role.LEAD] = _USUAL
        self._closings = _USUAL  # and the share that sound like a story's last
        self._briefs = _USUAL  # the share of its stories that have been brief
        self._told: deque[frozenset[int]] = deque(maxlen=_TOLD)
        self.restart()

    def restart(self) -> None:
        """Forget the units so far, but not the programme's habits."""
        vocabulary = self._vocabulary
        self._last: ScoredUnit | None = None
        self._earlier = 0
        widths = [len(scorer.empty_tally(vocabulary)), vocabulary.vectors.shape[1], WIDTH, 1]
        self._parts = [slice(sum(widths[:n]), sum(widths[: n + 1])) for n in range(len(widths))]
        # Each has a row for each of the latest units, the latest first.
        self._rows = self._sums = np.zeros((WINDOW + 1, sum(widths)), np.float32)
        self._roles = np.zeros((WINDOW + 1, len(Role)), np.float32)
        self._directions = np.zeros((WINDOW + 1, WIDTH), np.float32)
        self._topics = np.zeros((WINDOW + 1, len(vocabulary.topics)), np.float32)
        self._names = deque[set[str]](maxlen=WINDOW)
        self._sentences = (self._directions[0], self._directions[0])  # the last, and the open one
        self._count, self._seen = 0, (dict[int, int](), dict[int, int]())

    def story_ended(self, morae: int) -> None:
        self._briefs += ((morae < _LONG_UNIT) - self._briefs) / _STORIES

    def feed(self, scored: ScoredUnit) -> Evidence:
        vocabulary, roles = self._vocabulary, scored.roles
        size = math.sqrt(min(len(scored.morae), _LONG_UNIT) / _USUAL_UNIT)
        related = np.add.reduce(vocabulary.vectors.take(scored.content, 0))
        chatty = roles[_UNSCRIPTED].sum(keepdims=True) * len(scored.morae)
        row = np.concatenate([scored.tally, related, scored.meaning, chatty], dtype=np.float32)
        rows = _pushed(self._rows, row)
        sums = _SUMS @ rows
        topics = scorer.judge(sums[:, self._parts[0]])
        evidence = Evidence(
            self._of_unit(scored, size),
            self._earlier,
            self._of_span(scored, size, row, topics[0]),
            self._of_start(scored, size),
            self._of_end(),
            topics,
        )
        self._rows, self._sums, self._topics, self._last = rows, sums, topics, scored
        self._roles = _pushed(self._roles, roles)
        self._directions = _pushed(self._directions, direction(scored.meaning))
        self._earlier = 0 if scored.ends_sentence else min(WINDOW, self._earlier + 1)
        self._habits += (roles - self._habits) * scored.ends_sentence / _HABITS
        closing = (1 + math.tanh(scored.closes[1] / 2)) / 2
        self._closings += (closing - self._closings) * scored.ends_sentence / _HABITS
        self._told.append(frozenset(scored.content.tolist()))
        return evidence

    def _of_unit(self, scored: ScoredUnit, size: float) -> Table:
        vocabulary, unit, morae = self._vocabulary, scored.unit, len(scored.morae)
        roles = np.stack([scored.roles, scored.roles_by_sound])
        logs = 1 - np.log(roles @ _POOLING + _FLOOR / 3) / math.log(_FLOOR)
        forms = np.hstack([roles * size, logs, logs * size])
        cost = sum([vocabulary.costs[word] for word in scored.known]) / morae
        cost += scored.unknown_cost / morae
        lead_words = sum([vocabulary.lead_odds[word] for word in set(scored.known)])
        lead, body = (math.log(scored.roles[role] + _FLOOR**2) for role in (Role.LEAD, Role.BODY))
        others = (
            *(1, size, scorer.leaning(scored.tally), size * (cost - 3), size * max(0, cost - 5)),
            *(math.tanh(lead_words / 6), not scored.ends_sentence),
            max(0.0, min(1.0, 2 - morae / max(unit.end - unit.start, 0.1) / _SUNG)),
            min(1.0, max(0.0, unit.voice.bed)) if unit.voice else 0.0,
            *((lead - body) / 4, (lead - body) / 4 * scored.ends_sentence),
        )
        return np.concatenate([forms.ravel(), others], dtype=np.float32)

    def _of_span(self, scored: ScoredUnit, size: float, row: Table, topics: Table) -> Table:
        """Row j compares the unit with the j before it."""
        vocabulary, roles, sums = self._vocabulary, scored.roles, self._sums[:-1]
        _, words, meaning, chatty = self._parts
        morae = scorer.length(sums)
        age = np.log(np.minimum(morae, _GROWN) / _LONG_UNIT + 0.1)
        self._count += 1
        slots = grams.gram_slots(scored.folded)
        shared, new = self._shared(scored.content, vocabulary.rarity, self._seen[0])
        runs, new_runs = self._shared(slots, vocabulary.gram_rarity, self._seen[1])
        best = np.maximum.accumulate(self._roles[:-1])
        led, listed = np.maximum(best[:, Role.LEAD], best[:, Role.FLASH]), best[:, Role.PREVIEW]
        talk, report = size * roles[_UNSCRIPTED].sum(), size * (roles[Role.LEAD] + roles[Role.BODY])
        columns = (
            *(shared, runs, runs * age, np.minimum(runs, 0.7), age, size * age),
            size * _cosines(sums[:, words], row[words]),
            np.log(self._topics[:-1] @ topics * len(topics) + 3 * _FLOOR),
            _cosines(sums[:, meaning], row[meaning]),
            np.maximum.accumulate(self._directions[:-1] @ direction(scored.meaning)),
            (1 - led) * np.exp(morae / -_DURATIONS[0]) * roles[Role.LEAD] * (not self._earlier),
            np.full(WINDOW, talk * self._roles[0, _UNSCRIPTED].sum()),
            *(talk * sums[:, chatty.start] / (morae + 1), talk * led, report * led),
            led * roles[Role.LEAD] * (not self._earlier),
            *(new, new_runs, self._new_name(scored), self._like_last_sentence(scored)),
            *(
                listed * roles[Role.ENTRY],
                listed * report,
                listed * report * len(scored.sound) / _LONG_UNIT,
            ),
            listed * roles[Role.FLASH],
            listed * self._repeated(scored) if listed[-1] > _FLOOR else 0 * listed,
        )
        span = np.zeros((WINDOW + 1, len(SPAN)), np.float32)
        span[1:] = np.array(columns).T
        return span

    def _of_start(self, scored: ScoredUnit, size: float) -> Table:
        if (last := self._last) is None:
            return np.zeros(len(START), np.float32)
        ended, opening = last.ends_sentence, scored.opening
        adds, first = opening in phrases.ADDS, scored.spans[0][2]
        closing = ended * (1 + math.tanh((last.closes[0] + last.closes[1] / 2) / 2 - 1)) / 2
        cues = (
            *(ended, 0.0 if ended else phrases.ending_likeness(last.folded)),
            0.0 if adds or first == UNKNOWN else self._vocabulary.first_word_odds[first],
            *(adds, adds * self._closings),
            *(opening in phrases.MOVES_ON, scored.roles[Role.LEAD], size),
            *self._pauses.feed(scored.pause, ended),
            *(last.roles[Role.ANNOUNCE] + last.roles[Role.PREVIEW], last.roles[Role.FRAME]),
            *_changes(last.unit.voice, scored.unit.voice),
            *(closing, adds * closing, opening in phrases.GOES_ON, adds * scored.roles[Role.LEAD]),
            *(np.log(last.roles[_REPORTS] + _FLOOR / 3) / 3 + 1),
        )
        return np.array(cues, np.float32)

    def _of_end(self) -> Table:
        habits = np.array((self._habits[Role.LEAD], self._closings, math.sqrt(self._briefs)))
        closes = self._last.closes if self._last and self._last.ends_sentence else (0, 0)
        end = np.empty((WINDOW + 1, len(END)), np.float32)
        end[:, :3] = np.exp(scorer.length(self._sums)[:, None] / -_DURATIONS)
        end[:, 3:6] = *closes, math.sqrt(self._habits[Role.ANNOUNCE])
        end[:, 6::2], end[:, 7::2] = habits, end[:, 1:2] * habits
        end[:, END.index("briefs")] *= end[:, 2]  # a story that has grown long is none of those
        return end

    def _shared(self, items: NDArray[np.intp], rarity: Table, seen: dict[int, int]) -> Table:
        """How much rare matter the unit shares with the 1, 2, ... WINDOW units before it, and how
        much it does not.
        """
        keys, now = items.tolist(), self._count
        ages = np.array([min(WINDOW, now - 1 - seen.get(key, -WINDOW)) for key in keys], np.intp)
        seen.update(dict.fromkeys(keys, now))
        if now % _TOLD == 0:
            for key in [key for key, then in seen.items() if then < now - WINDOW]:
                del seen[key]
        sums = np.bincount(ages, rarity[items], WINDOW + 1).cumsum()
        return np.log1p([sums[:-1], sums[-1] - sums[:-1]], dtype=np.float32)

    def _new_name(self, scored: ScoredUnit) -> Table:
        """Whether the units before it have names, and it has another."""
        own = {word.reading for word in scored.written if word.kind == Kind.NAME}
        found, said = np.zeros(WINDOW, np.float32), set[str]()
        for at, names in enumerate(self._names if own else ()):
            if names:
                said |= names
                found[at:] = not own <= said
        self._names.appendleft(own)
        return found

    def _like_last_sentence(self, scored: ScoredUnit) -> Table:
        """Once its own is whole, for the starts that lie before that."""
        found, (last, own) = np.zeros(WINDOW, np.float32), self._sentences
        own = own + scored.meaning
        self._sentences = (direction(own), 0 * own) if scored.ends_sentence else (last, own)
        found[self._earlier :] = scored.ends_sentence and last @ self._sentences[0] - _ALIKE
        return found

    def _repeated(self, scored: ScoredUnit) -> float:
        """The share of its words that were said lately, but not just now."""
        words = set(scored.content.tolist())
        unheard = words.difference(*islice(reversed(self._told), 1, None))
        return (len(words) - len(unheard)) / (len(words) + 1)


def _changes(before: Voice | None, now: Voice | None) -> tuple[float, float]:
    if before is None or now is None or min(before.pitch, now.pitch) <= 0:
        return 0.0, 0.0
    leap = abs(12 * math.log2(now.pitch / before.pitch))
    return float(np.interp(leap, _OTHER_VOICE, (0, 1))), min(1.0, abs(now.bed - before.bed))


def _pushed(rows: Table, row: Table) -> Table:
    return np.concatenate([row[None], rows[:-1]])


def _cosines(rows: Table, own: Table) -> Table:
    return np.asarray(rows @ own / (np.sqrt(np.vecdot(rows, rows) * own.dot(own)) + 1e-6))
