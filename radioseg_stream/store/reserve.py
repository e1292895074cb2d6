"""The journal's `.seq` file: room that is allocated beforehand, to be written on a full disk.

It has four parts. First the journal's identity and the last number given out, so that no number
is used twice. Then what each station last closed, so that no story is closed twice. Then the
events that the journal had refused when the daemon stopped. Last, a second copy of the messages
that wait, and the rows about messages that the journal has refused.
"""

import json
import os
import struct
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from radioseg_stream.store import private

_MARK = struct.Struct("<32sQ")
_CLOSED_AT, _EVENTS_AT, _MESSAGES_AT, _SIZE = _MARK.size, 1 << 16, 5 << 20, 6 << 20  # bytes


class Reserve:
    def __init__(self, path: Path) -> None:
        private.make_file(path)
        self._file = path.open("r+b", buffering=0)
        with suppress(OSError):  # the disk is full already
            size = self._file.seek(0, os.SEEK_END)
            self._file.write(bytes(max(0, _SIZE - size)))

    def close(self) -> None:
        self._file.close()

    def mark(self) -> tuple[str, int]:
        self._file.seek(0)
        stream, seq = _MARK.unpack(self._file.read(_MARK.size).ljust(_MARK.size, b"\0"))
        return stream.rstrip(b"\0").decode(errors="replace"), seq

    def closed(self) -> dict[str, int]:
        return dict(self._read(_CLOSED_AT, _EVENTS_AT))

    def events(self) -> list[Any]:
        return list(self._read(_EVENTS_AT, _SIZE))

    def write_mark(self, stream: str, seq: int, closed: dict[str, int], *, sync: bool) -> None:
        self._file.seek(0)
        self._file.write(_MARK.pack(stream.encode(), seq))
        self._write(_CLOSED_AT, _EVENTS_AT, closed)
        if sync:
            os.fsync(self._file.fileno())

    def write_events(self, rows: list[Any]) -> None:
        self._write(_EVENTS_AT, _MESSAGES_AT, rows)
        os.fsync(self._file.fileno())

    def messages(self) -> list[Any]:
        return list(self._read(_MESSAGES_AT, _SIZE))

    def write_messages(self, rows: list[Any], *, sync: bool) -> None:
        self._write(_MESSAGES_AT, _SIZE, rows)
        if sync:
            os.fsync(self._file.fileno())

    def _read(self, start: int, end: int) -> Any:
        self._file.seek(start)
        try:
            return json.loads(zlib.decompressobj().decompress(self._file.read(end - start)))
        except (zlib.error, ValueError):  # never written, or torn by a power cut
            return ()

    def _write(self, start: int, end: int, value: object) -> None:
        data = zlib.compress(json.dumps(value, ensure_ascii=False).encode())
        self._file.seek(start)
        if len(data) > end - start or self._file.write(data) != len(data):
            raise OSError("no room")
