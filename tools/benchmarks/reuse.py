"""How much audio is known again, and whether any is mistaken for other audio. No recogniser runs.

python -m tools.benchmarks.reuse again AUDIO...    after other codecs, levels and delays
python -m tools.benchmarks.reuse unlike AUDIO...   each once: nothing should be reused
python -m tools.benchmarks.reuse edited AUDIO...   with a moment of each utterance replaced
"""

import argparse
import math
import tempfile
import time
from pathlib import Path

import av
import numpy as np
from scipy.signal import butter, sosfilt

from radioseg_stream.audio.files import samples_of
from radioseg_stream.audio.splitter import PauseSplitter
from radioseg_stream.audio.vad import Silero
from radioseg_stream.pipeline.pace import Live
from radioseg_stream.recognition.reuse.memory import Memory
from radioseg_stream.recognition.reuse.recut import Cut, Recutter
from radioseg_stream.settings import InputOptions
from radioseg_stream.units import SAMPLE_RATE, Tick, Utterance
from tools.running import report

# A codec and its bit rate; decibels; samples of delay; and the Hz between which it is filtered.
CHANNELS = [
    ("libmp3lame", 64_000, -12, 1234, None),
    ("aac", 48_000, 3, 7777, None),
    ("libopus", 24_000, -6, 20_001, None),
    ("libmp3lame", 32_000, 0, 333, (120, 6000)),
    ("libmp3lame", 24_000, -20, 5000, None),
]
EDITS = (0.08, 0.15, 0.3)  # seconds


def samples(path):
    return np.concatenate(list(samples_of(path, InputOptions(), SAMPLE_RATE)))


def send(audio, path, codec, bit_rate, gain, delay, band):
    audio = np.pad(audio, (delay, 0)) * 10 ** (gain / 20) * 0.6 / np.abs(audio).max()
    audio = sosfilt(butter(2, band, "band", fs=SAMPLE_RATE, output="sos"), audio) if band else audio
    with av.open(path, "w", "matroska") as file:
        stream = file.add_stream(codec, 24_000, layout="mono", bit_rate=bit_rate)
        frame = av.AudioFrame.from_ndarray(audio[None].astype("f4"), "fltp", "mono")
        frame.sample_rate = SAMPLE_RATE
        file.mux([*stream.encode(frame), *stream.encode(None)])


def through(audio, *channel):
    with tempfile.TemporaryDirectory() as folder:
        send(audio, path := Path(folder, "a.mka"), *channel)
        return samples(path)


def split(audio):
    splitter = PauseSplitter(Silero(), 0.5, piece=Live.piece)
    return splitter.feed(audio) + splitter.flush()


def recut(cuts, memory):
    """Each utterance, and whether it was known."""
    recutter, found = Recutter(memory), []
    for each in (each for cut in (*cuts, Tick(math.inf)) for each in recutter.feed(cut)):
        if isinstance(each, Cut) and each.take:
            found.append((each.utterance, bool(each.take.request)))
            each.take.request = True
    return found


def seconds(found):
    return [sum(u.end - u.start for u, known in found if known or every) for every in (0, 1)]


def again(paths):
    totals = np.zeros((len(CHANNELS), 2))
    for audio in map(samples, paths):
        first = split(audio)
        for total, channel in zip(totals, CHANNELS, strict=True):
            recut(first, memory := Memory(86400))
            total += seconds(recut(split(through(audio, *channel)), memory))
    for (known, every), channel in zip(totals, CHANNELS, strict=True):
        report(str(channel), share_known=known / every)


def unlike(paths):
    memory, cpu, length = Memory(86400), 0.0, 0.0
    for path in paths:
        cuts, began = split(audio := samples(path)), time.process_time()
        found = recut(cuts, memory)
        cpu, length = cpu + time.process_time() - began, length + len(audio) / SAMPLE_RATE
        if known := [(round(u.start, 1), round(u.end, 1)) for u, is_known in found if is_known]:
            report(path.name, known=known)
    report("unlike", seconds=length, cpu_per_second=cpu / length)


def edited(paths):
    """A loud moment is replaced by another of the same utterance, and so of the same voice."""
    chance, totals = np.random.default_rng(0), np.zeros((len(EDITS), 2))
    for audio in map(samples, paths):
        first = split(audio)
        for total, length in zip(totals, EDITS, strict=True):
            changed, size, places = audio.copy(), int(length * SAMPLE_RATE), []
            for said in (u for u in first if isinstance(u, Utterance) and u.end - u.start > 2):
                starts = np.arange(said.start * SAMPLE_RATE, said.end * SAMPLE_RATE - size, size)
                loud = sorted(starts.astype(int), key=lambda at: -audio[at : at + size].std())
                at, other = chance.choice(loud[: len(loud) * 2 // 3], 2, replace=False)
                changed[at : at + size] = audio[other : other + size]
                places.append((at + size / 2) / SAMPLE_RATE)
            recut(first, memory := Memory(86400))
            known = [u for u, is_known in recut(split(changed), memory) if is_known]
            total += sum(u.start <= at <= u.end for u in known for at in places), len(places)
    for (missed, every), length in zip(totals, EDITS, strict=True):
        report(f"{length} s", edits=every, unnoticed=missed)


if __name__ == "__main__":
    runs = {run.__name__: run for run in (again, unlike, edited)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("kind", choices=runs)
    parser.add_argument("paths", type=Path, nargs="+")
    arguments = parser.parse_args()
    runs[arguments.kind](arguments.paths)
