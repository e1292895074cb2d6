"""Files and folders that only their owner can read."""

import os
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


def replace(path: Path, text: str, *, sync: bool = False) -> None:
    """A reader sees the old text or the new, and never a part."""
    scratch = path.with_name(f"{path.name}.new")
    make_file(scratch)
    with scratch.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        if sync:
            os.fsync(file.fileno())
    scratch.replace(path)
