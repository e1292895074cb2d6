"""The rolling recording, and the clips that are cut from it."""

import os
import shutil
from contextlib import closing
from dataclasses import replace
from datetime import datetime

import av
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream import AlertEvent, Archive, RadiosegError, StoryEvent
from radioseg_stream.audio.encode import write_mp3
from radioseg_stream.plumbing.times import later
from radioseg_stream.sources.recordings import content_digest
from radioseg_stream.store.clips import write_frames
from radioseg_stream.store.journal import Journal
from radioseg_stream.store.receipts import Receipt
from radioseg_stream.store.recorder import Recorder, Track
from radioseg_stream.store.tape import Tape
from tests.support import STORIES, beeping, beeps_in, encode, radioseg, segment, units_of, wait_for

STREAM, BEEPS = "0123abcd", [3, 59, 61, 99, 150, 400, 1000, 1190]
AIRED = "2026-04-05T09:00:00+00:00"


def record(folder, *stretches, budget=1e9, stream=STREAM):
    with closing(Recorder(folder, budget, stream)) as recorder:
        track = Track(recorder, "a", lambda time: later(datetime.fromisoformat(AIRED), time // 1))
        for start, samples in stretches:
            for at in range(0, len(samples), 37_000):
                track.add(start + at / 16000, samples[at : at + 37_000])
        track.flush()
        wait_for(recorder._queue.empty)
    return recorder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Twenty minutes in many parts, with a short loss and a long one."""
    whole, folder = beeping(1200, *BEEPS), tmp_path_factory.mktemp("clips")
    kept = [(a, whole[a * 16000 : b * 16000]) for a, b in ((0, 70), (75, 200), (390, 1200))]
    record(folder, *kept, budget=1e7)
    return folder


@given(st.sampled_from(BEEPS), st.floats(0.2, 100), st.floats(1, 30))
def test_any_range_has_its_sounds_at_their_times(folder, tmp_path_factory, beep, before, after):
    start, end, out = beep - before, beep + after, tmp_path_factory.mktemp("cut") / "c.mp3"
    write_frames(out, "見出し", Tape([folder], "a", STREAM).cut(start, end), False)
    assert min(abs(heard - before) for heard in beeps_in(out)[0]) < 0.06
    assert beeps_in(out)[1] < end - start + 0.06


def test_it_says_what_is_kept_and_costs_under_400_mb_a_day(folder, tmp_path):
    tape = Tape([folder], "a", STREAM)
    assert [*sum(tape.spans(10, 2000), ())] == pytest.approx([10, 200, 390, 1200], abs=0.1)
    assert sum(part.stat().st_size for part in folder.rglob("*.mp3")) / 1010 * 86400 < 400e6
    assert not Tape([folder], "a", "another journal").spans()
    write_frames(tmp_path / "c.mp3", "見出し", tape.cut(0, 9), False)
    with av.open(tmp_path / "c.mp3") as clip:
        assert clip.metadata["title"] == "見出し"


def test_the_oldest_audio_gives_way_and_other_files_are_spared(tmp_path):
    (tmp_path / "a").mkdir()
    others = [tmp_path / "mine.mp3", tmp_path / "a" / "mine.mp3"]
    old_clip = tmp_path / "20260301T070000.000000Z_a.mp3"
    for path in (*others, old_clip):
        path.write_bytes(bytes(150_000))
    record(tmp_path, (0, beeping(10)), budget=200_000)
    assert old_clip.exists()
    record(tmp_path, (10, beeping(90)), budget=200_000)
    ((start, end),) = Tape([tmp_path], "a", STREAM).spans()
    assert 50 <= start < 55 and end == pytest.approx(100, abs=0.1)
    assert all(path.exists() for path in others) and not old_clip.exists()


def test_a_fault_is_told_and_recording_goes_on_once_it_is_mended(tmp_path):
    with closing(Recorder(tmp_path, 1e9, STREAM)) as recorder:
        track = Track(recorder, "a", lambda time: AIRED)
        track.add(0, beeping(4))
        wait_for(lambda: recorder.since("a") == AIRED)
        shutil.rmtree(tmp_path / "a")
        (tmp_path / "a").touch()
        track.add(4, beeping(4))
        assert list(wait_for(recorder.faults)) == ["recording of a"] and not recorder.since("a")
        (tmp_path / "a").unlink()
        track.add(8, beeping(4))
        wait_for(lambda: not recorder.faults())
    assert Tape([tmp_path], "a", STREAM).spans() == [pytest.approx((8, 12), abs=0.2)]


def test_without_a_journal_the_names_give_the_air_time(tmp_path):
    record(tmp_path, (600, beeping(30, 12)))
    period = ("--from", "2026-04-05T18:10:10+09:00", "--to", "2026-04-05T18:10:40+09:00")
    done = radioseg("clip", tmp_path, "--station", "a", *period, "--out", tmp_path / "c.mp3")
    assert beeps_in(tmp_path / "c.mp3")[0] == [pytest.approx(2, abs=0.2)]
    assert "0:00:09 of that range is not kept" in done.stderr


def test_the_clips_of_an_earlier_release_play_after_a_move(tmp_path):
    (clips := tmp_path / "old" / "sound").mkdir(parents=True)
    story = StoryEvent(start=100, end=110, topic=None, headline="短い", keywords=[], id="1")
    alert = AlertEvent(start=50, end=52, word="地震", text="地震")
    long = replace(story, start=1000, end=2040, id="2")
    events = []
    for number, (event, seconds) in enumerate([(alert, 7.3), (story, 10.6), (long, 20)]):
        path = clips / f"20260301T07000{number}.000000Z_a.mp3"
        write_mp3(path, [beeping(seconds, 5)], 16000, 40_000)
        events.append(replace(event, station="a", clip=str(path)))
    with closing(Journal(tmp_path / "old" / "j")) as journal:
        journal.append(events)
    with Archive((tmp_path / "old").rename(tmp_path / "new") / "j", tell=print) as archive:
        for beep in (50, 104.7, 2025.3):  # the last holds only the end of its story
            archive.clip(tmp_path / "c.mp3", "a", start=beep - 2, end=beep + 2, overwrite=True)
            assert beeps_in(tmp_path / "c.mp3")[0] == [pytest.approx(2, abs=0.25)]
        with pytest.raises(RadiosegError, match="no audio of a is kept"):
            archive.clip(tmp_path / "d.mp3", "a", start=200, end=300)


def test_moved_results_find_their_own_recordings_and_a_range_spans_them(tmp_path):

    (folder := tmp_path / "old" / "in").mkdir(parents=True)
    for name, beep in (("TBS_20260405180000", 17), ("TBS_20260405180025", 2)):
        audio = encode(folder / f"{name}.wav", beeping(20, beep))
        result = tmp_path / "old" / f"{name}.events.jsonl"
        result.write_text(
            f'{{"type": "segment", "station": "{name}", "id": "{name}", "start": 0, "end": 20, '
            '"kind": "music", "keywords": []}'
        )
        with audio.open("rb") as file:
            stamp = f"{audio.stat().st_size}/0/0"
            Receipt(str(audio), stamp, content_digest(file), "").save(result)
    moved = (tmp_path / "old").rename(tmp_path / "new")
    period = ("--from", "2026-04-05 18:00:15", "--to", "2026-04-05 18:00:30")
    command = ("clip", moved, "--station", "TBS", *period, "--out", tmp_path / "c.mp3")
    radioseg(*command, env=os.environ | {"TZ": "JST-9"})
    assert beeps_in(tmp_path / "c.mp3")[0] == pytest.approx([2, 12], abs=0.06)
    encode(moved / "in" / "TBS_20260405180000.wav", beeping(20, 18))  # another, of the same size
    radioseg(*command, "--overwrite", env=os.environ | {"TZ": "JST-9"})
    assert beeps_in(tmp_path / "c.mp3")[0] == pytest.approx([2], abs=0.06)


def test_outputs_say_when_audio_is_no_longer_kept(engine, tmp_path):
    with closing(Journal(tmp_path / "j")) as journal:
        journal.append([replace(e, station="a") for e in segment(engine, units_of(*STORIES[:3]))])
    record(tmp_path / "j.clips", (35, beeping(60)), stream=journal.stream)
    done = radioseg("export", tmp_path / "j", "--clips", tmp_path / "c")
    assert "Wrote 2 clips" in done.stderr and "audio of 2 is not all kept" in done.stderr
