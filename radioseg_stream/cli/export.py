"""radioseg export"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from radioseg_stream.cli.options import Only
from radioseg_stream.cli.writing import write_outputs
from radioseg_stream.errors import RadiosegError
from radioseg_stream.formats.saved_events import read_events
from radioseg_stream.outputs.exports import Exports
from radioseg_stream.outputs.selection import Choice, Selection
from radioseg_stream.plumbing.times import EXAMPLE, parse_time
from radioseg_stream.settings import InputOptions, Settings
from radioseg_stream.store.results import EventTable
from radioseg_stream.store.tables import is_journal


def export(
    source: Annotated[Path, Argument(help="Events saved from --json or --out, or a journal.")],
    *,
    audio: Annotated[Path | None, Option(help="The recording that the events came from.")] = None,
    station: Annotated[str | None, Option(help="Only this station.")] = None,
    start: Annotated[
        str | None, Option("--from", help=f"A journal's stories from a time, {EXAMPLE}.")
    ] = None,
    end: Annotated[str | None, Option("--to", help="A journal's stories before a time.")] = None,
    exports: Exports,
    choice: Choice,
    settings: Annotated[Settings, Only("model", "words")],
    reading: Annotated[InputOptions, Only("encoding", "track")],
) -> None:
    period = {
        name: parse_time(text).timestamp()
        for name, text in (("since", start), ("until", end))
        if text
    }
    if is_journal(source):
        table = EventTable.of_journal(source)
    elif period:
        raise RadiosegError("--from and --to apply to a journal")
    else:
        table = EventTable.temporary()
        table.add(e for e in read_events(source, reading.encoding) if station in (None, e.station))
    for name in table.restarted:
        raise RadiosegError(f"{source} holds more than one run of {name}; split it")
    stations = [
        table.results(name, **period) for name in table.stations() if station in (None, name)
    ]
    stations = [results for results in stations if results.rows or not period]
    if not stations:
        raise RadiosegError(f"{source} holds no events{' that match' if station or period else ''}")
    if audio and len(stations) > 1:
        names = ", ".join(results.station for results in stations)
        raise RadiosegError(f"--audio is one recording; choose among {names} with --station")
    exports.check(
        [each.station for each in stations], [source, audio, settings.model, settings.words]
    )
    stations[0].audio = audio
    stations.sort(key=lambda results: results.rows[:1])
    selection = Selection(choice, settings)
    selection.check_topics(table.topics() if choice.topics else ())
    write_outputs(stations, selection, exports, InputOptions(track=reading.track), listed=True)
    if table.is_damaged:
        raise RadiosegError(f"{source} is damaged; only what could be read was used")
