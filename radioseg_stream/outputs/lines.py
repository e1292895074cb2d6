"""The lines of a transcript, and the reasons for a topic, as the pages show them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from radioseg_stream.events import UnitEvent
from radioseg_stream.japanese.matching import Hit, Match
from radioseg_stream.store.pieces import Piece
from radioseg_stream.topics.spotting import words_of
from radioseg_stream.topics.vocabulary import Vocabulary

_REASONS, _READ = 6, 100  # words; and units


@dataclass(frozen=True)
class Line:
    """A unit. `parts` make up its text, each with the way in which it matched, if it did."""

    start: float
    end: float
    parts: list[tuple[str, Match | None]]


def reasons_for(piece: Piece, vocabulary: Vocabulary) -> list[str]:
    """The words of its text that speak most for the topic that it was given."""
    topic, reasons = getattr(piece.event, "topic", None), Counter[str]()
    for unit in piece.units[:_READ] if topic else ():
        text = words_of(unit, vocabulary)
        if topic in vocabulary.topics and set(unit.scores) <= set(vocabulary.topics):
            reasons.update(vocabulary.telling(text, vocabulary.reader.read(text), topic))
        elif unit.topic == topic:  # by another model
            reasons.update({word: weight for word, weight in unit.words.items() if word in text})
    return [word for word, _ in reasons.most_common(_REASONS)]


def line_of(unit: UnitEvent, text: str, hits: Sequence[Hit] = ()) -> Line:
    parts: list[tuple[str, Match | None]] = []
    done = 0
    for start, end, match in hits:
        if (start := max(0, start)) >= done and end > start:
            parts += [(text[done:start], None), (text[start:end], match)]
            done = end
    # A hit among phonemes has no place, so the whole line is marked.
    rest = (text[done:], hits[0].match if hits and not parts else None)
    return Line(unit.start, unit.end, [*parts, rest])
