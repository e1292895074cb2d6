"""Ties together the stories that report one event, from the past alone."""

import threading
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.events import StoryEvent, UnitEvent
from radioseg_stream.japanese.morae import fold
from radioseg_stream.stories import likeness
from radioseg_stream.stories.likeness import Portrait, Sentence, portrait_of, sentences_of
from radioseg_stream.topics.grams import gram_slots
from radioseg_stream.topics.vocabulary import Vocabulary

MEMORY = 3 * 86400.0  # seconds without a report, after which an event is over
MOST_THREADS = 1500  # with the next three, this bounds the cost of a story

_REPORTS = 12  # that a thread is compared by: its latest that said something new
_TELLING_WORDS, _CANDIDATES = 20, 6
_MOST_RUNS = 20_000
_HEARD = 0.62  # the share of a sentence's runs of morae that an earlier telling of it leaves
_SHORTEST = 20  # morae; a shorter sentence is too slight to make an update


@dataclass(eq=False)
class _Thread:
    last: float | None
    reports: deque[Portrait] = field(default_factory=lambda: deque(maxlen=_REPORTS))
    words: set[str] = field(default_factory=set)  # under which it can be looked up
    runs: NDArray[np.int32] = field(default_factory=lambda: np.zeros(0, np.int32))
    amounts: set[str] = field(default_factory=set)

    def has_had(self, sentence: Sentence) -> bool:
        runs = gram_slots(fold(sentence.morae))
        return sentence.amounts <= self.amounts and np.isin(runs, self.runs).sum() >= _HEARD * len(
            runs
        )


class Threads:
    """Shared by all the streams of a daemon or a replay."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._threads: OrderedDict[str, _Thread] = OrderedDict()  # the longest silent first
        self._by_word: dict[str, set[str]] = defaultdict(set)
        self.lock = threading.RLock()

    def add(self, story: StoryEvent, units: Sequence[UnitEvent]) -> StoryEvent:
        """With its thread. One that has a thread already keeps it, and is only remembered."""
        when, sentences = _when(story), sentences_of(units)
        with self.lock:
            if self.recall(story):
                return story
            portrait = portrait_of(sentences, self._vocabulary)
            if story.thread is None:
                story = self._placed(story, portrait, sentences, when)
            assert story.thread is not None
            known = story.thread in self._threads
            self._touch(story.thread, when)
            if story.relation != "repeat" or not known:
                self._learn(story.thread, portrait, sentences)
        return story

    def recall(self, story: StoryEvent) -> bool:
        """Remember a stored story without its words. True if that is enough: it was a repeat."""
        if story.thread and story.relation == "repeat" and story.thread in self._threads:
            self._touch(story.thread, _when(story))
            return True
        return False

    def has_had(self, units: Sequence[UnitEvent]) -> bool:
        """Whether what these units say may have been reported before."""
        sentences = sentences_of(units)
        with self.lock:
            threads = self._candidates(portrait_of(sentences, self._vocabulary), None)
            return not any(self._new(sentences, None)) or any(
                not self._new(sentences, self._threads[name]) for name in threads
            )

    def _new(self, sentences: Sequence[Sentence], thread: _Thread | None) -> list[Sentence]:
        return [
            s for s in sentences if len(s.morae) >= _SHORTEST and not (thread and thread.has_had(s))
        ]

    def _placed(
        self, story: StoryEvent, portrait: Portrait, sentences: list[Sentence], when: float | None
    ) -> StoryEvent:
        alike = {
            name: max(likeness.likeness(portrait, each) for each in self._threads[name].reports)
            for name in self._candidates(portrait, when)
        }
        best = max(alike, key=alike.__getitem__, default=None)
        if best is None or alike[best] < likeness.THRESHOLD:
            return replace(story, thread=story.id, relation="first")
        if not (new := self._new(sentences, self._threads[best])):
            return replace(story, thread=best, relation="repeat")
        texts = [each.text or self._vocabulary.speller.spell(each.morae, None) for each in new]
        return replace(story, thread=best, relation="update", new=texts)

    def _candidates(self, portrait: Portrait, when: float | None) -> list[str]:
        shared = Counter[str]()
        for word, weight in islice(portrait.words.items(), _TELLING_WORDS):
            for name in self._by_word.get(word, ()):
                shared[name] += round(1000 * weight)
        ranked = sorted(shared, key=lambda name: (-shared[name], name))
        lasts = ((name, self._threads[name].last) for name in ranked)
        recent = (
            name
            for name, last in lasts
            if when is None or last is None or abs(when - last) < MEMORY
        )
        return list(islice(recent, _CANDIDATES))

    def _touch(self, name: str, when: float | None) -> None:
        self._threads.setdefault(name, _Thread(when)).last = when
        self._threads.move_to_end(name)
        if len(self._threads) > MOST_THREADS:
            oldest = next(iter(self._threads))
            self._file(oldest, set())
            del self._threads[oldest]

    def _learn(self, name: str, portrait: Portrait, sentences: list[Sentence]) -> None:
        thread = self._threads[name]
        thread.reports.append(portrait)
        self._file(
            name, {w for report in thread.reports for w in islice(report.words, 2 * _TELLING_WORDS)}
        )
        runs = gram_slots(fold("".join(sentence.morae for sentence in sentences))).astype(np.int32)
        thread.runs = np.append(thread.runs, np.setdiff1d(runs, thread.runs))[-_MOST_RUNS:]
        if len(thread.amounts) < _MOST_RUNS:
            thread.amounts.update(*(sentence.amounts for sentence in sentences))

    def _file(self, name: str, words: set[str]) -> None:
        thread = self._threads[name]
        for word in thread.words - words:
            self._by_word[word].discard(name)
            if not self._by_word[word]:
                del self._by_word[word]
        for word in words - thread.words:
            self._by_word[word].add(name)
        thread.words = words


def _when(story: StoryEvent) -> float | None:
    return datetime.fromisoformat(story.aired).timestamp() if story.aired else None
