"""radioseg subscribe"""

import asyncio
import sys
from contextlib import ExitStack, aclosing
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from radioseg_stream.cli.options import Json, Only
from radioseg_stream.cli.runtime import run
from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import EVENT_TYPES, UnitEvent
from radioseg_stream.outputs import terminal
from radioseg_stream.settings import Access
from radioseg_stream.transport import client

Endpoints = Annotated[list[str] | None, Argument(help="[default: tcp://127.0.0.1:5556]")]
ServerKeys = Annotated[
    list[Path] | None, Option("--server-key", help="The daemon's .key file; one, or one for each.")
]


def subscribe(
    endpoints: Endpoints = None,
    json: Json = False,
    since: Annotated[
        list[str] | None,
        Option(help="First catch up on the events after this SEQ or STREAM:SEQ; 0 is all."),
    ] = None,
    stations: Annotated[list[str] | None, Option("--station", help="Repeatable.")] = None,
    types: Annotated[list[str] | None, Option("--type", help="Such as story. Repeatable.")] = None,
    topics: Annotated[list[str] | None, Option("--topic", help="Repeatable.")] = None,
    *,
    access: Annotated[Access, Only("key")],
    server_keys: ServerKeys = None,
) -> None:

    for kind in set(types or ()) - set(EVENT_TYPES):
        raise RadiosegError(f"no event type {kind}; there are {', '.join(EVENT_TYPES)}")
    wanted = client.Filter(stations or (), types or (), ())
    board = terminal.StationBoard() if sys.stdout.isatty() and not json else None

    async def listen() -> None:
        everything = client.subscribe(
            *endpoints or (),
            since=since,
            types=EVENT_TYPES,
            topics=topics or (),
            key=access.key,
            server_key=server_keys,
        )
        async with aclosing(everything) as events:
            async for event in events:
                if board is not None:
                    board.update(event)
                if wanted(event) and not (board and isinstance(event, UnitEvent) and not types):
                    terminal.show([event], json)
                await asyncio.sleep(0)

    with ExitStack() as stack:
        if board is not None:
            from rich.live import Live

            stack.enter_context(Live(get_renderable=lambda: board.render(stations or ())))
        run(listen())
