"""radioseg status"""

import asyncio
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from radioseg_stream.cli.options import Json, Only
from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import to_json
from radioseg_stream.outputs import terminal
from radioseg_stream.plumbing.plain import clock, one_line
from radioseg_stream.plumbing.times import shown
from radioseg_stream.settings import Access
from radioseg_stream.transport.connection import Connection
from radioseg_stream.transport.endpoints import DEFAULT_ENDPOINT

_OPENING = 30  # characters
_COLUMNS = (
    "Station",
    "State",
    "Lag",
    "Time",
    "Last heard",
    "Audio since",
    "Recogniser",
    "Last story, or fault",
    "On air",
)


def status(
    endpoint: Annotated[str, Argument()] = DEFAULT_ENDPOINT,
    *,
    json: Json = False,
    access: Annotated[Access, Only("key")],
    server_key: Annotated[Path | None, Option(help="The daemon's .key file.")] = None,
) -> None:
    """Exits 0 if all is well, 1 if not, and 2 if no daemon answers."""
    reply = asyncio.run(Connection(endpoint, access.key, server_key).history(None))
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
                shown(each.last_heard or "never"),
                shown(each.audio_since or "-"),
                (each.recogniser or "").rpartition("/")[2],
                each.error or each.last_story or "",
                (each.on_air or "")[:_OPENING],
            )
            for name, each in state.stations.items()
        )
        terminal.print_table(_COLUMNS, rows)
        if state.journal_error:
            print(f"The journal cannot be written: {state.journal_error}")
        for what, fault in state.faults.items():
            print(one_line(f"{what}: {fault}"))
        for message in state.undelivered:
            print(one_line(f"Not delivered: {message}"))
    if (
        state.journal_error
        or state.faults
        or not all(each.is_well for each in state.stations.values())
    ):
        raise Exit(1)
