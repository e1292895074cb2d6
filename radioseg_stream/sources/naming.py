"""Finds the recordings among files and folders, and gives each a name of its own."""

import glob
import os
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from radioseg_stream.errors import RadiosegError
from radioseg_stream.formats.saved_events import EVENTS_SUFFIX
from radioseg_stream.plumbing.files import OUTPUT_MARK
from radioseg_stream.plumbing.folders import files_under
from radioseg_stream.sources.recordings import AUDIO_SUFFIXES, TEXT_SUFFIXES, recording_name

_HEAD = 1024  # bytes
# Outputs that have room for the mark; then podcast chapters and Audacity labels, which have none.
_OUR_OUTPUT = re.compile(
    OUTPUT_MARK.encode()
    + rb'|\A\{\s*"version": "1.2.0",\s*"chapters"|\A(\d+\.\d{3}\t){2}[^\t\n]+: '
)


def _recordings_in(path: Path, outputs: Sequence[Path | None]) -> list[Path]:
    """A file itself; in a folder, whatever has the suffix of audio, phonemes or a transcript."""
    if not path.is_dir():
        return [path]
    ours = {out.resolve() for out in outputs if out and path.resolve() in out.resolve().parents}
    patterns = [glob.escape(str(out.resolve())).replace("{name}", "*") for out in outputs if out]
    found: dict[Path, Path] = {}  # a file that links lead to as well is taken once
    for file in sorted(
        files_under(path),
        key=lambda file: file.resolve() != path.resolve() / file.relative_to(path),
    ):
        wanted = file.suffix.lower() in AUDIO_SUFFIXES | TEXT_SUFFIXES or not file.exists()
        wanted &= not any(fnmatch(str(file.resolve()), pattern) for pattern in patterns)
        if wanted and ours.isdisjoint(file.resolve().parents) and not _is_output(file):
            found.setdefault(file.resolve(), file)
    if not found:  # a folder of results is analysed again
        found = {file: file for file in files_under(path) if file.name.endswith(EVENTS_SUFFIX)}
    if not found:
        raise RadiosegError(f"{path} holds no recordings, phoneme files or transcripts")
    return sorted(found.values())


def _is_output(file: Path) -> bool:
    with suppress(OSError), file.open("rb") as opened:
        return file.name.endswith((EVENTS_SUFFIX, ".audio.mp3")) or bool(
            _OUR_OUTPUT.search(opened.read(_HEAD))
        )
    return False


def name_recordings(inputs: list[Path], *outputs: Path | None) -> dict[Path, Path]:
    """Each recording and its name: its path within its folder, with more only if needed."""
    names = {
        file: file.relative_to(path) if file != path else Path(file.name)
        for path in inputs
        for file in _recordings_in(path, outputs)
    }
    names = {
        f: n.with_suffix("") if n.name.endswith(EVENTS_SUFFIX) else n for f, n in names.items()
    }
    stems = Counter(name.with_suffix("") for name in names.values())
    names = {f: n.with_suffix("") if stems[n.with_suffix("")] == 1 else n for f, n in names.items()}
    uses = Counter(names.values())
    names = {f: n if uses[n] == 1 else Path(*f.resolve().parts[1:]) for f, n in names.items()}
    stations = Counter(map(recording_name, names.values()))  # a/b and a_b are both the station a_b
    return {
        file: Path(f"{name}~{zlib.crc32(os.fsencode(name)):08x}")
        if stations[recording_name(name)] > 1 and len(name.parts) > 1
        else name
        for file, name in names.items()
    }
