"""Runs and measures commands, for the benchmarks. The tests share `free_endpoint`."""

import json
import os
import random
import socket
import subprocess
import sys
import time
from typing import NamedTuple

RADIOSEG = [sys.executable, "-m", "radioseg_stream"]


class Cost(NamedTuple):
    cpu: float
    wall: float
    peak_mb: float


def pinned_to(cpus):
    """For `preexec_fn`: the first `cpus` of the CPUs that this process may use."""
    return lambda: os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cpus])


def measure(*command, cpus=None):
    began = time.monotonic()
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, preexec_fn=pinned_to(cpus)
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - began, usage.ru_maxrss / 1024)


def report(name, **figures):
    rounded = {k: round(v, 4) if isinstance(v, float) else v for k, v in figures.items()}
    print(name, json.dumps(rounded, ensure_ascii=False), flush=True)


def free_endpoint():
    """With the next port free as well, and below the ports that outgoing connections take."""
    for port in random.SystemRandom().sample(range(20000, 32000), 100):
        try:
            with (
                socket.create_server(("127.0.0.1", port)),
                socket.create_server(("127.0.0.1", port + 1)),
            ):
                return f"tcp://127.0.0.1:{port}"
        except OSError:
            continue
    sys.exit("no free port")
