"""Beside each saved result, a hidden note of what it was made from."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Self

from radioseg_stream.errors import RadiosegError
from radioseg_stream.plumbing.files import fitted, write_text
from radioseg_stream.sources.recordings import AUDIO_SUFFIXES, content_digest

FORMAT_VERSION = 3


@dataclass(frozen=True)
class Receipt:
    source: str  # the recording's absolute path
    stamp: str  # its size and times, which save reading it again
    digest: str  # of its content
    settings: str  # a hash of those that shape its events
    error: str | None = None  # if only part of it could be read
    events: int = 0  # how many the result has; format 2 did not say

    @classmethod
    def of(cls, result: Path) -> Self | None:
        try:
            fields = json.loads(_beside(result).read_text(encoding="ascii"))
            if fields.pop("version") > FORMAT_VERSION:
                raise RadiosegError(f"{result} was saved by a newer release; upgrade radioseg")
            return cls(**fields)
        except (FileNotFoundError, ValueError, TypeError, KeyError, AttributeError):
            return None

    def save(self, result: Path) -> None:
        text = json.dumps({"version": FORMAT_VERSION, **asdict(self)})
        write_text(_beside(result), text, overwrite=True)


def is_cut_short(result: Path) -> bool:
    if (receipt := Receipt.of(result)) is None:
        return False
    count, last = 0, b""
    with result.open("rb") as lines:
        for line in filter(None, (each.strip(b"\0 \r\n") for each in lines)):
            count, last = count + 1, line
    return count < receipt.events or last[-1:] not in b"}"


def recording_of(result: Path) -> Path | None:
    """The audio that it was made from: where it was, or wherever they have been moved together."""
    if (receipt := Receipt.of(result)) is None:
        return None
    source = Path(receipt.source)
    tails = [Path(*source.parts[at:]) for at in range(1, len(source.parts))]
    moved = (folder / tail for folder in result.resolve().parents for tail in tails)
    for audio in chain([source], moved) if source.suffix.lower() in AUDIO_SUFFIXES else ():
        with suppress(OSError, ValueError):
            status = audio.stat()
            if not (audio.is_file() and receipt.stamp.startswith(f"{status.st_size}/")):
                continue
            stamp = f"{status.st_size}/{status.st_mtime_ns}/"
            is_untouched = audio == source and receipt.stamp.startswith(stamp)
            if is_untouched or _digest(audio, stamp) == receipt.digest:
                return audio
    return None


@lru_cache(maxsize=1024)
def _digest(audio: Path, stamp: str) -> str:
    with audio.open("rb") as file:
        return content_digest(file)


def _beside(result: Path) -> Path:
    return result.with_name(fitted(f".{result.name}", ".source"))
