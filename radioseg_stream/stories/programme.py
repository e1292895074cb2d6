"""Tells the parts of a programme that belong to no story: greetings, announcements, adverts."""

import math
import re
from typing import NamedTuple

from radioseg_stream.japanese.phrases import ADDS, NAMES_ITEM, NUMBERED
from radioseg_stream.topics.scorer import ScoredUnit
from radioseg_stream.topics.sense import Role, shipped_sense

_SURE, _LIKELY, _POSSIBLE = 0.93, 0.55, 0.25  # chances
_LEAST_PART = 8  # morae of an unfinished sentence that can be judged
_LONGEST_SENTENCE = 160  # morae; by then its end has been misheard
_LONG_PAUSE = 3.0  # seconds, after which a sentence does not go on
_HEADLINE, _LONGEST_LIST = 45, 120.0  # morae of an entry that has no number; seconds
_ENTRY = 3  # sentences that a numbered entry may take
_ORDINAL = re.compile(r"第?[\d一二三四五六七八九](つ|本|件|番)[目め]")
_LEAD_RANGE = 5.0  # nats


class Part(NamedTuple):
    """A unit, with what its sentence is as far as it has been said."""

    scored: ScoredUnit
    earlier: int  # units of the sentence before this one
    is_aside: bool  # whether the sentence belongs to no story
    may_be_aside: bool  # if it is unfinished, whether it may yet turn out so
    in_list: bool  # whether it may be an entry in the list of what is coming
    leads: float  # what the unit adds to the log odds that it is a story's first sentence
    chatter: float  # the chance that it is talk or an advert


class Programme:
    def __init__(self) -> None:
        self._sense = shipped_sense()
        self._sentence, self._units, self._leads = "", 0, 0.0
        self._advert = 0.0  # the chance that the last sentence was one
        self._list_until = -math.inf
        self._entry_left, self._numbered = 0, False

    def feed(self, scored: ScoredUnit) -> Part:
        if len(self._sentence) > _LONGEST_SENTENCE or (scored.pause or 0) > _LONG_PAUSE:
            self._sentence, self._units, self._leads = "", 0, 0.0
        sentence, whole, earlier = self._sentence + scored.folded, scored.ends_sentence, self._units
        roles = self._sense.roles(sentence, whole)
        if not earlier:
            self._numbered = _ORDINAL.match(scored.unit.text or "") is not None
        if earlier and whole and not scored.unit.text and len(scored.folded) >= _LEAST_PART:
            alone = self._sense.roles(scored.folded, whole)  # phonemes may hide a sentence's end
            if _frames(alone) > _SURE:
                roles, earlier = alone, 0
        frames, advert = _frames(roles), roles[Role.ADVERT]
        if whole and len(sentence) <= _HEADLINE and NAMES_ITEM.fullmatch(sentence):
            frames = roles[Role.ANNOUNCE] = 1.0
        if whole:
            is_aside = frames > _LIKELY or advert > _SURE or min(advert, self._advert) > _LIKELY
        else:
            is_aside = frames > _SURE and len(sentence) >= _LEAST_PART and not scored.unit.text
        in_list = scored.unit.start < self._list_until
        if whole:
            in_list = self._follow_list(scored, sentence, roles, is_aside, in_list)
        # また and the like open a brief item as often as they go on with a story.
        bare = (
            self._sense.roles(sentence[added.end() :], whole)
            if (added := ADDS.match(sentence))
            else roles
        )
        odds = math.log((bare[Role.LEAD] + 1e-9) / (bare[Role.BODY] + 1e-9))
        leads = max(-_LEAD_RANGE, min(_LEAD_RANGE, odds))
        part = Part(
            scored,
            earlier,
            is_aside or (whole and in_list),
            not whole and frames + advert > _POSSIBLE,
            in_list,
            leads - self._leads,
            advert + roles[Role.TALK],
        )
        if whole or is_aside:
            self._sentence, self._units, self._leads, self._advert = "", 0, 0.0, advert
        else:
            self._sentence, self._units, self._leads = sentence, earlier + 1, leads
        return part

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
