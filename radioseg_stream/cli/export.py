"""radioseg export"""

import sys
from collections.abc import Iterable
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from radioseg_stream.cli import options as o
from radioseg_stream.errors import RadiosegError
from radioseg_stream.outputs import terminal
from radioseg_stream.outputs.selection import Results, by_station

if TYPE_CHECKING:
    from radioseg_stream.outputs.exports import Exports
    from radioseg_stream.sources.recordings import InputOptions

_WHEN = "such as 2026-03-01T18:00 (local time) or 2026-03-01T18:00+09:00."


def export(
    source: Annotated[Path, Argument(help="Events saved from --json or --out, or a journal.")],
    audio: Annotated[Path | None, Option(help="The recording that the events came from.")] = None,
    station: Annotated[str | None, Option(help="Only this station.")] = None,
    start: Annotated[
        str | None, Option("--from", help=f"A journal's events from a time, {_WHEN}")
    ] = None,
    end: Annotated[str | None, Option("--to", help="A journal's events up to a time.")] = None,
    report: o.Report = None,
    vtt: o.Vtt = None,
    labels: o.Labels = None,
    chapters: o.Chapters = None,
    csv: o.Csv = None,
    clips: o.Clips = None,
    mentions: o.Mentions = None,
    topics: o.Topics = None,
    overwrite: o.Overwrite = False,
    model: o.Model = None,
    words: o.Words = None,
    encoding: o.Encoding = None,
) -> None:
    """Make reports, chapters, tables and clips from saved events or a journal."""
    exports = o.exports(dict(locals()))
    from radioseg_stream.sources.recordings import InputOptions
    from radioseg_stream.sources.tables import read_events
    from radioseg_stream.transport.journal import is_journal, read_journal

    if is_journal(source):
        stations = by_station(read_journal(source, _moment(start), _moment(end), station))
    elif start or end:
        raise RadiosegError("--from and --to apply to a journal")
    else:
        stations = by_station(
            e for e in read_events(source, encoding) if station in (None, e.station)
        )
    if not stations:
        raise RadiosegError(
            f"{source} holds no events{' that match' if station or start or end else ''}"
        )
    if audio and len(stations) > 1:
        names = ", ".join(results.station for results in stations)
        raise RadiosegError(f"--audio is one recording; choose among {names} with --station")
    for results in stations:
        results.audio = audio
        if any(one.start > other.start for one, other in pairwise(results.units)):
            raise RadiosegError(f"{source} holds more than one run of {results.station}; split it")
    write_exports(stations, exports, InputOptions(), True)


def _moment(text: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(text) if text else None
    except ValueError:
        raise RadiosegError(f"{text!r} is not a time {_WHEN}") from None


def write_exports(
    stations: Iterable[Results], exports: "Exports", reading: "InputOptions", listed: bool
) -> None:
    chosen = []
    for results in stations:
        exports.select(results)
        if not exports.report:
            results.units = []  # an archive's would not fit in memory
        chosen.append(results)
    clips = exports.write(chosen, reading) if exports.wanted else 0
    stories = [story for results in chosen for story in results.stories]
    if listed and stories:
        terminal.print_stories(stories)
    elif listed:
        print("No stories found.", file=sys.stderr)
    if exports.clips:
        print(f"Wrote {clips} clip{'s' * (clips != 1)} to {exports.clips}", file=sys.stderr)
