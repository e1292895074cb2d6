"""Spells a user's own words as they are listed, wherever a recogniser wrote their sound."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, product

from radioseg_stream.japanese.dictionary import is_familiar, nouns_read, readings_of
from radioseg_stream.japanese.morae import fold
from radioseg_stream.japanese.names import names_in
from radioseg_stream.japanese.reading import Kind, Reader, Word, clean, replaced
from radioseg_stream.japanese.usual import usual

_PARTICLES = frozenset("はがをにへとでもやかの")
_NAME = re.compile("[一-鿿]{2,3}")
# What comes just before one of these is a name, whatever it looks like.
_NAMING = re.compile(
    "(?:[市町村区駅氏]|地区|さん|選手|議員|容疑者|被告|社長)(?=[内長役]|[^一-鿿]|$)"
)
_PART = 3  # morae
_NEAR = 24  # characters of a name, at most
_SHORTEST = 3  # morae; anything shorter sounds like too many other words
_SURE = 6  # morae that do not add up by chance, even if oddly read, or next to a particle


class Listed:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._spellings = reader, defaultdict[str, list[str]](list)
        for word in reader.words:
            self._spellings[fold(word.reading)].append(word.spelling)
        self._beginnings = {r[:end] for r in self._spellings for end in range(1, len(r) + 1)}
        self._readings = {word.spelling: fold(word.reading) for word in reader.words}
        self.respelled = lru_cache(maxsize=1 << 14)(self._respelled)

    def __contains__(self, spelling: str) -> bool:
        return spelling in self._readings

    def __bool__(self) -> bool:
        return bool(self._readings)

    def misreadings(self, spelling: str) -> set[str]:
        """How it may be read once it is misspelled, as when 蓮 was written for レン."""
        if (own := self._readings.get(spelling)) is None:
            return set()
        cuts = range(_PART, len(own) - 1) if len(own) >= _SURE else ()  # a part may be intact
        return {own, *(own[:at] for at in cuts), *(own[-at:] for at in cuts)} | {
            fold(own[:start] + other + own[end:])
            for start, end in combinations(range(len(own) + 1), 2)
            for noun in nouns_read(own[start:end])
            for other in readings_of(noun.spelling)
        }

    def _respelled(self, text: str) -> str:
        if not self:
            return text
        better = self._within(clean(text), False)
        for naming in reversed(list(_NAMING.finditer(better))):
            start = max(0, naming.start() - _NEAR)
            named = self._within(better[start : naming.start()], True)
            better = better[:start] + named + better[naming.start() :]
        return text if better == clean(text) else better

    def _within(self, text: str, ends_with_name: bool) -> str:
        words, known = self._reader.read(text), [text[slice(*each)] for each in names_in(text)]

        def best(first: int) -> tuple[int, str] | None:
            found = None
            for stop, sound, odd in self._from(words, first):
                heard = "".join([word.spelling for word in words[first:stop]])
                if ends_with_name:
                    is_meant = stop == len(words) and len(sound) >= _SHORTEST + (odd > 1)
                else:
                    is_meant = not (
                        _is_by_chance(words[first:stop], sound, odd) or _fits(words, first, stop)
                    )
                if heard in self:
                    found = stop - first, heard
                elif is_meant and not any(heard in name and heard != name for name in known):
                    found = stop - first, self._spellings[sound][0]
            return found

        return replaced(text, words, best)

    def _from(self, words: Sequence[Word], first: int) -> Iterator[tuple[int, str, int]]:
        """Where each listed sound ends, the sound, and how oddly the words must be read for it."""
        sounds = {"": 0}
        for stop in range(first + 1, len(words) + 1):
            word = words[stop - 1]
            others = _readings(word.spelling).items() if word.kind != Kind.FUNCTION else ()
            longer = {fold(s + r): odd + far for s, odd in sounds.items() for r, far in others}
            longer |= {fold(s + word.reading): odd for s, odd in sounds.items()}
            sounds = {sound: odd for sound, odd in longer.items() if sound in self._beginnings}
            if not (sounds and word.reading):
                return
            yield from (
                (stop, each, odd) for each, odd in sounds.items() if each in self._spellings
            )


@lru_cache(maxsize=1 << 14)
def _readings(spelling: str) -> dict[str, int]:
    """And how odd each is. A name that was made up of kanji may be read by any of theirs."""
    letters = map(readings_of, spelling) if _NAME.fullmatch(spelling) else [()]
    return dict.fromkeys(map("".join, product(*letters)), 2) | dict.fromkeys(
        readings_of(spelling), 1
    )


def _is_by_chance(span: Sequence[Word], sound: str, odd: int) -> bool:
    at_edge = any(w.kind == Kind.FUNCTION and w.spelling in _PARTICLES for w in (span[0], span[-1]))
    is_grammar = all(word.kind <= Kind.NUMBER for word in span)
    return len(sound) < (_SURE if at_edge or odd > 1 else _SHORTEST) or is_grammar


def _fits(words: Sequence[Word], first: int, stop: int) -> bool:
    """One common word, or a usual phrase: a listed 匝瑳 leaves 捜査 alone."""
    parts = (words[:first], words[first:stop], words[stop:])
    left, heard, right = ("".join([word.spelling for word in each]) for each in parts)
    is_common = stop == first + 1 and words[first].kind != Kind.NAME
    is_common = is_common and (is_familiar(heard) or any(usual(heard)))
    return is_common or bool(usual(heard).longest_phrase(left, right))
