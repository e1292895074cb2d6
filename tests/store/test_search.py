import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream import RadiosegError
from radioseg_stream.japanese.query import parse_query
from radioseg_stream.store.index import Scope
from radioseg_stream.store.journal import Journal
from radioseg_stream.store.library import Library
from radioseg_stream.store.search import by_words
from radioseg_stream.topics.spotting import hits_in
from tests.support import (
    AFTERSHOCK,
    BANK,
    QUAKE,
    ROOT,
    events_of,
    radioseg,
    refusal,
    segment,
    units_of,
)

WORDS = [
    "地震",
    "震度5",
    "銀行",
    "かじ",
    "火事",
    "男",
    "大阪",
    '"阪神"',
    "2点",
    "台風",
    "ホームラン",
]


@pytest.fixture(scope="module")
def library(news_day, engine):
    with closing(Library(news_day, engine.vocabulary)) as library:
        library.update()
        yield library


@given(
    st.lists(st.tuples(st.sampled_from(["", "OR", "NOT"]), st.sampled_from(WORDS)), max_size=3),
    st.sampled_from(WORDS),
)
def test_the_index_finds_what_reading_every_story_would(library, engine, rest, first):
    vocabulary = engine.vocabulary
    try:
        query = parse_query(" ".join([first, *map(" ".join, rest)]), vocabulary.reader)
    except RadiosegError:
        return
    every = map(library.story, library.index.entries(Scope()))
    wanted = [s.event.id for s in every if hits_in(query, s.units, vocabulary) is not None]
    assert [f.entry.event.id for f in by_words([library], query, Scope(), vocabulary)] == wanted


def test_a_search_shows_the_sentence_and_takes_filters(results):
    shown = radioseg("search", "津波", results).stdout
    assert shown.count("地震による【津波】のおそれ") == 2 and "2026-03-01 12:00:00" in shown
    assert len(events_of("search", "津波", results, "--to", "2026-03-01T08:00+09:00")) == 1
    assert events_of("search", "津波", results, "--topic", "eco") == []
    assert "no station north" in refusal("search", "津波", results, "--station", "north")


def test_a_subject_is_found_without_its_words(results):
    assert events_of("search", "インフレと為替", results, "--subject")[0]["topic"] == "ECO"


def test_what_is_found_goes_to_the_outputs(results, tmp_path):
    radioseg(
        "search",
        "新幹線",
        results,
        "--transcript",
        tmp_path / "t",
        "--subtitles",
        tmp_path / "s.srt",
    )
    assert AFTERSHOCK in (tmp_path / "t").read_text(encoding="utf-8")
    lines = (tmp_path / "s.srt").read_text(encoding="utf-8-sig").splitlines()
    said = [line for line in lines if "-->" not in line and not line.isdigit()]
    assert "".join(said) == "".join([*QUAKE, AFTERSHOCK]) and max(map(len, said)) <= 24


def test_the_index_is_made_again_and_follows_its_source(results):
    radioseg("search", "津波", results)
    (results / ".radioseg-index").write_bytes(b"not a database" * 100)
    assert len(events_of("search", "津波", results)) == 2
    next(results.glob("west*")).unlink()
    assert len(events_of("search", "津波", results)) == 1


def test_the_index_follows_retention(engine, tmp_path):
    with closing(Journal(tmp_path / "j")) as journal:
        journal.append(segment(engine, units_of(QUAKE)))
        assert len(events_of("search", "地震 OR 金利", tmp_path / "j")) == 1
        journal.expire(0)
        journal.append(segment(engine, units_of(BANK, start=100)))
        assert [s["topic"] for s in events_of("search", "地震 OR 金利", tmp_path / "j")] == ["ECO"]


def test_what_release_0_1_wrote_can_be_searched(tmp_path):
    released = ROOT / "tests" / "released-0.1"
    with closing(sqlite3.connect(tmp_path / "j")) as db:
        db.executescript((released / "journal.sql").read_text(encoding="utf-8"))
    for source in (tmp_path / "j", released / "saved.events.jsonl"):
        (story, *_) = events_of("search", "地震", source)
        assert story["thread"] and "地震" in story["text"]


def test_a_digest_ranks_threads_and_says_what_changed(results, tmp_path):
    digest = json.loads(radioseg("digest", results, "--query", "金利", "--json").stdout)
    seconds = [thread["seconds"] for thread in digest["threads"]]
    assert seconds == sorted(seconds, reverse=True)
    (quake,) = (thread for thread in digest["threads"] if thread["topic"] == "WEA")
    assert (quake["airings"], quake["first_station"]) == (2, "east_20260301_0700")
    assert [change["text"] for change in quake["changes"]] == [AFTERSHOCK]
    assert [row["stories"] for row in digest["airtime"] if row["by"] == "query"] == [1]
    radioseg("digest", results, "--csv", tmp_path / "a.csv", "--markdown", tmp_path / "a.md")
    assert "topic,WEA" in (tmp_path / "a.csv").read_text(encoding="utf-8-sig")
    assert "<img" not in (tmp_path / "a.md").read_text(encoding="utf-8").replace("\\<", "")


def test_a_number_that_is_not_finite_is_no_event(results):
    saved = next(results.glob("east*"))
    saved.write_bytes(saved.read_bytes().replace(b'"start": 0.0', b'"start": NaN', 1))
    assert "line 1: not an event" in refusal("search", "津波", results)
