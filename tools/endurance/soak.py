"""Runs the real daemon through days of input, as fast as it will go, and looks for wear.

    python -m tools.endurance.soak phonemes PHONEMES.jsonl... [--hours 168]
    python -m tools.endurance.soak audio RECORDING... [--hours 2] [--recogniser NAME]

The input loops. The first quarter is warm-up; the second quarter is compared with the last. To
compare hours fairly, every hour has the same content.
"""

import argparse
import json
import subprocess
import tempfile
import threading
import time
from itertools import takewhile
from pathlib import Path

import numpy as np
import psutil

from radioseg_stream.audio.files import samples_of
from radioseg_stream.recognition.whisper.cache import BEST
from radioseg_stream.settings import InputOptions
from radioseg_stream.units import SAMPLE_RATE
from tools.benchmarks.light import looped_units
from tools.running import RADIOSEG, free_endpoint, report


def phonemes(paths, hours):
    hour = [
        json.loads(u) for u in takewhile(lambda u: json.loads(u)["end"] < 3600, looped_units(paths))
    ]
    for offset in range(0, hours * 3600, 3600):
        moved = (u | {"start": u["start"] + offset, "end": u["end"] + offset} for u in hour)
        yield "".join(json.dumps(unit) + "\n" for unit in moved).encode()


def audio(paths, hours):
    samples = np.concatenate([c for p in paths for c in samples_of(p, InputOptions(), SAMPLE_RATE)])
    hour = np.resize((samples.clip(-1, 1) * 32767).astype("<i2"), 3600 * SAMPLE_RATE).tobytes()
    return [hour] * hours


def main(kind, paths, hours, recogniser):
    hours = hours or (168 if kind == "phonemes" else 2)
    options = ["--rate", str(SAMPLE_RATE), "--recogniser", recogniser] if kind == "audio" else []
    with tempfile.TemporaryDirectory() as folder:
        daemon = psutil.Popen(
            [
                *RADIOSEG,
                "monitor",
                "-",
                "--json",
                "--journal",
                f"{folder}/j",
                "--publish",
                free_endpoint(),
                *options,
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

        def feed():
            with daemon.stdin:
                daemon.stdin.writelines((audio if kind == "audio" else phonemes)(paths, hours))

        threading.Thread(target=feed, daemon=True).start()
        starts, samples, gaps, sampled = [], [], 0, 0.0
        for event in map(json.loads, daemon.stdout):
            gaps += event["type"] == "gap"
            if event["type"] == "unit":
                starts.append(event["start"])
                if time.monotonic() > sampled + 0.2 and (memory := daemon.memory_info().rss):
                    sampled = time.monotonic()
                    samples.append(
                        (event["start"], len(starts), sum(daemon.cpu_times()[:2]), memory)
                    )
        daemon.wait()
    samples, by_hour = np.array(samples), np.bincount((np.array(starts) // 3600).astype(int))

    def quarter(number):
        rows = samples[samples[:, 0] * 4 // (hours * 3600) == number]
        return float((rows[-1, 2] - rows[0, 2]) / (rows[-1, 1] - rows[0, 1])), float(
            np.median(rows[:, 3])
        )

    (early_cost, early_memory), (late_cost, late_memory) = quarter(1), quarter(3)
    report(
        f"soak of {hours} h of {kind}",
        memory_mb=early_memory / 2**20,
        memory_growth=late_memory / early_memory - 1,
        cpu_per_unit_ratio=late_cost / early_cost,
        units_first_hour=int(by_hour[0]),
        units_last_hour=int(by_hour[-1]),
        gaps=gaps,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("kind", choices=["phonemes", "audio"])
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--hours", type=int)
    parser.add_argument("--recogniser", default=BEST)
    main(**vars(parser.parse_args()))
