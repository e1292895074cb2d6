"""Finds a word in a passage, by its spelling or its sound, and never in the middle of another."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from radioseg_stream.japanese.layout import NUMBER_MARK, Layer, layers
from radioseg_stream.japanese.morae import fold, from_kana
from radioseg_stream.japanese.reading import Kind, Word, usual_kanji

Match = Literal["spelling", "sound"]

_KEY = 6  # characters or morae

_KANJI = re.compile(r"[一-鿿々]")
_KANJI_ONLY = re.compile(r"[一-鿿]*")
_HIRAGANA = re.compile(r"[ぁ-ゖー]+")
_KATAKANA = re.compile(r"[ァ-ヶ]{2}")
_KANA = re.compile(r"[ぁ-ゖァ-ヶー]+")
_LONGEST_SKIP = 40  # characters that a number in digits may take, between two other words
_SHORTEST_RESPELLING = 3  # morae; shorter words that sound alike are too often different words
_LONGEST_SOUND = 24  # words


class Hit(NamedTuple):
    start: int  # in the passage's text
    end: int
    match: Match


@dataclass(frozen=True)
class Term:
    """A word, as a passage's two layers have it, and its folded reading. Any may be empty."""

    spelling: str
    normal: str = ""
    reading: str = ""

    @property
    def is_sound(self) -> bool:
        """Whether it is in hiragana, and so stands for any word that is read so."""
        return _HIRAGANA.fullmatch(self.spelling) is not None

    def keys(self) -> set[str]:
        """A passage that holds it has one of these among its own."""
        keys = {self.spelling[:_KEY], self.normal[:_KEY]} - {""}
        if self.reading:
            keys.add(f"~{self.reading[:_KEY]}")
            keys.update([] if _KANJI_ONLY.fullmatch(self.spelling) else [f"={self.reading}"])
        return keys

    def signs(self) -> set[str]:
        """Likewise in its `forms`, where a first mora may have lengthened the word before."""
        vowels = from_kana("アエオ") if self.reading else ""
        return {self.spelling, self.normal, *(fold(v + self.reading)[1:] for v in vowels)} - {""}


class Passage:
    """A cleaned text with its words. `heard` says that it was written down from its sound."""

    def __init__(self, text: str, words: Sequence[Word], heard: bool) -> None:
        self.text, self.words, self.heard = text, words, heard

    @cached_property
    def layers(self) -> tuple[Layer, Layer]:
        """As spelled, with one form for each kanji, letter and number; and in normal forms."""
        words = (
            (start, end, w.kind >= Kind.NOUN and self.text[start : start + 1] == w.spelling[0])
            for w, start, end in self._places
        )
        return layers(self.text, words)

    @cached_property
    def morae(self) -> str:
        return fold("".join([word.reading for word in self.words]))

    @cached_property
    def forms(self) -> str:
        return "\t".join(dict.fromkeys([*(layer.text for layer in self.layers), self.morae]))

    def find(self, term: Term) -> list[Hit]:
        hits: dict[int, Hit] = {}
        for layer, form in zip(self.layers, (term.spelling, term.normal), strict=True):
            for start, end in layer.find(form):
                hits.setdefault(start, Hit(start, end, "spelling"))
        # A word's first mora may have been folded into the word before it.
        for hit in self._sounding(term) if term.reading and term.reading[1:] in self.morae else ():
            hits.setdefault(hit.start, hit)
        return sorted(hits.values())

    def keys(self) -> set[str]:
        """Every term that can be found here, or its beginning. ~ and = mark a sound.

        Those with = were written in kanji, and so are no match for a term that is all kanji too.
        """
        keys = set[str]()
        for layer in self.layers:
            text, edges = layer.text, layer.edges
            for at, start in enumerate(edges[:-1], 1):
                keys.update([text[start : min(end, start + _KEY)] for end in edges[at : at + _KEY]])
        words = [word for word, _, _ in self._placed]
        for first in range(len(words)):
            sound, is_strict = "", not self.heard
            for word in words[first : first + _LONGEST_SOUND]:
                sound = fold(sound + word.reading)
                if len(sound) >= _KEY:
                    keys.add(f"~{sound[:_KEY]}")
                    break
                is_strict = is_strict and bool(_KANJI_ONLY.fullmatch(word.spelling))
                keys.add(f"={sound}" if is_strict else f"~{sound}")
        return keys

    @cached_property
    def _places(self) -> list[tuple[Word, int, int]]:
        """Each word, with its place in the text. Digits that run together are one word."""
        text, places, at = usual_kanji(self.text), list[tuple[Word, int, int]](), 0
        for word in self.words:
            spelling = usual_kanji(word.spelling)
            pending = places and places[-1][2] < 0  # Open JTalk respells numbers
            if (
                word.kind == Kind.NUMBER
                or (found := text.find(spelling, at, at + _LONGEST_SKIP + len(spelling))) < 0
            ):
                if pending:
                    last, _, _ = places.pop()
                    word = Word(
                        last.spelling + word.spelling, last.reading + word.reading, last.kind
                    )
                places.append((word, at, -1))
                continue
            if pending:
                places[-1] = (places[-1][0], at, found)
            at = found + len(spelling)
            places.append((word, found, at))
        return [(word, start, len(text) if end < 0 else end) for word, start, end in places]

    @cached_property
    def _placed(self) -> list[tuple[Word, int, int]]:
        return [place for place in self._places if place[0].reading]

    def _sounding(self, term: Term) -> Iterator[Hit]:
        words, numbers = self._placed, NUMBER_MARK.findall(term.spelling)
        for first, (_, start, _) in enumerate(words):
            sound, parts = "", list[Word]()
            for word, _, end in words[first : first + _LONGEST_SOUND]:
                sound, parts = fold(sound + word.reading), [*parts, word]
                if not term.reading.startswith(sound):
                    break
                if sound == term.reading and (match := self._verdict(term, parts, bool(numbers))):
                    touched = (
                        s.form for s in self.layers[0].spans if s.start < end and s.end > start
                    )
                    if not numbers or NUMBER_MARK.findall("".join(touched)) in ([], numbers):
                        yield Hit(start, end, match)  # and not the 5% of 2.5%

    def _verdict(self, term: Term, parts: list[Word], has_number: bool) -> Match | None:
        # Particles and numbers that happen to add up to the sound are not the word.
        for part in parts:
            is_grammar = part.kind == Kind.FUNCTION and len(_KANJI.findall(part.spelling)) < 2
            if is_grammar and part.spelling not in term.spelling:
                return None
            if part.kind == Kind.NUMBER and not has_number and not _KANA.fullmatch(term.spelling):
                return None
        written = "".join(part.spelling for part in parts)
        ours, theirs = (set(_KANJI.findall(usual_kanji(each))) for each in (term.spelling, written))
        in_kana = _HIRAGANA.fullmatch(written) or (theirs and (ours <= theirs or theirs <= ours))
        in_kana = in_kana and not _KATAKANA.search(term.spelling)
        if ours and in_kana and len(term.reading) >= _SHORTEST_RESPELLING:  # 子供 and 子ども
            return "spelling"
        return "sound" if self.heard or term.is_sound else None
