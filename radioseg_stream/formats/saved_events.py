"""Events as `--json` and `--out` save them."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import Event, from_json
from radioseg_stream.formats.text import Line, file_lines, located
from radioseg_stream.plumbing.folders import files_under

EVENTS_SUFFIX = ".events.jsonl"

_MOST_COMPLAINTS = 100  # lines, after which it is no file of events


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


def readable_events(path: Path, complain: Callable[[RadiosegError], None]) -> Iterator[Event]:
    """Lines that are cut short or damaged are passed over."""
    complaints = 0
    try:
        for line in file_lines(path, errors="replace"):
            try:
                yield from (event for _, event in parse_events([line], path))
            except RadiosegError as error:
                complain(error)
                if (complaints := complaints + 1) == _MOST_COMPLAINTS:
                    return
    except RadiosegError as error:
        complain(error)


def results_under(folder: Path) -> list[Path]:
    return [
        file for file in files_under(folder) if file.name.endswith(EVENTS_SUFFIX) and file.is_file()
    ]
