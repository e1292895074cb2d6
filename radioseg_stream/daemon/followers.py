"""Whatever follows the events reads them from the journal, at a position and a pace of its own."""

import asyncio
import threading
import time
from collections.abc import Callable

from radioseg_stream.errors import reason
from radioseg_stream.events import Event
from radioseg_stream.plumbing.logs import log
from radioseg_stream.store.tables import parse

Handler = Callable[[Event], None]
Reader = Callable[[int], list[tuple[int, str]]]  # the next events after a number

_POLL = 0.02  # seconds between looks at a follower that is waited for
_RETRY = 1.0  # seconds


class Follower:
    """It has a thread to itself. It may block or fail, and no station or other follower notices."""

    def __init__(self, name: str, handle: Handler, read: Reader, position: int) -> None:
        self.name, self._handle, self._read = name, handle, read
        self.fault: str | None = None
        self._position = self._target = position
        self._woken, self._closed = threading.Event(), False
        threading.Thread(target=self._run, name=name, daemon=True).start()

    def wake(self, last_seq: int) -> None:
        self._target = last_seq
        self._woken.set()

    async def caught_up(self) -> None:
        while self._position < self._target and not self._closed and not self.fault:
            await asyncio.sleep(_POLL)

    def close(self) -> None:
        self._closed = True
        self._woken.set()

    def _run(self) -> None:
        while self._woken.wait() and not self._closed:
            self._woken.clear()
            while self._position < (target := self._target) and not self._closed:
                try:
                    page = self._read(self._position)
                except Exception as error:
                    self._failed(f"it cannot read the journal: {reason(error)}")
                    time.sleep(_RETRY)
                    continue
                for seq, line in page:
                    self._deliver(seq, line)
                    self._position = seq
                if not page:
                    self._position, self.fault = target, None

    def _deliver(self, seq: int, line: str) -> None:
        if seq > self._position + 1:
            log.warning(f"{self.name} missed events", first=self._position + 1, last=seq - 1)
        try:
            if (event := parse(line)) is not None:
                self._handle(event)
            self.fault = None
        except Exception as error:
            self._failed(f"it failed at event {seq}: {reason(error)}")

    def _failed(self, fault: str) -> None:
        if not self.fault and not self._closed:
            log.error(f"{self.name} failed, and goes on", error=fault)
        self.fault = fault
