import csv
import json
import re
import shutil
from dataclasses import replace

import av
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console

from radioseg_stream import RadiosegError, StoryEvent, to_json
from radioseg_stream.outputs.terminal import StationBoard
from radioseg_stream.outputs.transcripts import _rows
from radioseg_stream.plumbing.files import atomic_path
from tests.support import BANK, QUAKE, as_line, radioseg, refusal, segment, units_of

HOSTILE = '=1+1 --> <b>"&\n\t../x'


@pytest.fixture
def saved(tmp_path):
    story = StoryEvent(
        station="../局", start=1, end=3661.5, topic="WEA", headline=HOSTILE, keywords=["@a"]
    )
    (tmp_path / "events.jsonl").write_text(to_json(story) + '\n{"type": "from_the_future"}\n')
    return tmp_path / "events.jsonl"


def test_text_stays_text_in_every_format(saved, tmp_path):
    names = ("vtt", "labels", "chapters", "csv")
    radioseg("export", saved, *(word for name in names for word in (f"--{name}", tmp_path / name)))
    vtt, labels, chapters, table = ((tmp_path / name).read_bytes().decode() for name in names)
    assert vtt.startswith("WEBVTT\n\nNOTE Made by radioseg\n\n1\n")
    assert (
        vtt.partition("\n1\n")[2]
        == '00:00:01.000 --> 01:01:01.500\n=1+1 --&gt; &lt;b&gt;"&amp;  ../x\n'
    )
    assert labels == '1.000\t3661.500\tWEA: =1+1 --> <b>"&  ../x\n'
    assert json.loads(chapters)["chapters"] == [
        {"startTime": 1, "endTime": 3661.5, "title": HOSTILE}
    ]
    assert table.startswith("\ufeffstation,") and table.endswith("\r\n")
    assert list(csv.reader(table.splitlines()))[1][4:6] == ["'=1+1 --> <b>\"&  ../x", "'@a"]


def test_a_stations_name_cannot_leave_the_folder(saved, tmp_path):
    radioseg("export", saved, "--vtt", tmp_path / "out" / "{name}.vtt")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["_局.vtt"]


def test_nothing_is_replaced_unasked(bulletin, tmp_path):
    (tmp_path / "a.csv").write_text("mine")
    arguments = ("replay", bulletin, "--vtt", tmp_path / "a.vtt", "--csv", tmp_path / "a.csv")
    assert "--overwrite" in refusal(*arguments)
    assert (tmp_path / "a.csv").read_text() == "mine" and not (tmp_path / "a.vtt").exists()
    radioseg(*arguments, "--overwrite")
    assert "地震" in (tmp_path / "a.csv").read_text(encoding="utf-8")
    other = shutil.copy(bulletin, tmp_path / "other.jsonl")
    assert "{name}" in refusal("replay", bulletin, other, "--vtt", tmp_path / "b.vtt")


def test_nothing_is_left_half_written(tmp_path):
    with (
        pytest.raises(RadiosegError, match="No space"),
        atomic_path(tmp_path / "a", overwrite=False) as part,
    ):
        part.write_text("half")
        raise OSError(28, "No space left on device")
    assert list(tmp_path.iterdir()) == []


def test_from_a_folder_to_the_clips_that_mention_a_word(recording, tmp_path):
    (tmp_path / "録音").mkdir()
    shutil.copy(recording, tmp_path / "録音" / "朝.wav")
    arguments = ("replay", tmp_path / "録音", "--out", tmp_path / "results")
    done = radioseg(*arguments, "--mentions", "地震", "--clips", tmp_path / "clips")
    (clip,) = (tmp_path / "clips").iterdir()
    assert clip.name.startswith("朝_0-00-00") and "WEA" in clip.name and "1 clip " in done.stderr

    events = tmp_path / "results" / "朝.events.jsonl"
    assert "--audio" in refusal("export", events, "--clips", tmp_path / "all")
    radioseg("export", events, "--audio", recording, "--clips", tmp_path / "all")
    stories = [e for e in map(json.loads, events.read_bytes().splitlines()) if e["type"] == "story"]
    for story, path in zip(stories, sorted((tmp_path / "all").iterdir()), strict=True):
        with av.open(path) as audio:
            assert audio.duration / 1e6 == pytest.approx(
                story["end"] - story["start"] + 0.6, abs=0.2
            )


def test_a_time_range_of_the_journal(daemon, tmp_path):
    running = daemon("-", "--journal", tmp_path / "j")
    running.write("".join(map(as_line, units_of(QUAKE, BANK, spoken=True))))
    running.wait_for("unit", 6)
    running.stop()
    first, second = (story["wall_time"] for story in running.events("story"))
    assert "ECO" in radioseg("export", tmp_path / "j", "--from", first, "--to", "2999-01-01").stdout
    assert "WEA" not in radioseg("export", tmp_path / "j", "--from", second).stdout
    assert "no events" in refusal("export", tmp_path / "j", "--to", "2001-01-01T09:00+09:00")
    assert "not a time" in refusal("export", tmp_path / "j", "--from", "1/2/2026")


def test_the_live_view_aligns_japanese(engine):
    board, console = StationBoard(), Console(width=140, record=True)
    for station in ("東京第一", "osaka"):
        board.update(replace(segment(engine, units_of(["[red]" + QUAKE[0]]))[0], station=station))
    console.print(board.render(()))
    rows = [row for row in console.export_text().splitlines() if "[red]" in row]
    assert len(rows) == 2 and len({cell_len(row.partition("WEA")[0]) for row in rows}) == 1


@given(
    st.lists(
        st.sampled_from(
            [
                "Open Source ",
                "Ver.2.5の",
                "ＮＶＩＤＩＡと",
                "Nestléは",
                "ｺﾝﾋﾟｭｰﾀｰ",
                "やっぱりねー",
                "チョコレート",
                "、",
                "「ちょっと」",
                "雨",
            ]
        ),
        min_size=1,
        max_size=25,
    )
)
def test_a_subtitle_breaks_in_no_latin_word_and_before_no_small_kana(parts):
    text = re.sub("、+", "、", "今" + "".join(parts)).strip()
    rows = list(_rows(text))
    assert "".join(rows).replace(" ", "") == text.replace(" ", "") and max(map(len, rows)) <= 20
    assert not any(row[0] in "ーっょョ、」ｰｭﾟ" or row[-1] == "「" for row in rows)
    assert re.findall("[!-~éＡ-Ｚ]+", "\n".join(rows)) == re.findall("[!-~éＡ-Ｚ]+", text)
