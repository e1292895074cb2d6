"""Logs, signals and standard output, as every long-running command needs them."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import Callable, Coroutine, MutableMapping
from contextlib import suppress
from typing import Any

import structlog

from radioseg_stream.outputs.plain import one_line


def configure_logs() -> None:
    """To standard error: for people on a terminal, and as JSON anywhere else."""

    def as_text(_: object, __: str, record: MutableMapping[str, Any]) -> MutableMapping[str, Any]:
        return {k: one_line(v) if isinstance(v, str) else v for k, v in record.items()}

    renderer: Any = structlog.processors.JSONRenderer(ensure_ascii=False)
    if sys.stderr.isatty():
        renderer = structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(
                "%H:%M:%S" if sys.stderr.isatty() else "iso", utc=not sys.stderr.isatty()
            ),
            as_text,
            structlog.processors.format_exc_info,
            renderer,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=lambda *_: _Log(),
    )


class _Log:
    def write(self, line: str) -> None:
        with suppress(OSError):  # a full disk or a closed pipe must not stop the daemon
            print(line, file=sys.stderr, flush=True)

    info = warning = error = exception = critical = write


def run(work: Coroutine[Any, Any, None], stop: Callable[[], object] | None = None) -> bool:
    """Run until done. Ctrl-C or SIGTERM calls `stop`, and a second one cancels the work.

    Returns whether it ran to its end without one.
    """
    gc.freeze()  # the models live for ever, and need not be searched for garbage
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
