"""Finds a word in a passage, by its spelling or its sound, and never in the middle of another."""

import re
import zlib
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from radioseg_stream.japanese.morae import fold, from_kana
from radioseg_stream.japanese.numbers import NUMBER, value_of
from radioseg_stream.japanese.reading import Kind, Word, usual_kanji

Match = Literal["spelling", "sound"]

_KEY = 6  # characters or morae

_KANJI = re.compile(r"[一-鿿々]")
_COMPOUND = re.compile(r"[一-鿿々]{2,}")
_HIRAGANA = re.compile(r"[ぁ-ゖー]+")
_KANJI_ONLY = re.compile(r"[一-鿿]*")
_KANA = re.compile(r"[ぁ-ゖァ-ヶー]+")
_ONE_FORM = str.maketrans("ヶヵABCDEFGHIJKLMNOPQRSTUVWXYZ", "ケカabcdefghijklmnopqrstuvwxyz")
_IGNORED = re.compile(r"[\s・=]")  # between the parts of a name
# A number is compared as one private character, so that 5 is never found in 15.
_SMALL_NUMBERS, _OTHER_NUMBERS, _PLANE = 0xF0000, 0x100000, 0xFFFE
_LONGEST_SKIP = 40  # characters that a number in digits may take, between two other words
_SHORTEST_RESPELLING = 3  # morae; shorter words that sound alike are too often different words
_LONGEST_SOUND = 24  # words


class Hit(NamedTuple):
    start: int  # in the passage's text
    end: int
    match: Match


@dataclass(frozen=True)
class Term:
    """A word, as `Passage.plain` has it, and its folded reading if that counts."""

    spelling: str
    reading: str = ""

    @property
    def is_sound(self) -> bool:
        """Whether it is in hiragana, and so stands for any word that is read so."""
        return _HIRAGANA.fullmatch(self.spelling) is not None

    def keys(self) -> list[str]:
        """A passage that holds it has one of these among its own."""
        keys = [self.spelling[:_KEY]]
        if self.reading:
            keys.append(f"~{self.reading[:_KEY]}")
            keys += [] if _KANJI_ONLY.fullmatch(self.spelling) else [f"={self.reading}"]
        return keys

    def signs(self) -> set[str]:
        """Likewise in its plain text or morae, where a first mora may lengthen the word before."""
        vowels = from_kana("アエオ") if self.reading else ""
        return {self.spelling, *(fold(vowel + self.reading)[1:] for vowel in vowels)}


class Passage:
    """A cleaned text with its words. `heard` says that it was written down from its sound."""

    def __init__(self, text: str, words: Sequence[Word], heard: bool) -> None:
        self.text, self.words, self.heard = text, words, heard

    @cached_property
    def plain(self) -> str:
        """With one form for each kanji, letter and number."""
        return self._layout[0]

    @cached_property
    def morae(self) -> str:
        return fold("".join([word.reading for word in self.words]))

    def find(self, term: Term) -> list[Hit]:
        origins, hits, at = self._layout[1], [], -1
        while term.spelling and (at := self.plain.find(term.spelling, at + 1)) >= 0:
            if self._is_whole(at, at + len(term.spelling)):
                hits.append(Hit(origins[at], origins[at + len(term.spelling)], "spelling"))
        # A word's first mora may have been folded into the word before it.
        if term.reading and term.reading[1:] in self.morae:
            taken = {hit.start for hit in hits}
            hits += [hit for hit in self._sounding(term) if hit.start not in taken]
        return sorted(hits)

    def pieces(self) -> list[str]:
        """The text, cut wherever a term may start."""
        starts = (self._layout[1][at] for at in range(1, len(self.plain)) if self._may_start(at))
        return [self.text[start:end] for start, end in pairwise([0, *starts, len(self.text)])]

    def keys(self) -> set[str]:
        """Every term that can be found here, or its beginning. ~ and = mark a sound.

        Those with = were written in kanji, and so are no match for a term that is all kanji too.
        """
        plain, keys = self.plain, set[str]()
        for start in filter(self._may_start, range(len(plain))):
            keys.add(plain[start : start + _KEY])
            ends = range(start + 1, min(len(plain) + 1, start + _KEY))
            keys.update([plain[start:end] for end in ends if self._is_whole(start, end)])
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

    @cached_property
    def _layout(self) -> tuple[str, list[int]]:
        """The plain text, and where in the text each of its characters and its end lie."""
        text = usual_kanji(self.text).translate(_ONE_FORM)
        plain, origins = list(text), list(range(len(text)))
        # In 震度5千葉県, the word 千葉 keeps 5千 from being one number.
        names = (
            start
            for w, start, end in self._places
            if w.kind >= Kind.NOUN and end - start > 1 and text[start : start + 1] == w.spelling[0]
        )
        for start, end in pairwise([0, *names, len(text)]):
            for number in NUMBER.finditer(text, start, end):
                plain[number.start() : number.end()] = [
                    _mark(number[0]),
                    *[""] * (len(number[0]) - 1),
                ]
        for ignored in _IGNORED.finditer(text):
            plain[ignored.start()] = ""
        return "".join(plain), [*(at for at in origins if plain[at]), len(text)]

    @cached_property
    def _inside(self) -> dict[int, Word]:
        """For each place in the plain text that falls in the middle of a word, that word."""
        origins = self._layout[1]
        return {
            at: word
            for word, start, end in self._places
            if end - start > 1 and word.kind != Kind.NUMBER and word.spelling[0] == self.text[start]
            for at in range(bisect_left(origins, start) + 1, bisect_left(origins, end))
            if origins[at] == origins[at - 1] + 1 or not _IGNORED.match(self.text, origins[at] - 1)
        }

    def _may_start(self, at: int) -> bool:
        """地震 is a whole part of the compound 大地震. A name must keep two characters before it:

        新幹線 is a part of 東北新幹線, but 京都 is none of 東京都.
        """
        word = self._inside.get(at)
        if word is None:
            return True
        end = self._layout[1][at]
        return (
            (
                word.kind == Kind.NOUN
                or (word.kind == Kind.NAME and self._inside.get(at - 1) is word)
            )
            and self._inside.get(at + 1) is word
            and bool(_COMPOUND.match(self.text, end))
        )

    def _is_whole(self, start: int, end: int) -> bool:
        if start in self._inside and (end - start < 2 or not self._may_start(start)):
            return False
        word = self._inside.get(end)
        if word is None:
            return True
        # 松山 starts the name 松山市, but タイ is no part of タイヤ.
        stop = self._layout[1][end]
        return self._inside.get(end - 1) is word and bool(
            _COMPOUND.fullmatch(self.text, max(0, stop - 2), stop)
        )

    def _sounding(self, term: Term) -> Iterator[Hit]:
        words = self._placed
        for first, (_, start, _) in enumerate(words):
            sound, parts = "", list[Word]()
            for word, _, end in words[first : first + _LONGEST_SOUND]:
                sound, parts = fold(sound + word.reading), [*parts, word]
                if not term.reading.startswith(sound):
                    break
                if sound == term.reading and (match := self._verdict(term, parts)):
                    yield Hit(start, end, match)

    def _verdict(self, term: Term, parts: list[Word]) -> Match | None:
        # Particles and numbers that happen to add up to the sound are not the word.
        has_number = ord(max(term.spelling)) >= _SMALL_NUMBERS
        for part in parts:
            if part.kind == Kind.FUNCTION and part.spelling not in term.spelling:
                return None
            if part.kind == Kind.NUMBER and not has_number and not _KANA.fullmatch(term.spelling):
                return None
        written = "".join(part.spelling for part in parts)
        ours, theirs = (set(_KANJI.findall(usual_kanji(each))) for each in (term.spelling, written))
        in_kana = _HIRAGANA.fullmatch(written) or (theirs and (ours <= theirs or theirs <= ours))
        if ours and in_kana and len(term.reading) >= _SHORTEST_RESPELLING:  # 子供 and 子ども
            return "spelling"
        return "sound" if self.heard or term.is_sound else None


@lru_cache(maxsize=1 << 12)
def _mark(number: str) -> str:
    value = value_of(number)
    if value < _PLANE and value == int(value):
        return chr(_SMALL_NUMBERS + int(value))
    return chr(_OTHER_NUMBERS + zlib.crc32(str(value.normalize()).encode()) % _PLANE)
