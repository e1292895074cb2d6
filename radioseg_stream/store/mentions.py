"""The sentences of a piece in which a query's words were said."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from radioseg_stream.events import Kind, PieceEvent, UnitEvent
from radioseg_stream.japanese import matching
from radioseg_stream.japanese.sentences import SENTENCE, ends_politely, has_stop
from radioseg_stream.store.pieces import Piece, aired_at
from radioseg_stream.topics.spotting import words_of
from radioseg_stream.topics.vocabulary import Vocabulary

_LONGEST = 160  # characters, after which a sentence that has no stop is taken to have ended
_LONG_PAUSE = 3.0  # seconds, likewise


@dataclass(frozen=True)
class Hit:
    """A sentence in which a word of the query was said."""

    station: str
    kind: Kind
    aired: str | None  # when the sentence began on air, in ISO 8601
    start: float  # in seconds of its input, as in events
    end: float
    sentence: str
    match: matching.Match  # `sound` if only that agreed
    marks: list[tuple[int, int, matching.Match]]  # where, in characters; none in phonemes
    piece: PieceEvent  # its story or segment, without the text


def hits_of(
    piece: Piece, found: Sequence[Sequence[matching.Hit]], vocabulary: Vocabulary
) -> list[Hit]:
    """`found` has those of each unit."""
    event, hits = piece.event, []
    for first, stop in _runs(piece.units, found):
        if not any(own := found[first:stop]):
            continue
        units = piece.units[first:stop]
        lines = [words_of(unit, vocabulary) for unit in units]
        text, places = "".join(lines), [0, *accumulate(map(len, lines))]
        marks = [
            (max(0, at + start), at + end, match)
            for at, each in zip(places, own, strict=False)
            for start, end, match in each
        ]
        sentences = [each.span() for each in SENTENCE.finditer(text)] if units[0].text else []
        for begin, end in sentences or [(0, len(text))]:
            if inside := [
                (a - begin, b - begin, m) for a, b, m in marks if begin <= a < max(1, end)
            ]:
                start, until = _time(units, places, begin, True), _time(units, places, end, False)
                said = (text[begin:end], max(match for *_, match in inside))
                shown = [mark for mark in inside if mark[0] < mark[1]]
                when = (aired_at(event, start), start, until)
                hits.append(Hit(event.station, event.kind, *when, *said, shown, event))
    return hits


def _runs(
    units: Sequence[UnitEvent], found: Sequence[Sequence[matching.Hit]]
) -> Iterator[tuple[int, int]]:
    """Of units that end with a sentence. No word is cut in two."""
    first = length = 0
    for at, unit in enumerate(units, 1):
        text, following = unit.text or "", units[at] if at < len(units) else None
        length += len(text)
        if following and any(hit.start < 0 for hit in found[at]):
            continue
        has_ended = has_stop(text) or ends_politely(text) or length > _LONGEST
        if (
            has_ended
            or not (text and following and following.text)
            or following.start - unit.end > _LONG_PAUSE
        ):
            yield first, at
            first, length = at, 0


def _time(units: Sequence[UnitEvent], places: list[int], place: int, is_start: bool) -> float:
    """Within a unit, its characters are taken to be evenly paced."""
    at = int(np.searchsorted(places, place, "right" if is_start else "left")) - 1
    at = min(max(at, 0), len(units) - 1)
    return round(float(np.interp(place, places[at : at + 2], (units[at].start, units[at].end))), 3)
