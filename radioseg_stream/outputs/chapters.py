"""Stories as chapter lists and tables for other programs."""

import csv
import html
import io
import json
from collections.abc import Sequence

from radioseg_stream.evaluation import NO_TOPIC
from radioseg_stream.outputs.plain import clock, one_line
from radioseg_stream.outputs.selection import Results


def webvtt(results: Results) -> str:
    def stamp(seconds: float) -> str:
        whole, thousandths = divmod(round(seconds * 1000), 1000)
        return f"{clock(whole):0>8}.{thousandths:03}"

    cues = [
        f"{number}\n{stamp(story.start)} --> {stamp(story.end)}\n"
        f"{html.escape(one_line(story.headline), quote=False)}\n"
        for number, story in enumerate(results.stories, 1)
    ]
    return "\n".join(["WEBVTT\n", *cues])


def audacity_labels(results: Results) -> str:
    return "".join(
        f"{story.start:.3f}\t{story.end:.3f}\t"
        f"{one_line(story.topic or NO_TOPIC)}: {one_line(story.headline)}\n"
        for story in results.stories
    )


def podcast_chapters(results: Results) -> str:
    chapters = [
        {"startTime": story.start, "endTime": story.end, "title": story.headline}
        for story in results.stories
    ]
    return (
        json.dumps({"version": "1.2.0", "chapters": chapters}, ensure_ascii=False, indent=2) + "\n"
    )


def spreadsheet(stations: Sequence[Results]) -> str:
    """CSV with a byte order mark, without which Japanese Excel reads it as Shift_JIS."""
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(("station", "start", "end", "topic", "headline", "keywords", "sent", "clip"))
    for results in stations:
        for story in results.stories:
            texts = (
                story.topic,
                story.headline,
                " ".join(story.keywords),
                story.wall_time,
                story.clip,
            )
            writer.writerow((_cell(results.station), story.start, story.end, *map(_cell, texts)))
    return "\ufeff" + file.getvalue()


def _cell(text: str | None) -> str:
    """A spreadsheet would run text that starts like a formula."""
    text = one_line(text or "")
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text
