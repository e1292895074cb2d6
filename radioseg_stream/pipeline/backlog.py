"""The queue between a stream's splitter and its segmenter.

It keeps everything in the order it was heard, while the recogniser fills in the words.
"""

import asyncio
from collections import deque

from radioseg_stream.recognition.assembly import UnitAssembler
from radioseg_stream.recognition.scheduler import Request
from radioseg_stream.units import Mark, Tick, Unit

MAX_ITEMS = 256  # room for a few groups of utterances, with a tick between each two


class Backlog:
    def __init__(self) -> None:
        self._items: deque[Unit | Mark | Request] = deque()
        self._assembler = UnitAssembler()
        self._closed = False
        self._arrived, self._taken = asyncio.Event(), asyncio.Event()

    @property
    def is_full(self) -> bool:
        return len(self._items) >= MAX_ITEMS

    def put(self, item: Unit | Mark | Request) -> None:
        last = self._items[-1] if self._items else None
        if (
            isinstance(item, Tick)
            and isinstance(last, Tick)
            and item.sound_since == last.sound_since
        ):
            self._items.pop()
        self._items.append(item)
        if isinstance(item, Request):
            item.transcripts.add_done_callback(lambda _: self._arrived.set())
        self._arrived.set()

    def close(self) -> None:
        self._closed = True
        self._arrived.set()

    def unrecognised(self) -> list[Request]:
        return [i for i in self._items if isinstance(i, Request) and not i.transcripts.done()]

    def discard(self) -> None:
        """Drop whatever is not ready, and all that follows it."""
        if waiting := self.unrecognised():
            while self._items.pop() is not waiting[0]:
                pass
        for request in waiting:
            request.settle()

    async def progress(self) -> None:
        self._taken.clear()
        await self._taken.wait()

    async def take(self) -> list[Unit | Mark]:
        """Everything that is ready, in order. Empty once it is closed and drained."""
        ready: list[Unit | Mark] = []
        while True:
            self._arrived.clear()
            while self._items:
                item = self._items[0]
                if isinstance(item, Request) and not item.transcripts.done():
                    break
                ready += self._assembler.feed(item) if isinstance(item, Request) else [item]
                self._items.popleft()
                self._taken.set()
            if ready:
                return ready
            if self._closed and not self._items:
                return self._assembler.flush()
            await self._arrived.wait()
