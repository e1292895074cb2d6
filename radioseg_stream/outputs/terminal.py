"""Events for people: plain lines in a pipe, progress and tables on a terminal."""

import sys
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING

from radioseg_stream.events import (
    AlertEvent,
    BoundaryEvent,
    ConnectionEvent,
    DeadAirEvent,
    Event,
    GapEvent,
    HeartbeatEvent,
    MissedEvent,
    PieceEvent,
    SegmentEvent,
    StoryEvent,
    UnitEvent,
    to_json,
)
from radioseg_stream.plumbing.plain import clock, one_line
from radioseg_stream.plumbing.times import shown

if TYPE_CHECKING:
    from rich.progress import Progress
    from rich.table import Table

    from radioseg_stream.store.mentions import Hit

_PAGE = 500  # rows that are laid out together, so that a long table takes little memory
_STYLES = {"story": "bold", "alert": "bold red", "boundary": "cyan", "unit": "dim", "segment": ""}


def describe(event: Event) -> str:
    match event:
        case UnitEvent():
            time, text = event.start, f"{event.topic or '-'}  {event.text or event.phonemes}"
        case BoundaryEvent():
            change = f"{event.from_topic or '-'} → {event.to_topic or '-'}"
            time, text = event.time, f"{change}  ({event.confidence:.0%} sure)"
        case StoryEvent():
            keywords = " ".join(event.keywords)
            time, text = event.start, f"{event.topic or '-'}  {event.headline}  [{keywords}]"
        case SegmentEvent():
            time, text = (
                event.start,
                f"{event.kind}  {event.end - event.start:.0f} s  [{' '.join(event.keywords)}]",
            )
        case AlertEvent():
            time, text = (
                event.start,
                f"{event.word}{' (by sound)' * (event.match == 'sound')}  {event.text}",
            )
        case GapEvent():
            time, text = event.start, f"{event.end - event.start:.1f} s lost: {event.reason}"
        case DeadAirEvent():
            time, text = event.end or event.start, "silence" if event.end is None else "is over"
        case MissedEvent():
            return one_line(
                f"{event.endpoint}  missed {event.first} to {event.seq}: {event.reason}"
            )
        case ConnectionEvent():
            hint = ": are the keys right?" * (event.state == "refused")
            return one_line(f"{event.endpoint}  connection {event.state}{hint}")
        case HeartbeatEvent():
            states = ", ".join(f"{name} {each.state}" for name, each in event.stations.items())
            return one_line(f"heartbeat  {states}")
    return one_line(f"{event.input}  {clock(time)}  {event.type:<8}  {text}")


def show(events: Iterable[Event], as_json: bool) -> None:
    """It blocks while whoever reads standard output is not reading."""
    if as_json or not sys.stdout.isatty():
        line = to_json if as_json else describe
        sys.stdout.write("".join([line(event) + "\n" for event in events]))
        sys.stdout.flush()
    else:
        import rich
        from rich.text import Text

        for event in events:
            rich.get_console().print(Text(describe(event), _STYLES.get(event.type, "yellow")))


def progress_bar(beside_output: bool = False) -> "Progress":
    """On standard error, if that is a terminal. Lines printed meanwhile appear above it."""
    import rich
    from rich import progress
    from rich.console import Console

    shared = sys.stdout.isatty() and not beside_output
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
        console=rich.get_console() if shared else Console(stderr=True),
        disable=not sys.stderr.isatty() or (beside_output and sys.stdout.isatty()),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        speed_estimate_period=300,
    )


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> "Table":
    """Rich measures Japanese text by its width on screen. Cells are never read as markup."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    result = Table(title=Text(title) if title else None, title_justify="left", box=box.SIMPLE_HEAD)
    for column in columns:
        result.add_column(Text(one_line(column)), overflow="fold", no_wrap=column != columns[-1])
    for row in rows:
        result.add_row(*(Text(one_line(cell)) for cell in row))
    return result


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    if not sys.stdout.isatty():
        for row in chain([[title]] if title else [], [columns], rows):
            print("\t".join(map(one_line, row)))
        return
    import rich

    rows = iter(rows)
    rich.print(table(columns, islice(rows, _PAGE), title))
    while page := list(islice(rows, _PAGE)):
        rich.print(table(columns, page))


def when(event: "PieceEvent | AlertEvent | GapEvent | Hit") -> str:
    return shown(event.aired) if event.aired else clock(event.start)


def label(event: PieceEvent) -> str:
    return event.topic or "-" if isinstance(event, StoryEvent) else event.kind


def print_pieces(pieces: Iterable[PieceEvent]) -> None:
    rows = ((p.input, when(p), clock(p.end - p.start), label(p), p.headline) for p in pieces)
    print_table(("Recording", "Start", "Length", "Topic", "Headline"), rows)


def print_found(piece: PieceEvent, hits: Sequence["Hit"]) -> None:
    """With each word in 【】, or in 《》 where only its sound agreed."""
    facts = [when(piece), piece.station, piece.programme, label(piece), piece.on_air and "on air"]
    if isinstance(piece, StoryEvent) and piece.thread:
        facts.append(f"thread {piece.thread} ({piece.relation})")
    print(one_line(piece.headline or "…"))
    print(one_line("  ".join(["", *filter(None, facts)])))
    for hit in hits:
        line, done = "", 0
        for start, end, match in hit.marks:
            if start >= done:
                left, right = "【】" if match == "spelling" else "《》"
                line += f"{hit.sentence[done:start]}{left}{hit.sentence[start:end]}{right}"
                done = end
        print(one_line(f"    {when(hit)}  {line}{hit.sentence[done:]}"))
    print()


class StationBoard:
    """What each station is doing, for `subscribe`'s live view."""

    def __init__(self) -> None:
        self._rows: dict[str, dict[str, str]] = {}
        self._columns = ("State", "Lag", "Time", "Topic", "Now")

    def update(self, event: Event) -> None:
        if isinstance(event, HeartbeatEvent):
            for name, status in event.stations.items():
                self._set(
                    name, State=status.state, Lag=f"{status.lag:.0f} s", Time=clock(status.time)
                )
        elif isinstance(event, UnitEvent):
            heard = (event.text or " ".join(event.words) or event.phonemes)[:60]
            self._set(event.station, Time=clock(event.end), Topic=event.topic or "-", Now=heard)
        elif isinstance(event, ConnectionEvent) and event.state == "lost":
            for name in self._rows:  # the next heartbeat puts those of other daemons right
                self._set(name, State="no answer")

    def _set(self, station: str, **cells: str) -> None:
        self._rows.setdefault(station, {}).update(cells)

    def render(self, only: Sequence[str]) -> "Table":
        rows = [
            (name, *(cells.get(column, "") for column in self._columns))
            for name, cells in sorted(self._rows.copy().items())
            if not only or name in only
        ]
        return table(("Station", *self._columns), rows or [("waiting…",)])
