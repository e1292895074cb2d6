"""Finds regular expressions whose time grows faster than their input.

    python -m tools.benchmarks.patterns

Each pattern of the product is given long runs of its own words, in the ways that the source calls
it. Four times the input may take eight times as long.
"""

import gc
import importlib
import pkgutil
import random
import re
import signal
import sys
import time
from pathlib import Path

import radioseg_stream
from tools.running import report

LENGTH, PAIRS, GIVE_UP = 2000, 120, 1.0
WORTH_TIMING = 0.004  # seconds
USUAL = [*"1 一アあ「(<\n、。a", "1日", "1,", "1.", "1\t", "1 ", "0:", "1年", "の"]


def patterns():
    source = "".join(p.read_text() for p in Path(radioseg_stream.__path__[0]).rglob("*.py"))
    found = {}
    for module in pkgutil.walk_packages(radioseg_stream.__path__, "radioseg_stream."):
        if not module.name.endswith("__main__"):
            for name, value in vars(importlib.import_module(module.name)).items():
                if isinstance(value, re.Pattern):
                    calls = set(re.findall(rf"\b{name}\.(\w+)\(", source))
                    ways = {call if call.endswith("match") else "findall" for call in calls}
                    found.setdefault(value, (f"{module.name}.{name}", ways))
    return found


def seconds(pattern, way, run, length):
    text = run * (length // len(run)) + "☃"
    call, began = getattr(pattern, way), time.process_time()
    signal.setitimer(signal.ITIMER_REAL, GIVE_UP)
    try:
        call(text if isinstance(pattern.pattern, str) else text.encode())
    except KeyboardInterrupt:
        return float("inf")
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return time.process_time() - began


def slow_run(pattern, way, chance):
    words = sorted({*re.findall(r"[^\x00-\x7f]{1,4}|\S", str(pattern.pattern)), *USUAL})
    for run in [*words, *("".join(chance.sample(words, 2)) for _ in range(PAIRS))]:
        long = seconds(pattern, way, run, 4 * LENGTH)
        if long > WORTH_TIMING and long >= 8 * seconds(pattern, way, run, LENGTH):
            return run
    return None


if __name__ == "__main__":
    gc.disable()
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    every = patterns()
    slow = {
        name: run
        for pattern, (name, ways) in every.items()
        for way in ways
        if (run := slow_run(pattern, way, random.Random(0)))
    }
    report("patterns", checked=len(every), slow=slow)
    sys.exit(bool(slow))
