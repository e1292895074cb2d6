"""How an input's stored events make up its stories and segments, with no speech left out."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from radioseg_stream.airtime.tracker import LONGEST_SEGMENT
from radioseg_stream.events import (
    AlertEvent,
    BoundaryEvent,
    GapEvent,
    PieceEvent,
    SegmentEvent,
    StoryEvent,
    UnitEvent,
    story_id,
)
from radioseg_stream.japanese.reading import clean
from radioseg_stream.japanese.sentences import SENTENCE, has_stop
from radioseg_stream.plumbing.times import later, moment_of
from radioseg_stream.store import migrations
from radioseg_stream.store.event_table import LAST, EventTable, UnitRow
from radioseg_stream.stories.headline import headline_of
from radioseg_stream.stories.leads import Opening

Note = AlertEvent | GapEvent
Timed = PieceEvent | Note

_ROUNDING = 0.002  # seconds
_LONGEST_PAUSE = 15.0  # seconds, within speech that no event accounts for
_OPENING = 44  # characters that stand in for a headline, until a sentence has ended


class Place(NamedTuple):
    """Rows of a table, or 0 where there is none."""

    row: int  # of its event
    first: int = 0  # of its units
    last: int = 0


@dataclass(frozen=True)
class Piece:
    """A story or a segment, with the units that it was made from."""

    event: PieceEvent
    place: Place
    read_units: Callable[[], list[UnitEvent]]

    @cached_property
    def units(self) -> list[UnitEvent]:
        return self.read_units()

    @property
    def whole(self) -> PieceEvent:
        """With its text, if it has any."""
        if self.event.text is not None:
            return self.event
        return replace(self.event, text="".join(unit.text or "" for unit in self.units) or None)


def piece_at(table: EventTable, event: PieceEvent, place: Place) -> Piece:
    def read() -> list[UnitEvent]:
        units = table.units(event.input, place.first, place.last)
        stored = table.stored(place.row)
        if not isinstance(stored, PieceEvent):
            return units
        if stored.text and not units:  # they have expired, or were never saved
            unit = UnitEvent(start=event.start, end=event.end, phonemes="", topic=None, scores={})
            units = [replace(unit, text=stored.text, recogniser="unknown")]
        return migrations.as_heard(units, stored)

    return Piece(event, place, read)


def walk(
    table: EventTable, name: str, after: int = 0, is_live: bool = False
) -> Iterator[tuple[int | None, Piece | Note]]:
    """All of an input's that come after a row, in order.

    Each comes with its row, from which a later walk may go on, unless it has no event of its own.
    Speech that no event accounts for is talk, or else it is the story that was last opened.
    """
    before = table.last_piece(name, after)
    covered = table.last_unit(name, before[0], before[1].end + _ROUNDING) if before else 0
    for row, event in table.in_order(name, after):
        if isinstance(event, Note):
            yield row, event
            continue
        units = table.unit_rows(name, covered, row)
        stop = len(units)  # the first few of the next piece come before this one is closed
        while stop and units[stop - 1].end > event.end + _ROUNDING:
            stop -= 1
        begin, later_start = stop, math.inf
        while begin and event.start <= units[begin - 1].start <= later_start:
            begin, later_start = begin - 1, units[begin - 1].start
        yield from ((None, each) for each in _talk(table, name, units[:begin], event))
        own = (units[begin].row, units[stop - 1].row) if begin < stop else ()
        yield row, piece_at(table, event, Place(row, *own))
        covered, before = units[stop - 1].row if stop else covered, (row, event)
    for piece in _unclosed(table, name, table.unit_rows(name, covered, LAST), before):
        yield None, replace(piece, event=replace(piece.event, on_air=is_live or None))


def _unclosed(
    table: EventTable, name: str, units: list[UnitRow], before: tuple[int, PieceEvent] | None
) -> Iterator[Piece]:
    row, near = before or (0, None)
    opened = next(iter(table.latest(name, BoundaryEvent, 1, row)), None)
    own = [unit for unit in units if opened and unit.start >= opened.time]
    yield from _talk(table, name, units[: len(units) - len(own)], near)
    for piece in _talk(table, name, own, near, is_one=True):
        assert opened is not None
        facts = {k: v for k, v in vars(piece.event).items() if k not in ("type", "kind")}
        facts["id"] = opened.story or facts["id"]
        story = StoryEvent(**facts, topic=opened.to_topic, headline=_so_far(piece.units))
        yield replace(piece, event=story)


def _so_far(units: list[UnitEvent]) -> str:
    said = "".join(unit.text or " ".join(unit.words) for unit in units[:_OPENING])
    lead, *later = SENTENCE.findall(clean(said)) or [""]
    return headline_of([Opening(lead)], later) if has_stop(lead) else f"{said[:_OPENING]}…"


def _talk(
    table: EventTable,
    name: str,
    units: list[UnitRow],
    near: PieceEvent | None,
    is_one: bool = False,
) -> Iterator[Piece]:
    """`near` ties the input's clock to the air time."""
    runs: list[list[UnitRow]] = []
    for unit in units:
        run = runs[-1] if runs else None
        if run and (is_one or _goes_on(run, unit)):
            run.append(unit)
        else:
            runs.append([unit])
    for run in runs:
        if isinstance(first := table.stored(run[0].row), UnitEvent):
            last = table.stored(run[-1].row) or first
            event = SegmentEvent(
                id=story_id(f"{table.origin}/{name}/{first.seq}/{first.phonemes}", first.start),
                station=first.station,
                recording=first.recording,
                seq=last.seq,
                wall_time=last.wall_time,
                stream=last.stream,
                start=first.start,
                end=max(unit.end for unit in run),
                kind="talk",
                keywords=[],
                programme=getattr(table.stored(run[len(run) // 2].row), "programme", None),
                aired=aired_at(near, first.start) if near else None,
            )
            today = migrations.upgraded(event, table.origin)
            assert isinstance(today, SegmentEvent)
            yield piece_at(table, today, Place(0, run[0].row, run[-1].row))


def _goes_on(run: list[UnitRow], unit: UnitRow) -> bool:
    return (
        run[-1].start <= unit.start < run[-1].end + _LONGEST_PAUSE
        and unit.end - run[0].start <= LONGEST_SEGMENT
    )


def air_time(event: Timed) -> float | None:
    """Unix time."""
    moment = moment_of(event.aired)
    return moment.timestamp() if moment else None


def aired_at(event: Timed, time: float) -> str | None:
    """The air time of another time of its input. Both are cut down to whole seconds."""
    moment = moment_of(event.aired)
    return later(moment, time // 1 - event.start // 1) if moment else None
