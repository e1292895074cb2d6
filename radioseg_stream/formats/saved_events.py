"""Events as `--json` and `--out` save them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import Event, from_json
from radioseg_stream.formats.text import Line, file_lines, located

EVENTS_SUFFIX = ".events.jsonl"


def parse_events(lines: Iterable[Line], name: object) -> Iterator[tuple[int, Event]]:
    """With their line numbers. Those of a type that a later release added are passed over."""
    for number, line in lines:
        try:
            event = from_json(line)
        except RadiosegError as error:
            raise located(name, number, error) from error
        if event is not None:
            yield number, event


def read_events(path: Path, encoding: str | None = None) -> Iterator[Event]:
    return (event for _, event in parse_events(file_lines(path, encoding), path))
