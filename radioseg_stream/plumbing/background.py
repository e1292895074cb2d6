"""Blocking work, seen from the event loop."""

import asyncio
import threading
from collections import deque
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import aclosing, suppress
from typing import TypeVar

T = TypeVar("T")


async def in_thread(
    items: Iterable[T], ahead: int = 64, idle: float | None = None
) -> AsyncGenerator[list[T], None]:
    """Iterate in a thread, at most `ahead` items ahead, yielding whatever is ready each time.

    After `idle` seconds without an item it yields an empty list.
    The thread is a daemon, because a read of standard input cannot be interrupted.
    """
    loop = asyncio.get_running_loop()
    ready: deque[T] = deque()
    ending: list[Exception | None] = []
    room, abandoned, arrived = threading.Semaphore(ahead), threading.Event(), asyncio.Event()

    def wake() -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(arrived.set)

    def produce() -> None:
        try:
            for item in items:
                room.acquire()
                if abandoned.is_set():
                    break
                ready.append(item)
                if len(ready) == 1:
                    wake()
            ending.append(None)
        except Exception as error:
            ending.append(error)
        wake()

    threading.Thread(target=produce, name="source", daemon=True).start()
    try:
        while True:
            arrived.clear()
            finished = bool(ending)
            if ready:
                batch = [ready.popleft() for _ in range(len(ready))]
                yield batch
                room.release(len(batch))
            elif not finished:
                with suppress(TimeoutError):
                    await asyncio.wait_for(arrived.wait(), idle)
                if not arrived.is_set():
                    yield []
            elif ending[0] is None:
                return
            else:
                raise ending[0]
    finally:
        abandoned.set()
        room.release()


async def in_background(work: Callable[[], T]) -> T:
    """As `asyncio.to_thread`, for work that may hang, and must not keep the process from ending."""
    async with aclosing(in_thread(work() for _ in range(1))) as batches:
        return (await anext(batches))[0]
