"""What the commands that ask an archive have in common."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from radioseg_stream.plumbing.plain import one_line
from radioseg_stream.settings import Settings
from radioseg_stream.store.archive import Archive

Sources = Annotated[
    list[Path] | None,
    Argument(help="Journals, results folders or saved events.  [default: the daemon's journal]"),
]


def tell(note: str) -> None:
    print(f"radioseg: {one_line(note)}", file=sys.stderr)


def open_archive(sources: list[Path] | None, settings: Settings | None = None) -> Archive:
    own = settings or Settings()
    return Archive(*sources or (), words=own.words, model=own.model, tell=tell)
