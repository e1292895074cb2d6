"""Labelled programmes as lists of units, for the tools that fit and measure."""

import asyncio
import statistics
import tempfile
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from radioseg_stream import Engine, GapEvent, Settings, UnitEvent, replay, to_json
from radioseg_stream.airtime.belief import KINDS
from radioseg_stream.airtime.tracker import StoryTracker
from radioseg_stream.alerts.watch import Watcher
from radioseg_stream.formats.labels import read_labels
from radioseg_stream.formats.saved_events import read_events
from radioseg_stream.pipeline.segmenter import Segmenter
from radioseg_stream.settings import InputOptions
from radioseg_stream.sources.recordings import open_recording
from radioseg_stream.threads.linker import Linker
from radioseg_stream.topics.model import load_model
from radioseg_stream.topics.training import train
from radioseg_stream.units import Loss, Unit
from tools.training import written

TRANSCRIPTS = Path(__file__).parents[2] / "build" / "transcripts"  # delete to recognise again
SHOWS = ("briefs", "trade", "deep")  # of the podcasts; each is a fold
FOLDS = 5
NEAR = 3.0  # seconds by which a story's start or end may be off


class Labelled(NamedTuple):
    start: float
    end: float
    kind: str
    is_one: bool  # whether it is known to be one piece, and not a run of them


@dataclass(frozen=True)
class Bulletin:
    engine: Engine
    units: list
    stories: list
    fold: int = 0
    pieces: list | None = None  # of every kind, if they are labelled

    @cached_property
    def labels(self):
        return self.pieces or [Labelled(s.start, s.end, "news", True) for s in self.stories]

    def story_of(self, unit):
        return bisect_right([story.start for story in self.stories], (unit.start + unit.end) / 2)


def five_topics(corpora):
    """With a model of the paper's topics."""
    articles = [a for a in written.articles(corpora) if a.topic in "POL ECO INT SPR ACC".split()]
    with tempfile.TemporaryDirectory() as folder:
        train(articles, load_model()).save(Path(folder, "five.model"))
        return Engine(Settings(model=Path(folder, "five.model")))


@cache
def _listener():
    return Engine(Settings(method="paper"))  # which needs none of the weights that are being fitted


async def _events(path):
    engine = _listener()
    try:
        return [event async for event in replay(path, engine)]
    finally:
        engine.close()


def _units(source, engine):
    if source.suffix == ".jsonl":
        return list(open_recording(source, InputOptions(), engine.settings.pause).items)
    if not (saved := TRANSCRIPTS / f"{source.stem}.jsonl").exists():
        saved.parent.mkdir(parents=True, exist_ok=True)
        saved.write_text("\n".join(map(to_json, asyncio.run(_events(source)))))
    return [
        Loss(e.start, e.end, e.reason)
        if isinstance(e, GapEvent)
        else Unit(e.start, e.end, (), e.text, voice=e.voice)
        for e in read_events(saved)
        if isinstance(e, UnitEvent | GapEvent)
    ]


def load_set(folder, engine):
    bulletins = []
    for number, labels in enumerate(sorted(folder.glob("*.labels"))):
        (source,) = set(folder.glob(f"{labels.stem}.*")) - {labels}
        show, kinds = labels.stem.partition("-")[0], folder / "kinds" / f"{labels.stem}.tsv"
        rows = map(str.split, written.lines_of(kinds)) if kinds.exists() else ()
        pieces = [Labelled(float(start), float(end), k, k == "news") for start, end, k in rows]
        fold = SHOWS.index(show) if show in SHOWS else number % FOLDS
        bulletins.append(
            Bulletin(engine, _units(source, engine), read_labels(labels), fold, pieces)
        )
    return bulletins


def segment(bulletin, weights, patience):
    engine, linker = bulletin.engine, Linker()
    tracker = StoryTracker(engine.vocabulary, patience, weights)
    watcher = Watcher(engine.watch, "", engine.vocabulary, linker)
    segmenter = Segmenter(engine.vocabulary, tracker, watcher, linker, engine.settings.close_after)
    return segmenter.feed_all(bulletin.units) + segmenter.flush()


def airtime(bulletins, found):
    """Stories with both ends right, false ones, and for each kind F1 by time."""
    counts, delays = Counter(), []

    def shared(one, other):
        return max(0, min(one.end, other.end) - max(one.start, other.start))

    for bulletin, events in zip(bulletins, found, strict=True):
        stories = [event for event in events if event.type == "story"]
        counts["hours"] += bulletin.pieces[-1].end / 3600
        counts["stories"] += len(stories) + len(bulletin.stories)
        for piece in bulletin.pieces:
            counts["all", piece.kind] += piece.end - piece.start
            for event in (each for each in events if each.type in ("story", "segment")):
                kind = getattr(event, "kind", "news")
                counts["all", kind] += shared(piece, event)
                counts["right", kind] += shared(piece, event) * (kind == piece.kind)
        for true in bulletin.stories:
            off = (max(abs(s.start - true.start), abs(s.end - true.end)) for s in stories)
            counts["whole"] += min(off, default=NEAR + 1) <= NEAR
            near = (e for e in events if e.type == "boundary" and abs(e.time - true.start) <= NEAR)
            delays += [event.decided_at - true.start for event in near][:1]
        for story in stories:
            inside = sum(shared(story, true) for true in bulletin.stories)
            counts["false"] += 2 * inside < story.end - story.start
    return {
        "whole_stories": 2 * counts["whole"] / counts["stories"],
        "false_an_hour": counts["false"] / counts["hours"],
        "delay_of_all": statistics.median(delays),
    } | {kind: 2 * counts["right", kind] / max(1, counts["all", kind]) for kind in KINDS}
