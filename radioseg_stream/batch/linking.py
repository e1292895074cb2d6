"""Gives the stories of a results folder their threads, in order of air time."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from radioseg_stream.events import StoryEvent, to_json
from radioseg_stream.formats.saved_events import read_events
from radioseg_stream.plumbing.files import write_text
from radioseg_stream.store.results import EventTable, air_time, results_under
from radioseg_stream.threads.memory import Threads
from radioseg_stream.topics.vocabulary import Vocabulary


def link_results(folder: Path, vocabulary: Vocabulary) -> None:
    """Threads that were given before stand, and the files of release 0.1 are left as they are."""
    files = results_under(folder)
    unlinked = [file for file in files if _lacks_threads(file)]
    if not unlinked:
        return
    table, threads, linked = EventTable.temporary(), Threads(vocabulary), {}
    for file in files:
        table.add(replace(event, station=str(file)) for event in read_events(file, "utf-8"))
    rows = [row for file in files for row in table.results(str(file)).rows]
    rows.sort(key=lambda row: air_time(table.event(row)) or math.inf)
    for story in filter(None, map(table.story, rows)):
        event = threads.add(story.event, story.units)
        linked[event.id] = {"thread": event.thread, "relation": event.relation, "new": event.new}

    def lines(file: Path) -> Iterator[str]:
        for event in read_events(file, "utf-8"):
            changes = linked.get(event.id, {}) if isinstance(event, StoryEvent) else {}
            yield to_json(replace(event, **changes)) + "\n"  # type: ignore[arg-type]

    for file in unlinked:
        write_text(file, lines(file), overwrite=True)


def _lacks_threads(file: Path) -> bool:
    with file.open("rb") as lines:
        story = next((line for line in lines if line.startswith(b'{"type": "story"')), b"")
    return b'"id": ' in story and b'"thread": ' not in story
