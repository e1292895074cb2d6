"""Spells a place by its ending and its sound. A town must lie in a prefecture that was named."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from radioseg_stream.japanese.dictionary import nouns_read, readings_of
from radioseg_stream.japanese.morae import fold, from_kana, to_phonemes
from radioseg_stream.japanese.places import PREFECTURE, RANKS, landmarks, towns_of
from radioseg_stream.japanese.reading import Kind, Word, read
from radioseg_stream.topics.vocabulary import Vocabulary

_ENDING = re.compile(
    "市(?![町場街])|町(?!村)|村|半島|基地|空港|漁港|自動車道|高速|(?<!自動車)道(?!路)"
)
_STEM = re.compile("[一-鿿々ァ-ヶーぁ-ゖ]{2,7}")
_ADDRESS = re.compile(f"({PREFECTURE.pattern})の?")
_ADDRESSED = re.compile(f"{_ADDRESS.pattern}$")
_LEAST_PHONEMES = 5
_FARTHEST = 0.3  # the share of a name's phonemes that may differ
_LEAD = 0.1  # by which it must be nearer than any other
_MOST_READINGS = 2000
_PREFECTURES = 3  # the latest that were named


def with_places(text: str, words: Sequence[Word], vocabulary: Vocabulary, said: str) -> str:
    """`words` are those of the text, and `said` is what came lately before it."""
    endings = list(_ENDING.finditer(text))
    starts = _phrase_starts(text, words) if endings else []
    for ending in reversed(endings):
        for start in (at for at in starts if _STEM.fullmatch(text, at, ending.start())):
            before, heard = said + text[:start], text[start : ending.start()]
            if better := _meant(heard, ending[0], before, vocabulary):
                text = text[:start] + better + text[ending.start() :]
                starts = [at for at in starts if at < start]
                break
    return text


def _phrase_starts(text: str, words: Sequence[Word]) -> list[int]:
    starts, done = {0, *(each.end() for each in _ADDRESS.finditer(text))}, 0
    for word in words:
        if word.kind != Kind.NUMBER and (at := text.find(word.spelling, done)) >= 0:
            done = at + len(word.spelling)
            starts.update([done] * (word.kind == Kind.FUNCTION))
    return sorted(starts)


def _meant(heard: str, ending: str, before: str, vocabulary: Vocabulary) -> str | None:
    addressed = _ADDRESSED.search(before)
    named = [addressed[1]] if addressed else PREFECTURE.findall(before)[-_PREFECTURES:]
    towns = {town for name in named for town in towns_of(name)}
    famous = {each for each in landmarks() if ending in (each.ending, each.ending[-1])}
    places = (
        {each for each in towns if each.ending == ending} if ending in RANKS else famous or towns
    )
    stems = {each.stem.replace("ケ", "ヶ") for each in towns | famous if len(each.stem) > 1}
    if not places or any(stem in heard.replace("ケ", "ヶ") for stem in stems):
        return None
    if heard in vocabulary.listed or heard + ending in vocabulary.listed:
        return None
    is_word = readings_of(heard + ending) or vocabulary.usage.has_pair(heard, ending)
    is_local = addressed and ending in RANKS
    if is_word and not is_local:
        return None
    # Elsewhere, what is nearly one name may well be just another that is not known here.
    may_differ = (is_local or (famous and len(ending) > 1 and _is_no_name(heard))) and not is_word
    sounds = [to_phonemes(each).split() for each in _sounds(heard)]
    known = [to_phonemes(place.sound).split() for place in places]
    distances = cdist(known, sounds, scorer=Levenshtein.normalized_distance).min(axis=1).tolist()
    ranked = sorted(
        (near, place.stem)
        for place, own, near in zip(places, known, distances, strict=True)
        if len(own) >= _LEAST_PHONEMES or (not near and (is_local or len(ending) > 1))
    )
    (nearest, stem), (second, _) = [*dict.fromkeys(ranked), (1.0, ""), (1.0, "")][:2]
    return stem if nearest <= _FARTHEST * bool(may_differ) and second - nearest >= _LEAD else None


def _is_no_name(heard: str) -> bool:
    entries = (entry for sound in readings_of(heard) for entry in nouns_read(sound))
    is_place = any(entry == (heard, "地名") for entry in entries)
    return not is_place and bool(re.fullmatch("[一-鿿]+", heard))


def _sounds(heard: str) -> Iterator[str]:
    """Kanji that were chosen for their sound may be read in any of their ways."""
    yield from readings_of(heard)
    parts = re.findall("[ァ-ヵーぁ-ゖ]+|.", heard.replace("ヶ", "が"))
    by_letter = [readings_of(part) if part >= "一" else (from_kana(part),) for part in parts]
    by_word = [(word.reading, *readings_of(word.spelling)) for word in read(heard)]
    for ways in (by_word, by_letter):
        yield from (fold("".join(each)) for each in islice(product(*ways), _MOST_READINGS))
