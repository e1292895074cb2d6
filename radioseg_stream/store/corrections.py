"""A word that is added to the user's list is spelled so in stored speech too, as that is read."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import PieceEvent, StoryEvent, UnitEvent
from radioseg_stream.formats.word_lists import read_words
from radioseg_stream.japanese.listed import Listed
from radioseg_stream.japanese.matching import Term
from radioseg_stream.japanese.query import Keyword, Query
from radioseg_stream.store import tables
from radioseg_stream.store.event_table import EventTable
from radioseg_stream.store.pieces import Piece


def daemons_words(sources: Iterable[Path], tell: Callable[[str], None]) -> Path | None:
    """The word list that the daemon of a journal among these was last given."""
    for journal in filter(tables.is_journal, sources):
        with closing(EventTable.of_journal(journal)) as table:
            paths = [journal.resolve().parent / way for way in table.places("words")]
        for path in filter(Path.is_file, paths):
            try:
                read_words(path)
                return path
            except RadiosegError as error:
                tell(f"the daemon's word list is not applied: {error}")
                break
    return None


def corrected(piece: Piece, listed: Listed) -> Piece:
    """What people wrote stays as it is."""

    def better(unit: UnitEvent) -> UnitEvent:
        is_heard = unit.text and unit.recogniser
        return replace(unit, text=listed.respelled(unit.text or "")) if is_heard else unit

    if not listed:
        return piece
    event = _respelled(piece.event, listed)
    if event != piece.event and not any(unit.recogniser for unit in piece.units):
        event = piece.event
    return Piece(replace(event, text=None), piece.place, lambda: list(map(better, piece.units)))


def widened(query: Query, listed: Listed) -> Query:
    """For the index, which has the words as they were heard."""

    def wider(word: Keyword) -> Keyword:
        sounds = {sound for form in (word.name, *word.forms) for sound in listed.misreadings(form)}
        return replace(word, terms=(*word.terms, *(Term("", "", sound) for sound in sounds)))

    return query.with_each(wider)


def _respelled(event: PieceEvent, listed: Listed) -> PieceEvent:
    event = replace(event, keywords=list(map(listed.respelled, event.keywords)))
    if isinstance(event, StoryEvent):
        new = event.new and list(map(listed.respelled, event.new))
        return replace(event, headline=listed.respelled(event.headline), new=new)
    return event
