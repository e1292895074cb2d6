"""Finds the recordings among files and folders, and gives each a name of its own."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from radioseg_stream.errors import RadiosegError
from radioseg_stream.folders import files_under
from radioseg_stream.sources.recordings import AUDIO_SUFFIXES, TEXT_SUFFIXES

EVENTS_SUFFIX = ".events.jsonl"


def recordings_in(path: Path, outputs: Sequence[Path | None]) -> list[Path]:
    """A file itself; in a folder, whatever has the suffix of audio, phonemes or a transcript."""
    if not path.is_dir():
        return [path]
    ours = {out.resolve() for out in outputs if out and path.resolve() in out.resolve().parents}
    found = [
        file
        for file in files_under(path)
        if file.suffix.lower() in AUDIO_SUFFIXES | TEXT_SUFFIXES
        and not file.name.endswith((EVENTS_SUFFIX, ".audio.mp3"))
        and ours.isdisjoint(file.resolve().parents)
    ]
    if not found:
        raise RadiosegError(f"{path} holds no recordings, phoneme files or transcripts")
    return found


def name_recordings(inputs: list[Path], *outputs: Path | None) -> dict[Path, Path]:
    """Each recording and its name: its path within its folder, with a suffix only if needed."""
    names = {
        file: file.relative_to(path) if file != path else Path(file.name)
        for path in inputs
        for file in recordings_in(path, outputs)
    }
    stems = Counter(name.with_suffix("") for name in names.values())
    names = {f: n.with_suffix("") if stems[n.with_suffix("")] == 1 else n for f, n in names.items()}
    uses = Counter(names.values())
    return {f: n if uses[n] == 1 else Path(*f.resolve().parts[1:]) for f, n in names.items()}
