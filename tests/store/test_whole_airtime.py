"""Everything that was said can be found, whatever it was and wherever it is kept."""

import csv
import os
import re
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream import Archive, Engine, RadiosegError, Settings, to_json
from radioseg_stream.formats.labels import read_labels
from radioseg_stream.store.journal import Journal
from radioseg_stream.units import Loss
from tests.support import (
    BANK,
    QUAKE,
    STORIES,
    events_of,
    only,
    radioseg,
    refusal,
    segment,
    units_of,
    write_units,
)

TALK = [
    "いやあ、きのうね、北斗フーズのカレーを食べたんですよ。",
    "えー、いいなあ、どうでした。",
    "それがさ、めちゃくちゃ辛くて、もう汗だくでね。",
    "あはは、私も北斗フーズ、けっこう好きなんだよね。",
]
ADVERT = ["今なら、なんと半額。", "お電話は、今すぐ。", "おいしさいっぱい、北斗フーズ。"]


@pytest.fixture(scope="module")
def show(tmp_path_factory):
    folder = tmp_path_factory.mktemp("show")
    units = units_of(QUAKE, TALK) + units_of(ADVERT, start=100) + units_of(BANK, start=200)
    path = write_units(folder / "TBS_20260405180000.jsonl", units)
    radioseg("replay", path, "--out", folder / "out", "--watch", "北斗フーズ")
    return folder / "out"


def test_what_raised_an_alert_is_found_with_its_kind_sentence_and_time(show, tmp_path):
    advert, talk = events_of("search", "北斗フーズ", show)
    assert (advert["type"], advert["kind"], talk["kind"]) == ("segment", "advert", "talk")
    assert [hit["sentence"] for hit in talk["hits"]] == [TALK[0], TALK[3]]
    alerts = events_of("alerts", show)
    said = [(hit["aired"], hit["start"]) for piece in (talk, advert) for hit in piece["hits"]]
    assert [(alert["aired"], alert["start"]) for alert in reversed(alerts)] == said
    assert events_of("search", "北斗フーズ", show, "--kind", "advert", "--kind", "news") == [advert]
    radioseg("search", "北斗フーズ", show, "--csv", tmp_path / "t.csv")
    rows = list(csv.DictReader((tmp_path / "t.csv").open(encoding="utf-8-sig")))
    assert [(row["hit_aired"], float(row["hit_start"])) for row in rows] == said
    assert [row["sentence"] for row in rows] == [TALK[0], TALK[3], ADVERT[2]]
    assert "'news', 'talk'" in refusal("search", "地震", show, "--kind", "song")


def test_every_output_holds_every_kind_unless_some_are_chosen(show, tmp_path):
    (saved,) = show.glob("*.jsonl")
    names = {"transcript": "t", "subtitles": "s.srt", "report": "r", "labels": "l", "csv": "c"}
    outputs = [each for key, name in names.items() for each in (f"--{key}", tmp_path / name)]
    for kinds, holds in (((), True), (("--kind", "news"), False)):
        radioseg("export", saved, *outputs, *kinds, "--overwrite")
        for name in names.values():
            text = (tmp_path / name).read_text(encoding="utf-8")
            assert ("北斗" in text) == holds and "地震" in text
        assert [story.topics for story in read_labels(tmp_path / "l")] == [("WEA",), ("ECO",)]


@pytest.mark.parametrize("zone", ["UTC", "JST-9", "EST5"])
def test_a_time_that_is_shown_works_in_a_period(show, zone):
    env = os.environ | {"TZ": zone}
    shown = radioseg("search", "北斗フーズ", show, "--kind", "talk", env=env).stdout
    (when,) = re.findall(r"    (\S+ \S+)  あはは", shown)
    for text in (when, when[:19]):
        for option, wanted in (("--from", TALK[3]), ("--to", TALK[0])):
            (found,) = events_of(
                "search", "北斗フーズ", show, "--kind", "talk", option, text, env=env
            )
            assert [hit["sentence"] for hit in found["hits"]] == [wanted]


def test_a_period_says_what_it_leaves_out(results, tmp_path):
    radioseg("replay", write_units(tmp_path / "tape7.jsonl", units_of(QUAKE)), "--out", results)
    for command in (("search", "津波"), ("digest",)):
        assert "no air time: tape7" in radioseg(*command, results, "--to", "2030-01-01").stderr
    with Archive(results) as archive, pytest.warns(UserWarning, match="tape7"):
        assert len(list(archive.search("津波", since="2020-01-01"))) == 2
    assert "must end after" in refusal(
        "digest", results, "--from", "2026-03-02", "--to", "2026-03-01"
    )


def test_a_transcript_shows_its_gaps(engine, tmp_path):
    first, second, third = units_of(QUAKE, pause=6)
    lost = Loss(second.end + 1, second.end + 5, "the source stalled")
    events = segment(engine, [first, second, lost, third])
    (tmp_path / "e").write_text("\n".join(map(to_json, events)), encoding="utf-8")
    for command in (("export",), ("search", "地震")):
        radioseg(*command, tmp_path / "e", "--transcript", tmp_path / "t", "--overwrite")
        *_, before, gap, after = (tmp_path / "t").read_text(encoding="utf-8").splitlines()
        assert [before, after] == QUAKE[1:] and "4.0 s lost: the source stalled" in gap


@pytest.mark.parametrize("dropped", [(), ("segment",)])
def test_every_unit_is_found_once_at_every_moment(engine, tmp_path, dropped):
    """Earlier releases made no segments."""
    units = units_of(TALK, QUAKE, BANK, TALK) + units_of(ADVERT, start=200)
    with closing(Journal(tmp_path / "j")) as journal, Archive(tmp_path / "j") as archive:
        said, stories = [], set()
        for event in (each for each in segment(engine, units) if each.type not in dropped):
            journal.append([replace(event, station="a")])
            said += [event.text] if event.type == "unit" else []
            stories |= {event.story} if event.type == "boundary" else set()
            pieces = sorted(archive.pieces(), key=lambda piece: piece.start)
            assert [unit.text for piece in pieces for unit in archive.units(piece.id)] == said
            assert {piece.id for piece in only("story", pieces)} == stories
            assert len(list(archive.search("北斗フーズ"))) == "".join(said).count("北斗フーズ")
    assert len(stories) == 2 and bool(pieces[-1].on_air) == bool(dropped)
    radioseg("export", tmp_path / "j", "--transcript", tmp_path / "t")
    lines = (tmp_path / "t").read_text(encoding="utf-8").splitlines()
    assert [line for line in lines[1:] if line and "■" not in line] == said


def test_a_word_that_a_caption_cuts_in_two_is_found(tmp_path):
    lines = ["政府は、北斗フー", "ズに改善を命じました。", "会社は謝罪しました。"]
    events = segment(Engine(Settings(watch=["北斗フーズ"])), units_of(lines))
    (tmp_path / "e").write_text("\n".join(map(to_json, events)), encoding="utf-8")
    (hit,) = Archive(tmp_path / "e").search("北斗フーズ")
    assert (hit.sentence, hit.marks) == ("".join(lines[:2]), [(4, 9, "spelling")])
    assert len(only("alert", events)) == 1


@pytest.fixture(scope="module")
def many(engine, tmp_path_factory):
    """Two journals that overlap, with more than a page of pieces that aired at the same times."""
    folder, events = tmp_path_factory.mktemp("many"), segment(engine, units_of(*STORIES))
    for name, stations in (("one", range(30)), ("other", range(25, 50))):
        with closing(Journal(folder / name)) as journal:
            for station in map(str, stations):
                facts = {"aired": "2026-04-05T18:00:00+09:00"}
                own = (
                    replace(e, id=e.id + station, **facts) if e.type == "story" else e
                    for e in events
                )
                journal.append([replace(event, station=station) for event in own])
    with Archive(folder / "one", folder / "other") as archive:
        yield archive, list(archive.pieces(text=False)), list(archive.search("地震"))


@given(st.integers(0, 310))
def test_a_cursor_goes_on_from_any_place(many, count):
    archive, pieces, hits = many
    assert len({piece.id for piece in pieces}) == len(pieces) == 300 and len(hits) == 150
    for ask, whole in (
        (lambda **k: archive.pieces(text=False, **k), pieces),
        (lambda **k: archive.search("地震", **k), hits),
    ):
        first = list(islice(listing := ask(), count % len(whole)))
        assert first + list(islice(ask(after=listing.cursor), 5)) == whole[: len(first) + 5]


def test_a_cursor_is_not_moved_by_what_is_added(results, tmp_path):
    with Archive(results) as archive:
        first, *rest = list(archive.search("地震"))
        assert next(listing := archive.search("地震")) == first
        later = write_units(tmp_path / "east_20260302_0700.jsonl", units_of(QUAKE))
        radioseg("replay", later, "--out", results)
        assert list(archive.search("地震", after=listing.cursor)) == rest
        assert next(archive.search("地震")).aired.startswith("2026-03-02")
        with pytest.raises(RadiosegError, match="not a cursor"):
            archive.search("地震", after="page 2")


def test_no_zeroed_page_of_the_index_is_in_the_way(results, engine):
    def answers():
        with Archive(results, _loaded=(engine.vocabulary,) * 2) as archive:
            hits = list(
                archive.search("地震 OR 大阪", stations=["east", "west"], since="2020-01-01")
            )
            return hits, archive.similar("金利"), list(archive.pieces(thread=hits[0].piece.thread))

    wanted, index = answers(), results / ".radioseg-index"
    whole = index.read_bytes()
    for at in range(0, len(whole), 4096):
        index.write_bytes(whole[:at] + bytes(4096) + whole[at + 4096 :])
        assert answers() == wanted


def test_a_file_that_is_cut_short_costs_only_its_last_line(results, tmp_path):
    saved = next(results.glob("west*"))
    saved.write_bytes(saved.read_bytes().rpartition("大阪".encode())[0] + b"\xe5")
    for _ in range(2):
        done = radioseg("search", "津波 OR 大阪", results, "--json")
        assert len(done.stdout.splitlines()) == 4 and saved.name in done.stderr
    radioseg("replay", write_units(tmp_path / "new.jsonl", units_of(BANK)), "--out", results)
    assert len(events_of("search", "金利", results)) == 2


@pytest.mark.parametrize("lines", [0, 3])
def test_a_result_that_has_lost_whole_lines_is_named_and_can_be_redone(results, news_day, lines):
    saved = next(results.glob("west*"))
    saved.write_bytes(b"".join(saved.read_bytes().splitlines(True)[:lines]))
    assert f"{saved.name} is cut short" in radioseg("search", "大阪", results).stderr
    assert "cut short" in refusal("replay", news_day.parent / "in", "--out", results)
    radioseg("replay", news_day.parent / "in", "--out", results, "--overwrite")
    assert len(events_of("search", "大阪", results)) == 2


def test_a_folder_stands_for_its_journal_and_one_with_nothing_is_refused(engine, tmp_path):
    assert "holds no results" in refusal("search", "地震", tmp_path)
    with closing(Journal(tmp_path / "j")) as journal:
        journal.append(segment(engine, units_of(QUAKE)))
    assert len(events_of("search", "地震", tmp_path)) == 1


def test_a_backup_never_gives_way_to_a_journal_that_holds_less(engine, tmp_path):
    with closing(Journal(tmp_path / "j")) as journal:
        for name, story, start in (("early", QUAKE, 0), ("late", BANK, 100)):
            journal.append(segment(engine, units_of(story, start=start)))
            radioseg("backup", tmp_path / "j", "--out", tmp_path / name)
    with closing(Journal(tmp_path / "early" / "j")) as restored:
        restored.append(segment(engine, units_of(QUAKE, start=200)))
    assert "lacks" in refusal("backup", tmp_path / "early" / "j", "--out", tmp_path / "late")


@pytest.mark.parametrize("copy", ["a.events.jsonl", "z.events.jsonl"])
@pytest.mark.parametrize("deleted", [0, 1])
def test_a_copy_is_found_once_and_outlives_its_twin(results, copy, deleted):
    twins = (own := next(results.glob("east*")), shutil.copy(own, results / copy))
    with Archive(results) as archive:
        before = list(archive.search("金利"))
        assert len({hit.piece.id for hit in before}) == 1
    twins[deleted].unlink()
    assert list(Archive(results).search("金利")) == before


def test_the_index_of_a_journal_that_went_back_in_time_follows_it(engine, tmp_path):
    def add(story, start):
        with closing(Journal(tmp_path / "j")) as journal:
            journal.append(segment(engine, units_of(story, start=start)))

    add(STORIES[2], 0)
    with closing(sqlite3.connect(tmp_path / "j")) as db:
        db.execute("VACUUM INTO ?", [str(tmp_path / "copy")])
    add(QUAKE, 100)
    assert list(Archive(tmp_path / "j").search("地震"))
    for path in (*tmp_path.glob("j-*"), tmp_path / "j.seq"):
        path.unlink()
    (tmp_path / "copy").replace(tmp_path / "j")
    add(BANK, 100)
    assert {h.piece.topic for h in Archive(tmp_path / "j").search("地震 OR 金利")} == {"ECO"}


def test_words_that_have_expired_leave_the_index(engine, tmp_path, monkeypatch):
    monkeypatch.setattr("radioseg_stream.store.index._RUN", 2)
    with closing(Journal(tmp_path / "j")) as journal, Archive(tmp_path / "j") as archive:
        for day in range(4):
            journal.expire(0)
            journal.append(segment(engine, units_of(*STORIES, start=1000 * day)))
            assert {hit.start // 1000 for hit in archive.search("地震 OR 首脳")} == {day}
        assert len(archive.catalogue.libraries[0]._index._word_tables()) == 4
