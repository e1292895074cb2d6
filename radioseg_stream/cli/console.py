"""radioseg console"""

import asyncio
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from radioseg_stream.cli.asking import open_archive
from radioseg_stream.cli.options import Only
from radioseg_stream.cli.runtime import run
from radioseg_stream.console.address import DEFAULT_ADDRESS
from radioseg_stream.console.server import serving
from radioseg_stream.settings import Settings


def console(
    source: Annotated[
        Path | None,
        Argument(help="A journal or a results folder.  [default: the daemon's journal]"),
    ] = None,
    *,
    listen: Annotated[str, Option(help="HOST:PORT")] = DEFAULT_ADDRESS,
    settings: Annotated[Settings, Only("model", "words")],
) -> None:
    """Any host but loopback needs a password in RADIOSEG_CONSOLE_PASSWORD."""
    archive = open_archive([source] if source else None, settings)
    archive.notes(archive.scope())
    archive.tell = lambda note: None  # from now on, each answer has its own
    with serving(archive, listen):
        print(f"The console is at http://{listen}/ until Ctrl-C", file=sys.stderr, flush=True)
        run(asyncio.sleep(float("inf")))
