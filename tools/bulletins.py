"""Labelled bulletins as lists of units, for the tools that measure accuracy."""

import asyncio
from bisect import bisect_right
from dataclasses import dataclass
from pathlib import Path

from radioseg_stream import Engine, GapEvent, UnitEvent, replay, to_json
from radioseg_stream.formats.labels import read_labels
from radioseg_stream.formats.saved_events import read_events
from radioseg_stream.stories.linker import Linker
from radioseg_stream.stories.segmenter import Segmenter
from radioseg_stream.stories.tracker import StoryTracker
from radioseg_stream.stories.watch import Watcher
from radioseg_stream.units import Loss, Unit

TRANSCRIPTS = Path(__file__).parent.parent / "build" / "transcripts"  # delete to recognise again


@dataclass(frozen=True)
class Bulletin:
    engine: Engine
    units: list
    stories: list
    name: str = ""

    def story_of(self, unit):
        return bisect_right([story.start for story in self.stories], (unit.start + unit.end) / 2)


async def _events(path, engine):
    try:
        return [event async for event in replay(path, engine)]
    finally:
        engine.close()


def load_set(folder, engine):
    bulletins = []
    for labels in sorted(folder.glob("*.labels")):
        (source,) = set(folder.glob(f"{labels.stem}.*")) - {labels}
        saved = TRANSCRIPTS / f"{source.stem}.jsonl"
        if source.suffix == ".jsonl":
            events = asyncio.run(_events(source, engine))
        else:
            if not saved.exists():
                saved.parent.mkdir(parents=True, exist_ok=True)
                saved.write_text("\n".join(map(to_json, asyncio.run(_events(source, engine)))))
            events = list(read_events(saved))
        units = [
            Loss(e.start, e.end, e.reason)
            if isinstance(e, GapEvent)
            else Unit(e.start, e.end, () if e.text else tuple(e.phonemes.split()), e.text)
            for e in events
            if isinstance(e, UnitEvent | GapEvent)
        ]
        bulletins.append(Bulletin(engine, units, read_labels(labels), labels.stem))
    return bulletins


def segment(bulletin, weights, patience):
    engine = bulletin.engine
    tracker = StoryTracker(engine.vocabulary, patience, weights)
    linker = Linker()
    watcher = Watcher(engine.watch, "", engine.vocabulary, linker)
    segmenter = Segmenter(engine.vocabulary, tracker, watcher, linker, engine.settings.close_after)
    return segmenter.feed_all(bulletin.units) + segmenter.flush()
