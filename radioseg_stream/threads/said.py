"""What the reports of an event have said, and which sentences of another are news.

In doubt a sentence is news: a false update costs a glance, and a false repeat can cost a life.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from radioseg_stream.events import UnitEvent
from radioseg_stream.japanese.morae import fold, from_phonemes, is_kana
from radioseg_stream.japanese.phrases import SENTENCE_END
from radioseg_stream.japanese.reading import Kind, Word, usual_kanji
from radioseg_stream.japanese.sameness import Wording, shared_run, wording_of, wording_of_morae
from radioseg_stream.japanese.sentences import SENTENCE, has_stop
from radioseg_stream.topics.vocabulary import Vocabulary

_LONGEST_SENTENCE = 200  # morae
_PIECE = re.compile(".{1,300}", re.DOTALL)  # characters that are compared at a time
_MOST_SENTENCES = 300  # of a thread: its latest
_LONGEST_RUN = 4  # sentences that may be one with stops in the wrong places
_VERSION = 70  # per cent of their morae that two versions of a sentence have in common


class Sentence(NamedTuple):
    text: str
    words: list[Word]  # of the text
    pieces: tuple[str, ...]  # without text: the morae of each of its units
    wording: Wording
    start: float
    end: float
    is_whole: bool
    is_heard: bool  # whether its spelling is a recogniser's guess

    @property
    def names(self) -> set[str]:
        """Those that a person has written in kanji, and that are not their homophones."""
        names = (w.spelling for w in self.words if w.kind == Kind.NAME and not self.is_heard)
        return {usual_kanji(name) for name in names if not is_kana(name)}

    def written(self, vocabulary: Vocabulary) -> str:
        return self.text or vocabulary.speller.spell("".join(self.pieces), None)


def ends_sentence(unit: UnitEvent) -> bool:
    tail = from_phonemes(unit.phonemes.rsplit(maxsplit=16)[-16:])
    return has_stop(unit.text or "") or SENTENCE_END.search(fold(tail)) is not None


def sentences_of(units: Sequence[UnitEvent], vocabulary: Vocabulary) -> list[Sentence]:
    sentences, held, pieces = [], list[UnitEvent](), tuple[str, ...]()
    for unit, following in zip(units, [*units[1:], None], strict=False):
        held.append(unit)
        pieces += (from_phonemes(unit.phonemes.split()),)
        is_whole = ends_sentence(unit)
        is_cut = following is None or bool(following.text) != bool(unit.text)
        if not (is_whole or is_cut or sum(map(len, pieces)) > _LONGEST_SENTENCE):
            continue
        span, text = (
            (held[0].start, unit.end, is_whole, bool(unit.recogniser)),
            "".join(u.text or "" for u in held),
        )
        for part in (p for each in SENTENCE.findall(text) for p in _PIECE.findall(each)):
            words = vocabulary.reader.read(part)
            sentences.append(Sentence(part, words, (), wording_of(words), *span))
        if not text:
            sentences.append(Sentence("", [], pieces, wording_of_morae("".join(pieces)), *span))
        held, pieces = [], ()
    return [each for each in sentences if not each.wording.is_idle]


@dataclass(slots=True, eq=False)
class _Told:
    sentence: Sentence
    stations: set[str]  # that have said it, and no other version of it since
    is_outdated: bool = False  # whether any has said another version since
    next: "_Told | None" = None  # the sentence that last followed it

    @property
    def wording(self) -> Wording:
        return self.sentence.wording

    def run(self) -> list["_Told"]:
        run = [self]
        while run[-1].next and len(run) < _LONGEST_RUN:
            run.append(run[-1].next)
        return run


class Said:
    """The sentences of one thread."""

    def __init__(self) -> None:
        self._told: list[_Told] = []
        self.sentences: tuple[Sentence, ...] = ()

    def is_known_to(self, stations: Collection[str]) -> bool:
        return not stations or any(not told.stations.isdisjoint(stations) for told in self._told)

    def news_in(
        self, sentences: Sequence[Sentence], station: str, among: Collection[str], is_over: bool
    ) -> list[Sentence]:
        found = self._matches(sentences, station, among, is_over)
        return [sentence for ours, theirs in found if not theirs for sentence in ours]

    def learn(self, sentences: Sequence[Sentence], station: str) -> list[Sentence]:
        """Returns those of a whole story that were news."""
        new, story = list[Sentence](), list[_Told]()
        for ours, theirs in list(self._matches(sentences, station, (), True)):
            new += [] if theirs else ours
            story += theirs or [_Told(ours[0], set())]
        for told, following in zip(story, [*story[1:], None], strict=False):
            told.stations.add(station)
            told.next = following
        others, changed = [told for told in self._told if told not in story], new[-_MOST_SENTENCES:]
        for told in others:
            # A warning that is lifted and issued again is news again.
            if any(_is_version(told.wording, each.wording) for each in changed):
                told.is_outdated = True
                told.stations.discard(station)
        self._told = [*others, *dict.fromkeys(story)]
        for told in self._told[:-_MOST_SENTENCES]:
            told.next = None
        del self._told[:-_MOST_SENTENCES]
        self.sentences = tuple(told.sentence for told in self._told)
        return new

    def _matches(
        self, sentences: Sequence[Sentence], station: str, among: Collection[str], is_over: bool
    ) -> Iterator[tuple[Sequence[Sentence], list[_Told]]]:
        """Each run of sentences with the earlier ones that say the same; none, if it is news."""
        standing = {
            told: told.run()
            for told in reversed(self._told)
            if (station in told.stations or not told.is_outdated)
            and (not among or not told.stations.isdisjoint(among))
        }
        at, expected = 0, None
        while at < len(sentences):
            ours = [each.wording for each in sentences[at : at + _LONGEST_RUN]]
            goes_on = not (is_over or sentences[-1].is_whole or at + len(ours) < len(sentences))
            count, theirs = 1, []
            for told in (expected, *standing) if expected and expected in standing else standing:
                run = standing[told]
                if counts := shared_run(ours, [each.wording for each in run], goes_on):
                    own, other = sentences[at].names, told.sentence.names
                    if own <= other or other <= own:
                        count, theirs = counts[0], run[: counts[1]]
                        break
            # Figures that are sentences of their own may have changed places.
            if theirs and expected and expected is not theirs[0] and not theirs[0].is_outdated:
                theirs = [] if _is_version(expected.wording, ours[0]) else theirs
            count = count if theirs and all(each in standing for each in theirs) else 0
            yield sentences[at : at + (count or 1)], theirs if count else []
            at, expected = at + (count or 1), theirs[-1].next if count else None


def _is_version(one: Wording, other: Wording) -> bool:
    return bool(ratio(one.sound, other.sound, score_cutoff=_VERSION))
