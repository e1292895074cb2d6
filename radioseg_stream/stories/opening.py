"""Whether speech may open a story while none is open. Out of the blue it must be plainly news."""

import math
from collections import deque
from collections.abc import Sequence

from radioseg_stream.japanese import phrases
from radioseg_stream.stories.programme import Part

_SAME_PROGRAMME = 90.0  # seconds
_SHORTEST_STORY = 16  # morae

_SURE_NEWS, _STRAY_CHATTER = 0.75, 0.15  # the chance of news less the share of talk; that share
_PLAIN_NEWS, _NO_CHATTER = 0.98, 0.1  # such a sentence is a story if it ends as a flash does
_LONG_STRETCH = 110  # morae to be heard first, unless it starts the way a story does
_MOSTLY_TALK = 0.5  # within a programme; half as much is too much if no lead has been heard
_MOST_UNITS = 100


class Opening:
    def __init__(self) -> None:
        self._lately: deque[Part] = deque(maxlen=_MOST_UNITS)  # since the last news
        self._news_heard = -math.inf

    def news_heard(self, time: float) -> None:
        """A story has ended, or the presenter has spoken between stories."""
        self._news_heard = time
        while self._lately and self._lately[0].scored.unit.end <= time:
            self._lately.popleft()

    def hear(self, part: Part) -> None:
        self._lately.append(part)
        while part.scored.unit.start - self._lately[0].scored.unit.end > _SAME_PROGRAMME:
            self._lately.popleft()

    def is_news(self, stretch: Sequence[Part], news: float, is_announced: bool) -> bool:
        """`news` is the chance that its words are those of news."""
        last, morae = stretch[-1].scored, sum(len(part.scored.morae) for part in stretch)
        goes_on = last.unit.end - self._news_heard < _SAME_PROGRAMME
        has_lead = sum(part.leads for part in stretch) > 0
        if goes_on and (
            is_announced or _talk(self._lately) < _MOSTLY_TALK / (1 if has_lead else 2)
        ):
            return morae >= _SHORTEST_STORY
        # A slogan ends in a noun or a plain present.
        reports = last.ends_sentence and phrases.REPORTS.search(last.folded)
        if not reports or morae < _SHORTEST_STORY:
            return False
        talk = _talk(stretch)
        if news >= _PLAIN_NEWS and phrases.FLASH.search(last.folded) and talk < _NO_CHATTER:
            return True
        if not has_lead:
            if morae < _LONG_STRETCH:
                return False
            # The middle of a report is like that of an essay, but for what is said around it.
            talk = max(talk, _talk(self._lately))
        return talk < _STRAY_CHATTER and news - talk >= _SURE_NEWS


def _talk(parts: Sequence[Part]) -> float:
    """The share that is talk, advertising or personal opinion."""
    talk = sum(
        len(part.scored.morae)
        * (1 if phrases.PERSONAL.search(part.scored.folded) else part.chatter)
        for part in parts
    )
    return talk / max(1, sum(len(part.scored.morae) for part in parts))
