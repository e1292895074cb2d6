"""The HTML report: one file that needs no network."""

import base64
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import quote

from radioseg_stream.audio import frames
from radioseg_stream.audio.encode import write_mp3
from radioseg_stream.audio.files import samples_of
from radioseg_stream.events import fields_of
from radioseg_stream.outputs.glossary import Glossary
from radioseg_stream.outputs.lines import reasons_for
from radioseg_stream.pages.page import single_page
from radioseg_stream.plumbing.files import atomic_path, write_text
from radioseg_stream.settings import InputOptions
from radioseg_stream.store.results import Results
from radioseg_stream.store.tape import clip_range
from radioseg_stream.topics.spotting import passage_of, unit_of, words_of
from radioseg_stream.topics.vocabulary import Vocabulary
from radioseg_stream.units import Unit

EMBED_LIMIT = 3600.0  # seconds; longer audio goes into a file beside the report

_RATE, _BIT_RATE = 16_000, 32_000
_SHOWN = "id station start end kind topic keywords aired programme relation new".split()


def audio_beside(path: Path, results: Results) -> Path | None:
    if results.audio:
        length = max((piece.event.end for piece in results.pieces()), default=0)
    else:
        kept = (p.event for p in results.pieces() if results.tape_for(p).holds(p.event))
        length = sum(event.end - event.start for event in kept)
    return path.with_name(f"{path.stem}.audio.mp3") if length > EMBED_LIMIT else None


def write_report(
    path: Path, results: Results, options: InputOptions, vocabulary: Vocabulary, overwrite: bool
) -> None:
    if beside := audio_beside(path, results):
        with atomic_path(beside, overwrite=overwrite) as scratch:
            offsets = _write_audio(scratch, results, options)
        audio = quote(beside.name, errors="surrogateescape")
    else:
        with tempfile.TemporaryDirectory() as folder:
            offsets = _write_audio(scratch := Path(folder, "audio"), results, options)
            audio = f"data:audio/mpeg;base64,{base64.b64encode(scratch.read_bytes()).decode()}"
    data = {"audio": audio if offsets else None, **_data(results, offsets, vocabulary)}
    write_text(path, single_page("report", results.name, data), overwrite=overwrite)


def _write_audio(path: Path, results: Results, options: InputOptions) -> dict[str, float]:
    """The recording, or else a daemon's clips end to end.

    Returns for each piece what turns a time of its input into one in that audio.
    """
    if results.audio:
        write_mp3(path, samples_of(results.audio, options, _RATE), _RATE, _BIT_RATE)
        return {piece.event.id: 0 for piece in results.pieces()}
    offsets = {}
    with path.open("wb") as file:
        head = file.write(frames.heading(""))
        for piece in results.pieces():
            if (tape := results.tape_for(piece)).holds(piece.event):
                start, end = clip_range(piece.event)
                offsets[piece.event.id] = round((file.tell() - head) / frames.BYTE_RATE - start, 3)
                file.writelines(tape.cut(start, end))
    return offsets


def _data(results: Results, offsets: dict[str, float], vocabulary: Vocabulary) -> dict[str, Any]:
    topics: dict[str, None] = {}
    scores, stories, glossary = [], [], Glossary(vocabulary)
    for piece in results.pieces():
        event, lines = fields_of(piece.event), []
        for unit in piece.units:
            topics |= dict.fromkeys(unit.scores)
            scores.append([unit.start, unit.end, [round(unit.scores.get(t, 0), 2) for t in topics]])
            said = unit_of(unit) if unit.text else Unit(0, 0, (), words_of(unit, vocabulary), "")
            passage = passage_of(said, vocabulary)
            words = "\t".join(each.replace("\t", " ") for each in glossary.pieces(passage))
            lines.append([unit.start, unit.end, words, passage.heard])
        topics |= {event["topic"]: None} if event.get("topic") else {}
        shown = {name: event[name] for name in _SHOWN if name in event}
        more = {
            "why": reasons_for(piece, vocabulary),
            "offset": offsets.get(event["id"]),
            "said": lines,
        }
        stories.append(shown | {"headline": piece.event.headline} | more)
    return {
        "topics": list(topics),
        "scores": scores,
        "gaps": [{"start": g.start, "end": g.end, "reason": g.reason} for g in results.gaps()],
        "stories": stories,
        "alike": glossary.alike(),
        "forms": glossary.forms(),
    }
