"""radioseg search"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Annotated

from typer import Argument, Option

from radioseg_stream.cli.asking import Sources, open_libraries
from radioseg_stream.cli.options import Json, Only
from radioseg_stream.cli.writing import write_outputs
from radioseg_stream.events import to_json
from radioseg_stream.japanese.query import parse_query
from radioseg_stream.outputs import terminal
from radioseg_stream.outputs.exports import Exports
from radioseg_stream.outputs.selection import Choice, Selection
from radioseg_stream.settings import InputOptions, Settings
from radioseg_stream.store.narrowing import Narrowing
from radioseg_stream.store.results import EventTable, Results
from radioseg_stream.store.search import Found, by_subject, by_words
from radioseg_stream.topics.spotting import words_of

_SHOWN = 20  # stories


def search(
    query: Annotated[str, Argument(help="Words, with AND, OR, NOT, brackets and quotes.")],
    sources: Sources = None,
    *,
    subject: Annotated[
        bool, Option("--subject", help="Rank by subject, whatever the words.")
    ] = False,
    limit: Annotated[
        int | None, Option(min=1, help="[default: 20 on the screen, otherwise all]")
    ] = None,
    thread: Annotated[str | None, Option(help="Only this thread.")] = None,
    json: Json = False,
    narrowing: Narrowing,
    exports: Exports,
    settings: Annotated[Settings, Only("model", "words")],
) -> None:
    """The latest come first."""
    libraries, vocabulary = open_libraries(sources, settings)
    scope = replace(narrowing.scope(libraries, vocabulary), thread=thread)
    limit = limit or (_SHOWN if subject or not (json or exports.wanted) else None)
    found: Iterator[Found]
    if subject:
        found = by_subject(libraries, query, scope, limit or _SHOWN)
    else:
        found = by_words(libraries, parse_query(query, vocabulary.reader), scope, vocabulary)
    table, stations, count = EventTable.temporary(), dict[str, Results](), 0
    for each in islice(found, limit):
        count, story = count + 1, each.story
        if json:
            print(to_json(story.whole))
        elif not exports.wanted:
            terminal.print_found(
                story.event, [words_of(u, vocabulary) for u in story.units], each.hits
            )
        if exports.wanted:
            name = story.event.station
            results = stations.setdefault(
                name, Results(table, name, [], audio=each.library.recording(each.entry))
            )
            results.rows.insert(0, table.add_story(story))
    if not count:
        print("No stories found.", file=sys.stderr)
    elif count == limit and not subject and next(found, None):
        print(f"These are the latest {count}. For more, give --limit.", file=sys.stderr)
    if stations:
        for results in stations.values():
            results.rows.sort(key=lambda row: getattr(table.event(row), "start", 0))
        exports.check(list(stations), [library.path for library in libraries])
        selection = Selection(Choice(), settings, vocabulary)
        write_outputs(list(stations.values()), selection, exports, InputOptions(), listed=not json)
