import json
import os
import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream import Archive, RadiosegError, to_json
from radioseg_stream.japanese.morae import to_kana
from radioseg_stream.japanese.reading import read
from radioseg_stream.store.journal import Journal
from radioseg_stream.topics.spotting import hits_in
from tests.support import (
    AFTERSHOCK,
    BANK,
    QUAKE,
    ROOT,
    SUMMIT,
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


def scanned(archive, text):
    """The ids of the pieces of which a query is true, by reading them all."""
    query, vocabulary = archive.query(text), archive.catalogue.vocabulary
    every = (piece.id for piece in archive.pieces())
    return [id for id in every if hits_in(query, archive.units(id), vocabulary) is not None]


def found(archive, text):
    return list(dict.fromkeys(hit.piece.id for hit in archive.search(text)))


@pytest.fixture(scope="module")
def archive(news_day):
    with Archive(news_day) as archive:
        yield archive


@given(
    st.lists(st.tuples(st.sampled_from(["", "OR", "NOT"]), st.sampled_from(WORDS)), max_size=3),
    st.sampled_from(WORDS),
)
def test_the_index_finds_what_reading_every_story_would(archive, rest, first):
    text = " ".join([first, *map(" ".join, rest)])
    try:
        archive.query(text)
    except RadiosegError:
        return
    assert found(archive, text) == scanned(archive, text)


@pytest.mark.parametrize("form", ["written", "heard", "phonemes", "captions"])
def test_the_index_agrees_with_a_scan_on_every_word(form, engine, tmp_path):
    said = [*SUMMIT, *BANK, "総理大臣は、子ども向けの課題を、インドネシアの王に説明しました。"]
    lines = re.findall(".{1,7}", "".join(said)) if form == "captions" else said
    units = units_of(lines, spoken=form == "phonemes", pause=20 * (form != "captions"))
    units = [replace(unit, recogniser="any" if form == "heard" else None) for unit in units]
    (tmp_path / "e").write_text("\n".join(map(to_json, segment(engine, units))), encoding="utf-8")
    words = [word for line in said for word in read(line) if word.reading]
    pairs = [one.spelling + other.spelling for one, other in pairwise(words)][::3]
    sounds = ["".join(chr(ord(k) - 0x60) for k in to_kana(w.reading)) for w in words[::3]]
    others = ["子供", "説明 NOT インド", "総理", "過大", "大臣 NOT (王 NOT 課題)"]
    with Archive(tmp_path / "e") as archive:
        answers = {
            q: found(archive, q) for q in {*(w.spelling for w in words), *pairs, *sounds, *others}
        }
        assert answers == {text: scanned(archive, text) for text in answers}
    assert sum(map(bool, answers.values())) > len(answers) / 2 and answers["総理"]


def test_a_search_shows_the_sentence_and_takes_filters(results):
    shown = radioseg("search", "津波", results, env=os.environ | {"TZ": "JST-9"}).stdout
    assert shown.count("地震による【津波】のおそれ") == 2 and "2026-03-01 12:00:00" in shown
    assert len(events_of("search", "津波", results, "--to", "2026-03-01T08:00+09:00")) == 1
    assert events_of("search", "津波", results, "--topic", "eco") == []
    assert "no station north" in refusal("search", "津波", results, "--station", "north")


def test_a_subject_is_found_without_its_words(results):
    assert events_of("search", "インフレと為替", results, "--subject")[0]["topic"] == "ECO"


def test_not_rules_out_stories_on_the_subject(results):
    archive = Archive(results)
    assert "津波" in archive.similar("地震の被害")[0].text
    others = archive.similar("地震の被害NOT津波")
    assert others and not any("津波" in each.text for each in others)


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
    digest = json.loads(radioseg("digest", results, "--json").stdout)
    seconds = [thread["seconds"] for thread in digest["threads"]]
    assert seconds == sorted(seconds, reverse=True)
    (quake,) = (thread for thread in digest["threads"] if thread["topic"] == "WEA")
    assert (quake["airings"], quake["first_station"]) == (2, "east")
    assert [change["text"] for change in quake["changes"]] == [AFTERSHOCK]
    digest = json.loads(radioseg("digest", results, "--query", "金利", "--json").stdout)
    assert [thread["topic"] for thread in digest["threads"]] == ["ECO"]
    assert [row["stories"] for row in digest["airtime"] if row["by"] == "query"] == [1]
    radioseg("digest", results, "--csv", tmp_path / "a.csv", "--markdown", tmp_path / "a.md")
    assert "topic,WEA" in (tmp_path / "a.csv").read_text(encoding="utf-8-sig")
    assert "<img" not in (tmp_path / "a.md").read_text(encoding="utf-8").replace("\\<", "")


def test_a_number_that_is_not_finite_is_no_event(results):
    saved = next(results.glob("east*"))
    saved.write_bytes(saved.read_bytes().replace(b'"start": 0.0', b'"start": NaN', 1))
    assert "line 1: not an event" in radioseg("search", "津波", results).stderr
