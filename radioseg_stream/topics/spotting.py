"""Finds a query's words in a unit, whether it has text or only phonemes."""

from radioseg_stream.japanese.matching import Match, Passage
from radioseg_stream.japanese.query import Keyword
from radioseg_stream.japanese.reading import Kind, Word, clean
from radioseg_stream.topics.lexicon import UNKNOWN
from radioseg_stream.topics.scorer import ScoredUnit
from radioseg_stream.topics.vocabulary import Vocabulary

_SLACK = 0.6  # nats by which a second parse of the same morae may be less likely
_NEW_WORD_COST = 10.0  # nats; as for a word that the corpus has a few dozen times


def passage_of(scored: ScoredUnit, vocabulary: Vocabulary) -> Passage:
    unit = scored.unit
    if unit.text:
        return Passage(clean(unit.text), scored.written, unit.recogniser is not None)
    words = [
        Word(vocabulary.spellings[word], scored.morae[start:end], Kind(vocabulary.kinds[word]))
        if word != UNKNOWN
        else Word("?", scored.morae[start:end], Kind.NAME)
        for start, end, word in scored.spans
    ]
    return Passage("".join(word.spelling for word in words), words, True)


def spot(
    keyword: Keyword, passage: Passage, scored: ScoredUnit, vocabulary: Vocabulary
) -> Match | None:
    matches = {hit.match for hit in keyword.find(passage)}
    if scored.unit.text:
        return "spelling" if "spelling" in matches else "sound" if matches else None
    # Morae can often be parsed in two ways: 京都を sounds just like 教頭.
    for reading in (term.reading for term in keyword.terms if term.reading):
        known = vocabulary.lexicon.number(reading)
        cost = _NEW_WORD_COST if known == UNKNOWN else vocabulary.costs[known]
        if matches or (
            reading[1:] in scored.folded
            and vocabulary.lexicon.allows(scored.morae, reading, cost, _SLACK)
        ):
            return "sound"
    return None
