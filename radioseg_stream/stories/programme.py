"""Tells the parts of a programme that belong to no story: greetings, announcements, adverts."""

import math
import re
from typing import NamedTuple

from radioseg_stream.japanese.phrases import ADDS, NAMES_ITEM, NUMBERED
from radioseg_stream.stories.breaks import Breaks
from radioseg_stream.topics.scorer import LONG_PAUSE, ScoredUnit
from radioseg_stream.topics.sense import Role, shipped_sense

_SURE, _LIKELY, _POSSIBLE = 0.93, 0.55, 0.25  # chances
_INTERRUPTS = 0.8  # the chance that a greeting needs in the middle of a story
_LEAST_PART = 8  # morae of an unfinished sentence that can be judged
_LONGEST_SENTENCE = 160  # morae; by then its end has been misheard
_HEADLINE, _LONGEST_LIST = 45, 120.0  # morae of an entry that has no number; seconds
_ENTRY = 3  # sentences that a numbered entry may take
_ORDINAL = re.compile(r"第?[\d一二三四五六七八九](つ|本|件|番)[目め]")
_LEAD_RANGE = 7.0  # nats


class Part(NamedTuple):
    """A unit, with what its sentence is as far as it has been said."""

    scored: ScoredUnit
    earlier: int  # units before this one of the sentence, or of a break that has just been noticed
    is_aside: bool  # whether the sentence belongs to no story
    may_be_aside: bool  # if it is unfinished, whether it may yet turn out so
    in_list: bool  # whether it may be an entry in the list of what is coming
    announces: bool  # whether it says that a story follows
    lead: float  # the chance that it is a story's first sentence
    leads: float  # what the unit adds to the log odds of that
    chatter: float  # the chance that it is talk or an advert


class Programme:
    def __init__(self) -> None:
        self._sense = shipped_sense()
        self._sentence, self._units, self._odds = "", 0, 0.0
        self._breaks = Breaks()
        self._after_aside = True
        self._list_until = -math.inf
        self._entry_left, self._numbered = 0, False

    def feed(self, scored: ScoredUnit) -> Part:
        if len(self._sentence) > _LONGEST_SENTENCE or (scored.pause or 0) > LONG_PAUSE:
            self._sentence, self._units, self._odds = "", 0, 0.0
        sentence, whole, earlier = self._sentence + scored.folded, scored.ends_sentence, self._units
        by_sound = self._sense.roles(sentence, whole)
        roles = _agreed(by_sound, scored.gist.roles) if scored.gist else by_sound
        if not earlier:
            self._numbered = _ORDINAL.match(scored.unit.text or "") is not None
        if earlier and whole and not scored.gist and len(scored.folded) >= _LEAST_PART:
            alone = self._sense.roles(scored.folded, whole)  # phonemes may hide a sentence's end
            if _frames(alone) > _SURE:
                roles, earlier = alone, 0
        if whole and len(sentence) <= _HEADLINE and NAMES_ITEM.fullmatch(sentence):
            roles = [float(role is Role.ANNOUNCE) for role in Role]
        is_aside = self._is_frame(scored, sentence, roles)
        if in_break := self._breaks.feed(scored, scored.gist.roles if scored.gist else roles):
            is_aside, earlier = True, max(earlier, in_break - 1)
        in_list = scored.unit.start < self._list_until
        if whole:
            in_list = self._follow_list(scored, sentence, roles, is_aside, in_list)
        odds = self._lead_odds(scored, sentence, roles)
        part = Part(
            scored,
            earlier,
            is_aside or (whole and in_list),
            not whole and _frames(roles) + roles[Role.ADVERT] > _POSSIBLE,
            in_list,
            is_aside and roles[Role.ANNOUNCE] == max(roles),
            1 / (1 + math.exp(-odds)),
            odds - self._odds,
            max(_chatter(roles), _chatter(by_sound), float(in_break > 0)),
        )
        if whole or is_aside:
            self._sentence, self._units, self._odds = "", 0, 0.0
            self._after_aside = part.is_aside
        else:
            self._sentence, self._units, self._odds = sentence, earlier + 1, odds
        return part

    def _is_frame(self, scored: ScoredUnit, sentence: str, roles: list[float]) -> bool:
        frames = _frames(roles)
        if not scored.ends_sentence:
            return frames > _SURE and len(sentence) >= _LEAST_PART and not scored.gist
        # People in a report give thanks and greetings too.
        interrupts = not self._after_aside and roles[Role.FRAME] == max(roles)
        return frames > (_INTERRUPTS if interrupts else _LIKELY)

    def _lead_odds(self, scored: ScoredUnit, sentence: str, roles: list[float]) -> float:
        if scored.gist:
            roles = scored.gist.roles
        elif added := ADDS.match(sentence):  # また opens a brief item as often as it goes on
            roles = self._sense.roles(sentence[added.end() :], scored.ends_sentence)
        odds = math.log((roles[Role.LEAD] + 1e-9) / (roles[Role.BODY] + roles[Role.TALK] + 1e-9))
        return max(-_LEAD_RANGE, min(_LEAD_RANGE, odds))

    def _follow_list(
        self, scored: ScoredUnit, sentence: str, roles: list[float], is_aside: bool, in_list: bool
    ) -> bool:
        """A list ends at an announcement, or at a sentence that is too long for an entry."""
        if is_aside and roles[Role.PREVIEW] == max(roles):
            self._list_until, self._entry_left = scored.unit.end + _LONGEST_LIST, 0
            return True
        self._entry_left = (
            _ENTRY if NUMBERED.match(sentence) or self._numbered else self._entry_left - 1
        )
        moves_on = is_aside and roles[Role.ANNOUNCE] == max(roles)
        if moves_on or (not is_aside and self._entry_left <= 0 and len(sentence) > _HEADLINE):
            self._list_until = -math.inf
            return False
        return in_list


def _frames(roles: list[float]) -> float:
    return roles[Role.FRAME] + roles[Role.ANNOUNCE] + roles[Role.PREVIEW]


def _chatter(roles: list[float]) -> float:
    return roles[Role.ADVERT] + roles[Role.TALK]


def _agreed(one: list[float], other: list[float]) -> list[float]:
    """The geometric mean of two models' chances. They seldom make the same mistake."""
    means = [math.sqrt((a + 1e-6) * (b + 1e-6)) for a, b in zip(one, other, strict=True)]
    return [mean / sum(means) for mean in means]
