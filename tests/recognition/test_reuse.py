"""Audio that comes again is not recognised again, and no other audio gets its words."""

import asyncio
import json
import os
import sys
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from radioseg_stream import Engine, Settings, Transcript, to_json
from radioseg_stream.demo import voice
from radioseg_stream.pipeline.pace import Live
from radioseg_stream.pipeline.stream import Stream
from radioseg_stream.recognition.reuse.memory import Memory
from tests.support import (
    FAST,
    ROOT,
    Stopwatch,
    encode,
    events_of,
    music,
    only,
    radioseg,
    refusal,
    silence,
)
from tools.benchmarks.reuse import CHANNELS, recut, samples, seconds, split, through

WARNING = "けさ、宮城県で震度五の揺れがあり、一時間後に、津波が来るおそれがあります。"


@pytest.fixture(scope="module")
def spoken(tmp_path_factory):
    def spoken(text):
        voice(text, path := tmp_path_factory.mktemp("said") / "a.wav")
        return samples(path)

    return spoken


def share_known(first, second):
    recut(split(first), memory := Memory(3600))
    known, every = seconds(recut(split(second), memory))
    return known / every


async def hear(engine, audio, name="", delay=0.0):
    async def source():
        await asyncio.sleep(delay)
        for at in range(0, len(audio), 8000):
            yield [audio[at : at + 8000]]

    stream = Stream(engine, source(), live=Live())
    stream.origin = name
    return [event async for events in stream.events() for event in events]


@pytest.mark.parametrize("channel", CHANNELS)
def test_it_outlives_a_codec_a_level_and_a_delay(speech, channel):
    assert share_known(speech, through(speech, *channel)) > 0.9


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("五", "六"),
        ("一時", "七時"),
        ("宮城", "宮崎"),
        ("あります", "ありません"),
        ("けさ", "あさ"),
    ],
)
def test_one_changed_word_is_heard_afresh(spoken, old, new):
    first, second = spoken(WARNING), spoken(WARNING.replace(old, new))
    # Around the word, the new reading is given the very samples of the old.
    at = np.flatnonzero(np.abs(first[: len(second)] - second[: len(first)]) > 0.02)[0]
    at = max(at, int(len(first) * WARNING.index(old) / len(WARNING)) - 8000)
    spliced = np.concatenate([first[:at], second[at : at + 16000], first[at + 16000 :]])
    for changed in (second, spliced):
        recut(split(first), memory := Memory(3600))
        known = [each for each, is_known in recut(split(changed), memory) if is_known]
        assert not any(each.start < (at + 8000) / 16000 < each.end for each in known)


@pytest.mark.parametrize(
    ("frame", "old", "new"),
    [
        ("{}に違反していました", "規定", "指定"),
        ("会場は{}市の体育館です", "岸", "串"),
        ("{}を着て逃げました", "服", "菊"),
    ],
)
def test_a_changed_whisper_of_a_mora_is_heard_afresh(spoken, frame, old, new):
    assert share_known(*(np.pad(spoken(frame.format(word)), 16384) for word in (old, new))) == 0


@pytest.mark.parametrize("delay", range(16000, 16512, 128))
def test_a_faint_first_sound_counts_though_the_voice_detector_misses_it(spoken, delay):
    first, second = (spoken(f"{name}さんが当選を決めました") for name in ("菊池", "福地"))
    assert share_known(np.pad(first, 16000), np.pad(second, delay)) == 0


@pytest.mark.parametrize("loudness", [1, 0.3])
def test_a_new_voice_over_the_same_music_is_heard_afresh(spoken, loudness):
    bed, other = music(10), "あすの朝、福井県で大雪となり、各地で、道路が止まるおそれがあります。"
    first, second = (
        np.resize(spoken(text), len(bed)) * loudness + bed for text in (WARNING, other)
    )
    assert share_known(first, first) == 1 and share_known(first, second) == 0


@settings(max_examples=15)
@given(st.integers(0, 30 * 16000), st.integers(16000, 20 * 16000), st.floats(0, 2))
def test_whatever_is_known_no_speech_is_lost_or_out_of_order(speech, first, length, pause):
    recut(split(speech[first : first + length]), memory := Memory(3600))
    cuts = split(np.concatenate([silence(pause), speech]))
    found = [each for each, _ in recut(cuts, memory)]
    times = [time for each in found for time in (each.start, each.end)]
    assert all(later >= earlier - 1e-6 for earlier, later in pairwise(times))
    for said, _ in recut(cuts, Memory(0)):
        for time in np.arange(said.start + 0.3, said.end - 0.3, 0.1):
            assert any(each.start - 0.3 <= time <= each.end + 0.3 for each in found)


def test_memory_forgets_what_was_heard_longest_ago(speech, spoken):
    memory, warning = Memory(25), split(spoken(WARNING))
    for cuts in (warning, split(speech)):
        recut(cuts, memory)
    assert seconds(recut(warning, memory))[0] == 0 < seconds(recut(warning, memory))[0]


@pytest.mark.parametrize("delay", [0, 0.3])
async def test_a_simulcast_waits_for_the_words_of_the_first(speech, delay):
    engine = Engine(Settings(), recogniser := Stopwatch(0.1))
    first, second = await asyncio.gather(
        hear(engine, speech, "a"), hear(engine, speech, "b", delay)
    )
    engine.close()
    assert [e.text for e in only("unit", first)] == [e.text for e in only("unit", second)]
    assert sum(map(sum, recogniser.batches)) < len(speech)
    pieces = [e for e in first + second if e.type in ("story", "segment")]
    firsts = sorted(each.id for each in pieces if not each.same_audio)
    assert firsts == sorted(each.same_audio for each in pieces if each.same_audio) != []


async def test_what_was_lost_the_first_time_is_recognised_the_second(speech):
    class Failing(Stopwatch):
        def transcribe(self, clips):
            assert works
            return super().transcribe(clips)

    engine, works = Engine(Settings(), Failing()), False
    assert not only("unit", await hear(engine, speech))
    works = True
    again = await hear(engine, speech)
    engine.close()
    assert only("unit", again) and not only("gap", again)


async def test_brief_talk_that_keeps_coming_back_is_an_advert(spoken):
    class Chatter:
        def transcribe(self, clips):
            return [[Transcript("いやあ、ほんと、びっくりしちゃったよね。", 0, 5)] for _ in clips]

    engine = Engine(Settings(), Chatter())
    events = await hear(engine, np.tile(np.concatenate([spoken(WARNING), silence(20)]), 3))
    engine.close()
    first, *later = only("segment", events)
    assert [(e.kind, e.same_audio) for e in later] == [("talk", first.id), ("advert", first.id)]


@pytest.mark.parametrize("out", [False, True])
def test_a_rerun_names_its_first_airing(speech, fast_engine, tmp_path, out):
    (folder := tmp_path / "in").mkdir()
    encode(folder / "a.wav", speech)
    encode(folder / "b.mp3", np.pad(speech, (12345, 0)) / 4, "libmp3lame")
    if out:
        radioseg("replay", folder, "--out", tmp_path / "out", "--recogniser", FAST)
        events = [
            json.loads(e) for f in tmp_path.glob("out/*.jsonl") for e in f.read_bytes().splitlines()
        ]
    else:
        events = events_of("replay", *sorted(folder.iterdir()), "--recogniser", FAST)
    stories = only("story", events)
    first, second = ([each for each in stories if each["station"] == name] for name in "ab")
    assert [(e["id"], e["text"]) for e in first] == [(e["same_audio"], e["text"]) for e in second]
    assert first and not any(each["same_audio"] for each in first)


def test_a_recogniser_of_ones_own_is_named_as_a_factory(recording):
    options = {"env": os.environ | {"PYTHONPATH": str(ROOT)}}
    events = events_of("replay", recording, "--recogniser", "tests.support:Stopwatch", **options)
    assert {each["recogniser"] for each in only("unit", events)} == {"Stopwatch"}
    assert "PYTHONPATH" in refusal("replay", recording, "--recogniser", "no.such:thing")
    assert "no transcribe" in refusal("replay", recording, "--recogniser", "time:time")


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (lambda: [Transcript("地震です。", np.float32(0), np.float32(1), np.float32(0.5))], None),
        (lambda: Transcript("地震です。", 0, 1), "a list of Transcript"),
        (lambda: ["地震です。"], "a list of Transcript"),
        (lambda: [Transcript("地震です。", 0, 4000)], "no seconds"),
        (lambda: [Transcript("地震です。", 2, np.nan)], "no seconds"),
        (lambda: [Transcript("地震です。", 0, 1, -0.3)], "from 0 to 1"),
        (sys.exit, "tried to exit"),
    ],
)
async def test_what_such_a_recogniser_returns_is_checked(speech, answer, fault):
    own = SimpleNamespace(transcribe=lambda clips: [answer() for _ in clips])
    events = await hear(engine := Engine(Settings(), own), speech[: 8 * 16000])
    engine.close()
    told = json.loads(to_json(events[0]))
    assert fault in told["reason"] if fault else told["confidence"] == 0.5
