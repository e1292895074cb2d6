"""The iterator that the Python API returns."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Sequence
from typing import Any, TypeVar

T = TypeVar("T")


class Resumable(AsyncGenerator[T, None]):
    """Gives the items of batches. A wait that `asyncio.wait_for` cancels loses nothing.

    A plain generator would be ended by it, and would then look as if it had run out.
    """

    def __init__(self, batches: AsyncGenerator[Sequence[T], None]) -> None:
        self._batches = batches
        self._ready: deque[T] = deque()
        self._fetching: asyncio.Future[Sequence[T] | None] | None = None

    async def asend(self, value: None) -> T:
        while not self._ready:
            fetching = self._fetching = self._fetching or asyncio.ensure_future(
                anext(self._batches, None)
            )
            await asyncio.wait([fetching])
            self._fetching = None
            if (batch := fetching.result()) is None:
                raise StopAsyncIteration
            self._ready += batch
        return self._ready.popleft()

    async def athrow(self, error: Any, value: Any = None, traceback: Any = None) -> T:
        self._ready.clear()
        if (fetching := self._fetching) is not None:
            self._fetching = None
            fetching.cancel()
            await asyncio.gather(fetching, return_exceptions=True)
        await self._batches.aclose()
        raise error

    def __del__(self) -> None:
        if self._fetching is not None and not self._fetching.get_loop().is_closed():
            self._fetching.get_loop().call_soon_threadsafe(self._fetching.cancel)
