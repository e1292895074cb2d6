"""radioseg replay"""

import asyncio
import sys
from contextlib import ExitStack, aclosing, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from radioseg_stream.cli import options as o
from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import BoundaryEvent, GapEvent, UnitEvent
from radioseg_stream.outputs import terminal
from radioseg_stream.outputs.plain import one_line
from radioseg_stream.outputs.selection import Results

if TYPE_CHECKING:
    from radioseg_stream.pipeline.replay import Replay
    from radioseg_stream.transport.publisher import ReplayPublisher


def replay(
    inputs: Annotated[list[Path], Argument(help="Files or folders; - is standard input.")],
    json: o.Json = False,
    publish: o.Publish = None,
    speed: Annotated[
        float | None, Option(min=0.01, help="1 is the pace of the broadcast.  [default: flat out]")
    ] = None,
    out: Annotated[
        Path | None, Option(help="Save each input's events in this folder. A rerun resumes.")
    ] = None,
    scheduler: Annotated[str | None, Option(help="With --out: run on this Dask cluster.")] = None,
    report: o.Report = None,
    vtt: o.Vtt = None,
    labels: o.Labels = None,
    chapters: o.Chapters = None,
    csv: o.Csv = None,
    clips: o.Clips = None,
    mentions: o.Mentions = None,
    topics: o.Topics = None,
    overwrite: o.Overwrite = False,
    watch: o.Watch = None,
    model: o.Model = None,
    method: o.Method = None,
    words: o.Words = None,
    pause: o.Pause = None,
    patience: o.Patience = None,
    close_after: o.CloseAfter = None,
    vad: o.Vad = None,
    recogniser: o.Recogniser = None,
    device: o.Device = None,
    threads: o.Threads = None,
    format: o.Format = None,
    encoding: o.Encoding = None,
    channel: o.Channel = None,
    rate: o.Rate = None,
    key: o.Key = None,
    clients: o.Clients = None,
    insecure: o.Insecure = False,
) -> None:
    """Segment recordings, phoneme files or transcripts."""
    arguments = dict(locals())
    from radioseg_stream.archive.jobs import name_recordings
    from radioseg_stream.cli.export import write_exports
    from radioseg_stream.cli.runtime import run
    from radioseg_stream.pipeline.engine import Engine
    from radioseg_stream.pipeline.replay import Replay
    from radioseg_stream.sources.recordings import STDIN, station_name

    exports, reading = o.exports(arguments), o.input_options(arguments)
    if out is not None and (publish or speed or json or STDIN in inputs):
        raise RadiosegError("--out does not go with --publish, --speed, --json or standard input")
    if scheduler and out is None:
        raise RadiosegError("--scheduler needs --out")
    engine = Engine(exports.settings)
    for topic in set(exports.topics) - set(engine.vocabulary.topics):
        raise RadiosegError(
            f"no topic {topic}; the model has {', '.join(engine.vocabulary.topics)}"
        )
    if out is not None:
        from radioseg_stream.cli.archive import replay_archive

        replay_archive(engine, inputs, out, reading, exports, scheduler)
        return
    names = name_recordings(inputs, clips)
    replays = [
        Replay(engine, f, reading, speed=speed, station=station_name(n)) for f, n in names.items()
    ]
    exports.check([each.station for each in replays])
    if clips and STDIN in inputs:
        raise RadiosegError("clips cannot be cut from standard input; save it to a file first")
    choosing = bool(mentions or topics)
    keep = exports.wanted or choosing or (sys.stdout.isatty() and not json)
    player = Player(replays, json, keep, quiet=choosing and not json, overlap=speed is None)
    with closing(engine):
        finished = run(player.play(publish, key, clients or [], insecure), player.stop)
    if finished and player.results:
        listed = not json and (choosing or sys.stdout.isatty())
        write_exports(list(player.results.values()), exports, reading, listed)
    for failure in player.failures[:-1]:
        print(f"radioseg: {one_line(failure)}", file=sys.stderr)
    if player.failures:
        raise player.failures[-1]


class Player:
    """Plays recordings in turn to standard output and the socket. One that fails is noted."""

    def __init__(
        self, replays: list["Replay"], as_json: bool, keep: bool, quiet: bool, overlap: bool
    ) -> None:
        self._replays, self._as_json, self._keep = replays, as_json, keep
        self._quiet, self._overlap = quiet, overlap
        self._publisher: ReplayPublisher | None = None
        self.results: dict[Replay, Results] = {}
        self.failures: list[RadiosegError] = []

    def stop(self) -> None:
        for each in self._replays:
            each.stream.stop()
        if self._publisher is not None:
            self._publisher.hurry()

    async def play(
        self, endpoint: str | None, key: Path | None, clients: list[Path], insecure: bool
    ) -> None:
        with ExitStack() as stack:
            if endpoint:
                from radioseg_stream.transport.publisher import ReplayPublisher
                from radioseg_stream.transport.security import Server

                server = stack.enter_context(Server(key, tuple(clients), insecure))
                self._publisher = ReplayPublisher(server, endpoint)
            if sys.stderr.isatty():
                stack.callback(asyncio.create_task(self._show_progress()).cancel)
            await self._play()
        await asyncio.sleep(0)  # the progress bar clears itself

    async def _play(self) -> None:
        from radioseg_stream.pipeline.replay import in_turn

        async with aclosing(in_turn(self._replays, self._overlap)) as batches:
            async for recording, events in batches:
                if isinstance(events, RadiosegError):
                    self.failures.append(events)
                    continue
                audio = recording.path if recording.is_audio and recording.path.is_file() else None
                if self._keep and recording not in self.results:
                    self.results[recording] = Results(recording.station, audio)
                for event in events:
                    if self._publisher is not None:
                        await self._publisher.send(event)
                    if isinstance(event, GapEvent) and (self._as_json or self._quiet):
                        print(terminal.describe(event), file=sys.stderr)
                    if self._keep:
                        self.results[recording].add(event)
                shown = [
                    e
                    for e in events
                    if self._as_json or not isinstance(e, UnitEvent | BoundaryEvent)
                ]
                if not self._quiet:
                    await asyncio.to_thread(terminal.show, shown, self._as_json)

    async def _show_progress(self) -> None:
        while not any(each.stream.received for each in self._replays):
            await asyncio.sleep(0.1)  # a download has a bar of its own
        with terminal.progress_bar(beside_output=self._as_json) as bar:
            task = bar.add_task("", total=len(self._replays))
            while True:
                current = next((r for r in self._replays if r.share_done < 1), self._replays[-1])
                done = sum(each.share_done for each in self._replays)
                bar.update(task, completed=done, description=one_line(current.station))
                await asyncio.sleep(0.25)
