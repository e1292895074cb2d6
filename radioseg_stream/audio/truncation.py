"""What a file's own headers say about whether it is whole. FFmpeg reads cut files in silence."""

import re
import struct
from typing import BinaryIO

_STATES_DURATION = ("flac", "mov", "matroska", "caf", "aiff")  # for others it may be an estimate
_MP3_HEADER = re.compile(rb"(?:(?:Xing|Info).{8}|VBRI.{6})(.{4})", re.DOTALL)  # the length in bytes
_UNKNOWN_SIZE = 0x7FFF0000  # a recorder that cannot seek back leaves about this, or 0
_LARGEST_OGG_PAGE = 65_307


def _read_at(file: BinaryIO, offset: int, size: int) -> bytes:
    file.seek(offset)
    return file.read(size)


def stated_duration(file: BinaryIO, kind: str, reported: float | None) -> float | None:
    """The length that the file was written with, given the one that FFmpeg reports."""
    size, head = file.seek(0, 2), _read_at(file, 0, 1 << 16)
    if kind == "mp3":
        start = 0
        if head.startswith(b"ID3"):
            start = 10 + sum(byte << 7 * place for place, byte in enumerate(head[9:5:-1]))
        header = _MP3_HEADER.search(_read_at(file, start, 80))
        # A file that is longer than its header says is several joined together.
        return reported if header and size - start < int.from_bytes(header[1]) else None
    if kind == "wav" and reported and head.startswith(b"RIFF") and (at := head.find(b"data")) > 0:
        (stated,) = struct.unpack("<I", head[at + 4 : at + 8].ljust(4, b"\0"))
        present = max(1, size - at - 8)
        return reported * stated / present if present < stated < _UNKNOWN_SIZE else None
    return reported if kind.startswith(_STATES_DURATION) else None


def ends_abruptly(file: BinaryIO, kind: str) -> bool:
    """Whether an Ogg file lacks the mark on its last page."""
    if kind != "ogg":
        return False
    tail = _read_at(file, max(0, file.seek(0, 2) - _LARGEST_OGG_PAGE), _LARGEST_OGG_PAGE)
    page = tail[tail.rfind(b"OggS\0") :]
    return len(page) < 6 or not page[5] & 4
