"""radioseg demo"""

import asyncio
import itertools
import sys
import tempfile
from contextlib import aclosing, closing
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from radioseg_stream.cli.options import Json, Only
from radioseg_stream.cli.runtime import INTERRUPTED, run, spare_address
from radioseg_stream.cli.writing import write_outputs
from radioseg_stream.demo import BULLETIN, voice
from radioseg_stream.outputs import terminal
from radioseg_stream.outputs.exports import Exports
from radioseg_stream.outputs.selection import Choice, Selection
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.pipeline.replay import Replay
from radioseg_stream.plumbing.files import atomic_path
from radioseg_stream.settings import InputOptions, Settings
from radioseg_stream.store.event_table import EventTable
from radioseg_stream.store.results import results_of
from radioseg_stream.transport.client import subscribe
from radioseg_stream.transport.publisher import ReplayPublisher
from radioseg_stream.transport.security import Server


def demo(
    json: Json = False,
    speed: Annotated[float, Option(min=0.01, help="1 is the pace of a broadcast.")] = 6,
    save: Annotated[Path | None, Option(help="Keep the bulletin as this WAV file.")] = None,
    console: Annotated[
        bool, Option("--console", help="Air it on two stations, and open the console.")
    ] = False,
    *,
    exports: Annotated[Exports, Only("report", "overwrite")],
    settings: Annotated[Settings, Only("recogniser", "proofreader")],
) -> None:
    exports.check(["demo"])
    with tempfile.TemporaryDirectory() as folder, closing(Engine(settings)) as engine:
        engine.recogniser()
        print("Voicing a made-up bulletin with Open JTalk…", file=sys.stderr)
        audio, table = save or Path(folder, "demo.wav"), EventTable.temporary()
        with atomic_path(audio, overwrite=exports.overwrite) as scratch:
            voice(BULLETIN.read_text(encoding="utf-8"), scratch)
        if console:
            from radioseg_stream.cli.demo_console import air

            return air(audio, Path(folder), engine)
        replay = Replay(engine, audio, InputOptions(), speed=speed, name=Path("demo"))
        if run(_broadcast(replay, table, json), replay.stream.stop):
            results = results_of(table, "demo")
            results.audio = audio
            selection = Selection(Choice(), settings)
            write_outputs([results], selection, exports, InputOptions(), listed=not json)
        elif exports.wanted:
            print("Stopped. No report was written.", file=sys.stderr)
            raise Exit(INTERRUPTED)
    return None


async def _broadcast(replay: Replay, table: EventTable, as_json: bool) -> None:
    """What is shown is what a subscriber received."""
    endpoint = f"tcp://{spare_address()}"
    print(f"Listening to it, and subscribing at {endpoint}", file=sys.stderr)
    with Server() as server:
        publisher = ReplayPublisher(server, endpoint)
        async with aclosing(subscribe(endpoint)) as received:
            async for events in replay.batches(itertools.count(1)):
                for event in events:
                    _, arrived = await asyncio.gather(publisher.send(event), anext(received))
                    table.add([arrived])
                    terminal.show([arrived], as_json)
