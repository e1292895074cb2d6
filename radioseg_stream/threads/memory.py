"""Ties together the stories that report one event, from the past alone."""

import threading
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from radioseg_stream.events import StoryEvent, UnitEvent
from radioseg_stream.japanese.sameness import wording_of
from radioseg_stream.threads import likeness
from radioseg_stream.threads.likeness import Portrait, portrait_of
from radioseg_stream.threads.said import Said, Sentence, sentences_of
from radioseg_stream.topics.vocabulary import Vocabulary

MEMORY = 3 * 86400.0  # seconds without a report, after which an event is over
MOST_THREADS = 1500  # with the next two, this bounds the cost of a story

_REPORTS = 12  # that a thread is compared by: its latest that said something new
_TELLING_WORDS, _CANDIDATES = 20, 6
_EARLY_CANDIDATES = 30  # for a story that has said too little to be placed
_OF_A_FRAGMENT = 0.6  # the share of the usual likeness that is asked of it
_REPORTED = 20  # sentences that serve as evidence of spellings


class News(NamedTuple):
    new: list[Sentence]
    earlier: tuple[Sentence, ...]  # of the reports that it updates, if any


@dataclass(eq=False)
class _Thread:
    last: float | None  # None while no report has had an air time
    reports: deque[Portrait] = field(default_factory=lambda: deque(maxlen=_REPORTS))
    words: set[str] = field(default_factory=set)  # under which it can be looked up
    said: Said = field(default_factory=Said)


class Threads:
    """Shared by all the streams of a daemon or a replay."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._threads: OrderedDict[str, _Thread] = OrderedDict()  # the longest silent first
        self._by_word: dict[str, set[str]] = defaultdict(set)
        self.lock = threading.RLock()

    def add(self, story: StoryEvent, units: Sequence[UnitEvent], station: str = "") -> StoryEvent:
        """With its thread. One that has a thread already keeps it, and is only remembered."""
        when, sentences = _when(story.aired), sentences_of(units, self._vocabulary)
        portrait = portrait_of(sentences, self._vocabulary)
        with self.lock:
            name = story.thread or self._nearest(portrait, when) or story.id
            is_first = name not in self._threads
            self._touch(name, when)
            new = self._threads[name].said.learn(sentences, station or story.station)
            if new or is_first:
                self._learn(name, portrait)
        if story.thread or is_first:
            return story if story.thread else replace(story, thread=name, relation="first")
        texts = [each.written(self._vocabulary) for each in new]
        return replace(
            story, thread=name, relation="update" if new else "repeat", new=texts or None
        )

    def recall(self, story: StoryEvent) -> bool:
        """Remember a stored story without its words. True if that is enough: it was a repeat."""
        if story.thread and story.relation == "repeat" and story.thread in self._threads:
            self._touch(story.thread, _when(story.aired))
            return True
        return False

    def news_in(
        self,
        units: Sequence[UnitEvent],
        aired: str | None,
        station: str,
        among: Collection[str],
        is_over: bool,
    ) -> News:
        """What a story on air has said that is new.

        Only what the stations `among` have said is old, unless that is empty.
        """
        when, sentences = _when(aired), sentences_of(units, self._vocabulary)
        portrait = portrait_of(sentences, self._vocabulary)
        with self.lock:
            nearest = self._nearest(portrait, when)
            names = [nearest] if nearest else self._candidates(portrait, when, _EARLY_CANDIDATES)
            new = min(
                (
                    self._threads[name].said.news_in(sentences, station, among, is_over)
                    for name in (names if nearest or not is_over else ())
                ),
                key=len,
                default=sentences,
            )
            said = self._threads[nearest].said if nearest else None
            return News(new, said.sentences if said and said.is_known_to(among) else ())

    def reported(self, text: str, aired: str | None) -> str:
        """The latest words of the thread that a few sentences seem to belong to, if any."""
        words = self._vocabulary.reader.read(text)
        whole = Sentence(text, words, (), wording_of(words), 0, 0, is_whole=True, is_heard=True)
        portrait = portrait_of([whole], self._vocabulary)
        with self.lock:
            name = self._nearest(portrait, _when(aired), _OF_A_FRAGMENT * likeness.THRESHOLD)
            latest = self._threads[name].said.sentences[-_REPORTED:] if name else ()
        return "".join([each.text for each in latest])

    def _nearest(
        self, portrait: Portrait, when: float | None, least: float | None = None
    ) -> str | None:
        alike = {
            name: max(likeness.likeness(portrait, each) for each in self._threads[name].reports)
            for name in self._candidates(portrait, when, _CANDIDATES)
        }
        best = max(alike, key=alike.__getitem__, default=None)
        return best if best and alike[best] >= (least or likeness.THRESHOLD) else None

    def _candidates(self, portrait: Portrait, when: float | None, count: int) -> list[str]:
        """A story with an air time does not follow those that have none."""
        shared = Counter[str]()
        for word, weight in islice(portrait.words.items(), _TELLING_WORDS):
            for name in self._by_word.get(word, ()):
                shared[name] += round(1000 * weight)
        ranked = sorted(shared, key=lambda name: (-shared[name], name))
        lasts = ((name, self._threads[name].last) for name in ranked)
        recent = (
            name
            for name, last in lasts
            if when is None or (last is not None and abs(when - last) < MEMORY)
        )
        return list(islice(recent, count))

    def _touch(self, name: str, when: float | None) -> None:
        thread = self._threads.setdefault(name, _Thread(when))
        thread.last = thread.last if when is None else when
        self._threads.move_to_end(name)
        if len(self._threads) > MOST_THREADS:
            oldest = next(iter(self._threads))
            self._file(oldest, set())
            del self._threads[oldest]

    def _learn(self, name: str, portrait: Portrait) -> None:
        thread = self._threads[name]
        thread.reports.append(portrait)
        self._file(
            name, {w for report in thread.reports for w in islice(report.words, 2 * _TELLING_WORDS)}
        )

    def _file(self, name: str, words: set[str]) -> None:
        thread = self._threads[name]
        for word in thread.words - words:
            self._by_word[word].discard(name)
            if not self._by_word[word]:
                del self._by_word[word]
        for word in words - thread.words:
            self._by_word[word].add(name)
        thread.words = words


def _when(aired: str | None) -> float | None:
    return datetime.fromisoformat(aired).timestamp() if aired else None
