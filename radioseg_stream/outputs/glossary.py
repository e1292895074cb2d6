"""A report has no dictionary. It is told what may be typed for the words that it holds."""

from collections import defaultdict
from itertools import pairwise

from radioseg_stream.japanese.dictionary import short_units, spellings_of
from radioseg_stream.japanese.matching import Passage
from radioseg_stream.japanese.morae import fold, to_kana
from radioseg_stream.japanese.reading import Kind, usual_kanji
from radioseg_stream.japanese.variants import finders
from radioseg_stream.topics.vocabulary import Vocabulary

_LONGEST_SOUND, _LONGEST_RUN = 3, 4  # words; and pieces, as in the page's script


class Glossary:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._sounds = defaultdict[str, set[str]](set)  # spellings, by reading
        self._normals = defaultdict[str, set[str]](set)  # by spelling
        self._runs = set[str]()

    def pieces(self, passage: Passage) -> list[str]:
        """Its text, cut wherever a word may start or end. Its words are noted."""
        text, (spelled, normal) = passage.text, passage.layers
        edges = sorted({0, len(text), *(at for span in spelled.spans for at in span[1:])})
        pieces = [text[start:end] for start, end in pairwise(edges)]
        counted = {at for span in normal.spans for at in range(span.start, span.end)}
        for unit in short_units(text):
            if not (unit.is_ending and unit.start in counted and unit.normal != "ず"):
                form = "ない" if unit.normal == "ず" else unit.normal
                self._normals[text[unit.start : unit.end]].add(form * (unit.start in counted))
        for first in range(len(pieces)):
            run = ""
            for piece in pieces[first : first + _LONGEST_RUN]:
                if piece in "のがはをにへとでも、。":
                    break
                self._runs.add(run := run + piece)
        for first in range(len(passage.words)):
            spelling = reading = ""
            for word in passage.words[first : first + _LONGEST_SOUND]:
                if word.kind == Kind.FUNCTION or not word.reading:
                    break
                spelling, reading = spelling + word.spelling, reading + word.reading
                self._sounds[reading].add(spelling)
        return pieces

    def forms(self) -> list[list[str]]:
        """Each spelling that is there, and then the others that find it."""
        aliases, found = self._vocabulary.reader.aliases, defaultdict[str, set[str]](set)
        for run in self._runs:
            found[run].update(finders(run), aliases(run), [usual_kanji(run)])
        for spelling, normals in self._normals.items():
            found[spelling].update(normals, *map(spellings_of, filter(None, normals)))
        return [[own, *sorted(each - {own})] for own, each in found.items() if each - {own}]

    def alike(self) -> list[tuple[list[str], list[str]]]:
        """For each sound in it: what may be typed, and what is there."""
        language, known = self._vocabulary.model.language, defaultdict[str, set[str]](set)
        for spelling, word in zip(language.spellings, language.entry_word.tolist(), strict=True):
            known[language.readings[word]].add(spelling)
        there = defaultdict[str, set[str]](set)
        for reading, spellings in self._sounds.items():
            there[fold(reading)] |= spellings
            known[fold(reading)] |= {to_kana(reading), *spellings}
        return [(sorted(known[sound]), sorted(spellings)) for sound, spellings in there.items()]
