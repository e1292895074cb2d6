"""The HTML report: one file that needs no network."""

import base64
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from radioseg_stream.audio.encode import write_mp3
from radioseg_stream.audio.files import samples_of
from radioseg_stream.japanese.matching import Passage
from radioseg_stream.japanese.morae import fold, to_kana
from radioseg_stream.japanese.reading import Kind
from radioseg_stream.outputs.pages import single_page, story_data
from radioseg_stream.plumbing.files import atomic_path, write_text
from radioseg_stream.settings import InputOptions
from radioseg_stream.store.clips import MARGIN
from radioseg_stream.store.results import Results
from radioseg_stream.topics.spotting import passage_of, unit_of, words_of
from radioseg_stream.topics.vocabulary import Vocabulary
from radioseg_stream.units import Samples, Unit

EMBED_LIMIT = 3600.0  # seconds; longer audio goes into a file beside the report

_RATE, _BIT_RATE = 16_000, 32_000
_LONGEST_SOUND = 3  # words


def audio_beside(path: Path, results: Results) -> Path | None:
    if results.audio:
        length = max((story.event.end for story in results.stories()), default=0)
    else:
        length = sum(each.event.end - each.event.start for each in results.stories() if each.clip)
    return path.with_name(f"{path.stem}.audio.mp3") if length > EMBED_LIMIT else None


def write_report(
    path: Path, results: Results, options: InputOptions, vocabulary: Vocabulary, overwrite: bool
) -> None:
    offsets: dict[str, float] = {}  # by story: from a time in the stream to one in the audio
    audio = None
    if results.audio or any(story.clip for story in results.stories()):
        samples = _samples(results, options, offsets)
        if beside := audio_beside(path, results):
            with atomic_path(beside, overwrite=overwrite) as scratch:
                write_mp3(scratch, samples, _RATE, _BIT_RATE)
            audio = quote(beside.name, errors="surrogateescape")
        else:
            with tempfile.TemporaryDirectory() as folder:
                write_mp3(Path(folder, "audio"), samples, _RATE, _BIT_RATE)
                encoded = base64.b64encode(Path(folder, "audio").read_bytes())
            audio = f"data:audio/mpeg;base64,{encoded.decode()}"
    data = {"audio": audio, **_data(results, offsets, vocabulary)}
    write_text(path, single_page("report", results.station, data), overwrite=overwrite)


def _samples(
    results: Results, options: InputOptions, offsets: dict[str, float]
) -> Iterator[Samples]:
    """The recording, or else a daemon's clips end to end."""
    if results.audio:
        offsets |= {story.event.id: 0 for story in results.stories()}
        yield from samples_of(results.audio, options, _RATE)
        return
    written = 0
    for story in results.stories():
        if clip := story.clip:
            offsets[story.event.id] = round(written / _RATE - max(0, story.event.start - MARGIN), 3)
            for samples in samples_of(clip, InputOptions(), _RATE):
                written += len(samples)
                yield samples


def _data(results: Results, offsets: dict[str, float], vocabulary: Vocabulary) -> dict[str, Any]:
    topics: dict[str, None] = {}
    scores, stories, sounds = [], [], defaultdict[str, set[str]](set)
    for story in results.stories():
        event, lines = story.event, []
        for unit in story.units:
            topics |= dict.fromkeys(unit.scores)
            scores.append([unit.start, unit.end, [round(unit.scores.get(t, 0), 2) for t in topics]])
            said = unit_of(unit) if unit.text else Unit(0, 0, (), words_of(unit, vocabulary), "")
            passage = passage_of(said, vocabulary)
            _note_sounds(passage, sounds)
            pieces = "\t".join(piece.replace("\t", " ") for piece in passage.pieces())
            lines.append([unit.start, unit.end, pieces, passage.heard])
        topics |= {event.topic: None} if event.topic else {}
        stories.append(
            story_data(event, story.units) | {"offset": offsets.get(event.id), "said": lines}
        )
    return {
        "topics": list(topics),
        "scores": scores,
        "gaps": [[gap.start, gap.end] for gap in results.gaps()],
        "stories": stories,
        "alike": _alike(sounds, vocabulary),
    }


def _note_sounds(passage: Passage, sounds: dict[str, set[str]]) -> None:
    for first in range(len(passage.words)):
        spelling = reading = ""
        for word in passage.words[first : first + _LONGEST_SOUND]:
            if word.kind == Kind.FUNCTION or not word.reading:
                break
            spelling, reading = spelling + word.spelling, reading + word.reading
            sounds[reading].add(spelling)


def _alike(
    sounds: dict[str, set[str]], vocabulary: Vocabulary
) -> list[tuple[list[str], list[str]]]:
    """A page has no dictionary. For each sound in it: what may be typed, and what is there."""
    language, known = vocabulary.model.language, defaultdict[str, set[str]](set)
    for spelling, word in zip(language.spellings, language.entry_word.tolist(), strict=True):
        known[language.readings[word]].add(spelling)
    there = defaultdict[str, set[str]](set)
    for reading, spellings in sounds.items():
        there[fold(reading)] |= spellings
        known[fold(reading)] |= {to_kana(reading), *spellings}
    return [(sorted(known[reading]), sorted(spellings)) for reading, spellings in there.items()]
