"""The lists that a presenter reads out: of the programme's items, and of one story's points."""

import math
import re
from collections import deque

from radioseg_stream.japanese import phrases
from radioseg_stream.topics.scorer import ScoredUnit
from radioseg_stream.topics.sense import Role

HEADLINE = 45  # morae of an entry that has no number

_LONGEST_LIST = 120.0  # seconds
_ENTRY = 3  # sentences that a numbered entry may take
_ORDINAL = re.compile(r"第?[\d一二三四五六七八九](つ|本|件|番)[目め]")
_REMEMBERED, _REPEATED = 200, 0.5  # units; the share of its words that a recap takes from them


class Contents:
    """Follows a list of what is coming, or of what has been."""

    def __init__(self) -> None:
        self._until, self._entry_left, self._is_recap = -math.inf, 0, False
        self._told: deque[list[int]] = deque(maxlen=_REMEMBERED)  # each unit's content words

    def may_hold(self, scored: ScoredUnit) -> bool:
        return scored.unit.start < self._until

    def holds(self, sentence: list[ScoredUnit], aside: Role | None) -> bool:
        """A list ends at an announcement, or at a sentence that is too long for an entry."""
        folded, last = "".join([scored.folded for scored in sentence]), sentence[-1]
        if aside is Role.PREVIEW:
            self._until, self._entry_left = last.unit.end + _LONGEST_LIST, 0
            self._is_recap = phrases.RECAP.search(folded) is not None
            return True
        if self.may_hold(last):
            numbered = phrases.NUMBERED.match(folded) or _ORDINAL.match(sentence[0].unit.text or "")
            self._entry_left = _ENTRY if numbered else self._entry_left - 1
            if aside is None:
                goes_on = self._entry_left > 0 or len(folded) <= HEADLINE or self._recaps(sentence)
            else:
                goes_on = aside is not Role.ANNOUNCE
            if goes_on:
                return True
        self._until = -math.inf
        if aside is None:
            self._told.extend(scored.content.tolist() for scored in sentence)
        return False

    def _recaps(self, sentence: list[ScoredUnit]) -> bool:
        if not self._is_recap:
            return False
        own = {word for scored in sentence for word in scored.content.tolist()}
        told = {word for words in self._told for word in words}
        return len(own & told) > _REPEATED * len(own)


class Points:
    """After "there are three reasons", "the second is" announces no new item."""

    def __init__(self) -> None:
        self._promised = self._left = 0

    def is_one(self, folded: str) -> bool:
        if self._promised:
            return phrases.FIRST_POINT.match(folded) is not None
        return self._left > 0 and phrases.LATER_POINT.match(folded) is not None

    def hear(self, folded: str, is_aside: bool) -> None:
        if is_aside:
            self._promised = self._left = 0
        elif self.is_one(folded):
            self._promised, self._left = 0, (self._promised or self._left) - 1
        elif count := phrases.points_promised(folded):
            self._promised = count
