import os
import shutil

import numpy as np
import pytest

from radioseg_stream import RadiosegError
from radioseg_stream.recognition.whisper import cache
from radioseg_stream.recognition.whisper.cleanup import clean_transcript
from radioseg_stream.recognition.whisper.model import BLANK_FILE, Whisper
from tests.support import FAST, events_of, free_port, only, refusal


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
    assert clean_transcript(heard) == (heard if kept is None else kept)


def test_a_folder_is_converted_once_and_transcribes(speech, tmp_path, monkeypatch):
    monkeypatch.setenv("RADIOSEG_CACHE", str(tmp_path))
    checkpoint = str(cache.checkpoint(FAST))
    folder = cache.model_folder(checkpoint)
    written = (folder / "model.bin").stat().st_mtime_ns
    assert cache.model_folder(checkpoint) == cache.model_folder(str(folder)) == folder
    assert (folder / "model.bin").stat().st_mtime_ns == written
    whisper = Whisper(folder)
    (long,), (short,) = whisper.transcribe([speech[: s * 16000] for s in (8, 4)])
    assert "観測" in long.text and "東北" in short.text and "観測" not in short.text
    assert (short.start, short.end) == (0, 4) and 0.3 < short.confidence < 1
    with pytest.raises(RadiosegError, match="on abacus"):
        Whisper(folder, "abacus")


def test_a_cache_without_the_blank_window_gets_one_and_needs_no_download(tmp_path, monkeypatch):
    cached = cache.model_folder(FAST)
    copy = shutil.copytree(cached, tmp_path / cached.name)
    (copy / BLANK_FILE).unlink()
    monkeypatch.setenv("RADIOSEG_CACHE", str(tmp_path))
    monkeypatch.delattr(cache, "checkpoint")
    assert cache.model_folder(FAST) == copy
    assert np.allclose(np.load(copy / BLANK_FILE), np.load(cached / BLANK_FILE))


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
