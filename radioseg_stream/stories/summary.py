"""What is kept of an open piece: its words, and enough for its topic, headline and keywords."""

import math
from collections import Counter
from typing import cast

import numpy as np

from radioseg_stream.events import SegmentEvent, SegmentKind, StoryEvent
from radioseg_stream.japanese.places import is_set_abroad
from radioseg_stream.japanese.reading import clean
from radioseg_stream.japanese.sentences import SENTENCE
from radioseg_stream.stories.compounds import compounds
from radioseg_stream.stories.headline import headline_of
from radioseg_stream.stories.leads import CHOICES, FULL_LEAD, Opening
from radioseg_stream.topics import scorer
from radioseg_stream.topics.scorer import ScoredUnit
from radioseg_stream.topics.sense import Role
from radioseg_stream.topics.vocabulary import Vocabulary

KEYWORDS = 6

_LEAD_MORAE = 300  # morae of a sentence that can give the headline
_AT_HOME, _ABROAD = ("ACC", "WEA"), "INT"  # the same crime or storm has another topic abroad
_OPENINGS = CHOICES + 1  # sentences, of which some may be no choice
_LEAD_WEIGHT = 3  # the first sentence sums the story up
_READ = 40  # units that are read for a headline
_MOST_TERMS = 2000
_FIRST_USE = 0.6  # what a keyword's first use is worth, beside the logarithm of all its uses


class Summary:
    def __init__(self, vocabulary: Vocabulary, start: float) -> None:
        self._vocabulary = vocabulary
        self.start = self.end = start
        self.morae = 0
        self._said: list[str] = []
        self._sure: list[str] = []  # of that, as far as a headline reads
        self._tally: scorer.Tally | None = None
        self._words: Counter[int] = Counter()
        self._opening: list[list[ScoredUnit]] = [[]]  # by sentence
        self._terms: Counter[str] = Counter()  # by reading
        self._term_facts: dict[str, tuple[str | None, float]] = {}  # spelling if heard, rarity

    def add(self, scored: ScoredUnit) -> None:
        if self._tally is None:
            self._tally = np.zeros_like(scored.tally)
        self.end = max(self.end, scored.unit.end)
        self._tally += scored.tally
        self._said.append(scored.unit.text or "")
        if len(self._sure) < _READ:
            self._sure.append(scored.sure)
        self.morae += len(scored.morae)
        weight = _LEAD_WEIGHT if len(self._opening) == 1 else 1
        self._words.update(scored.content.tolist() * weight)
        for reading, spelling, rarity in compounds(scored, self._vocabulary):
            self._terms[reading] += weight
            self._term_facts.setdefault(reading, (spelling, rarity))
        if len(self._terms) > _MOST_TERMS:
            self._terms = Counter(dict(self._terms.most_common(_MOST_TERMS // 2)))
            self._term_facts = {term: self._term_facts[term] for term in self._terms}
        if len(self._opening) <= _OPENINGS:
            self._opening[-1].append(scored)
            if scored.ends_sentence or _morae(self._opening[-1]) >= _LEAD_MORAE:
                self._opening.append([])

    def topic(self) -> str | None:
        if self._tally is None:
            return None
        lead = np.add.reduce([scored.tally for scored in self._opening[0]])
        tally = scorer.of_story(self._tally, lead, self._words, self._vocabulary)
        topics = self._vocabulary.topics
        topic = topics[int(scorer.judge(tally[None]).argmax())]
        said = clean("".join([scored.unit.text or "" for scored in self._opening[0]]))
        is_moved = topic in _AT_HOME and _ABROAD in topics and is_set_abroad(said[:_LEAD_MORAE])
        return _ABROAD if is_moved else topic

    def event(self, topic: str | None) -> StoryEvent:
        keywords = self._keywords(topic)
        return StoryEvent(
            start=round(self.start, 3),
            end=round(max(self.end, self.start + 0.001), 3),
            topic=topic,
            headline=self._headline(topic, keywords),
            keywords=keywords,
            text="".join(self._said) or None,
        )

    def segment(self, kind: str) -> SegmentEvent:
        return SegmentEvent(
            start=round(self.start, 3),
            end=round(max(self.end, self.start + 0.001), 3),
            kind=cast(SegmentKind, kind),
            keywords=self._keywords(None),
            text="".join(self._said) or None,
        )

    def _headline(self, topic: str | None, keywords: list[str]) -> str:
        is_full = _morae(self._opening[0]) >= FULL_LEAD
        openings = [
            Opening(sentence, float(units[-1].roles[[Role.LEAD, Role.FLASH]].sum()))
            for units in self._opening[: 1 if is_full else _OPENINGS]
            for sentence in SENTENCE.findall(self._written(units, topic))
        ]
        if not (said := clean("".join(self._said[:_READ]))):
            return headline_of(openings, ["、".join(keywords)])
        return headline_of(openings, SENTENCE.findall(said)[len(openings) :], "".join(self._sure))

    def _written(self, sentence: list[ScoredUnit], topic: str | None) -> str:
        text = ""
        for scored in sentence:
            if text and text[-1] not in "、," and (scored.pause or not scored.unit.text):
                text += "、"
            text += clean(scored.unit.text or "") or self._spell(scored.morae[:_LEAD_MORAE], topic)
        return text

    def _keywords(self, topic: str | None) -> list[str]:
        def worth(term: str) -> float:
            return (_FIRST_USE + math.log(self._terms[term])) * self._term_facts[term][1]

        chosen: list[str] = []
        for term in sorted(self._terms, key=worth, reverse=True):
            if len(chosen) < KEYWORDS and not any(term in t or t in term for t in chosen):
                chosen.append(term)
        return [self._term_facts[term][0] or self._spell(term, topic) for term in chosen]

    def _spell(self, morae: str, topic: str | None) -> str:
        return self._vocabulary.speller.spell(morae, topic)


def _morae(units: list[ScoredUnit]) -> int:
    return sum([len(scored.morae) for scored in units])
