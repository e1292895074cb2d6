"""Writing files so that none is replaced unasked or left half written."""

import os
import secrets
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from radioseg_stream.errors import RadiosegError, reason

OUTPUT_MARK = "Made by radioseg"  # near the start of an output, so that it is not taken for input

_LONGEST_NAME = 255  # bytes


def refuse_existing(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise RadiosegError(f"{path} is a folder; name a file")
    if path.exists() and not overwrite:
        raise RadiosegError(f"{path} already exists; pass --overwrite to replace it")


@contextmanager
def atomic_path(path: Path, *, overwrite: bool) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block succeeds."""
    refuse_existing(path, overwrite)
    scratch = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            refuse_existing(path, overwrite)
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise RadiosegError(f"cannot write {path}: {reason(error)}") from error


def write_text(path: Path, text: str | Iterable[str], *, overwrite: bool) -> None:
    with (
        atomic_path(path, overwrite=overwrite) as scratch,
        scratch.open("w", encoding="utf-8", newline="") as file,
    ):
        file.writelines([text] if isinstance(text, str) else text)


def refuse_input(output: Path, inputs: Iterable[Path | None]) -> None:
    if output.exists() and any(each and each.exists() and output.samefile(each) for each in inputs):
        raise RadiosegError(f"{output} is an input; writing there would destroy it")


def fitted(name: str, suffix: str = "") -> str:
    """A name that any file system takes. One that had to be cut ends in a hash of the whole."""
    whole = os.fsencode(name)
    room = _LONGEST_NAME - len(os.fsencode(suffix))
    if len(whole) <= room:
        return name + suffix
    mark = f"~{zlib.crc32(whole):08x}"
    return whole[: room - len(mark)].decode(errors="ignore") + mark + suffix


def cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("RADIOSEG_CACHE") or platformdirs.user_cache_dir("radioseg"))


def default_journal() -> Path:
    import platformdirs

    return platformdirs.user_state_path("radioseg") / "journal.sqlite"
