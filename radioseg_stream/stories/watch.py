"""Finds the words of a watch list by their sound, on word boundaries only."""

import re

from radioseg_stream.formats.word_lists import UserWord
from radioseg_stream.japanese.morae import fold
from radioseg_stream.japanese.reading import Kind, Word, clean
from radioseg_stream.topics.lexicon import UNKNOWN
from radioseg_stream.topics.scorer import ScoredUnit
from radioseg_stream.topics.vocabulary import Vocabulary

_SLACK = 0.6  # nats by which a second parse of the same morae may be less likely
_KANJI = re.compile(r"[一-鿿々]{2,}")


class WatchList:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._words, self._vocabulary = vocabulary.watched, vocabulary

    def find(self, scored: ScoredUnit) -> list[str]:
        """The watched words that a unit holds."""
        text = clean(scored.unit.text or "") if self._words else ""
        likely = [w for w in self._words if w.reading[1:] in scored.folded or w.spelling in text]
        if not likely:
            return []
        vocabulary = self._vocabulary
        heard = [word for word in scored.written if word.reading] or [
            Word(vocabulary.spellings[word], scored.morae[start:end], Kind(vocabulary.kinds[word]))
            if word != UNKNOWN
            else Word("?", scored.morae[start:end], Kind.NAME)
            for start, end, word in scored.spans
        ]
        # Morae can often be parsed in two ways: 京都を sounds just like 教頭.
        nearly = () if scored.written else vocabulary.lexicon.plausible(scored.morae, _SLACK)
        also_heard = {word for _, _, word in nearly}
        return [
            word.spelling
            for word in likely
            if vocabulary.lexicon.number(word.reading) in also_heard
            or any(
                _starts_with(heard[at : at + len(word.reading)], word) for at in range(len(heard))
            )
        ]


def _starts_with(heard: list[Word], watched: UserWord) -> bool:
    first, spelling = heard[0], watched.spelling
    # 地震 is a whole part of the compound 大地震. In a name it is not: 京都 in 東京都.
    at_edge = first.spelling.startswith(spelling) or first.spelling.endswith(spelling)
    if at_edge and first.kind == Kind.NOUN and _KANJI.fullmatch(spelling):
        return True
    sound = written = ""
    for count, word in enumerate(heard, 1):
        sound, written = sound + word.reading, written + word.spelling
        if written == spelling:
            return True
        if fold(sound) == watched.reading:
            # Particles and endings that happen to add up to the sound are not the word.
            grammar = [part.spelling for part in heard[:count] if part.kind <= Kind.NUMBER]
            return all(part in spelling for part in grammar)
    return False
