"""What many tests need: sample bulletins, the real command, and ways to wait."""

import json
import os
import shutil
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

import av
import numpy as np
import pytest

from radioseg_stream import Transcript
from radioseg_stream.audio.files import samples_of
from radioseg_stream.demo import BULLETIN
from radioseg_stream.japanese.morae import to_phonemes
from radioseg_stream.japanese.reading import reading_of
from radioseg_stream.settings import InputOptions
from radioseg_stream.units import Unit
from tools.running import free_endpoint

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "radioseg_stream"]
FAST = "openai/whisper-base"

OPENING, *STORIES, SIGN_OFF = [
    block.splitlines() for block in BULLETIN.read_text(encoding="utf-8").strip().split("\n\n")
]
QUAKE, BANK, BASEBALL, SOCCER, FIRE, SUMMIT = STORIES
QUERY_CASES = [
    (query, text, found == "yes")
    for line in (ROOT / "tests/japanese/queries.tsv").read_text(encoding="utf-8").splitlines()[1:]
    for query, text, found in [line.split("\t")]
]
TOPICS = ["WEA", "ECO", "SPR", "SPR", "ACC", "INT"]


def units_of(*stories, spoken=False, start=0.0, pause=0.8, pace=6.5):
    units = []
    for sentence in (sentence for story in stories for sentence in story):
        end = round(start + len(sentence) / pace, 2)
        phonemes = tuple(to_phonemes(reading_of(sentence)).split()) if spoken else ()
        units.append(Unit(start, end, phonemes, None if spoken else sentence))
        start = round(end + pause, 2)
    return units


def as_line(unit):
    said = {"text": unit.text} if unit.text else {"phonemes": " ".join(unit.phonemes)}
    return json.dumps({"start": unit.start, "end": unit.end, **said}, ensure_ascii=False) + "\n"


def write_units(path, units):
    path.write_text("".join(map(as_line, units)), encoding="utf-8")
    return path


def segment(engine, items):
    segmenter = engine.segmenter()
    return segmenter.feed_all(items) + segmenter.flush()


def only(kind, events):
    return [e for e in events if (e["type"] if isinstance(e, dict) else e.type) == kind]


def radioseg(*arguments, status=0, **options):
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, **options)
    assert status in (done.returncode, None), done.stderr
    assert "Traceback" not in done.stderr
    return done


def events_of(*arguments, **options):
    output = radioseg(*arguments, "--json", **options).stdout
    return [json.loads(line) for line in output.splitlines()]


def refusal(*arguments, **options):
    """The one message with which the command turns something down."""
    lines = radioseg(*arguments, status=2, **options).stderr.splitlines()
    (message,) = (line for line in lines if not line.startswith('{"'))
    return message


def free_port():
    return int(free_endpoint().rpartition(":")[2])


def wait_for(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


def program(*names):
    """The path of a program that a test needs. Only outside CI may it be missing."""
    for name in names:
        if path := shutil.which(name):
            return path
    outcome = pytest.fail if os.environ.get("CI") else pytest.skip
    return outcome(f"{names[0]} is not installed")


def encode(path, samples, codec="pcm_s16le", rate=16000, video=False, **container):
    """Write 16 kHz samples, shaped (channels, time) or (time,), at any rate, in any codec."""
    samples = np.atleast_2d(samples).astype(np.float32)
    layout = "mono" if len(samples) == 1 else "stereo"
    with av.open(str(path), "w", **container) as file:
        picture = file.add_stream("mpeg4", 1, width=32, height=32) if video else None
        stream = file.add_stream(codec, rate, layout=layout)
        for start in range(0, samples.shape[1], 16000):
            chunk = np.ascontiguousarray(samples[:, start : start + 16000])
            frame = av.AudioFrame.from_ndarray(chunk, "fltp", layout)
            frame.sample_rate, frame.pts = 16000, start
            file.mux(stream.encode(frame))
            if picture:
                file.mux(picture.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), "u1"))))
        file.mux(stream.encode(None))
    return path


def music(seconds):
    """Plucked chords over a bass line."""
    time = np.arange(int(seconds * 16000)) / 16000
    beat = (time * 2).astype(int)
    root = 220 * 2 ** (np.array([0, 5, 7, 3, 8, 10, 2, 7])[beat % 8] / 12)
    tones = sum(np.sin(2 * np.pi * root * ratio * time) for ratio in (0.5, 1, 1.25, 1.5, 2))
    return (0.08 * tones * np.exp(-3 * (time % 0.5))).astype(np.float32)


def silence(seconds):
    return np.zeros(int(seconds * 16000), np.float32)


class Stopwatch:
    """A recogniser for tests of the plumbing: it says how long each utterance was."""

    def __init__(self, delay=0.0):
        self.delay, self.batches = delay, []

    def transcribe(self, clips):
        time.sleep(self.delay * len(clips))
        self.batches.append([len(clip) for clip in clips])
        return [[Transcript(f"地震の揺れは{len(c)}回でした。", 0, len(c) / 16000)] for c in clips]


AFTERSHOCK = "この地震で、仙台市では三人がけがをして、東北新幹線は運転を見合わせています。"
ATTACK = "</script><img src=x onerror=alert(1)>"


def playing_from(page):
    """Where the page's player started, once it has."""
    return wait_for(lambda: page.evaluate("window.started?.pop()"))[0]


def get(url, method="GET", **headers):
    try:
        with urllib.request.urlopen(urllib.request.Request(url, None, headers, method=method)) as r:
            return r.status, r.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()


def beeping(seconds, *beeps):
    """Faint noise, with a tone for half a second from each of those times."""
    samples = np.random.default_rng(0).normal(0, 0.003, int(seconds * 16000)).astype(np.float32)
    for time_ in beeps:
        samples[int(time_ * 16000) :][:8000] = 0.5 * np.sin(np.arange(8000) / 4)
    return samples


def beeps_in(path):
    """When each of those tones begins, and the length of the file."""
    samples = np.concatenate(list(samples_of(path, InputOptions(), 16000)))
    loud = np.flatnonzero(np.abs(samples) > 0.25)
    return (loud[np.diff(loud, prepend=-9999) > 4000] / 16000).tolist(), len(samples) / 16000
