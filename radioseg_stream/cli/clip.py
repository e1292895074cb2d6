"""radioseg clip"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from radioseg_stream.cli.asking import open_archive, tell
from radioseg_stream.errors import RadiosegError
from radioseg_stream.plumbing.files import refuse_existing
from radioseg_stream.store.clips import Range, save_from_folders, shortfall
from radioseg_stream.store.tape import parts_in

_SOURCE = "A journal, a results folder or a clips folder.  [default: the daemon's journal]"


def clip(
    source: Annotated[Path | None, Argument(help=_SOURCE)] = None,
    *,
    asked: Range,
    out: Annotated[Path, Option(help="The .mp3 file to write.")],
    overwrite: Annotated[bool, Option("--overwrite", help="Replace it if it exists.")] = False,
) -> None:
    if out.suffix.lower() != ".mp3":
        raise RadiosegError("a clip is an MP3, so the name in --out must end in .mp3")
    refuse_existing(out, overwrite)
    if source and parts_in(source / asked.station):
        if note := shortfall(save_from_folders([source], asked, out, overwrite)):
            tell(note)
    else:
        open_archive([source] if source else None).clip(out, **dict(asked), overwrite=overwrite)
