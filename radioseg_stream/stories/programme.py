"""Tells the parts of a programme that belong to no story: greetings, announcements, adverts."""

import math
from typing import NamedTuple

from radioseg_stream.japanese.phrases import ADDS, NAMES_ITEM
from radioseg_stream.stories.breaks import Breaks
from radioseg_stream.stories.lists import HEADLINE, Contents, Points
from radioseg_stream.topics.scorer import LONG_PAUSE, ScoredUnit
from radioseg_stream.topics.sense import Role, shipped_sense

_SURE, _LIKELY, _POSSIBLE = 0.93, 0.55, 0.25  # chances
_INTERRUPTS, _GOES_ON = 0.8, 0.35  # the chance that a greeting needs in a story; and after another
_LEAST_PART = 8  # morae of an unfinished sentence that can be judged
_LONGEST_SENTENCE = 160  # morae; by then its end has been misheard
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
        self._breaks, self._contents, self._points = Breaks(), Contents(), Points()
        self._unfinished: list[ScoredUnit] = []  # the sentence so far
        self._doubtful = 0  # units just before it that were a sign-off, if it is one too
        self._odds = 0.0  # that it is a lead
        self._last_aside: Role | None = Role.FRAME  # the last sentence's kind, if it was one

    def feed(self, scored: ScoredUnit) -> Part:
        said = "".join([each.folded for each in self._unfinished])
        if len(said) > _LONGEST_SENTENCE or (scored.pause or 0) > LONG_PAUSE:
            said, self._unfinished, self._odds = "", [], 0.0
        sentence, whole, earlier = said + scored.folded, scored.ends_sentence, len(self._unfinished)
        by_sound = self._sense.roles(sentence, whole)
        roles = _agreed(by_sound, scored.gist.roles) if scored.gist else by_sound
        if earlier and whole and not scored.gist and len(scored.folded) >= _LEAST_PART:
            alone = self._sense.roles(scored.folded, whole)  # phonemes may hide a sentence's end
            if _frames(alone) > _SURE:
                roles, earlier = alone, 0
        if self._points.is_one(sentence):
            roles, odds = _certainly(Role.BODY), -_LEAD_RANGE
        else:
            if whole and len(sentence) <= HEADLINE and NAMES_ITEM.fullmatch(sentence):
                roles = _certainly(Role.ANNOUNCE)
            odds = self._lead_odds(scored, sentence, roles)
        is_aside = self._is_frame(scored, sentence, roles)
        if in_break := self._breaks.feed(
            scored, scored.gist.roles if scored.gist else roles, by_sound
        ):
            is_aside, earlier = True, max(earlier, in_break - 1)
        aside = Role(roles.index(max(roles))) if is_aside else None
        earlier += self._doubtful if aside is Role.FRAME else 0
        is_doubtful = whole and not is_aside and _frames(roles) > _LIKELY
        self._unfinished.append(scored)
        in_list = self._contents.may_hold(scored)
        if whole:
            in_list = self._contents.holds(self._unfinished, aside)
            self._points.hear(sentence, is_aside or in_list)
        is_suspect = self._breaks.is_on(scored) or _frames(roles) + roles[Role.ADVERT] > _POSSIBLE
        lead = 1 / (1 + math.exp(-odds))
        chatty = _chatter(by_sound) * (1 - lead)  # a lead may sound so
        part = Part(
            scored,
            earlier,
            is_aside or (whole and in_list),
            is_doubtful or (not whole and is_suspect),
            in_list,
            aside is Role.ANNOUNCE,
            lead,
            odds - self._odds,
            max(_chatter(roles), chatty, float(in_break > 0)),
        )
        self._odds = odds
        if whole or is_aside:
            self._doubtful = self._doubtful + len(self._unfinished) if is_doubtful else 0
            self._unfinished, self._odds = [], 0.0
            self._last_aside = Role.PREVIEW if aside is None and part.is_aside else aside
        return part

    def _is_frame(self, scored: ScoredUnit, sentence: str, roles: list[float]) -> bool:
        frames = _frames(roles)
        if not scored.ends_sentence:
            return frames > _SURE and len(sentence) >= _LEAST_PART and not scored.gist
        # People in a report give thanks and greetings too.
        if self._last_aside is None and roles[Role.FRAME] == max(roles):
            return frames > _INTERRUPTS
        return frames > (_GOES_ON if self._last_aside is Role.FRAME else _LIKELY)

    def _lead_odds(self, scored: ScoredUnit, sentence: str, roles: list[float]) -> float:
        if scored.gist:
            roles = scored.gist.roles
        elif added := ADDS.match(sentence):  # また opens a brief item as often as it goes on
            roles = self._sense.roles(sentence[added.end() :], scored.ends_sentence)
        odds = math.log((roles[Role.LEAD] + 1e-9) / (roles[Role.BODY] + roles[Role.TALK] + 1e-9))
        return max(-_LEAD_RANGE, min(_LEAD_RANGE, odds))


def _certainly(role: Role) -> list[float]:
    return [float(each is role) for each in Role]


def _frames(roles: list[float]) -> float:
    return roles[Role.FRAME] + roles[Role.ANNOUNCE] + roles[Role.PREVIEW]


def _chatter(roles: list[float]) -> float:
    return roles[Role.ADVERT] + roles[Role.TALK]


def _agreed(one: list[float], other: list[float]) -> list[float]:
    """The geometric mean of two models' chances. They seldom make the same mistake."""
    means = [math.sqrt((a + 1e-6) * (b + 1e-6)) for a, b in zip(one, other, strict=True)]
    return [mean / sum(means) for mean in means]
