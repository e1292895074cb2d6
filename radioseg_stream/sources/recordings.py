"""Opens a file or standard input, whatever it holds."""

import hashlib
import io
import itertools
import os
import re
import stat
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from radioseg_stream.errors import RadiosegError, reason
from radioseg_stream.formats import text
from radioseg_stream.formats.builder import UnitBuilder
from radioseg_stream.formats.kinds import PARSERS, sniff
from radioseg_stream.formats.text import Line
from radioseg_stream.settings import InputOptions
from radioseg_stream.units import Mark, Samples, Skip, Unit

Item = Samples | Skip | Unit | Mark

STDIN = Path("-")
AUDIO_SUFFIXES = frozenset(
    ".aac .ac3 .aif .aiff .amr .au .avi .caf .flac .flv .m2ts .m4a .m4b .mka .mkv .mov .mp2 .mp3 "
    ".mp4 .mpg .oga .ogg .opus .ts .w64 .wav .webm .wma .wmv".split()
)
TEXT_SUFFIXES = frozenset({".ass", ".jsonl", ".json", ".lab", ".srt", ".ssa", ".txt", ".vtt"})

_BINARY = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]|^(RIFF|ID3|OggS|fLaC|\xff[\xe0-\xfd])")
_HEAD = 4096  # bytes that tell audio from text
_WHISPER_CPP = re.compile(
    rb'(\xef\xbb\xbf)?\s*\{\s*"(systeminfo|model|params|result|transcription)"'
)
_BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff")


@dataclass(frozen=True)
class Recording:
    items: Iterator[Item]
    is_audio: bool
    duration: float | None = None
    piped: bool = False
    digest: str | None = None  # of its content, unless it is piped


def recording_name(name: Path) -> str:
    """It has no slash, and is valid Unicode even if the file's name is not."""
    return "stdin" if name == STDIN else os.fsencode("_".join(name.parts)).decode(errors="replace")


def open_recording(path: Path, options: InputOptions, pause: float) -> Recording:
    """It blocks until the input's first bytes have come."""
    name = "standard input" if path == STDIN else path
    try:
        file = open_input(path)
        piped = not stat.S_ISREG(os.fstat(file.fileno()).st_mode)
        digest = None if piped else content_digest(file)
        head = file.peek(_HEAD)[:_HEAD]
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
        from radioseg_stream.audio.files import open_audio_file

        items, duration = open_audio_file(file, name, options, piped)
        return Recording(items, True, duration, piped, digest)

    # whisper.cpp writes UTF-8, but may cut a character in two between tokens.
    lenient = not options.encoding and _WHISPER_CPP.match(head)
    encoding, errors = ("utf-8", "surrogateescape") if lenient else (options.encoding, "strict")
    lines: Iterator[Line]
    if piped:
        lines = text.stream_lines(file, name, encoding, errors)
        first = list(itertools.islice(lines, 1))
        sample, lines = "".join(line for _, line in first), itertools.chain(first, lines)
    else:
        with file:
            whole = text.read_open_file(file, name, encoding, errors)
        sample, lines = whole, text.numbered_lines(whole, name)
    kind = kind or sniff(sample, name)
    if kind == "whisper" and not piped:
        lines = iter([(1, whole)])  # often all on one line, however long
    return Recording(
        PARSERS[kind](lines, name, UnitBuilder(pause, piped=piped, track=options.track)),
        False,
        None,
        piped,
        digest,
    )


def content_digest(file: io.BufferedReader) -> str:
    start = file.tell()
    digest = hashlib.file_digest(file, "sha256").hexdigest()
    file.seek(start)
    return digest


def open_input(path: Path) -> io.BufferedReader:
    # Not sys.stdin's own buffer: a thread blocked in that one aborts Python at exit.
    return open(sys.stdin.fileno(), "rb", closefd=False) if path == STDIN else path.open("rb")
