"""Names that the recogniser misspelled are found again."""

import json
from contextlib import closing
from dataclasses import replace

import pytest

from radioseg_stream import Archive
from radioseg_stream.store.journal import Journal
from tests.support import events_of, get, radioseg, segment, units_of, wait_for

HEARD = [
    "お菓子メーカーの紅葉成果は、きょう、新しい工場を建てると発表しました。",
    "社長の山梨蓮と氏は、来年の春に生産を始めると話しています。",
    "小泉信次郎氏と高一早苗氏も、工場を訪れる予定です。",
]
WORDS = """word,reading
光陽製菓,こうようせいか
月見里蓮斗,やまなしれんと
小泉進次郎,こいずみしんじろう
高市早苗,たかいちさなえ"""


@pytest.fixture
def journal(engine, tmp_path):
    heard = [replace(unit, recogniser="any") for unit in units_of(HEARD)]
    with closing(Journal(tmp_path / "j")) as journal:
        journal.append([replace(event, station="heard") for event in segment(engine, heard)])
        written = segment(engine, units_of(HEARD, start=1))
        journal.append([replace(event, station="written") for event in written])
    (tmp_path / "w.csv").write_text(WORDS, encoding="utf-8")
    return tmp_path / "j"


def test_a_listed_word_reaches_stored_speech_and_the_journal_keeps_what_was_heard(
    journal, tmp_path
):
    listed = ("--words", tmp_path / "w.csv")
    for query in ("光陽製菓", '"光陽製菓"', "月見里蓮斗", "小泉進次郎 高市早苗"):
        (story,) = events_of("search", query, journal, *listed)
        assert "光陽製菓" in story["headline"] and "月見里蓮斗氏" in story["text"]
        assert {hit["match"] for hit in story["hits"]} == {"spelling"}
    radioseg("export", journal, *listed, "--transcript", tmp_path / "{name}.txt")
    assert "紅葉" not in (tmp_path / "heard.txt").read_text(encoding="utf-8")
    assert "光陽" not in (tmp_path / "written.txt").read_text(encoding="utf-8")
    assert "光陽製菓" in radioseg("digest", journal, *listed, "--station", "heard").stdout
    assert [piece.text for piece in Archive(journal).pieces()] == ["".join(HEARD)] * 2


def test_the_daemons_list_applies_without_being_named(journal, daemon, tmp_path):
    daemon("-", "--journal", journal, "--words", tmp_path / "w.csv")
    wait_for(lambda: list(Archive(journal).search("月見里蓮斗")))
    assert "光陽製菓" in radioseg("export", journal).stdout


def test_what_sounds_nearly_the_same_is_offered_as_such(journal, console):
    assert "nearly its sound: 紅葉成果" in radioseg("search", "紅葉製茶", journal).stderr
    api, asked = f"{console(journal)}api/v1", "?q=%E7%B4%85%E8%91%89%E8%A3%BD%E8%8C%B6"
    assert json.loads(get(f"{api}/search{asked}")[1])["items"] == []
    assert json.loads(get(f"{api}/near{asked}")[1])["items"] == ["紅葉成果"]
