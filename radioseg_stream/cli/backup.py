"""radioseg backup"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from radioseg_stream.plumbing.files import default_journal
from radioseg_stream.plumbing.plain import one_line
from radioseg_stream.store.backup import back_up


def backup(
    journal: Annotated[Path | None, Argument(help="[default: the daemon's journal]")] = None,
    *,
    out: Annotated[Path, Option(help="The folder. An earlier backup there is brought up to date.")],
) -> None:
    journal = journal or default_journal()
    count = back_up(journal, out)
    print(one_line(f"Copied {journal.name} and {count} audio files to {out}"), file=sys.stderr)
