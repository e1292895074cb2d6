"""radioseg monitor, status, devices and keygen"""

import asyncio
import queue
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from radioseg_stream.cli import options as o
from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import Event, HeartbeatEvent, to_json
from radioseg_stream.outputs import terminal
from radioseg_stream.outputs.plain import clock

_MOST_UNPRINTED = 50_000
_SOURCE = (
    "An http(s) URL, card:NAME, a ZeroMQ endpoint to receive units on, or - for standard input."
)


def monitor(
    source: Annotated[str | None, Argument(help=_SOURCE)] = None,
    config: Annotated[Path | None, Option(help="A TOML file of stations and settings.")] = None,
    station: Annotated[str, Option(help="The name for SOURCE.")] = "radio",
    header: Annotated[
        list[str] | None, Option(help="'Name: value', sent to a URL. Repeatable.")
    ] = None,
    channel: o.Channel = None,
    rate: o.Rate = None,
    encoding: o.Encoding = None,
    json: o.Json = False,
    publish: o.Publish = None,
    journal: Annotated[Path | None, Option(help="[default: in your state folder]")] = None,
    no_journal: Annotated[
        bool, Option("--no-journal", help="Keep an hour in memory only.")
    ] = False,
    retention_days: Annotated[float | None, Option(help="[default: 90]")] = None,
    clips: o.Clips = None,
    metrics: Annotated[str | None, Option(help="Serve Prometheus metrics at HOST:PORT.")] = None,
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
    key: o.Key = None,
    clients: o.Clients = None,
    insecure: o.Insecure = False,
) -> None:
    """Segment live sources until stopped. Options overrule the file."""
    arguments = dict(locals())
    from radioseg_stream.cli.runtime import run
    from radioseg_stream.daemon import monitor as daemon
    from radioseg_stream.daemon.config import DaemonConfig, StationConfig, read_config
    from radioseg_stream.pipeline.engine import Engine

    values: dict[str, Any] = read_config(config) if config else {}
    values |= o.given(arguments, DaemonConfig.model_fields)
    if no_journal:
        values["journal"] = False
    own = o.given(arguments, StationConfig.model_fields)
    if header:
        if not all(":" in line for line in header):
            raise RadiosegError("--header takes 'Name: value'")
        own["headers"] = {k.strip(): v.strip() for k, v in (h.split(":", 1) for h in header)}
    if source is not None:
        values["stations"] = {station: own}
    elif config is None:
        raise RadiosegError("give a source, or a file of stations with --config")
    elif own:
        raise RadiosegError(f"{next(iter(own))} belongs to one station; set it in {config}")
    settings = DaemonConfig.parse(values, f"{config}: " if config else "")
    stop = asyncio.Event()
    printer = _Printer() if json else None
    work = daemon.monitor(settings, Engine(settings), stop, [printer] if printer else [])
    finished = run(work, stop.set)
    if printer:
        printer.drain(None if finished else 1)


class _Printer:
    """Prints from a thread, so that a reader who stops reading never stops the daemon."""

    def __init__(self) -> None:
        self._lines: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._print, daemon=True)
        self._thread.start()
        self._dropping = False

    def __call__(self, event: Event) -> None:
        if isinstance(event, HeartbeatEvent):
            return
        full = self._lines.qsize() >= _MOST_UNPRINTED
        if not full:
            self._lines.put(event)
        elif not self._dropping:
            from radioseg_stream.logs import log

            log.warning("standard output is not read; skipping", seq=event.seq)
        self._dropping = full

    def _print(self) -> None:
        # Not through sys.stdout, whose lock would then hold up the exit.
        with suppress(OSError), open(sys.stdout.fileno(), "wb", closefd=False) as out:
            while (event := self._lines.get()) is not None:
                out.write(to_json(event).encode() + b"\n")
                out.flush()

    def drain(self, timeout: float | None) -> None:
        self._lines.put(None)
        self._thread.join(timeout)


def status(
    endpoint: Annotated[str, Argument()] = "tcp://127.0.0.1:5556",
    json: o.Json = False,
    key: o.Key = None,
    server_key: Annotated[Path | None, Option(help="The daemon's .key file.")] = None,
) -> None:
    """Show each station's state. Exits 0 if all is well, 1 if not, and 2 if no daemon answers."""
    from radioseg_stream.transport.client import Connection

    reply = asyncio.run(Connection(endpoint, key, server_key).history(None))
    if reply is None:
        raise RadiosegError(f"no daemon answers at {endpoint}, or it does not accept these keys")
    state = reply[0]
    if json:
        print(to_json(state))
    else:
        rows = (
            (
                name,
                each.state,
                f"{each.lag:.1f} s",
                clock(each.time),
                each.error or each.last_story or "",
            )
            for name, each in state.stations.items()
        )
        terminal.print_table(("Station", "State", "Lag", "Time", "Last story, or fault"), rows)
        if state.journal_error:
            print(f"The journal cannot be written: {state.journal_error}")
    if state.journal_error or any(each.state != "live" for each in state.stations.values()):
        raise Exit(1)


def devices() -> None:
    """List the sound cards that can record."""
    from radioseg_stream.sources.cards import input_devices

    rows = [
        (f"card:{d['index']}", d["max_input_channels"], int(d["default_samplerate"]), d["name"])
        for d in input_devices()
    ]
    terminal.print_table(("Source", "Channels", "Rate", "Name"), rows)
    if not rows:
        print("No sound card here can record.", file=sys.stderr)


def keygen(name: Annotated[Path, Argument(help="Writes NAME.key and NAME.key_secret.")]) -> None:
    """Make a CURVE key pair for a daemon or a client."""
    from radioseg_stream.transport.security import write_keys

    public, secret = write_keys(name)
    print(f"Hand out {public}. Keep {secret} to yourself.")
