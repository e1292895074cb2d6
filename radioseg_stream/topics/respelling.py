"""Corrects words that a recogniser heard rightly and spelled wrongly, such as 串路 for 釧路."""

import re
from collections.abc import Sequence
from itertools import pairwise, product

from radioseg_stream.japanese.dictionary import nouns_read, readings_of, short_units
from radioseg_stream.japanese.morae import fold
from radioseg_stream.japanese.reading import Kind, Word, replaced
from radioseg_stream.topics.place_names import with_places
from radioseg_stream.topics.vocabulary import Vocabulary

_KANJI = re.compile("[一-鿿々ヶ]+")
_OFFICE = re.compile("総理|首相|大臣|長官|知事|総裁|幹事長|代表|議員|内閣|政権")
_TITLE = re.compile("さん|氏|君|選手|容疑者|被告|社長|会長|監督|教授")
_LONGEST = 6  # words
_LEAST_MORAE = {"地名": 3, "普通名詞": 4, "一般": 4}
_WELL_KNOWN = 3  # uses in the corpus
_MOST_READINGS = 200  # of one stretch


def respelled(text: str, words: Sequence[Word], vocabulary: Vocabulary, said: str = "") -> str:
    """`words` are those of the text, and `said` is what came lately before it."""
    if (placed := with_places(text, words, vocabulary, said)) != text:
        text, words = placed, vocabulary.reader.read(placed)
    return replaced(text, words, _Evidence(text, words, vocabulary, said).better)


class _Evidence:
    def __init__(self, text: str, words: Sequence[Word], vocabulary: Vocabulary, said: str) -> None:
        self._text, self._words, self._said = text, words, f"{said} {text}"
        self._usage, self._listed = vocabulary.usage, vocabulary.listed

    def better(self, first: int) -> tuple[int, str] | None:
        """The longest stretch that can be corrected is."""
        words, stop = self._words, first
        while stop < min(len(words), first + _LONGEST) and self._is_open(words[stop]):
            stop += 1
        for end in range(stop, first, -1):
            span, following = words[first:end], "".join(w.spelling for w in words[end : end + 1])
            if span[-1].kind == Kind.FUNCTION:
                continue
            if (
                found := self._compound(span, following)
                if span[1:]
                else self._name(span[0], following)
            ):
                return len(span), found
        return None

    def _is_open(self, word: Word) -> bool:
        is_kanji = _KANJI.fullmatch(word.spelling) and word.kind != Kind.NUMBER
        return bool(is_kanji) and word.spelling not in self._listed

    def _compound(self, span: Sequence[Word], following: str) -> str | None:
        """Of words that do not go together, either in the dictionary or in the corpus."""
        usage, heard = self._usage, "".join(word.spelling for word in span)
        if readings_of(heard) or all(
            usage.has_pair(a.spelling, b.spelling) for a, b in pairwise(span)
        ):
            return None
        if _TITLE.fullmatch(span[-1].spelling) or self._cuts_a_word(heard):
            return None
        if found := _nearest(heard, _nouns([fold("".join(word.reading for word in span))])):
            return found
        if _TITLE.match(following) or _OFFICE.match(following):
            return None
        # Kanji that were chosen for their sound may be read otherwise. Then the story must agree.
        each = [{w.reading, *readings_of(w.spelling)} for w in span]
        sounds = [
            fold("".join(parts))
            for parts, _ in zip(product(*each), range(_MOST_READINGS), strict=False)
        ]
        backed = [n for n in _nouns(sounds) if n in self._said]
        is_broken = any(len(w.spelling) == 1 and w.kind != Kind.SUFFIX for w in span)
        return _nearest(heard, [n for n in backed if len(n) == len(heard)]) if is_broken else None

    def _cuts_a_word(self, heard: str) -> bool:
        """As Sudachi divides the text: 中関係 is no stretch of 米中関係."""
        start = self._text.find(heard)
        edges = (start, start + len(heard))
        return any(u.start < at < u.end for u in short_units(self._text) for at in edges)

    def _name(self, word: Word, following: str) -> str | None:
        """One that the news has never had, in an office whose holder it has often named."""
        heard, usage = word.spelling, self._usage
        if len(heard) < 2 or not _OFFICE.match(following) or usage.count(heard):
            return None
        people = (e.spelling for e in nouns_read(fold(word.reading)) if e.kind == "人名")
        return _nearest(heard, [name for name in people if usage.count(name) >= _WELL_KNOWN])


def _nouns(sounds: list[str]) -> list[str]:
    found = (e for s in sounds for e in nouns_read(s) if len(s) >= _LEAST_MORAE.get(e.kind, 99))
    return list({entry.spelling for entry in found})


def _nearest(heard: str, candidates: list[str]) -> str | None:
    """The one that has the most kanji in common with what was heard, if there is just one."""
    shared = {each: len(set(each) & set(heard)) for each in candidates}
    best = [each for each in shared if shared[each] == max(shared.values()) > 0]
    return best[0] if len(best) == 1 else None
