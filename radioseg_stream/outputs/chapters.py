"""Stories and segments as chapter lists and tables for other programs."""

import html
import json
from collections.abc import Iterator, Sequence

from radioseg_stream.events import PieceEvent, StoryEvent
from radioseg_stream.formats.labels import NO_TOPIC, NOT_NEWS
from radioseg_stream.outputs.spreadsheet import Cell, spreadsheet
from radioseg_stream.plumbing.files import OUTPUT_MARK
from radioseg_stream.plumbing.plain import clock, one_line
from radioseg_stream.store.results import Results

WEBVTT_HEAD = f"WEBVTT\n\nNOTE {OUTPUT_MARK}\n"

_COLUMNS = (
    *"station start end topic headline keywords sent clip id aired thread relation".split(),
    *("kind", "programme", "recording"),
)


def webvtt(results: Results) -> Iterator[str]:
    yield WEBVTT_HEAD
    for number, piece in enumerate(_events(results), 1):
        headline = html.escape(one_line(_title(piece)), quote=False)
        yield f"\n{number}\n{stamp(piece.start)} --> {stamp(piece.end)}\n{headline}\n"


def audacity_labels(results: Results) -> Iterator[str]:
    for piece in _events(results):
        topic = piece.topic or NO_TOPIC if isinstance(piece, StoryEvent) else NOT_NEWS[piece.kind]
        yield f"{piece.start:.3f}\t{piece.end:.3f}\t{one_line(topic)}: {one_line(piece.headline)}\n"


def podcast_chapters(results: Results) -> Iterator[str]:
    yield '{"version": "1.2.0", "chapters": ['
    for number, piece in enumerate(_events(results)):
        chapter = {"startTime": piece.start, "endTime": piece.end, "title": _title(piece)}
        yield f"{',' * bool(number)}\n  {json.dumps(chapter, ensure_ascii=False)}"
    yield "\n]}\n"


def piece_table(stations: Sequence[Results]) -> Iterator[str]:
    """A row for each piece; or, where a query chose them, for each of its hits."""

    def rows(results: Results) -> Iterator[Sequence[Cell]]:
        for event in _events(results):
            facts = vars(event) | {"kind": event.kind, "headline": event.headline}
            facts |= {"keywords": " ".join(event.keywords), "sent": event.wall_time}
            hits = (results.chosen or {}).get(event.id) or ()
            said: list[Sequence[Cell]] = [(h.aired, h.start, h.sentence, h.match) for h in hits]
            yield from ((*map(facts.get, _COLUMNS), *each) for each in said or [[None] * 4])

    header = (*_COLUMNS, "hit_aired", "hit_start", "sentence", "match")
    return spreadsheet(header, (row for results in stations for row in rows(results)))


def _events(results: Results) -> Iterator[PieceEvent]:
    return (piece.event for piece in results.pieces())


def _title(event: PieceEvent) -> str:
    return f"{NOT_NEWS.get(event.kind, '')} {event.headline}".strip()


def stamp(seconds: float) -> str:
    whole, thousandths = divmod(round(seconds * 1000), 1000)
    return f"{clock(whole):0>8}.{thousandths:03}"
