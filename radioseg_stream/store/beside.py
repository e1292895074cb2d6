"""Where the files beside a journal lie."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def cache(journal: Path) -> Path:
    """A folder of what is made again."""
    return Path(f"{journal.resolve()}.cache")


def index(journal: Path) -> Path:
    return cache(journal) / "index"


def clips(journal: Path) -> Path:
    return Path(f"{journal}.clips")


def ways_to(path: Path, journal: Path) -> list[str]:
    """One holds if they are moved together, and one if the journal is moved alone."""
    with suppress(ValueError):  # they are on different drives
        return [os.path.relpath(path, journal.resolve().parent), str(path)]
    return [str(path)]


def audio(journal: Path, ways: Iterable[str]) -> list[Path]:
    """The folders in which its audio may be."""
    folders = (clips(journal), *(journal.resolve().parent / way for way in ways))
    return list(dict.fromkeys(folder.resolve() for folder in folders))
