"""Stories as chapter lists and tables for other programs."""

import html
import json
from collections.abc import Iterator, Sequence

from radioseg_stream.events import StoryEvent
from radioseg_stream.formats.labels import NO_TOPIC
from radioseg_stream.outputs.spreadsheet import spreadsheet
from radioseg_stream.plumbing.files import OUTPUT_MARK
from radioseg_stream.plumbing.plain import clock, one_line
from radioseg_stream.store.results import Results

WEBVTT_HEAD = f"WEBVTT\n\nNOTE {OUTPUT_MARK}\n"


def webvtt(results: Results) -> Iterator[str]:
    yield WEBVTT_HEAD
    for number, story in enumerate(_events(results), 1):
        headline = html.escape(one_line(story.headline), quote=False)
        yield f"\n{number}\n{stamp(story.start)} --> {stamp(story.end)}\n{headline}\n"


def audacity_labels(results: Results) -> Iterator[str]:
    for story in _events(results):
        label = f"{one_line(story.topic or NO_TOPIC)}: {one_line(story.headline)}"
        yield f"{story.start:.3f}\t{story.end:.3f}\t{label}\n"


def podcast_chapters(results: Results) -> Iterator[str]:
    yield '{"version": "1.2.0", "chapters": ['
    for number, story in enumerate(_events(results)):
        chapter = {"startTime": story.start, "endTime": story.end, "title": story.headline}
        yield f"{',' * bool(number)}\n  {json.dumps(chapter, ensure_ascii=False)}"
    yield "\n]}\n"


def story_table(stations: Sequence[Results]) -> Iterator[str]:
    header = "station start end topic headline keywords sent clip id aired thread relation".split()
    rows = (
        (
            *(s.station, s.start, s.end, s.topic, s.headline, " ".join(s.keywords)),
            *(s.wall_time, s.clip, s.id, s.aired, s.thread, s.relation),
        )
        for results in stations
        for s in _events(results)
    )
    return spreadsheet(header, rows)


def _events(results: Results) -> Iterator[StoryEvent]:
    return (story.event for story in results.stories())


def stamp(seconds: float) -> str:
    whole, thousandths = divmod(round(seconds * 1000), 1000)
    return f"{clock(whole):0>8}.{thousandths:03}"
