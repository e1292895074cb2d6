"""Live stations at the pace of the broadcast, through the real daemon, on two cores.

    python -m tools.benchmarks.stations MP3... [--stations 8] [--minutes 15] [--distinct 4]

Each station plays the recordings in a loop from a place of its own, over HTTP on loopback, and no
words are reused. With --distinct they are, and the stations past so many are late affiliates.

A unit's delay runs from when its last sound was sent until the event came, so it includes the 0.5 s
that it takes to know a pause. Memory is the proportional set size of all the daemon's processes.
"""

import argparse
import json
import subprocess
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle, islice
from pathlib import Path

import av
import numpy as np
import psutil

from tools.running import RADIOSEG, free_endpoint, pinned_to, report

LATE = 4.3  # seconds


def frames_of(paths):
    frames = []
    for path in paths:
        with av.open(str(path)) as file:
            packets = (packet for packet in file.demux(audio=0) if packet.size)
            frames += [(bytes(p), float(p.duration * p.time_base)) for p in packets]
    return frames


def broadcaster(frames, distinct, began):
    class Station(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path[1:]
            self.send_response(200)
            self.send_header("Content-Type", "audio/mpeg")
            self.end_headers()
            late, own = divmod(int(name), distinct)
            first = own * len(frames) // distinct + round((3 - late) * LATE / frames[0][1])
            programme = islice(cycle(frames), first % len(frames), None)
            began[name], sent = time.monotonic(), 0.0
            with suppress(OSError):
                while chunk := list(islice(programme, 4)):
                    sent += sum(seconds for _, seconds in chunk)
                    time.sleep(max(0, began[name] + sent - time.monotonic()))
                    self.wfile.write(b"".join(data for data, _ in chunk))

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Station)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port


def main(paths, stations, minutes, recogniser, distinct):
    began, delays, gaps, heard_by = {}, [], [], Counter()
    port = broadcaster(frames_of(paths), distinct or stations, began)
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "stations.toml")
        config.write_text(
            f'journal = "j"\npublish = "{free_endpoint()}"\n'
            + ("" if distinct else "remember = 0\n")
            + (f'recogniser = "{recogniser}"\n' if recogniser else "")
            + "".join(
                f'stations.{n}.source = "http://127.0.0.1:{port}/{n}"\n' for n in range(stations)
            )
        )
        daemon = psutil.Popen(
            [*RADIOSEG, "monitor", "--config", config, "--json"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            preexec_fn=pinned_to(2),
        )

        def listen():
            for event in map(json.loads, daemon.stdout):
                if event["type"] == "unit":
                    delays.append(time.monotonic() - began[event["station"]] - event["end"])
                    heard_by[event["recogniser"]] += 1
                elif event["type"] == "gap":
                    gaps.append([event[key] for key in ("station", "start", "end", "reason")])

        threading.Thread(target=listen, daemon=True).start()
        memory, end = 0, time.monotonic() + minutes * 60
        try:
            while time.monotonic() < end:
                time.sleep(5)
                family = [daemon, *daemon.children()]
                memory = max(memory, sum(each.memory_full_info().pss for each in family))
            cpu = [sum(each.cpu_times()[:2]) / (minutes * 60) for each in family]
            median, p95, worst = np.percentile(delays, [50, 95, 100]).tolist()
            figures = {"units": len(delays), "gaps": gaps[:], "median": median, "p95": p95}
        finally:
            stopping = time.monotonic()
            daemon.terminate()
            daemon.wait(30)
    figures |= {
        "worst": worst,
        "heard_by": heard_by,
        "memory_mb": memory >> 20,
        "cores_used": sum(cpu),
        "capture": sum(cpu[1:]),
    }
    report("stations", stations=stations, **figures, exit_seconds=time.monotonic() - stopping)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--stations", type=int, default=8)
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--distinct", type=int)
    parser.add_argument("--recogniser")
    main(**vars(parser.parse_args()))
