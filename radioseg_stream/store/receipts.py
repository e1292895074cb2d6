"""Beside each saved result, a hidden note of what it was made from."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from radioseg_stream.errors import RadiosegError
from radioseg_stream.plumbing.files import fitted, write_text

FORMAT_VERSION = 2  # format 1 was the recording's size and a hash of the settings, as SIZE/HASH


@dataclass(frozen=True)
class Receipt:
    source: str  # the recording's absolute path
    stamp: str  # its size and times, which save reading it again
    digest: str  # of its content
    settings: str  # a hash of those that shape its events
    error: str | None = None  # if only part of it could be read

    @classmethod
    def of(cls, result: Path) -> Self | None:
        """One of format 1 has no source, and no digest."""
        try:
            text = _beside(result).read_text(encoding="ascii")
            if not text.startswith("{"):
                size, settings = text.split("/")
                return cls("", size, "", settings)
            fields = json.loads(text)
            if fields.pop("version") > FORMAT_VERSION:
                raise RadiosegError(f"{result} was saved by a newer release; upgrade radioseg")
            return cls(**fields)
        except (FileNotFoundError, ValueError, TypeError, KeyError):
            return None

    def save(self, result: Path) -> None:
        text = json.dumps({"version": FORMAT_VERSION, **asdict(self)})
        write_text(_beside(result), text, overwrite=True)


def _beside(result: Path) -> Path:
    return result.with_name(fitted(f".{result.name}", ".source"))
