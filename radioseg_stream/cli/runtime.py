"""Runs a command's event loop, and stops it on a signal."""

import asyncio
import gc
import signal
import socket
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

INTERRUPTED = 130  # the exit status of a command that Ctrl-C kept from doing all that was asked


def run(work: Coroutine[Any, Any, None], stop: Callable[[], object] | None = None) -> bool:
    """Run until done. Ctrl-C or SIGTERM calls `stop`, and a second one cancels the work.

    Returns whether it ran to its end without one.
    """
    gc.freeze()  # the models live for ever, and need not be searched for garbage
    gc.set_threshold(2000)
    loop = asyncio.new_event_loop()  # asyncio.run would wait for a model that is still loading
    task = loop.create_task(work)
    signals = 0

    def interrupt(*_: object) -> None:
        nonlocal signals
        signals += 1
        loop.call_soon_threadsafe(stop if stop and signals == 1 else task.cancel)

    before = {n: signal.signal(n, interrupt) for n in (signal.SIGINT, signal.SIGTERM)}
    try:
        with suppress(asyncio.CancelledError):
            loop.run_until_complete(task)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    return signals == 0


def spare_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return f"127.0.0.1:{spare.getsockname()[1]}"
