"""Boundary F1 of the methods that ours is compared with, on the same units.

    python -m tools.benchmarks.peers EVAL --five FIVE_TOPIC_MODEL        (needs the bench extra)

`textsplit` sees each whole bulletin, as MiniLM vectors of its units, so it needs text.
"""

import argparse
from itertools import pairwise
from pathlib import Path

from textsplit.algorithm import split_optimal

from radioseg_stream import BoundaryEvent, Engine, Settings
from radioseg_stream.evaluation.stories import Evaluation
from radioseg_stream.units import Unit
from tools.running import report
from tools.training.bulletins import load_set
from tools.training.minilm import MiniLM

LONG_PAUSE = 2.4
PENALTY = 1.5


def boundaries(units):
    return [
        BoundaryEvent(time=u.start, decided_at=u.end, from_topic=None, to_topic=None, confidence=1)
        for u in units
    ]


def spoken(bulletin):
    return [unit for unit in bulletin.units if isinstance(unit, Unit)]


def paper(bulletin):
    segmenter = bulletin.engine.segmenter()
    return segmenter.feed_all(bulletin.units) + segmenter.flush()


def pause_rule(bulletin):
    return boundaries(b for a, b in pairwise(spoken(bulletin)) if b.start - a.end >= LONG_PAUSE)


def main(folder, five):
    model = MiniLM()

    def textsplit(bulletin):
        vectors = model.embed([unit.text for unit in spoken(bulletin)])
        vectors /= (vectors**2).sum(axis=1, keepdims=True) ** 0.5
        return boundaries(spoken(bulletin)[at] for at in split_optimal(vectors, PENALTY).splits)

    for name in ("radio", "podcasts", "tv", "text", "phonemes"):
        engine = Engine(Settings(method="paper", model=five if name == "phonemes" else None))
        bulletins = load_set(folder / name, engine)
        for method in (paper, pause_rule, *[textsplit] * (name != "phonemes")):
            evaluation = Evaluation()
            for bulletin in bulletins:
                evaluation.add(bulletin.stories, method(bulletin))
            figures = evaluation.figures()
            wanted = ("f1", "unit_topic", "phoneme_topic") if method is paper else ("f1",)
            report(f"{name}, {method.__name__}", **{key: figures[key] for key in wanted})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--five", type=Path, required=True)
    main(**vars(parser.parse_args()))
