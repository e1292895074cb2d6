"""Gives the stories of a results folder their threads, in order of air time."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from radioseg_stream.events import StoryEvent, to_json
from radioseg_stream.formats.saved_events import read_events, readable_events, results_under
from radioseg_stream.plumbing.files import write_text
from radioseg_stream.store.event_table import EventTable
from radioseg_stream.store.pieces import Piece, air_time, piece_at, walk
from radioseg_stream.threads.memory import Threads
from radioseg_stream.topics.vocabulary import Vocabulary


def link_results(folder: Path, vocabulary: Vocabulary) -> None:
    """Threads that were given before stand, and a damaged file is left as it is."""
    files = results_under(folder)
    unlinked = [file for file in files if _lacks_threads(file)]
    if not unlinked:
        return
    table, threads, linked = EventTable.temporary(), Threads(vocabulary), {}
    damaged = set[Path]()
    for number, file in enumerate(files):
        events = readable_events(file, lambda _: damaged.add(file))  # noqa: B023
        table.add(replace(event, recording=str(number)) for event in events)
    stories = [
        (air_time(item.event) or math.inf, number, item.place)
        for number in range(len(files))
        for row, item in walk(table, str(number))
        if row and isinstance(item, Piece) and item.event.kind == "news"
    ]
    for *_, place in sorted(stories):
        story = table.event(place.row)
        assert isinstance(story, StoryEvent)
        event = threads.add(story, piece_at(table, story, place).units)
        linked[event.id] = {"thread": event.thread, "relation": event.relation, "new": event.new}

    def lines(file: Path) -> Iterator[str]:
        for event in read_events(file, "utf-8"):
            changes = linked.get(event.id, {}) if isinstance(event, StoryEvent) else {}
            yield to_json(replace(event, **changes)) + "\n"  # type: ignore[arg-type]

    for file in set(unlinked) - damaged:
        write_text(file, lines(file), overwrite=True)


def _lacks_threads(file: Path) -> bool:
    with file.open("rb") as lines:
        story = next((line for line in lines if line.startswith(b'{"type": "story"')), b"")
    return b'"id": ' in story and b'"thread": ' not in story
