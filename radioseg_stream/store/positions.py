"""How far each follower that must outlast a restart has come."""

import json
import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from radioseg_stream.errors import reason
from radioseg_stream.logs import log
from radioseg_stream.store import private

FORMAT_VERSION = 1


class Positions:
    def __init__(self, journal: Path | None, stream: str) -> None:
        self._path = journal and Path(f"{journal.resolve()}.positions")
        self._stream, self._lock = stream, threading.Lock()
        self.at: dict[str, int] = {}
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            kept = json.loads(self._path.read_bytes() if self._path else "")
            if kept["stream"] == stream:
                self.at = {key: int(seq) for key, seq in kept["at"].items()}

    def note(self, key: str, seq: int) -> None:
        with self._lock:
            self.at[key] = seq
            self._save()

    def keep_only(self, keys: Collection[str]) -> None:
        with self._lock:
            if self.at.keys() - keys:
                self.at = {key: seq for key, seq in self.at.items() if key in keys}
                self._save()

    def _save(self) -> None:
        try:
            if self._path:
                state = {"v": FORMAT_VERSION, "stream": self._stream, "at": self.at}
                private.replace(self._path, json.dumps(state), sync=True)
        except OSError as error:
            log.warning("messages may be sent again after a restart", error=reason(error))
