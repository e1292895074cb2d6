"""A real daemon's audio: through a kill, a backup, a move and a restore; and its timetable."""

import json
import shutil
import signal
from datetime import datetime, timedelta

import numpy as np
import pytest

from radioseg_stream import Archive, RadiosegError
from radioseg_stream.daemon.config import StationConfig
from radioseg_stream.daemon.timetable import RESTING, Gate, Programme
from radioseg_stream.plumbing.times import JAPAN
from radioseg_stream.store.tape import Tape
from radioseg_stream.units import Outage, Silence, Skip
from tests.support import (
    BANK,
    FAST,
    QUAKE,
    as_line,
    beeping,
    beeps_in,
    events_of,
    radioseg,
    refusal,
    units_of,
    wait_for,
)


def pcm(*parts):
    return (np.concatenate(parts) * 32767).astype("<i2").tobytes()


def test_audio_outlives_a_kill_a_move_and_a_restore(
    daemon, endpoint, speech, fast_engine, tmp_path
):
    def listen(folder, clips):
        options = ("--journal", folder / "j", "--clips", folder / clips, "--recogniser", FAST)
        return daemon("-", "--rate", 16000, *options)

    def kept(folder, stream):
        return max((end for _, end in Tape([folder], "radio", stream).spans()), default=0)

    def beep_before_the_story(folder):
        (story,) = events_of("search", "東北", folder / "j")
        aired = datetime.fromisoformat(story["aired"])
        period = ("--from", aired - timedelta(seconds=4), "--to", aired + timedelta(seconds=12))
        out = tmp_path / "c.mp3"
        radioseg("clip", folder / "j", "--station", "radio", *period, "--out", out, "--overwrite")
        beeps, length = beeps_in(out)
        assert beeps[0] == pytest.approx(3 - (story["start"] // 1 - 4), abs=0.1)
        return length

    running = listen(tmp_path / "home", "sound")
    running.write(pcm(beeping(6, 3), speech[: 15 * 16000]))
    stream = running.wait_for("boundary")[0]["stream"]
    wait_for(lambda: kept(tmp_path / "home" / "sound", stream) > 18)
    (status,) = json.loads(radioseg("status", endpoint, "--json", status=None).stdout)[
        "stations"
    ].values()
    assert abs(datetime.fromisoformat(status["audio_since"]) - datetime.now(JAPAN)).seconds < 120
    radioseg("backup", tmp_path / "home" / "j", "--out", tmp_path / "backup")
    running.stop(signal.SIGKILL)
    assert not running.events("story")
    assert beep_before_the_story((tmp_path / "home").rename(tmp_path / "moved")) > 15
    radioseg("backup", tmp_path / "moved" / "j", "--out", tmp_path / "backup")
    assert "choose another" in refusal(
        "backup", tmp_path / "backup" / "j", "--out", tmp_path / "moved"
    )
    shutil.rmtree(tmp_path / "moved")

    before = kept(tmp_path / "backup" / "j.clips", stream)
    restored = listen(shutil.copytree(tmp_path / "backup", tmp_path / "restored"), "elsewhere")
    (gap,) = restored.wait_for("gap")
    assert gap["seq"] > running.events()[-1]["seq"] + 10**6 and gap["end"] >= before
    assert beep_before_the_story(tmp_path / "restored") > 15


def test_a_timetable_names_programmes_and_shuts_out_the_rest(daemon, endpoint, tmp_path):
    opens = datetime.now(JAPAN) + timedelta(seconds=18)
    times = f'from = "{opens:%H:%M:%S}", to = "{opens + timedelta(hours=1):%H:%M}"'
    (tmp_path / "d.toml").write_text(
        'journal = "j"\ndead_air = 300\n[stations.a]\nsource = "-"\nonly_programmes = true\n'
        f'programmes = [{{ name = "朝", days = "{opens:%a}", {times} }}]'
    )
    running = daemon("--config", tmp_path / "d.toml")
    running.write("".join(map(as_line, units_of(QUAKE))))
    assert "resting" in radioseg("status", endpoint).stdout
    wait_for(lambda: datetime.now(JAPAN) > opens + timedelta(seconds=3))
    running.write("".join(map(as_line, units_of(BANK, start=30, pace=200, pause=0.1))))
    running.wait_for("unit", len(BANK))
    assert next(Archive(tmp_path / "j").pieces(programmes="朝")).on_air
    running.stop()
    assert [gap["reason"] for gap in running.events("gap")] == [RESTING]
    assert [(s["text"], s["programme"]) for s in running.events("story")] == [("".join(BANK), "朝")]
    assert len(list(Archive(tmp_path / "j").pieces(programmes=["朝"]))) == 1


@pytest.mark.parametrize(
    ("days", "begins", "ends", "on", "off"),
    [
        ("mon-fri", "06:30", "08:30", "06 06:30", "06 08:30"),  # the 6th is a Monday
        ("mon-fri", "6:30", "8:30", "10 08:29", "11 07:00"),
        ("fri", "23:00", "01:00", "11 00:59", "10 00:30"),
        (["sat", "Sunday"], "25:00", "27:00", "13 02:00", "11 02:00"),
        ("金〜月", "０５：００", "29:00", "07 04:00", "07 05:00"),
    ],
)
def test_when_a_programme_is_on(days, begins, ends, on, off):
    programme = Programme.parse({"name": "a", "days": days, "from": begins, "to": ends})
    moments = (datetime.fromisoformat(f"2026-04-{time}+09:00").astimezone() for time in (on, off))
    assert list(map(programme.is_on, moments)) == [True, False]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"days": "weekdays"}, "days: expected"),
        ({"to": "30:00"}, "to: expected"),
        ({"to": 8}, "to"),
    ],
)
def test_a_mistaken_timetable_is_refused(changes, message):
    programme = {"name": "a", "from": "06:00", "to": "07:00"} | changes
    with pytest.raises(RadiosegError, match=message):
        StationConfig.parse({"source": "-", "programmes": [programme]})


def test_a_shut_gate_keeps_time_and_holds_back_dead_air():
    gate, second = Gate(30), np.zeros(16000, np.float32)
    passed = gate.feed([second, Skip(5, "down"), Outage(2), Silence(1)], False, 100)
    assert passed == [Outage(1), Outage(6), Outage(8)]
    assert gate.feed([], True, 101) == [Skip(6, RESTING)]
    assert gate.feed([], True, 131) == [Silence(1)]
    assert gate.feed([Silence(1, 140)], True, 140) == [Silence(1, 140)]
