"""Chooses the two numbers that say whether two stories report one event.

    python -m tools.training.fit_threads EVAL/threads

It prints pairwise F1 for each choice, and with the choice made on the other events in five folds.
"""

import asyncio
import sys
import zlib
from dataclasses import replace
from itertools import combinations, product
from pathlib import Path

import numpy as np

from radioseg_stream import Engine, Settings, replay
from radioseg_stream.threads import likeness
from radioseg_stream.threads.memory import Threads

FOLDS = 5
SHARES, THRESHOLDS = (0.5, 0.75, 1), (0.16, 0.19, 0.22, 0.25, 0.28, 0.31, 0.34, 0.37)


async def stories_of(path, engine):
    events = [event async for event in replay(path, engine)]
    units = [event for event in events if event.type == "unit"]
    stories = [event for event in events if event.type == "story"]
    return [(s, [u for u in units if s.start <= u.start < s.end]) for s in stories]


def main(folder):
    engine = Engine(Settings())
    (path,) = folder.glob("*.jsonl")
    stories, reports = asyncio.run(stories_of(path, engine)), []
    for line in path.with_suffix(".labels").read_text().splitlines():
        start, end, names = line.split("\t")
        overlaps = [min(float(end), s.end) - max(float(start), s.start) for s, _ in stories]
        reports.append((int(np.argmax(overlaps)) if max(overlaps) > 0 else None, *names.split("|")))
    pairs = [
        (a, b) for a, b in combinations(reports, 2) if a[1] == b[1] or not a[2] or a[2] != b[2]
    ]
    truth = np.array([a[1] == b[1] for a, b in pairs])
    folds = np.array([[zlib.crc32(each[1].encode()) % FOLDS for each in pair] for pair in pairs])

    def tied(share, threshold):
        likeness.WORDS_SHARE, likeness.THRESHOLD = share, threshold
        threads = Threads(engine.vocabulary)
        found = [threads.add(replace(s, thread=None, relation=None), u).thread for s, u in stories]
        return np.array([None not in (a[0], b[0]) and found[a[0]] == found[b[0]] for a, b in pairs])

    def f1(found, among=slice(None)):
        return round(
            2 * (found & truth)[among].sum() / (found[among].sum() + truth[among].sum()), 3
        )

    tried = {choice: tied(*choice) for choice in product(SHARES, THRESHOLDS)}
    for share in SHARES:
        print(share, *(f"{threshold}: {f1(tried[share, threshold])}" for threshold in THRESHOLDS))
    held_out = np.zeros(len(pairs), bool)
    for fold in range(FOLDS):
        others = (folds != fold).all(axis=1)
        best = max(tried.values(), key=lambda found: f1(found, others))
        held_out |= best & (folds[:, 1] == fold)
    print("held out", f1(held_out))


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
