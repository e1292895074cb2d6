import hashlib
import os
import shutil
import socket
from dataclasses import astuple

import numpy as np
import pyopenjtalk
import pytest
from ml_dtypes import bfloat16
from safetensors.numpy import load_file, save_file
from scipy.signal import resample_poly

from radioseg_stream import RadiosegError
from radioseg_stream.plumbing import downloads
from radioseg_stream.recognition.whisper import cache
from radioseg_stream.recognition.whisper.cleanup import clean_transcript
from radioseg_stream.recognition.whisper.ctranslate_convert import convert
from radioseg_stream.recognition.whisper.fitted import FittedRunner
from radioseg_stream.recognition.whisper.recogniser import Whisper
from radioseg_stream.recognition.whisper.runner import Draft
from tests.daemon.servers import http_server
from tests.support import FAST, events_of, free_endpoint, free_port, music, only, refusal


@pytest.mark.parametrize(
    ("heard", "kept"),
    [
        ("ご視聴ありがとうございました。", ""),
        ("雨が降りました。チャンネル登録をお願いします!", "雨が降りました。"),
        ("(音楽)♪", ""),
        ("It's a beautiful day", ""),
        ("警察が調べています。警察が調べています。警察が調", "警察が調べています。"),
        ("はいはいはいはいはいはい", "はい"),
        ("100000000円の寄付にありがとうございましたと述べました", None),
        ("いろいろな人々が次々と", None),
    ],
)
def test_what_whisper_invents_is_dropped(heard, kept):
    assert clean_transcript(heard, [0.0] * len(heard)).text == (heard if kept is None else kept)


def test_a_phrase_is_kept_as_often_as_it_was_heard_at_another_time():
    times = [start + 0.15 * at for start in (0, 1.5, 1.5, 3.0, 3.1) for at in range(7)]
    assert clean_transcript("高台へ急いで。" * 5, times).text == "高台へ急いで。" * 3


def has_ending(transcripts):
    """The smallest model mishears one of these or another, by the kind of CPU."""
    return any(word in said(transcripts) for word in ("震度", "揺れ", "観測"))


def said(transcripts):
    return "".join(each.text or "" for each in transcripts)


def test_a_folder_of_bf16_weights_is_converted_once_and_transcribes(speech, tmp_path, monkeypatch):
    monkeypatch.setenv("RADIOSEG_CACHE", str(tmp_path / "cache"))
    source = shutil.copytree(cache.checkpoint(FAST), tmp_path / "own")
    weights = load_file(source / "model.safetensors")
    (source / "model.safetensors").unlink()
    save_file({k: v.astype(bfloat16) for k, v in weights.items()}, source / "model.safetensors")
    folder = cache.model_folder(str(source))
    written = folder.stat().st_mtime_ns
    assert cache.model_folder(str(source)) == cache.model_folder(str(folder)) == folder
    assert folder.stat().st_mtime_ns == written
    whisper = cache.load_whisper(str(source), "cpu", 1)
    long, short = whisper.transcribe([speech[: s * 16000] for s in (8, 4)])
    assert "東北" in said(long) and "東北" in said(short)
    assert has_ending(long) and not has_ending(short)
    assert (short[0].start, short[-1].end) == (0, 4) and 0.3 < short[0].confidence < 1


def test_a_ctranslate2_folder_is_heard_too(speech, tmp_path):
    convert(cache.checkpoint(FAST), tmp_path)
    assert "東北" in said(
        *cache.load_whisper(str(tmp_path), "cpu", 1).transcribe([speech[:128000]])
    )


def test_cuda_that_cannot_be_used_fails_before_any_download(recording):
    env = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    assert "CUDA" in refusal("replay", recording, "--device", "cuda", env=env)


def test_auto_takes_the_cpu_when_cuda_cannot_be_loaded(fast_engine, speech, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setattr("ctranslate2.get_cuda_device_count", lambda: 1)
    assert "東北" in said(*cache.load_whisper(FAST, "auto", 1).transcribe([speech[:112000]]))


def test_a_silent_hub_is_given_up(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        places = dict.fromkeys(("HF_HOME", "HF_HUB_CACHE", "RADIOSEG_CACHE"), str(tmp_path))
        env = os.environ | places | {"HF_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}"}
        assert "timed out" in refusal(
            "monitor",
            "-",
            "--rate",
            8000,
            "--recogniser",
            FAST,
            "--publish",
            free_endpoint(),
            env=env,
        )


def test_nothing_is_invented_for_music_or_noise(fast_engine):
    noise = np.random.default_rng(0).normal(0, 0.05, 96000).astype(np.float32)
    for heard in fast_engine.recogniser().transcribe([music(6), noise]):
        assert [(each.text, each.start, each.end) for each in heard] == [(None, 0, 6)]


def spoken(*phrases):
    """With breaths between them that are too short to be pauses."""
    parts, breath = [], np.zeros(4000)
    for phrase in phrases:
        samples = resample_poly(pyopenjtalk.tts(phrase, use_vanilla=True)[0], 1, 3) / 65536
        loud = np.flatnonzero(abs(samples) > 0.005)
        parts += [breath, samples[loud[0] : loud[-1]]]
    return np.concatenate([*parts, breath]).astype(np.float32)


@pytest.mark.parametrize("count", [2, 4, 6])
def test_a_warning_is_written_as_often_as_it_was_said(fast_engine, count):
    clip = spoken("川の水があふれました", *["すぐに逃げてください"] * count)
    (heard,) = fast_engine.recogniser().transcribe([clip])
    assert all(each.text for each in heard) and said(heard).count("逃げてください") == count


class Looping:
    """A runner that gets stuck on a word after the first seconds of a long clip."""

    tells_times = True

    def __init__(self, runner, always):
        self.runner, self.always = runner, always

    def hear(self, clips, closely):
        return [self.stuck(clip) for clip in clips]

    def stuck(self, clip):
        if len(clip) < 80000 and not self.always:
            return self.runner.hear([clip], True)[0]
        (draft,) = self.runner.hear([clip[:40000]], True)
        loop = Draft(draft.tokens[-3:] * 30, draft.times[-3:] * 30, [0.0] * 90)
        return Draft(*(a + b for a, b in zip(astuple(draft), astuple(loop), strict=True)))


@pytest.mark.parametrize("always", [False, True])
def test_the_words_before_a_loop_survive(fast_engine, always):
    clip = spoken("川の水があふれました", "すぐに逃げてください", "車は使わないでください")
    whisper = Whisper("looping", Looping(FittedRunner(cache.model_folder(FAST)), always))
    (heard,) = whisper.transcribe([np.concatenate([clip, spoken("東京からお伝えしています")])])
    assert "の水が" in said(heard) and len(said(heard)) < 70
    assert always or "東京" in said(heard)


class Deaf:
    """A runner that drops all but the start of a recording, until it is asked to listen closely."""

    tells_times = True

    def __init__(self, runner, curable, start):
        self.runner, self.curable, self.start = runner, curable, start

    def hear(self, clips, closely):
        if closely and self.curable:
            return self.runner.hear(clips, True)
        return [
            self.runner.hear([clip[:48000]], True)[0]
            if np.array_equal(clip[:16000], self.start[:16000])
            else Draft([], [], [])
            for clip in clips
        ]


@pytest.mark.parametrize("curable", [True, False])
def test_dropped_speech_is_heard_again_or_reported(fast_engine, speech, curable):
    whisper = Whisper("deaf", Deaf(FittedRunner(cache.model_folder(FAST)), curable, speech))
    (heard,) = whisper.transcribe([speech[:128000]])
    assert has_ending(heard) == curable
    assert any(each.text is None and each.end > 7 for each in heard) != curable


def test_the_default_carries_on_with_a_lighter_model_but_a_named_one_is_never_swapped(
    fast_engine, monkeypatch, capsys
):
    monkeypatch.setattr(cache, "BEST", "no such model")
    monkeypatch.setattr(cache, "LIGHTER", FAST)
    assert cache.load_whisper(None, "cpu", 1).name == FAST
    assert capsys.readouterr().err.count("carrying on with") == 1
    with pytest.raises(RadiosegError, match="no such model"):
        cache.load_whisper(cache.BEST, "cpu", 1)


def test_a_download_resumes_and_is_checked(tmp_path):
    data, ranges = bytes(range(256)) * 100, []

    def answer(request):
        start = int(request.headers.get("Range", "bytes=0-")[6:-1])
        ranges.extend([start] * (request.command == "GET"))
        facts = {"ETag": hashlib.sha256(data).hexdigest(), "Content_Length": str(len(data) - start)}
        facts |= {"Content_Range": f"bytes {start}-{len(data) - 1}/{len(data)}"} if start else {}
        request.reply(
            data[start:] * (request.command == "GET"),
            206 if start else 200,
            X_Repo_Commit="0" * 40,
            **facts,
        )

    with http_server(answer) as url:
        (tmp_path / ".a.part").write_bytes(data[:1000])
        downloads._fetch(f"{url}/a", tmp_path / "a")
        assert (tmp_path / "a").read_bytes() == data and ranges == [1000]
        (tmp_path / ".b.part").write_bytes(bytes(1000))
        with pytest.raises(RadiosegError, match="damaged"):
            downloads._fetch(f"{url}/b", tmp_path / "b")


def test_a_failed_conversion_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("RADIOSEG_CACHE", str(tmp_path / "cache"))
    with pytest.raises(RadiosegError, match="not a multilingual Whisper model"):
        cache.model_folder(str(tmp_path))
    assert not [path for path in (tmp_path / "cache").iterdir() if path.is_dir()]


def test_the_hub_is_needed_only_the_first_time(recording, fast_engine, tmp_path):
    offline = os.environ | {
        "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}",
        "HF_HOME": str(tmp_path),
    }
    assert only("story", events_of("replay", recording, "--recogniser", FAST, env=offline))
    offline["RADIOSEG_CACHE"] = str(tmp_path)
    assert "cannot download" in refusal("replay", recording, "--recogniser", FAST, env=offline)


def test_whisper_tells_its_second_choices(fast_engine, speech):
    (heard,) = fast_engine.recogniser().transcribe([speech[:128000]])
    doubts = [(each.text.encode(), doubt) for each in heard for doubt in each.doubts]
    assert doubts
    for text, doubt in doubts:
        assert doubt.before + doubt.token in text and doubt.token not in doubt.others
        assert list(doubt.odds) == sorted(doubt.odds, reverse=True) and doubt.odds[0] <= 0


@pytest.mark.parametrize(("seconds", "gaps"), [(0.9, 0), (1.8, 1)])
def test_a_word_made_up_for_a_breath_is_no_gap(seconds, gaps):
    class Guessing:
        tells_times = True

        def hear(self, clips, closely):
            return [Draft(["ãĤ¹", "ãĥĥ"], [0.2, 0.3], [-1.5, -1.5]) for _ in clips]  # スッ

    (heard,) = Whisper("guessing", Guessing()).transcribe([np.zeros(int(seconds * 16000), "f4")])
    assert [each.text for each in heard] == [None] * gaps
