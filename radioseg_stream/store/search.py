"""Finds stories in one or more libraries. The command and the console both ask here."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import islice, repeat
from typing import NamedTuple

from radioseg_stream.errors import RadiosegError
from radioseg_stream.japanese.matching import Hit
from radioseg_stream.japanese.query import LONGEST, Query
from radioseg_stream.store.index import Entry, Scope
from radioseg_stream.store.library import Library
from radioseg_stream.store.results import Story
from radioseg_stream.topics.spotting import hits_in, passage_of
from radioseg_stream.topics.subjects import subject_of
from radioseg_stream.topics.vocabulary import Vocabulary
from radioseg_stream.units import Unit

_LEAST_LIKENESS = 0.15  # a cosine; unrelated stories lie below it


class Found(NamedTuple):
    library: Library
    entry: Entry
    story: Story
    hits: list[list[Hit]]  # for each of its units


def entries(
    libraries: Sequence[Library], scope: Scope, query: Query | None = None
) -> Iterator[tuple[Library, Entry]]:
    """The latest first."""
    each = (zip(repeat(library), library.index.entries(scope, query)) for library in libraries)
    return heapq.merge(*each, key=lambda pair: pair[1].at or 0, reverse=True)


def by_words(
    libraries: Sequence[Library], query: Query, scope: Scope, vocabulary: Vocabulary
) -> Iterator[Found]:
    """The latest first."""
    for library, entry in entries(libraries, scope, query):
        story = library.story(entry)
        if (hits := hits_in(query, story.units, vocabulary)) is not None:
            yield Found(library, entry, story, hits)


def by_subject(
    libraries: Sequence[Library], text: str, scope: Scope, count: int
) -> Iterator[Found]:
    """The nearest first, whether or not they have those words."""
    if not 0 < len(text.strip()) <= LONGEST:
        raise RadiosegError(f"a subject is 1 to {LONGEST:,} characters")
    ranked = []
    for library in libraries:
        subject = subject_of(
            [passage_of(Unit(0, 0, text=text), library.vocabulary)], library.vocabulary
        )
        ranked += [(*pair, library) for pair in library.index.nearest(scope, subject, count)]
    for likeness, entry, library in islice(sorted(ranked, key=lambda each: -each[0]), count):
        if likeness >= _LEAST_LIKENESS:
            story = library.story(entry)
            yield Found(library, entry, story, [[] for _ in story.units])
