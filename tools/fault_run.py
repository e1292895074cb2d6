"""Kills the daemon again and again, drops its source and freezes its subscriber, then checks that
the subscriber got exactly what is in the journal, in order.

    python tools/fault_run.py [--events 100000] [--kills 20] [--seed 0]
"""

import argparse
import json
import random
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from itertools import cycle
from pathlib import Path

import zmq
from running import RADIOSEG, free_endpoint, report

from radioseg_stream.demo import BULLETIN
from radioseg_stream.japanese.morae import to_phonemes
from radioseg_stream.japanese.reading import reading_of


def journalled(path, query):
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
            return [row[0] for row in db.execute(query)]
    except sqlite3.OperationalError:  # not made yet
        return [0]


def main(events, kills, seed, folder):
    chance = random.Random(seed)
    messages = cycle([to_phonemes(reading_of(line)) for line in BULLETIN.read_text().split()])
    endpoint, inbox, journal = free_endpoint(), f"ipc://{folder}/inbox", folder / "journal"
    monitor = [*RADIOSEG, "monitor", inbox, "--publish", endpoint, "--journal", journal]
    context, deadline = zmq.Context(), time.monotonic() + 60 + events / 100
    context.linger, context.sndtimeo, context.sndhwm = 0, 200, 50

    def last_seq():
        return journalled(journal, "SELECT last_seq FROM journal")[0]

    def feed_until(seq):
        """Each call is a new connection, and what the old one had queued is lost."""
        with context.socket(zmq.PUSH) as source:
            source.connect(inbox)
            while last_seq() < seq and time.monotonic() < deadline:
                for _ in range(50):
                    if source.poll(200, zmq.POLLOUT):
                        source.send_string(next(messages))

    with (folder / "received").open("wb") as received:
        subscriber = subprocess.Popen(
            [*RADIOSEG, "subscribe", endpoint, "--json", "--since", "0"], stdout=received
        )
    daemon = subprocess.Popen(monitor, stderr=subprocess.DEVNULL)
    freezes = 0
    try:
        for kill in range(kills):
            if frozen := chance.random() < 0.5:
                freezes += 1
            subscriber.send_signal(signal.SIGSTOP if frozen else signal.SIGCONT)
            feed_until((kill + chance.random()) * events / kills)
            feed_until((kill + 1) * events / kills)
            time.sleep(chance.random() / 20)
            daemon.kill()
            daemon.wait()
            daemon = subprocess.Popen(monitor, stderr=subprocess.DEVNULL)
        subscriber.send_signal(signal.SIGCONT)
        feed_until(last_seq() + 100)
        time.sleep(45)  # the last story closes for want of input, and the subscriber catches up
    finally:
        for process in (daemon, subscriber):
            process.kill()
    truth = [
        json.loads(line) for line in journalled(journal, "SELECT json FROM events ORDER BY seq")
    ]
    got = [json.loads(line) for line in (folder / "received").read_bytes().splitlines()]
    got = [event for event in got if event["type"] != "connection"]
    kinds = Counter(event["type"] for event in truth)
    passed = got == truth and len(truth) >= events and kinds["boundary"] == kinds["story"]
    report(
        "fault run",
        passed=passed,
        journalled=len(truth),
        received=len(got),
        kills=kills,
        freezes=freezes,
        **kinds,
    )
    return passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(**vars(parser.parse_args()), folder=Path(scratch)))
