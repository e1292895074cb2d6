"""What is kept of an open story: its words, and enough for its topic, headline and keywords."""

import math
from collections import Counter

import numpy as np

from radioseg_stream.events import StoryEvent
from radioseg_stream.japanese.reading import clean
from radioseg_stream.japanese.sentences import SENTENCE
from radioseg_stream.stories.compounds import compounds
from radioseg_stream.stories.headline import headline_of
from radioseg_stream.topics import scorer
from radioseg_stream.topics.scorer import ScoredUnit
from radioseg_stream.topics.vocabulary import Vocabulary

KEYWORDS = 6

_LEAST_LEAD, _LEAD_MORAE = 25, 300  # morae; if the first sentence is shorter, the next is kept too
_LEAD_WEIGHT = 3  # the first sentence sums the story up
_MOST_TERMS = 2000
_FIRST_USE = 0.6  # what a keyword's first use is worth, beside the logarithm of all its uses


class Summary:
    def __init__(self, vocabulary: Vocabulary, start: float) -> None:
        self._vocabulary = vocabulary
        self.start = self.end = start
        self.morae = 0
        self._said: list[str] = []
        self._tally: scorer.Tally | None = None
        self._words: Counter[int] = Counter()
        self._lead: list[ScoredUnit] = []
        self._in_lead, self._lead_morae = True, 0
        self._terms: Counter[str] = Counter()  # by reading
        self._term_facts: dict[str, tuple[str | None, float]] = {}  # spelling if heard, rarity

    def add(self, scored: ScoredUnit) -> None:
        if self._tally is None:
            self._tally = np.zeros_like(scored.tally)
        self.end = max(self.end, scored.unit.end)
        self._tally += scored.tally
        self._said.append(scored.unit.text or "")
        self.morae += len(scored.morae)
        weight = _LEAD_WEIGHT if self._in_lead else 1
        self._words.update(scored.content.tolist() * weight)
        for reading, spelling, rarity in compounds(scored, self._vocabulary):
            self._terms[reading] += weight
            self._term_facts.setdefault(reading, (spelling, rarity))
        if len(self._terms) > _MOST_TERMS:
            self._terms = Counter(dict(self._terms.most_common(_MOST_TERMS // 2)))
            self._term_facts = {term: self._term_facts[term] for term in self._terms}
        has_lead = self._lead_morae >= _LEAST_LEAD and self._lead[-1].ends_sentence
        if self._lead_morae < _LEAD_MORAE and not has_lead:
            self._lead.append(scored)
            self._lead_morae += len(scored.morae)
        self._in_lead &= not scored.ends_sentence and self.morae < _LEAD_MORAE

    def topic(self) -> str | None:
        if self._tally is None:
            return None
        tally = scorer.with_damped_repeats(self._tally, self._words, self._vocabulary)
        topics, news = scorer.judge(tally[None])
        return self._vocabulary.topics[int(topics.argmax())] if news[0] >= 0.5 else None

    def event(self, topic: str | None) -> StoryEvent:
        return StoryEvent(
            start=round(self.start, 3),
            end=round(max(self.end, self.start + 0.001), 3),
            topic=topic,
            headline=self._headline(topic),
            keywords=self._keywords(topic),
            text="".join(self._said) or None,
        )

    def _headline(self, topic: str | None) -> str:
        sentences = [""]
        for scored in self._lead:
            if sentences[-1] and sentences[-1][-1] not in "、,":
                sentences[-1] += "" if scored.unit.text and not scored.pause else "、"
            sentences[-1] += clean(scored.unit.text or "") or self._spell(
                scored.morae[:_LEAD_MORAE], topic
            )
            sentences += [""] * scored.ends_sentence
        return headline_of([each for text in sentences for each in SENTENCE.findall(text)])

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
