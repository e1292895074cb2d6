"""The stories and segments of one recording or station, as the outputs take them."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from radioseg_stream.events import GapEvent
from radioseg_stream.store.event_table import EventTable
from radioseg_stream.store.mentions import Hit
from radioseg_stream.store.pieces import Piece, walk
from radioseg_stream.store.tape import Tape


@dataclass
class Results:
    """They are read afresh at each use, in order, so memory stays flat."""

    name: str
    read: Callable[[], Iterable[Piece]]
    gaps: Callable[[], Iterable[GapEvent]]
    audio: Path | None = None  # the recording
    tape_for: Callable[[Piece], Tape] = lambda piece: Tape((), "", "")  # or a daemon's
    chosen: dict[str, list[Hit]] | None = None  # if only some are wanted: by id, with their hits

    def pieces(self) -> Iterator[Piece]:
        return (each for each in self.read() if self.chosen is None or each.event.id in self.chosen)

    def __bool__(self) -> bool:
        return next(self.pieces(), None) is not None


def results_of(
    table: EventTable, name: str, since: float = -math.inf, until: float = math.inf
) -> Results:
    """What was sent from `since` up to, but not at, `until` (Unix time)."""
    first, last = table.rows_sent(name, since, until)

    def is_within(row: int) -> bool:
        return since <= (table.sent(row) or 0) < until

    def read() -> Iterator[Piece]:
        before = table.last_piece(name, first - 1)
        for row, item in walk(table, name, before[0] if before else 0, bool(table.origin)):
            if isinstance(item, Piece):
                if is_within(row or item.place.last):
                    yield item
                elif row and row > last:
                    return

    def gaps() -> Iterator[GapEvent]:
        found = table.in_order(name, 0, ["gap"], is_within)
        return (gap for _, gap in found if isinstance(gap, GapEvent))

    return Results(name, read, gaps)
