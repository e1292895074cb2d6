"""radioseg demo"""

import asyncio
import itertools
import socket
import sys
import tempfile
from contextlib import aclosing, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from radioseg_stream.cli import options as o
from radioseg_stream.outputs import terminal
from radioseg_stream.outputs.selection import Results

if TYPE_CHECKING:
    from radioseg_stream.pipeline.replay import Replay


def demo(
    json: o.Json = False,
    speed: Annotated[float, Option(min=0.01, help="1 is the pace of a broadcast.")] = 6,
    save: Annotated[Path | None, Option(help="Keep the bulletin as this WAV file.")] = None,
    report: o.Report = None,
    recogniser: o.Recogniser = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Run a built-in spoken bulletin through the whole pipeline, subscriber included."""
    exports = o.exports(dict(locals()))
    from radioseg_stream.cli.export import write_exports
    from radioseg_stream.cli.runtime import run
    from radioseg_stream.demo import BULLETIN, voice
    from radioseg_stream.files import atomic_path
    from radioseg_stream.pipeline.engine import Engine
    from radioseg_stream.pipeline.replay import Replay
    from radioseg_stream.sources.recordings import InputOptions

    exports.check(["demo"])
    with tempfile.TemporaryDirectory() as folder, closing(Engine(exports.settings)) as engine:
        engine.recogniser()
        print("Voicing a made-up bulletin with Open JTalk…", file=sys.stderr)
        results = Results("demo", save or Path(folder, "demo.wav"))
        assert results.audio is not None
        with atomic_path(results.audio, overwrite=overwrite) as scratch:
            voice(BULLETIN.read_text(encoding="utf-8"), scratch)
        replay = Replay(engine, results.audio, InputOptions(), speed=speed, station="demo")
        if run(_broadcast(replay, results, json), replay.stream.stop):
            write_exports([results], exports, InputOptions(), not json)


async def _broadcast(replay: "Replay", results: Results, as_json: bool) -> None:
    """What is shown is what a subscriber received."""
    from radioseg_stream.transport.client import subscribe
    from radioseg_stream.transport.publisher import ReplayPublisher
    from radioseg_stream.transport.security import Server

    with socket.create_server(("127.0.0.1", 0)) as spare:
        endpoint = f"tcp://127.0.0.1:{spare.getsockname()[1]}"
    print(f"Listening to it, and subscribing at {endpoint}", file=sys.stderr)
    with Server() as server:
        publisher = ReplayPublisher(server, endpoint)
        async with aclosing(subscribe(endpoint)) as received:
            async for events in replay.batches(itertools.count(1)):
                for event in events:
                    _, arrived = await asyncio.gather(publisher.send(event), anext(received))
                    results.add(arrived)
                    terminal.show([arrived], as_json)
