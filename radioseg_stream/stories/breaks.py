"""Follows a break in the news, of adverts or songs.

Some of an advert's sentences would pass for a report's. So a break begins on good evidence, and
then lasts until something sounds like news again.
"""

import math

from radioseg_stream.japanese import phrases
from radioseg_stream.topics.scorer import ScoredUnit
from radioseg_stream.topics.sense import Role

_SURE, _SUSPECT, _CLEAR = 0.9, 0.3, 0.02  # chances
_ENOUGH = 1.5  # their sum, over suspect units in a row
_LEAD = 0.3  # the chance of a lead that ends a break
_LASTS = 30.0  # seconds after its last good evidence


class Breaks:
    def __init__(self) -> None:
        self._until = -math.inf
        self._suspects: list[float] = []

    def feed(self, scored: ScoredUnit, roles: list[float]) -> int:
        """How many of the latest units are now known to be in a break."""
        advert, unit = roles[Role.ADVERT], scored.unit
        self._suspects = [*self._suspects, advert] if advert > _SUSPECT else []
        is_sure = advert > _SURE and (scored.ends_sentence or scored.gist is not None)
        if is_sure or sum(self._suspects) > _ENOUGH:
            found, self._suspects, self._until = len(self._suspects), [], unit.end + _LASTS
            return found
        reports = phrases.FLASH.search(scored.folded) and not phrases.PERSONAL.search(scored.folded)
        if (
            roles[Role.LEAD] > _LEAD
            or roles[Role.ANNOUNCE] > _SURE
            or (reports and advert < _CLEAR)
        ):
            self._until = -math.inf
        may_be_news = not scored.ends_sentence and roles[Role.LEAD] + roles[Role.BODY] > 0.5
        return int(unit.start < self._until and not may_be_news)
