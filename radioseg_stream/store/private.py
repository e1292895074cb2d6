"""Files and folders that only their owner can read."""

import stat
from contextlib import suppress
from pathlib import Path


def make_folder(folder: Path) -> None:
    folder.mkdir(0o700, parents=True, exist_ok=True)


def make_file(path: Path) -> None:
    if not path.exists():
        path.touch(0o600)
    protect(path)


def protect(path: Path) -> None:
    """A file that everyone can read is closed to all. Access given to a group alone is kept."""
    with suppress(OSError):  # it is not there, or is not ours to change
        if path.stat().st_mode & stat.S_IRWXO:
            path.chmod(0o600)
