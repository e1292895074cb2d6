"""The `radioseg` command. It parses and wires. Only the command that is asked for is imported."""

import gc
import importlib
import os
import sys
from typing import Annotated

import typer

from radioseg_stream.errors import RadiosegError, reason
from radioseg_stream.plumbing.plain import one_line
from radioseg_stream.plumbing.process import keep_freed_memory

# Each is the function of that name in the module of that name.
_COMMANDS = {
    "demo": "Run a built-in spoken bulletin through the whole pipeline.",
    "replay": "Segment recordings, phoneme files or transcripts.",
    "monitor": "Segment live sources until stopped.",
    "subscribe": "Print a publisher's events, each once and in order.",
    "status": "Show the state of each of a daemon's stations.",
    "search": "Find anything that was said.",
    "query": "Show how a query is understood, and which forms it matches.",
    "alerts": "List past alerts.",
    "clip": "Save any range of what was recorded.",
    "digest": "Show what was in the news over a period, by thread.",
    "console": "Serve the web console.",
    "notify": "Send a test message to the addresses of the rules.",
    "export": "Make reports, tables and clips from stored events.",
    "backup": "Copy a journal and its audio, even while the daemon runs.",
    "train": "Build a topic model.",
    "evaluate": "Score the product against reference labels.",
    "devices": "List the sound cards that can record.",
    "keygen": "Make a CURVE key pair for a daemon or a client.",
}


def _application(asked: str | None) -> typer.Typer:
    app = typer.Typer(
        help="Finds where each story starts in Japanese radio news, and what it is about.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # they would print local variables, URLs included
        rich_markup_mode=None,
    )
    app.callback()(_options)
    for name, summary in _COMMANDS.items():
        if name == asked:
            from radioseg_stream.cli.options import with_settings

            command = getattr(importlib.import_module(f"{__name__}.{name}"), name)
            app.command(help=f"{summary} {command.__doc__ or ''}")(with_settings(command))
        else:
            app.command(name, help=summary)(lambda: None)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("radioseg-stream"))
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Options that belong to no command."""


def main() -> None:
    gc.set_threshold(200_000)  # loading makes many objects and no garbage; `runtime.run` undoes it
    # Our matrices are tiny: BLAS threads would only spin, on cores that the recogniser needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    keep_freed_memory()
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    status: object = 0
    try:
        asked = next((word for word in sys.argv[1:] if not word.startswith("-")), None)
        _application(asked)(prog_name="radioseg")
    except SystemExit as done:
        status = done.code
    except (RadiosegError, OSError) as error:
        where = f"{error.filename}: " if isinstance(error, OSError) and error.filename else ""
        print(f"radioseg: {one_line(where + reason(error))}", file=sys.stderr)
        status = 2
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        # Threads that cannot be interrupted may remain: a read of standard input, a recogniser.
        os._exit(status if isinstance(status, int) else 0)
