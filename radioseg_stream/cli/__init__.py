"""The `radioseg` command. It parses and wires; each command imports what it needs when it runs."""

import gc
import os
import sys
from typing import Annotated

import typer

from radioseg_stream.cli import daemon, demo, evaluate, export, replay, subscribe, train
from radioseg_stream.errors import RadiosegError, reason
from radioseg_stream.outputs.plain import one_line

app = typer.Typer(
    help="Finds where each story starts in Japanese radio news, and what it is about.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, URLs included
    rich_markup_mode=None,
)
for command in (
    *(demo.demo, replay.replay, daemon.monitor, subscribe.subscribe, daemon.status),
    *(export.export, train.train, evaluate.evaluate, daemon.devices, daemon.keygen),
):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("radioseg-stream"))
        raise typer.Exit


@app.callback()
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
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    status: object = 0
    try:
        app(prog_name="radioseg")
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
