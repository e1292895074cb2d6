"""radioseg export"""

import math
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from radioseg_stream.cli.asking import tell
from radioseg_stream.cli.options import Only
from radioseg_stream.cli.writing import write_outputs
from radioseg_stream.errors import RadiosegError
from radioseg_stream.formats.saved_events import read_events
from radioseg_stream.outputs.exports import Exports
from radioseg_stream.outputs.selection import Choice, Selection
from radioseg_stream.outputs.terminal import when
from radioseg_stream.plumbing.times import EXAMPLE, parse_time
from radioseg_stream.settings import InputOptions, Settings
from radioseg_stream.store import beside
from radioseg_stream.store.corrections import daemons_words
from radioseg_stream.store.event_table import EventTable
from radioseg_stream.store.library import tape_of
from radioseg_stream.store.pieces import air_time
from radioseg_stream.store.results import results_of
from radioseg_stream.store.tables import is_journal


def export(
    source: Annotated[Path, Argument(help="Events saved from --json or --out, or a journal.")],
    *,
    audio: Annotated[
        Path | None, Option(help="Their recording, or a daemon's clips folder.")
    ] = None,
    station: Annotated[str | None, Option(help="Only this station, or recording.")] = None,
    start: Annotated[
        str | None, Option("--from", help=f"What a journal sent from a time, {EXAMPLE}.")
    ] = None,
    end: Annotated[str | None, Option("--to", help="What it sent before a time.")] = None,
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
    if source.is_dir():
        raise RadiosegError(f"{source} is a folder; name one file in it, or use search or replay")
    if is_journal(source):
        table = EventTable.of_journal(source)
    elif period:
        raise RadiosegError("--from and --to apply to a journal")
    else:
        table = EventTable.temporary()
        table.add(read_events(source, reading.encoding))
    names = [name for name in table.inputs() if station in (None, name, table.station_of(name))]
    for name in table.restarted.intersection(names):
        raise RadiosegError(f"{source} holds more than one run of {name}; split it")
    stations = [results_of(table, name, **period) for name in names]
    stations = [results for results in stations if not period or results]
    for name in names if end else ():
        for piece in islice(results_of(table, name, period["until"]).pieces(), 1):
            if (air_time(piece.event) or math.inf) < period["until"]:
                tell(f"what {name} began at {when(piece.event)} closed after --to, and is left out")
    if not stations:
        raise RadiosegError(f"{source} holds no events{' that match' if station or period else ''}")
    folders = beside.audio(source, table.places("audio")) if table.origin else []
    if audio and audio.is_dir():
        folders.append(audio)
    elif audio and len(stations) > 1:
        raise RadiosegError(
            f"--audio is one recording; choose among {', '.join(names)} with --station"
        )
    else:
        stations[0].audio = audio
    exports.check([each.name for each in stations], [source, audio, settings.model, settings.words])
    for results in stations:
        results.tape_for = lambda p: tape_of(folders, p.event.input, p.event.stream or "", p.event)
    stations.sort(key=lambda results: [piece.place for piece in islice(results.pieces(), 1)])
    words = settings.words or daemons_words([source], tell)
    selection = Selection(choice, settings.model_copy(update={"words": words}))
    selection.check_topics(table.topics() if choice.topics else ())
    write_outputs(stations, selection, exports, InputOptions(track=reading.track), listed=True)
    if table.is_damaged:
        raise RadiosegError(f"{source} is damaged; only what could be read was used")
