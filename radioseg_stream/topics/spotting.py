"""Finds a query's words in a unit, whether it has text or only phonemes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import UnitEvent
from radioseg_stream.japanese.matching import Hit, Passage
from radioseg_stream.japanese.morae import UnknownSymbolError, from_phonemes, parse_phonemes
from radioseg_stream.japanese.query import Keyword, Query
from radioseg_stream.japanese.reading import Kind, Word, clean
from radioseg_stream.topics.lexicon import UNKNOWN
from radioseg_stream.topics.vocabulary import Vocabulary
from radioseg_stream.units import Unit

_JOINT = 20  # characters on each side of a break between units
_SLACK = 0.2  # nats, for each mora but its first, by which a parse with the word may be less likely
_NEW_WORD_COST = 10.0  # nats; as for a word that the corpus has a few dozen times


def passage_of(unit: Unit, vocabulary: Vocabulary, written: list[Word] | None = None) -> Passage:
    """`written` are the words of its text, if they have been read already."""
    if unit.text:
        words = vocabulary.reader.read(unit.text) if written is None else written
        return Passage(clean(unit.text), words, unit.recogniser is not None)
    morae = from_phonemes(unit.phonemes)
    words = [
        Word(vocabulary.spellings[word], morae[start:end], Kind(vocabulary.kinds[word]))
        if word != UNKNOWN
        else Word("?", morae[start:end], Kind.NAME)
        for start, end, word in vocabulary.lexicon.decode(morae)
    ]
    return Passage("".join(word.spelling for word in words), words, True)


def spot(keyword: Keyword, unit: Unit, passage: Passage, vocabulary: Vocabulary) -> list[Hit]:
    """From phonemes, a hit has no place."""
    hits = keyword.find(passage)
    if unit.text:
        return hits
    # Morae can often be parsed in two ways: 京都を sounds just like 教頭.
    morae = from_phonemes(unit.phonemes)
    for reading in (term.reading for term in keyword.terms if term.reading):
        known = vocabulary.lexicon.number(reading)
        cost = _NEW_WORD_COST if known == UNKNOWN else vocabulary.costs[known]
        slack = _SLACK * (len(reading) - 1)
        if hits or (
            reading[1:] in passage.morae and vocabulary.lexicon.allows(morae, reading, cost, slack)
        ):
            return [Hit(0, 0, "sound")]
    return []


def seam(before: Unit, unit: Unit, vocabulary: Vocabulary) -> tuple[Passage, int] | None:
    """Captions are cut in the middle of words. The text around such a cut, and where it lies."""
    tail = (before.text or "")[-_JOINT:]
    if not (unit.text and tail[-1:].isalnum()):
        return None
    return passage_of(replace(unit, text=tail + unit.text[:_JOINT]), vocabulary), len(clean(tail))


def across(keyword: Keyword, passage: Passage, cut: int) -> list[Hit]:
    """In a seam. Their places count from the cut, so each starts below 0."""
    return [
        Hit(start - cut, end - cut, match)
        for start, end, match in keyword.find(passage)
        if start < cut < end
    ]


def hits_in(
    query: Query,
    events: Sequence[UnitEvent],
    vocabulary: Vocabulary,
    likely: Iterable[int] | None = None,
) -> list[list[Hit]] | None:
    """Those in each unit of a piece, or None if it does not match. Only `likely` ones are read."""
    present, found = set[Keyword](), [set[Hit]() for _ in events]
    for at in range(len(events)) if likely is None else likely:
        unit = unit_of(events[at])
        passage = passage_of(unit, vocabulary)
        joint = seam(unit_of(events[at - 1]), unit, vocabulary) if at else None
        for keyword in query.keywords:
            hits = spot(keyword, unit, passage, vocabulary)
            if hits := hits + (across(keyword, *joint) if joint else []):
                present.add(keyword)
                found[at].update(hits if keyword in query.wanted else ())
    return list(map(sorted, found)) if query.holds(present.__contains__) else None


def unit_of(event: UnitEvent) -> Unit:
    try:
        phonemes = () if event.text else tuple(parse_phonemes(event.phonemes))
    except UnknownSymbolError as error:
        raise RadiosegError(f"event {event.seq}: {error}") from error
    return Unit(event.start, event.end, phonemes, event.text, event.recogniser, voice=event.voice)


def words_of(event: UnitEvent, vocabulary: Vocabulary) -> str:
    """Its text, which is spelled if it has only phonemes."""
    if event.text:
        return clean(event.text)
    topic = event.topic if event.topic in vocabulary.topics else None
    return vocabulary.speller.spell(from_phonemes(unit_of(event).phonemes), topic)
