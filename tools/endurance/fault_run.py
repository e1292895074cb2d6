"""Mixes faults at random. Each event must reach a subscriber once, or be reported as missed, and
each alert must reach each of five recipients once, or be reported as not delivered.

    python -m tools.endurance.fault_run [--events 1000000] [--faults 200] [--seed 0]

A full disk is a limit on the size of the daemon's files. The clock is stepped inside the daemon.
An event may be missed only if a fault could have destroyed it, and no story may be closed twice.
A message may come twice only if its answer was dropped, or the daemon was killed just then.
"""

import argparse
import asyncio
import json
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from itertools import cycle
from pathlib import Path

import zmq

from radioseg_stream.demo import BULLETIN
from radioseg_stream.japanese.morae import to_phonemes
from radioseg_stream.japanese.reading import reading_of
from radioseg_stream.store.tables import connect, readable_rows
from radioseg_stream.transport.connection import Connection
from tools.endurance.recipients import Recipients
from tools.running import RADIOSEG, free_endpoint, report

YEAR, PAGE, RESERVE = 365 * 86400, 4096, 6 << 20
# The daemon, with a wall clock that is off by the seconds in a file.
STEPPED = """
import pathlib, sys, time
from radioseg_stream.cli import main
real, offset = time.time, pathlib.Path(sys.argv.pop(1))
time.time = lambda: real() + float(offset.read_text() or 0)
main()
"""


class Run:
    def __init__(self, folder, seed, recipients):
        self.folder, self.chance, self.recipients = folder, random.Random(seed), recipients
        self.endpoint, self.inbox = free_endpoint(), f"ipc://{folder}/inbox"
        self.journal, self.offset = folder / "state" / "journal", folder / "offset"
        lines = [to_phonemes(reading_of(line)) for line in BULLETIN.read_text().split()]
        self.messages = cycle(lines)
        self.context = zmq.Context()
        self.context.linger, self.context.sndhwm = 0, 50
        self.may_miss = 0  # events that faults may have destroyed
        self.offset.write_text("0")
        self.write_rules()
        self.start()
        self.subscribe("0")

    def start(self, limit=resource.RLIM_INFINITY):
        options = ("monitor", self.inbox, "--publish", self.endpoint, "--journal", self.journal)
        rules = ("--config", self.folder / "rules.toml")
        command = [sys.executable, "-c", STEPPED, self.offset, *options, *rules]
        self.daemon = subprocess.Popen(command, stderr=subprocess.PIPE)
        threading.Thread(target=self.recipients.read_log, args=[self.daemon.stderr]).start()
        self.seq()
        self.limit(limit)

    def stop(self, number=signal.SIGKILL):
        self.daemon.send_signal(number)
        self.daemon.wait(60)
        if number == signal.SIGKILL:
            self.recipients.kills.append(time.monotonic())

    def write_rules(self):
        (self.folder / "rules.new").write_text(self.recipients.rules(), encoding="utf-8")
        (self.folder / "rules.new").replace(self.folder / "rules.toml")

    def warn(self):
        """A sentence that no other is like, which the rule watches for."""
        with self.context.socket(zmq.PUSH) as source:
            source.linger = 5000
            source.connect(self.inbox)
            source.send_string(self.recipients.next_warning())

    def limit(self, size):
        resource.prlimit(self.daemon.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def subscribe(self, since):
        with (self.folder / "received").open("ab") as received:
            command = [*RADIOSEG, "subscribe", self.endpoint, "--json", "--since", since]
            self.subscriber = subprocess.Popen(command, stdout=received)

    def state(self):
        for _ in range(600):
            assert self.daemon.poll() is None, "the daemon has died"
            if reply := asyncio.run(Connection(self.endpoint).history(None, 0.2)):
                return reply[0]
        sys.exit("the daemon does not answer")

    def seq(self):
        return self.state().seq

    def feed(self, count):
        """Each call is a new connection, and what the old one had queued is lost."""
        goal = self.seq() + count
        self.warn()
        with self.context.socket(zmq.PUSH) as source:
            source.connect(self.inbox)
            while self.seq() < goal:
                for _ in range(100):
                    if source.poll(200, zmq.POLLOUT):
                        source.send_string(next(self.messages))

    def waiting(self):
        with closing(sqlite3.connect(self.journal)) as db:
            return db.execute("SELECT count(*) FROM messages WHERE state = 'waiting'").fetchone()[0]

    def last_received(self):
        with (self.folder / "received").open("r+b") as file:
            start = file.seek(max(0, file.seek(0, 2) - (1 << 20)))
            whole = file.read().rpartition(b"\n")
            if self.subscriber.poll() is not None:
                file.truncate(start + len(whole[0] + whole[1]))
        events = (
            json.loads(line) for line in reversed(whole[0].split(b"\n")[bool(start) :]) if line
        )
        return next((event["seq"] for event in events if event["type"] != "connection"), 0)

    # The faults:

    def kill(self):
        self.stop()
        self.start()

    def terminate(self):
        self.stop(signal.SIGTERM)
        self.start()

    def freeze_subscriber(self):
        self.subscriber.send_signal(self.chance.choice([signal.SIGSTOP, signal.SIGCONT]))

    def restart_subscriber(self):
        self.subscriber.kill()
        self.subscriber.wait()
        self.subscribe(str(self.last_received()))

    def step_clock(self):
        self.offset.write_text(str(self.chance.choice([0, YEAR, -int(time.time()) + 99])))
        self.kill()

    def delete_folder(self):
        with suppress(OSError):  # it is being made again already
            shutil.rmtree(self.journal.parent)
        self.feed(100)
        while self.state().journal_error or not self.journal.exists():
            self.feed(100)
        self.feed(100)

    def change_receiver(self):
        self.recipients.misbehave(self.chance)

    def edit_rules(self):
        self.recipients.edit(self.chance)
        self.write_rules()

    def read_from_outside(self):
        inode = Path(f"{self.journal}-wal").stat().st_ino
        with closing(sqlite3.connect(self.journal)) as db, suppress(sqlite3.DatabaseError):
            db.execute("SELECT count(*) FROM events").fetchall()
            if self.chance.random() < 0.3:
                with closing(sqlite3.connect("")) as copy:
                    db.backup(copy)
        assert Path(f"{self.journal}-wal").stat().st_ino == inode, "a reader took the log away"

    def fill_disk(self):
        before = self.seq()
        self.limit(RESERVE)
        self.feed(3000)
        ending = self.chance.choice(["room", signal.SIGTERM, signal.SIGKILL])
        if ending == "room":
            self.limit(resource.RLIM_INFINITY)
            self.feed(100)
            return
        self.stop(ending)
        self.start()
        self.may_miss += (self.seq() - before) * (ending == signal.SIGKILL)

    def zero_page(self):
        self.stop(signal.SIGTERM)
        with closing(sqlite3.connect(self.journal)) as db:
            (first,) = db.execute("SELECT max(rootpage) FROM sqlite_master").fetchone()
        pages = self.journal.stat().st_size // PAGE
        with self.journal.open("r+b") as file:
            file.seek(PAGE * self.chance.choice([pages - 1, self.chance.randrange(first, pages)]))
            file.write(bytes(PAGE))
        self.may_miss += 5000  # an inner page of the tree leads to about this many
        self.start()
        self.feed(100)
        for old in self.journal.parent.glob("*.damaged-*"):
            old.unlink()


FAULTS = {
    **{Run.kill: 5, Run.terminate: 2, Run.freeze_subscriber: 5, Run.restart_subscriber: 3},
    **{Run.step_clock: 2, Run.delete_folder: 1, Run.fill_disk: 3, Run.zero_page: 1},
    **{Run.change_receiver: 8, Run.edit_rules: 4, Run.read_from_outside: 2},
}


def verdict(run, last):
    counts, closed, expected = Counter(), Counter(), 1
    with closing(connect(run.journal)) as db, (run.folder / "received").open("rb") as received:
        rows = readable_rows(db, 0, last)
        row = next(rows, None)
        for event in map(json.loads, received):
            if event["type"] == "connection" or expected > last:
                continue
            counts["out_of_order"] += event.get("first", event["seq"]) != expected
            counts["missed" if event["type"] == "missed" else "received"] += (
                event["seq"] + 1 - expected
            )
            expected = event["seq"] + 1
            if event["type"] == "alert":
                run.recipients.alerted(event["text"])
            closed[event.get("id")] += event["type"] == "story"
            while row and row[0] <= event["seq"]:
                counts["unlike_the_journal"] += json.loads(row[4]) != event
                counts["journalled"] += 1
                row = next(rows, None)
    counts["closed_twice"] = sum(count > 1 for count in closed.values())
    wrong = counts["out_of_order"] + counts["unlike_the_journal"] + counts["closed_twice"]
    return not wrong and expected > last and last - counts["journalled"] <= run.may_miss, counts


def main(events, faults, seed, folder, recipients):
    run, done = Run(folder, seed, recipients), Counter()
    try:
        for number in range(1, faults + 1):
            run.feed(max(100, number * events // faults - run.seq()))
            (fault,) = run.chance.choices(list(FAULTS), FAULTS.values())
            fault(run)
            done[fault.__name__] += 1
        run.subscriber.send_signal(signal.SIGCONT)
        recipients.mend()
        run.write_rules()
        run.terminate()
        deadline = time.monotonic() + 180
        while time.monotonic() < deadline and run.waiting():
            time.sleep(1)
        last, deadline = run.seq(), time.monotonic() + 60 + events / 2000
        while run.last_received() < last and time.monotonic() < deadline:
            time.sleep(0.5)
    finally:
        run.subscriber.kill()
        run.stop()
    run.subscriber.wait()
    run.last_received()
    passed, counts = verdict(run, last)
    delivered, messages = recipients.verdict()
    report("fault run", passed=passed and delivered, events=last, **counts, **messages, **done)
    return passed and delivered


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    with tempfile.TemporaryDirectory() as scratch, Recipients().serving() as people:
        sys.exit(not main(**vars(parser.parse_args()), folder=Path(scratch), recipients=people))
