"""Opens a file or standard input, whatever it holds."""

import io
import itertools
import os
import re
import stat
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

from pydantic import Field

from radioseg_stream.errors import RadiosegError, reason
from radioseg_stream.settings import Validated
from radioseg_stream.sources import phonemes, text, transcripts
from radioseg_stream.sources.units import Line, UnitBuilder, parse_jsonl
from radioseg_stream.units import Samples, Skip, Tick, Unit

Format = Literal[
    "audio", "pcm", "jsonl", "labels", "julius", "phonemes", "text", "subtitles", "whisper"
]
Item = Samples | Skip | Unit | Tick
Parser = Callable[[Iterable[Line], object, UnitBuilder], Iterator[Unit | Tick]]

STDIN = Path("-")
AUDIO_SUFFIXES = frozenset(
    ".aac .ac3 .aif .aiff .amr .au .avi .caf .flac .flv .m2ts .m4a .m4b .mka .mkv .mov .mp2 .mp3 "
    ".mp4 .mpg .oga .ogg .opus .ts .w64 .wav .webm .wma .wmv".split()
)
TEXT_SUFFIXES = frozenset({".jsonl", ".json", ".lab", ".srt", ".txt", ".vtt"})

_PARSERS: dict[str, Parser] = {
    "jsonl": parse_jsonl,
    "labels": phonemes.parse_labels,
    "julius": phonemes.parse_julius,
    "phonemes": phonemes.parse_phoneme_lines,
    "text": transcripts.parse_plain,
    "subtitles": transcripts.parse_subtitles,
    "whisper": transcripts.parse_whisper,
}
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]|^(RIFF|ID3|OggS|fLaC|\xff[\xe0-\xfd])")
_BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff")
_JAPANESE = re.compile(r"[ぁ-ヶ一-鿿]")
_JULIUS_LOG = re.compile(rf"^({phonemes.JULIUS}|pass1_best|sentence1:|STAT:|Stat:|<<< )", re.M)


class InputOptions(Validated):
    format: Format | None = None
    encoding: str | None = None
    channel: int | None = Field(default=None, ge=1)
    rate: int | None = Field(default=None, ge=4000, le=768_000)  # of raw PCM


@dataclass(frozen=True)
class Recording:
    items: Iterator[Item]
    is_audio: bool
    duration: float | None = None
    piped: bool = False


def station_name(name: Path) -> str:
    """It has no slash, and is valid Unicode even if the file's name is not."""
    return "stdin" if name == STDIN else os.fsencode("_".join(name.parts)).decode(errors="replace")


def open_recording(path: Path, options: InputOptions, pause: float) -> Recording:
    """It blocks until the input's first bytes have come."""
    name = "standard input" if path == STDIN else path
    try:
        file = open_input(path)
        piped = not stat.S_ISREG(os.fstat(file.fileno()).st_mode)
        head = file.peek(4096)[:4096]
    except OSError as error:
        raise RadiosegError(f"cannot read {name}: {reason(error)}") from error
    if not head:
        file.close()
        raise RadiosegError(f"{name} is empty")
    kind = options.format or ("pcm" if options.rate else None)
    if kind is None and not options.encoding:
        binary = _BINARY.search(head) and not head.startswith(_BYTE_ORDER_MARKS)
        kind = "audio" if binary or path.suffix.lower() in AUDIO_SUFFIXES else None
    if kind in ("audio", "pcm"):
        from radioseg_stream.sources.audio_files import open_audio_file

        items, duration = open_audio_file(file, name, options, piped)
        return Recording(items, True, duration, piped)

    lines: Iterator[Line]
    if piped:
        lines = piped_lines(file, name, options.encoding)
        first = list(itertools.islice(lines, 1))
        sample, lines = "".join(line for _, line in first), itertools.chain(first, lines)
    else:
        with file:
            whole = text.read_open_file(file, name, options.encoding)
        sample, lines = whole.lstrip()[:100_000], text.numbered_lines(whole, name)
    kind = kind or sniff(sample, name)
    if kind == "whisper" and not piped:
        lines = iter([(1, whole)])  # often all on one line, however long
    return Recording(_PARSERS[kind](lines, name, UnitBuilder(pause)), False, None, piped)


def open_input(path: Path) -> io.BufferedReader:
    # Not sys.stdin's own buffer: a thread blocked in that one aborts Python at exit.
    return open(sys.stdin.fileno(), "rb", closefd=False) if path == STDIN else path.open("rb")


def piped_lines(file: IO[bytes], name: object, encoding: str | None) -> Iterator[Line]:
    """Each line as soon as it is complete. A pipe cannot be read ahead to guess its encoding."""
    number = 0
    try:
        with io.TextIOWrapper(file, encoding or "utf-8") as reader:
            while line := reader.readline(text.MAX_LINE + 2):
                number += 1
                if line := text.checked_line(line.removeprefix("\ufeff"), name, number):
                    yield number, line
    except (UnicodeError, LookupError) as error:
        raise RadiosegError(
            f"cannot read {name} as {encoding or 'UTF-8'} ({error}); "
            "name its encoding with --encoding"
        ) from error


def sniff(sample: str, name: object) -> Format:
    """The format of a text, from its first lines."""
    sample = unicodedata.normalize("NFKC", sample)
    lines = [line.strip() for line in sample.split("\n")[:200] if line.strip()]
    if not lines:
        raise RadiosegError(f"{name} is empty")
    first = lines[0]
    if first.startswith("{") or any(line.startswith('{"') for line in lines[:3]):
        whole = first == "{" or re.search(r'"(segments|transcription)"\s*:', sample)
        return "whisper" if whole else "jsonl"
    cue_number = len(lines) == 1 and first.isdigit()  # all that a pipe has shown so far
    if first.startswith("WEBVTT") or cue_number or any(map(transcripts.CUE.match, lines[:5])):
        return "subtitles"
    if _JULIUS_LOG.search(sample):
        return "julius"
    if any(phonemes.LABEL.fullmatch(line) for line in lines[:5]):
        return "labels"
    if not re.match(r"<[!?a-zA-Z]|\[\s*(\{|$)|#EXTM3U|ffconcat", first):
        if _JAPANESE.search(sample):
            return "text"
        if re.fullmatch(r"[A-Za-z: \t]+", first):
            return "phonemes"
    raise RadiosegError(
        f"{name} is not audio, phonemes or a Japanese transcript; "
        "if it is one of those, name its format with --format"
    )
