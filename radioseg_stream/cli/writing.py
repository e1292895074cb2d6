"""What several commands do with the stories and segments that they end up with."""

import sys
from collections.abc import Sequence

from radioseg_stream.outputs import terminal
from radioseg_stream.outputs.exports import Exports
from radioseg_stream.outputs.selection import Selection
from radioseg_stream.plumbing.plain import one_line
from radioseg_stream.settings import InputOptions
from radioseg_stream.store.results import Results

NOTHING = "Nothing found."


def write_outputs(
    stations: Sequence[Results],
    selection: Selection,
    exports: Exports,
    reading: InputOptions,
    *,
    listed: bool,
) -> None:
    for results in stations:
        selection.apply(results)
    clips = exports.write(stations, reading, selection)
    if listed and any(stations):
        terminal.print_pieces(piece.event for results in stations for piece in results.pieces())
    elif listed:
        print(NOTHING, file=sys.stderr)
    if exports.clips:
        print(f"Wrote {clips} clip{'s' * (clips != 1)} to {exports.clips}", file=sys.stderr)
    lacking = exports.lacking(stations)
    if (first := next(lacking, None)) and (exports.clips or first.wall_time):
        count, where = 1 + sum(1 for _ in lacking), f"{first.input} at {terminal.when(first)}"
        print(one_line(f"The audio of {count} is not all kept, such as {where}."), file=sys.stderr)
