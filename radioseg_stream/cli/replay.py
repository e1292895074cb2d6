"""radioseg replay"""

import math
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from radioseg_stream.cli.options import Json
from radioseg_stream.cli.player import Player
from radioseg_stream.cli.runtime import INTERRUPTED, run
from radioseg_stream.cli.writing import write_outputs
from radioseg_stream.errors import RadiosegError
from radioseg_stream.outputs.exports import Exports
from radioseg_stream.outputs.selection import Choice, Selection
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.pipeline.replay import Replay
from radioseg_stream.plumbing.plain import one_line
from radioseg_stream.settings import Access, InputOptions, Settings
from radioseg_stream.sources.naming import name_recordings
from radioseg_stream.sources.recordings import STDIN
from radioseg_stream.store.event_table import EventTable
from radioseg_stream.store.results import results_of
from radioseg_stream.threads.memory import Threads


def replay(
    inputs: Annotated[list[Path], Argument(help="Files or folders; - is standard input.")],
    *,
    json: Json = False,
    publish: Annotated[
        str | None, Option(metavar="ENDPOINT", help="Publish events over ZeroMQ.")
    ] = None,
    speed: Annotated[
        float | None, Option(min=0.01, help="1 is the pace of the broadcast.  [default: flat out]")
    ] = None,
    out: Annotated[
        Path | None, Option(help="Save each input's events in this folder. A rerun resumes.")
    ] = None,
    scheduler: Annotated[str | None, Option(help="With --out: run on this Dask cluster.")] = None,
    exports: Exports,
    choice: Choice,
    settings: Settings,
    reading: InputOptions,
    access: Access,
) -> None:
    if out is not None and (publish or speed or json or STDIN in inputs):
        raise RadiosegError("--out does not go with --publish, --speed, --json or standard input")
    if reading.aired and (len(inputs) > 1 or inputs[0].is_dir()):
        raise RadiosegError("--aired is for one recording; put the times of several in their names")
    if scheduler and out is None:
        raise RadiosegError("--scheduler needs --out")
    engine = Engine(settings)
    selection = Selection(choice, settings, engine.vocabulary)
    selection.check_topics()
    if out is not None:
        from radioseg_stream.cli.archive import replay_archive

        replay_archive(engine, inputs, out, reading, selection, exports, scheduler)
        return
    names = name_recordings(inputs, exports.clips, exports.subtitles)
    threads = Threads(engine.vocabulary)
    replays = [
        Replay(engine, f, reading, speed=speed, name=n, threads=threads) for f, n in names.items()
    ]
    replays.sort(key=lambda each: each.aired.timestamp() if each.aired else math.inf)
    exports.check([each.name for each in replays], [*names, settings.model, settings.words])
    if exports.clips and STDIN in inputs:
        raise RadiosegError("clips cannot be cut from standard input; save it to a file first")
    listed = not json and (bool(choice) or sys.stdout.isatty())
    table = EventTable.temporary() if exports.wanted or listed else None
    player = Player(replays, json, table, quiet=bool(choice) and not json, overlap=speed is None)
    with closing(engine):
        finished = run(player.play(publish, access), player.stop)
    for each, stories in player.played.items():
        if not stories and finished:
            print(f"No story was found in {one_line(each.path)}.", file=sys.stderr)
    if table and player.played:
        stations = [results_of(table, each.name) for each in player.played]
        for results, each in zip(stations, player.played, strict=True):
            results.audio = each.path if each.is_audio and each.path.is_file() else None
        write_outputs(stations, selection, exports, reading, listed=listed)
    for failure in player.failures[:-1]:
        print(f"radioseg: {one_line(failure)}", file=sys.stderr)
    if player.failures:
        raise player.failures[-1]
    if exports.wanted and not finished:
        held = (
            "The outputs hold only what had been heard" if player.played else "Nothing was written"
        )
        print(f"Stopped. {held}.", file=sys.stderr)
        raise Exit(INTERRUPTED)
