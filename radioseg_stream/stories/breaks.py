"""Follows a break in the news, of adverts or songs.

Some of an advert's sentences would pass for a report's. So a break begins on good evidence, and
then lasts until something sounds like news again.
"""

import math
import re

from radioseg_stream.japanese import phrases
from radioseg_stream.japanese.sentences import lacks_verb
from radioseg_stream.topics.scorer import ScoredUnit
from radioseg_stream.topics.sense import Role

_SURE, _SUSPECT, _CLEAR = 0.9, 0.3, 0.02  # chances
_ENOUGH = 1.5  # their sum, over suspect units in a row
_LEAD = 0.3  # the chance of a lead that ends a break; a slogan's must be sure
_SLOGAN = re.compile("[^ぁ-ゖ、]、?$|[うくすたなる]、?$")  # a report's clause joins on to the next
_LASTS = 30.0  # seconds after its last good evidence


class Breaks:
    def __init__(self) -> None:
        self._until = -math.inf
        self._suspects: list[float] = []

    def is_on(self, scored: ScoredUnit) -> bool:
        return scored.unit.start < self._until

    def feed(self, scored: ScoredUnit, roles: list[float], by_sound: list[float]) -> int:
        """How many of the latest units are now known to be in a break."""
        # The encoder takes some soundbites for lyrics. The light model is sure that they are not.
        doubt = max(by_sound[Role.ADVERT] / _CLEAR, (1 - by_sound[Role.BODY]) / _SUSPECT)
        advert, unit = roles[Role.ADVERT] * min(1, doubt), scored.unit
        self._suspects = [*self._suspects, advert] if advert > _SUSPECT else []
        is_sure = advert > _SURE and (scored.ends_sentence or scored.gist is not None)
        if is_sure or sum(self._suspects) > _ENOUGH:
            found, self._suspects, self._until = len(self._suspects), [], unit.end + _LASTS
            return found
        reports = phrases.FLASH.search(scored.folded) and not phrases.PERSONAL.search(scored.folded)
        text = unit.text or ""
        is_slogan = lacks_verb(text) if scored.ends_sentence else _SLOGAN.search(text)
        if (
            roles[Role.LEAD] > (_SURE if is_slogan else _LEAD)
            or roles[Role.ANNOUNCE] > _SURE
            or (reports and advert < _CLEAR)
        ):
            self._until = -math.inf
        goes_on = not scored.ends_sentence and not is_slogan
        return int(
            self.is_on(scored) and not (goes_on and roles[Role.LEAD] + roles[Role.BODY] > 0.5)
        )
