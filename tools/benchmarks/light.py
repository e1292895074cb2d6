"""The parts that need no speech model.

python -m tools.benchmarks.light units PHONEMES.jsonl...   throughput, scaling and start-up
python -m tools.benchmarks.light training CORPUS.jsonl     once, and on ten times the corpus
"""

import json
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from tools.running import RADIOSEG, free_endpoint, measure, report

UNITS = 5000


def looped_units(paths):
    """The files' units for ever, as JSON Lines with times that run on."""
    units = [json.loads(line) for path in paths for line in path.read_text().splitlines()]
    clock = 0.0
    for unit in cycle(units):
        end = clock + unit["end"] - unit["start"]
        yield json.dumps(unit | {"start": round(clock, 2), "end": round(end, 2)}) + "\n"
        clock = end + 0.8


def first_event_of_subscribe(folder):
    endpoint = free_endpoint()
    monitor = [*RADIOSEG, "monitor", "-", "--publish", endpoint, "--journal", folder / "j"]
    with subprocess.Popen(monitor, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as daemon:
        daemon.stdin.write(b"a\n")
        daemon.stdin.flush()
        time.sleep(3)
        began = time.monotonic()
        command = [*RADIOSEG, "subscribe", endpoint, "--since", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as subscriber:
            subscriber.stdout.readline()
            waited = time.monotonic() - began
            subscriber.send_signal(signal.SIGINT)
    return waited


def units(paths, folder):
    def replay(count):
        (folder / "units").write_text("".join(islice(looped_units(paths), count)))
        return measure(*RADIOSEG, "replay", folder / "units", "--json").wall

    def typical(run):
        return statistics.median(run() for _ in range(5))

    report(
        "start-up",
        help=typical(lambda: measure(*RADIOSEG, "--help").wall),
        subscribe=typical(lambda: first_event_of_subscribe(folder)),
        replay=typical(lambda: replay(3)),
    )
    small, large = replay(UNITS), replay(10 * UNITS)
    report("units", per_second=10 * UNITS / large, ten_times_ratio=large / small)


def training(paths, folder):
    (folder / "tenfold").write_text(paths[0].read_text() * 10)
    once, tenfold = (
        measure(*RADIOSEG, "train", corpus, "--out", folder / "m", "--overwrite")
        for corpus in (paths[0], folder / "tenfold")
    )
    report(
        "training",
        seconds=once.wall,
        ten_times_ratio=tenfold.wall / once.wall,
        peak_mb=tenfold.peak_mb,
    )


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in ("units", "training"):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        run = units if sys.argv[1] == "units" else training
        run([Path(name) for name in sys.argv[2:]], Path(scratch))
