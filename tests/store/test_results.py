"""Reading stories back, from this release's files and from those that release 0.1 wrote."""

import csv
import json
import sqlite3
import tracemalloc
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from radioseg_stream import GapEvent
from radioseg_stream.formats.saved_events import read_events
from radioseg_stream.outputs.chapters import piece_table
from radioseg_stream.store.event_table import EventTable
from radioseg_stream.store.journal import Journal
from radioseg_stream.store.results import results_of
from tests.support import (
    BANK,
    QUAKE,
    STORIES,
    events_of,
    only,
    radioseg,
    segment,
    units_of,
    write_units,
)

RELEASED = Path(__file__).parent.parent / "released-0.1"


@pytest.fixture
def old_journal(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.sqlite")) as db:
        db.executescript((RELEASED / "journal.sql").read_text(encoding="utf-8"))
    return tmp_path / "old.sqlite"


def test_a_story_has_its_words_and_the_id_that_its_boundary_gave(engine):
    events = segment(engine, units_of(*STORIES))
    stories = only("story", events)
    assert [story.text for story in stories] == ["".join(story) for story in STORIES]
    assert [story.id for story in stories] == [b.story for b in only("boundary", events)]
    assert only("story", segment(engine, units_of(QUAKE, spoken=True)))[0].text is None


def test_ids_are_the_same_on_a_rerun_and_on_no_other_recording(tmp_path):
    def ids(folder, name, *stories):
        (tmp_path / folder).mkdir()
        path = write_units(tmp_path / folder / name, units_of(*stories))
        return {story["id"] for story in only("story", events_of("replay", path))}

    first = ids("a", "news", QUAKE, BANK)
    assert len(first) == 2 and first == ids("moved", "news", QUAKE, BANK)
    assert not first & (ids("b", "news", QUAKE) | ids("c", "other", QUAKE, BANK))


def test_what_release_0_1_stored_opens_whole(old_journal, tmp_path):
    saved = EventTable.temporary()
    saved.add(read_events(RELEASED / "saved.events.jsonl"))
    for table in (saved, EventTable.of_journal(old_journal)):
        (station,) = table.inputs()
        stories = [story.whole for story in results_of(table, station).pieces()]
        said = ["".join(QUAKE).replace("おそれ", "心配"), "".join(BANK)]  # as it was worded then
        assert [story.text for story in stories] == said
        assert len({story.id for story in stories} - {""}) == 2
    with closing(Journal(old_journal)) as journal:
        assert journal.append([GapEvent(start=0, end=1, reason="")])[0].seq == 11
    assert "日本銀行" in radioseg("export", old_journal, "--mentions", "金利").stdout


def test_adjacent_ranges_share_no_story_and_lose_no_word(engine, tmp_path, monkeypatch):
    with closing(Journal(tmp_path / "j")) as journal:
        for second, event in enumerate(segment(engine, units_of(*STORIES))):
            monkeypatch.setattr("time.time", lambda second=second: 1000.0 + second)
            journal.append([event])
    table = EventTable.of_journal(tmp_path / "j")
    for cut in range(1000, 1035):
        halves = (results_of(table, "", until=cut), results_of(table, "", since=cut))
        said = [[unit.text for unit in s.units] for half in halves for s in half.pieces()]
        assert said == STORIES


def test_a_table_of_many_stories_takes_flat_memory_and_a_range_reads_little(engine, tmp_path):
    events = segment(engine, units_of(*STORIES))
    with closing(Journal(tmp_path / "j")) as journal:
        for _ in range(5):
            journal.append([replace(event, station="a") for event in events] * 100)
    table, steps = EventTable.of_journal(tmp_path / "j"), []
    next(results_of(table, "a").pieces())
    tracemalloc.start()
    assert sum(1 for _ in csv.reader(piece_table([results_of(table, "a")]))) == 3002
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < (tmp_path / "j").stat().st_size / 20
    table._db.set_progress_handler(lambda: steps.append(1), 1)
    assert not results_of(table, "a", until=1e9) and len(steps) < 2000


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp932"])
def test_saved_events_in_any_encoding(encoding, tmp_path):
    text = (RELEASED / "saved.events.jsonl").read_text(encoding="utf-8")
    (tmp_path / "e").write_text(text, encoding=encoding, newline="\r\n")
    expected = [json.loads(line).get("text") for line in text.splitlines()]
    assert [getattr(e, "text", None) for e in read_events(tmp_path / "e")] == expected
