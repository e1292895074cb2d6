"""Scores events against reference stories."""

import math
import statistics
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from radioseg_stream.events import BoundaryEvent, Event, StoryEvent, UnitEvent
from radioseg_stream.formats.labels import NO_TOPIC, Reference

TOLERANCE = 1.5  # seconds by which a boundary may miss the gap between two stories


@dataclass
class Evaluation:
    counts: Counter[str] = field(default_factory=Counter)
    seconds: float = 0.0
    right_seconds: float = 0.0
    delays: list[float] = field(default_factory=list)
    verdicts: list[tuple[float, bool]] = field(default_factory=list)  # confidence, was it right
    by_unit: Counter[tuple[str, str]] = field(default_factory=Counter)  # (reference, found)
    by_phoneme: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, stories: Sequence[Reference], events: Sequence[Event]) -> None:
        """One bulletin."""
        self.counts["bulletins"] += 1
        if stories[-1].end == math.inf:
            ends = (event.end for event in events if isinstance(event, UnitEvent))
            stories = [*stories[:-1], stories[-1]._replace(end=max([stories[-1].start, *ends]))]
        self._boundaries(stories, events)
        self._story_topics(stories, [event for event in events if isinstance(event, StoryEvent)])
        starts = [story.start for story in stories]
        cuts = sorted(event.time for event in events if isinstance(event, BoundaryEvent))
        truth, found = [], []
        for unit in (event for event in events if isinstance(event, UnitEvent)):
            middle = (unit.start + unit.end) / 2
            index = bisect_right(starts, middle) - 1
            if index < 0 or middle > stories[index].end:
                continue
            topic, right = unit.topic or NO_TOPIC, stories[index].topics
            cell = (topic if topic in right else right[0], topic)
            self.by_unit[cell] += 1
            self.by_phoneme[cell] += len(unit.phonemes.split())
            truth.append(index)
            found.append(bisect_right(cuts, middle))
        self._windows(truth, found)

    def _boundaries(self, stories: Sequence[Reference], events: Sequence[Event]) -> None:
        gaps = [(before.end, after.start) for before, after in pairwise(stories)]
        self.counts["true"] += len(gaps)
        heard = 0.0
        for event in events:
            if isinstance(event, UnitEvent):
                heard = event.end
            elif (
                isinstance(event, BoundaryEvent)
                and stories[0].start + TOLERANCE < event.time < stories[-1].end - TOLERANCE
            ):
                near = (g for g in gaps if g[0] - TOLERANCE <= event.time <= g[1] + TOLERANCE)
                gap = next(near, None)
                self.verdicts.append((event.confidence, gap is not None))
                if gap is not None:
                    gaps.remove(gap)
                    self.delays.append(max(event.decided_at, heard) - gap[1])

    def _story_topics(self, stories: Sequence[Reference], found: Sequence[StoryEvent]) -> None:
        self.seconds += sum(story.end - story.start for story in stories)
        covered = 0.0
        for event in found:
            start, covered = max(event.start, covered), max(covered, event.end)
            self.right_seconds += sum(
                max(0.0, min(story.end, event.end) - max(story.start, start))
                for story in stories
                if (event.topic or NO_TOPIC) in story.topics
            )

    def _windows(self, truth: list[int], found: list[int]) -> None:
        """Pk and WindowDiff over units, with a window of half the mean story."""
        width = max(1, round(len(truth) / max(1, len(set(truth))) / 2))
        for index in range(len(truth) - width):
            expected, got = (each[index + width] - each[index] for each in (truth, found))
            self.counts["windows"] += 1
            self.counts["pk"] += bool(expected) != bool(got)
            self.counts["window_diff"] += expected != got

    def figures(self) -> dict[str, Any]:
        hits, found, counts = len(self.delays), len(self.verdicts), self.counts
        figures = {
            "bulletins": counts["bulletins"],
            "boundaries": counts["true"],
            "precision": hits / max(1, found),
            "recall": hits / max(1, counts["true"]),
            "f1": 2 * hits / max(1, found + counts["true"]),
            "pk": counts["pk"] / max(1, counts["windows"]),
            "window_diff": counts["window_diff"] / max(1, counts["windows"]),
            "unit_topic": _diagonal(self.by_unit),
            "phoneme_topic": _diagonal(self.by_phoneme),
            "story_topic": self.right_seconds / max(1, self.seconds),
            "delay_median": statistics.median(self.delays) if hits else None,
            "delay_max": max(self.delays, default=None),
        }
        return {name: value and round(value, 3) for name, value in figures.items()}

    def tables(self) -> dict[str, dict[str, dict[str, int]]]:
        """The paper's tables 2 and 3, as table → reference topic → topic found → amount."""
        tables: dict[str, dict[str, dict[str, int]]] = {"by_unit": {}, "by_phoneme": {}}
        for table, cells in zip(tables.values(), (self.by_unit, self.by_phoneme), strict=True):
            for (reference, found), amount in sorted(cells.items()):
                table.setdefault(reference, {})[found] = amount
        return tables


def _diagonal(cells: Counter[tuple[str, str]]) -> float:
    return sum(n for (true, found), n in cells.items() if true == found) / max(1, cells.total())
