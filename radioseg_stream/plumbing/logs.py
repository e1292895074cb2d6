"""The log, on standard error: for people on a terminal, and as JSON anywhere else.

It leaves structlog's global configuration to the program that embeds us.
"""

import logging
import sys
from collections.abc import MutableMapping
from contextlib import suppress
from typing import Any

import structlog

from radioseg_stream.plumbing.plain import one_line


class _StandardError:
    def write(self, line: str) -> None:
        with suppress(OSError):  # a full disk or a closed pipe must not stop the daemon
            print(line, file=sys.stderr, flush=True)

    info = warning = error = exception = critical = write


def _as_text(_: object, __: str, record: MutableMapping[str, Any]) -> MutableMapping[str, Any]:
    return {k: one_line(v) if isinstance(v, str) else v for k, v in record.items()}


_on_terminal = sys.stderr is not None and sys.stderr.isatty()

log: structlog.typing.FilteringBoundLogger = structlog.wrap_logger(
    _StandardError(),
    processors=[
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(
            "%H:%M:%S" if _on_terminal else "iso", utc=not _on_terminal
        ),
        _as_text,
        structlog.processors.format_exc_info,
        structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
        if _on_terminal
        else structlog.processors.JSONRenderer(ensure_ascii=False),
    ],
    wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
)
