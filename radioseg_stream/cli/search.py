"""radioseg search"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, islice
from typing import Annotated

from typer import Argument, Option

from radioseg_stream.cli.asking import Sources, open_archive
from radioseg_stream.cli.options import Json, Only
from radioseg_stream.cli.writing import NOTHING, write_outputs
from radioseg_stream.events import GapEvent, PieceEvent, to_json
from radioseg_stream.outputs import terminal
from radioseg_stream.outputs.exports import Exports
from radioseg_stream.outputs.selection import Choice, Selection
from radioseg_stream.plumbing.plain import one_line
from radioseg_stream.settings import InputOptions, Settings
from radioseg_stream.store.archive import FEW, Archive
from radioseg_stream.store.mentions import Hit
from radioseg_stream.store.narrowing import Narrowing
from radioseg_stream.store.results import Results

_SHOWN = 20  # stories and segments
_OF_A_HIT = ("aired", "start", "end", "sentence", "match")

Found = tuple[PieceEvent, list[Hit]]


def search(
    query: Annotated[str, Argument(help="Words, with AND, OR, NOT, brackets and quotes.")],
    sources: Sources = None,
    *,
    subject: Annotated[
        bool, Option("--subject", help="Rank by subject, whatever the words.")
    ] = False,
    limit: Annotated[
        int | None, Option(min=1, help="[default: 20 on the screen, otherwise all]")
    ] = None,
    json: Json = False,
    narrowing: Narrowing,
    exports: Exports,
    settings: Annotated[Settings, Only("model", "words")],
) -> None:
    """The latest come first."""
    archive, only = open_archive(sources, settings), narrowing.filters()
    limit = limit or (_SHOWN if subject or not (json or exports.wanted) else None)
    found: Iterator[Found]
    if subject:
        found = ((piece, []) for piece in archive.similar(query, limit=limit or _SHOWN, **only))
    else:
        by_piece = groupby(archive.search(query, **only), lambda hit: hit.piece)
        found = ((piece, list(hits)) for piece, hits in by_piece)
    inputs, count = defaultdict[str, list[Found]](list), 0
    for piece, hits in islice(found, limit):
        count += 1
        if json:
            said = [{name: getattr(hit, name) for name in _OF_A_HIT} for hit in hits]
            print(to_json(archive.piece(piece.id), hits=said))
        elif not exports.wanted:
            terminal.print_found(piece, hits)
        if exports.wanted:
            inputs[piece.input].append((piece, hits))
    if not count:
        print(NOTHING, file=sys.stderr)
    elif count == limit and not subject and next(found, None):
        print(f"These are the latest {count}. For more, give --limit.", file=sys.stderr)
    if count < min(FEW, limit or FEW) and not subject and (near := archive.near(query, **only)):
        print(one_line(f"Not that, but nearly its sound: {'、'.join(near)}"), file=sys.stderr)
    if inputs:
        exports.check(list(inputs), [library.path for library in archive.catalogue.libraries])
        selection = Selection(Choice(), Settings(), archive.catalogue.vocabulary)
        stations = [_results(archive, name, each) for name, each in inputs.items()]
        write_outputs(stations, selection, exports, InputOptions(), listed=not json)


def _results(archive: Archive, name: str, found: list[Found]) -> Results:
    catalogue, events = archive.catalogue, sorted((e for e, _ in found), key=lambda e: e.start)

    def gaps() -> list[GapEvent]:
        near = (held for e in events for held in catalogue.between(name, e.start, e.end, ["gap"]))
        return [*dict.fromkeys(e for held in near if isinstance(e := held.entry.event, GapEvent))]

    library, entry = archive.held(events[0].id)
    return Results(
        name,
        lambda: (catalogue.piece(archive.held(event.id)) for event in events),
        gaps,
        library.recording(entry),
        lambda piece: archive.held(piece.event.id).library.tape(name, piece.event),
        {event.id: hits for event, hits in found},
    )
