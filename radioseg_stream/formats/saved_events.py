"""Events as `--json` and `--out` save them."""

from collections.abc import Iterator
from pathlib import Path

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import Event, from_json
from radioseg_stream.formats.text import file_lines, located


def read_events(path: Path, encoding: str | None = None) -> Iterator[Event]:
    """Those of a type that a later release added are passed over."""
    for number, line in file_lines(path, encoding):
        try:
            event = from_json(line)
        except RadiosegError as error:
            raise located(path, number, error) from error
        if event is not None:
            yield event
