"""Spells well-known people, places and terms by their sound.

A person needs one of the name's subjects to have been said, since others have the same name in
other characters. One who is spoken of as private people are needs more.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from radioseg_stream.japanese.dictionary import morphemes, readings_of
from radioseg_stream.japanese.morae import fold, to_phonemes
from radioseg_stream.japanese.names import Name, known_names, names_in
from radioseg_stream.japanese.reading import Kind, Word
from radioseg_stream.topics.vocabulary import Vocabulary

_LETTERS = re.compile("[一-鿿々ァ-ヶー]+|[ぁ-ゖ]")
_KATAKANA = re.compile("[ァ-ヶー]+")
_WORDS = 6  # of a name, at most
_LEAST, _UNMISTAKABLE = 4, 7  # morae of a name; and of one that needs no subject
_PER_SLIP = 4  # morae, past the first two, for each that may be heard wrongly
_BLURRED = str.maketrans("gzdbj", "kstpS", " ")
_SLIGHT = re.compile(r"(?<=([aiueo]) )\1|cl|N")
_ANYBODY = re.compile(
    r"(?:さん)?、?\(?\d+[歳)]|さん|くん|君|ちゃん|容疑者|被告|受刑者|[県市町村区]議"
)


class _Table(NamedTuple):
    by_sound: dict[str, list[Name]]  # blurred
    starts: set[str]  # of those


def with_names(text: str, words: Sequence[Word], vocabulary: Vocabulary, said: str) -> str:
    """`words` are those of the text, and `said` is what came lately before it."""
    places, done, pieces = _places(text, words), 0, list[str]()
    for first, start in enumerate(places):
        if start < done or text[start] < "ァ":
            continue
        for stop, sounds in reversed(list(_stretches(words, places, first))):
            end = places[stop - 1] + len(words[stop - 1].spelling)
            left = "".join([said, " ", *pieces, text[done:start]])
            if meant := _meant(words[first:stop], sounds, left, text[end:], vocabulary):
                pieces, done = [*pieces, text[done:start], meant], end
                break
    return "".join(pieces) + text[done:]


def _places(text: str, words: Sequence[Word]) -> list[int]:
    """Where each word starts, or -1 if it cannot be part of a name."""
    places, done = list[int](), 0
    for word in words:
        at = text.find(word.spelling, done)
        if word.kind == Kind.NUMBER and at != done:
            at = -1  # it is read out in other characters, which a later word may have
        done = done if at < 0 else at + len(word.spelling)
        places.append(at if _LETTERS.fullmatch(word.spelling) else -1)
    return places


def _stretches(
    words: Sequence[Word], places: list[int], first: int
) -> Iterator[tuple[int, set[str]]]:
    """Where each ends, and those of its readings with which some name begins."""
    sounds, end = {""}, places[first]
    for at in range(first, min(first + _WORDS, len(words))):
        if places[at] != end or not sounds:
            return
        word, by_letter = words[at], sounds
        for letter in word.spelling:  # kanji that were chosen for their sound may be read any way
            by_letter = _continued(by_letter, readings_of(letter) if letter >= "一" else ())
        sounds = by_letter | _continued(sounds, (word.reading, *readings_of(word.spelling)))
        end += len(word.spelling)
        if word.spelling >= "ァ":
            yield at + 1, sounds


def _continued(sounds: set[str], readings: Sequence[str]) -> set[str]:
    longer = (fold(sound + reading) for sound in sounds for reading in readings if reading)
    return {each for each in longer if _blurred(each) in _table().starts}


def _meant(
    words: Sequence[Word], sounds: set[str], left: str, right: str, vocabulary: Vocabulary
) -> str:
    """Nothing, unless just one name will do."""
    spellings, table = [word.spelling for word in words], _table()
    if (heard := "".join(spellings)) in known_names():
        return heard
    names = {
        name.spelling
        for sound in sounds
        for name in table.by_sound.get(_blurred(sound), ())
        if Levenshtein.distance(name.sound, sound) <= (len(name.sound) - 2) // _PER_SLIP
        if _may_be(name, heard, name.sound == sound, left, right)
    }
    is_usual = words[1:] and all(vocabulary.usage.has_pair(*pair) for pair in pairwise(spellings))
    is_listed = any(each in vocabulary.listed for each in (heard, *spellings))
    return names.pop() if len(names) == 1 and not (is_usual or is_listed) else ""


def _may_be(name: Name, heard: str, is_exact: bool, left: str, right: str) -> bool:
    if readings_of(heard) and not _KATAKANA.fullmatch(heard + name.spelling):
        return False  # it is a word, and not just another way to write this one
    if (parts := morphemes(heard))[-1].use == "副詞可能":
        return False  # 震災以降, which can follow any noun
    if name.spelling in (around := f"{left} {right}"):
        return True
    is_person = any(word.use == "人名" for word in (*parts, *morphemes(name.spelling)))
    if is_person and (title := _ANYBODY.match(right)) and title[0] not in name.subjects:
        return title[0] == "さん" and left.rstrip("の、・").endswith(name.subjects)  # 俳優の
    is_anothers = is_person or (len(parts[0].spelling) > 1 and parts[0].group == "固有名詞")
    if is_exact and len(name.sound) >= _UNMISTAKABLE and not is_anothers:
        return True
    # Those who are named together are of one field.
    others = (known_names()[around[start:end]] for start, end in names_in(around))
    around += " ".join([each.subjects[0] for each in others])
    return any(each in around for each in name.subjects)


@lru_cache(maxsize=1 << 14)
def _blurred(morae: str) -> str:
    """Without voicing and length, which a recogniser often gets wrong in a name."""
    return _SLIGHT.sub("", to_phonemes(morae).replace("sh", "S").replace("S u", "S i")).translate(
        _BLURRED
    )


@cache
def _table() -> _Table:
    table = _Table(defaultdict(list), set())
    for name in known_names().values():
        if len(name.sound) >= _LEAST:
            table.by_sound[key := _blurred(name.sound)].append(name)
            table.starts.update(key[:end] for end in range(1, len(key) + 1))
    return table
