"""radioseg monitor"""

import asyncio
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from radioseg_stream.cli.options import Given, Json
from radioseg_stream.cli.runtime import run
from radioseg_stream.daemon import monitor as daemon
from radioseg_stream.daemon.config import DaemonConfig, StationConfig, read_config
from radioseg_stream.daemon.rulebook import Origin
from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import Event, to_json
from radioseg_stream.pipeline.engine import Engine

_SOURCE = (
    "An http(s) URL, card:NAME, a ZeroMQ endpoint to receive units on, or - for standard input."
)


def monitor(
    source: Annotated[str | None, Argument(help=_SOURCE)] = None,
    *,
    config: Annotated[Path | None, Option(help="A TOML file of stations and settings.")] = None,
    station: Annotated[str, Option(help="The name for SOURCE.")] = "radio",
    header: Annotated[
        list[str] | None, Option(help="'Name: value', sent to a URL. Repeatable.")
    ] = None,
    own: Annotated[dict[str, Any], Given(StationConfig)],
    json: Json = False,
    no_journal: Annotated[
        bool, Option("--no-journal", help="Keep an hour in memory only.")
    ] = False,
    given: Annotated[dict[str, Any], Given(DaemonConfig)],
) -> None:
    """Options overrule the file."""
    if header:
        if not all(":" in line for line in header):
            raise RadiosegError("--header takes 'Name: value'")
        own["headers"] = {k.strip(): v.strip() for k, v in (h.split(":", 1) for h in header)}
    if no_journal:
        given["journal"] = False
    if source is not None:
        given["stations"] = {station: own | {"source": source}}
    elif config is None:
        raise RadiosegError("give a source, or a file of stations with --config")
    elif own:
        raise RadiosegError(f"{next(iter(own))} belongs to one station; set it in {config}")

    def read() -> DaemonConfig:
        values = (read_config(config) if config else {}) | given
        return DaemonConfig.parse(values, f"{config}: " if config else "")

    settings, stop = read(), asyncio.Event()
    if hasattr(signal, "SIGHUP") and not sys.stderr.isatty():  # sent to reload, which needs none
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    followers = {"printing": _print} if json else {}
    run(daemon.monitor(settings, Engine(settings), stop, followers, Origin(config, read)), stop.set)


def _print(event: Event) -> None:
    # Not through sys.stdout, whose lock would hold up the exit if nobody is reading.
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as out:
        out.write(to_json(event).encode() + b"\n")
