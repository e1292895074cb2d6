"""The bounded queue between a stream's splitter and its segmenter.

It keeps everything in the order it was heard, while the recogniser fills in the texts.
"""

import asyncio
import re
from collections import deque
from dataclasses import dataclass

from radioseg_stream.recognition.pool import Job
from radioseg_stream.stories.segmenter import Heard
from radioseg_stream.units import Loss, Tick, Unit

MAX_ITEMS = 256  # room for a few groups of utterances, with a tick between each two

_FALSE_STOP = re.compile(r"(?<![たすん])。$")  # Whisper ends any piece as if it were a sentence


@dataclass(eq=False)
class Speech:
    start: float
    end: float
    job: Job
    lost: str | None = None  # why it will never be recognised

    def abandon(self, reason: str) -> None:
        if not self.job.text.done():
            self.lost, self.job.samples = reason, None
            self.job.text.cancel()


class Backlog:
    def __init__(self) -> None:
        self._items: deque[Heard | Speech] = deque()
        self._pieces: list[tuple[Speech, str]] = []  # of the unit being put together
        self._closed = False
        self._arrived, self._taken = asyncio.Event(), asyncio.Event()

    def __len__(self) -> int:
        return len(self._items)

    def put(self, item: Heard | Speech) -> None:
        if isinstance(item, Tick) and self._items and isinstance(self._items[-1], Tick):
            self._items.pop()
        self._items.append(item)
        if isinstance(item, Speech):
            item.job.text.add_done_callback(lambda _: self._arrived.set())
        self._arrived.set()

    def close(self) -> None:
        self._closed = True
        self._arrived.set()

    def unrecognised(self) -> list[Speech]:
        return [i for i in self._items if isinstance(i, Speech) and not i.job.text.done()]

    def discard(self) -> None:
        """Drop whatever is not ready, and all that follows it."""
        if waiting := self.unrecognised():
            while self._items.pop() is not waiting[0]:
                pass
        for speech in waiting:
            speech.abandon("")

    async def progress(self) -> None:
        self._taken.clear()
        await self._taken.wait()

    async def take(self) -> list[Heard]:
        """Everything that is ready, in order. Empty once it is closed and drained."""
        ready: list[Heard] = []
        while True:
            self._arrived.clear()
            while self._items:
                item = self._items[0]
                if isinstance(item, Speech) and not item.job.text.done():
                    break
                ready += self._resolve(item) if isinstance(item, Speech) else [item]
                self._items.popleft()
                self._taken.set()
            if ready:
                return ready
            if self._closed and not self._items:
                return self._join()
            await self._arrived.wait()

    def _resolve(self, speech: Speech) -> list[Heard]:
        if speech.lost is None and (error := speech.job.text.exception()):
            speech.lost = f"recognition failed: {error}"
        if speech.lost is not None:
            return [*self._join(), Loss(speech.start, speech.end, speech.lost)]
        self._pieces.append((speech, speech.job.text.result()))
        return self._join() if speech.job.final else []

    def _join(self) -> list[Heard]:
        pieces, self._pieces = self._pieces, []
        if not pieces:
            return []
        text = "".join(_FALSE_STOP.sub("、", text) for _, text in pieces[:-1]) + pieces[-1][1]
        return [Unit(pieces[0][0].start, pieces[-1][0].end, text=text or None)]
