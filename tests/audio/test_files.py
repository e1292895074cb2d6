"""Recordings as people have them, through the real decoder, detector and Whisper."""

import struct

import numpy as np
import pytest

from radioseg_stream import RadiosegError, replay
from tests.support import encode, music, only, silence


async def heard(path, engine, **options):
    try:
        return [event async for event in replay(path, engine, **options)]
    finally:
        engine.close()


def changing_rate(path, speech):
    half = len(speech) // 3
    options = {"options": {"write_xing": "0", "id3v2_version": "0"}}
    parts = [
        encode(path, samples, "libmp3lame", rate, **options).read_bytes()
        for samples, rate in ((speech[:half], 44100), (np.stack([speech[half:]] * 2), 22050))
    ]
    path.write_bytes(b"".join(parts))


FORMS = {
    "clean.wav": encode,
    "ニュース 正午.m4a": lambda path, speech: encode(path, speech, "aac", 44100),
    "video.mkv": lambda path, speech: encode(path, speech, "libopus", 48000, video=True),
    "telephone.wav": lambda path, speech: encode(path, speech, "pcm_mulaw", 8000),
    "quiet.flac": lambda path, speech: encode(path, speech * 10 ** (-30 / 20), "flac"),
    "right only.wav": lambda path, speech: encode(path, [0 * speech, speech]),
    "opposite phase.wav": lambda path, speech: encode(path, [speech, -speech]),
    "music bed.wav": lambda path, speech: encode(path, speech + 0.15 * music(99)[: len(speech)]),
    "changing rate.mp3": changing_rate,
    "wrongly named.txt": lambda path, speech: encode(path, speech, "libmp3lame", format="mp3"),
}


@pytest.fixture(scope="module")
def second_story(speech):
    """When the sound resumes after the longest pause."""
    loud = np.flatnonzero(np.abs(speech) > 0.01)
    return loud[np.diff(loud).argmax() + 1] / 16000


@pytest.mark.parametrize("name", FORMS)
async def test_every_form_gives_the_same_stories(name, speech, second_story, engine, tmp_path):
    FORMS[name](tmp_path / name, speech)
    events = await heard(tmp_path / name, engine)
    stories = only("story", events)
    assert [story.topic for story in stories] == ["WEA", "ACC"]
    assert [story.start for story in stories] == pytest.approx([0.3, second_story], abs=0.6)
    assert not only("gap", events)


async def test_music_noise_and_silence_make_no_story(fast_engine, tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 160_000)
    path = encode(tmp_path / "a.wav", np.concatenate([music(20), noise, silence(10)]))
    assert not only("story", await heard(path, fast_engine))


async def test_one_channel_can_be_chosen(speech, fast_engine, tmp_path):
    path = encode(tmp_path / "a.wav", [0 * speech, speech])
    assert await heard(path, fast_engine, channel=1) == []
    with pytest.raises(RadiosegError, match="no channel 3"):
        await heard(path, fast_engine, channel=3)


@pytest.mark.parametrize(
    ("name", "codec"), [("a.wav", "pcm_s16le"), ("a.mp3", "libmp3lame"), ("a.flac", "flac")]
)
async def test_a_truncated_file_gives_its_events_and_says_so(
    name, codec, speech, fast_engine, tmp_path
):
    path = encode(tmp_path / name, speech, codec)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 10])
    events = []
    with pytest.raises(RadiosegError, match="truncated"):
        async for event in replay(path, fast_engine):
            events.append(event)
    fast_engine.close()
    assert [story.topic for story in only("story", events)] == ["WEA"]
    assert only("gap", events)[-1].end == pytest.approx(len(speech) / 16000, abs=0.2)


@pytest.mark.parametrize(("name", "codec"), [("a.ogg", "libopus"), ("a.aac", "aac")])
async def test_a_cut_stream_recording_ends_with_a_gap(name, codec, fast_engine, tmp_path):
    path = encode(tmp_path / name, music(8), codec)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 7])
    assert "truncated" in only("gap", await heard(path, fast_engine))[-1].reason


def wav(order, tag, bits, width):
    fmt = struct.pack(f"{order}4sIHHIIHH", b"fmt ", 16, 1, 1, 8000, 8000 * width, width, bits)
    body = b"WAVE" + fmt + struct.pack(f"{order}4sI", b"data", 1200) + bytes(range(200)) * 6
    return struct.pack(f"{order}4sI", tag, len(body)) + body


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (wav(">", b"RIFX", 24, 3), "big-endian"),
        (wav("<", b"RIFF", 24, 4), "padded"),
        (b"<html>404</html>", "not audio"),
    ],
    ids=["RIFX", "24 in 32", "web page"],
)
async def test_what_would_be_misread_is_refused(data, cause, engine, tmp_path):
    (tmp_path / "a.wav").write_bytes(data)
    with pytest.raises(RadiosegError, match=cause):
        await heard(tmp_path / "a.wav", engine)


async def test_a_playlist_file_opens_nothing_else(recording, engine, tmp_path):
    (tmp_path / "news.wav").symlink_to(recording)
    (tmp_path / "list").write_text("ffconcat version 1.0\nfile news.wav\n")
    with pytest.raises(RadiosegError):
        await heard(tmp_path / "list", engine, format="audio")
