"""The HTML report: one file that needs no network."""

import base64
import hashlib
import tempfile
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from radioseg_stream.events import StoryEvent, UnitEvent
from radioseg_stream.files import atomic_path, write_text
from radioseg_stream.outputs.clips import samples_of
from radioseg_stream.outputs.selection import Results
from radioseg_stream.sources.recordings import InputOptions

EMBED_LIMIT = 3600.0  # seconds; longer audio goes into a file beside the report

_RATE, _BIT_RATE = 16_000, 32_000


def audio_beside(path: Path, results: Results) -> Path | None:
    too_long = results.audio and results.units and results.units[-1].end > EMBED_LIMIT
    return path.with_name(f"{path.stem}.audio.mp3") if too_long else None


def write_report(
    path: Path,
    results: Results,
    options: InputOptions,
    spell: Callable[[UnitEvent], str],
    overwrite: bool,
) -> None:
    audio = None
    if results.audio is not None:
        from radioseg_stream.audio.encode import write_mp3

        samples = samples_of(results.audio, options, _RATE)
        if beside := audio_beside(path, results):
            with atomic_path(beside, overwrite=overwrite) as scratch:
                write_mp3(scratch, samples, _RATE, _BIT_RATE)
            audio = quote(beside.name, errors="surrogateescape")
        else:
            with tempfile.TemporaryDirectory() as folder:
                write_mp3(Path(folder, "audio"), samples, _RATE, _BIT_RATE)
                encoded = base64.b64encode(Path(folder, "audio").read_bytes())
            audio = f"data:audio/mpeg;base64,{encoded.decode()}"
    script = _asset("report.js")
    environment = jinja2.Environment(autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    page = environment.from_string(_asset("report.html")).render(
        title=results.station,
        audio=audio,
        data=_data(results, spell),
        style=_asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    write_text(path, page, overwrite=overwrite)


@cache
def _asset(name: str) -> str:
    return files("radioseg_stream.outputs").joinpath("templates", name).read_text(encoding="utf-8")


def _data(results: Results, spell: Callable[[UnitEvent], str]) -> dict[str, Any]:
    named = (story.topic for story in results.stories if story.topic)
    topics = list(dict.fromkeys([*(t for unit in results.units for t in unit.scores), *named]))

    def clip(story: StoryEvent) -> str | None:
        """A daemon's clip, if it is still kept."""
        kept = story.clip and not results.audio and Path(story.clip).is_file()
        return Path(story.clip or "").resolve().as_uri() if kept else None

    return {
        "topics": topics,
        "units": [
            [unit.start, unit.end, [round(unit.scores.get(topic, 0), 2) for topic in topics]]
            for unit in results.units
        ],
        "gaps": [[gap.start, gap.end] for gap in results.gaps],
        "stories": [
            {
                "start": story.start,
                "end": story.end,
                "topic": story.topic,
                "headline": story.headline,
                "keywords": story.keywords,
                "sent": story.wall_time,
                "clip": clip(story),
                "lines": [[u.start, u.text or spell(u)] for u in results.units_of(story)],
            }
            for story in results.stories
        ],
    }
