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

from radioseg_stream.audio.files import samples_of
from radioseg_stream.events import UnitEvent
from radioseg_stream.files import atomic_path, write_text
from radioseg_stream.settings import InputOptions
from radioseg_stream.store.results import Results

EMBED_LIMIT = 3600.0  # seconds; longer audio goes into a file beside the report

_RATE, _BIT_RATE = 16_000, 32_000


def audio_beside(path: Path, results: Results) -> Path | None:
    too_long = results.audio and any(story.event.end > EMBED_LIMIT for story in results.stories())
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
    topics: dict[str, None] = {}
    units, stories = [], []
    for story in results.stories():
        event, clip = story.event, None if results.audio else story.clip
        for unit in story.units:
            topics |= dict.fromkeys(unit.scores)
            units.append([unit.start, unit.end, [round(unit.scores.get(t, 0), 2) for t in topics]])
        topics |= {event.topic: None} if event.topic else {}
        stories.append(
            {
                "start": event.start,
                "end": event.end,
                "topic": event.topic,
                "headline": event.headline,
                "keywords": event.keywords,
                "sent": event.wall_time,
                "clip": clip and clip.resolve().as_uri(),
                "lines": [[unit.start, unit.text or spell(unit)] for unit in story.units],
            }
        )
    gaps = [[gap.start, gap.end] for gap in results.gaps()]
    return {"topics": list(topics), "units": units, "gaps": gaps, "stories": stories}
