"""Writes the outputs that were asked for, for the stories that were asked for."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import StoryEvent, UnitEvent
from radioseg_stream.files import atomic_path, refuse_existing, write_text
from radioseg_stream.japanese.morae import UnknownSymbolError, from_phonemes, parse_phonemes
from radioseg_stream.outputs import chapters
from radioseg_stream.outputs.clips import clip_name, write_clips
from radioseg_stream.outputs.selection import Results
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.settings import Settings
from radioseg_stream.sources.recordings import InputOptions
from radioseg_stream.topics.scorer import score
from radioseg_stream.units import Unit

NAME = "{name}"  # in a path, it stands for the recording or station


@dataclass(frozen=True)
class Exports:
    report: Path | None = None
    vtt: Path | None = None
    labels: Path | None = None
    chapters: Path | None = None
    csv: Path | None = None
    clips: Path | None = None
    mentions: Sequence[str] = ()
    topics: Sequence[str] = ()
    overwrite: bool = False
    settings: Settings = field(default_factory=Settings)

    @property
    def wanted(self) -> bool:
        return any((self.report, self.vtt, self.labels, self.chapters, self.csv, self.clips))

    def check(self, stations: Sequence[str]) -> None:
        """Refuse now what would be refused after the work is done."""
        single = [path for path in (self.report, self.vtt, self.labels, self.chapters) if path]
        paths = [_named(path, station) for path in single for station in stations]
        paths += [self.csv] if self.csv else []
        if len({path.resolve() for path in paths}) < len(paths):
            raise RadiosegError(
                f"two outputs would go to one file. With several recordings or stations, "
                f"put {NAME} in the path, as in --report 'reports/{NAME}.html'"
            )
        for path in paths:
            refuse_existing(path, self.overwrite)
        if self.clips and self.clips.exists() and not self.clips.is_dir():
            raise RadiosegError(f"{self.clips} is a file; --clips takes a folder")

    def select(self, results: Results) -> None:
        times = None
        if self.mentions:
            engine = self._engine
            heard = (Unit(u.start, u.end, _phonemes(u), u.text) for u in results.units)
            times = [u.start for u in heard if engine.watch.find(score(u, engine.vocabulary))]
        results.keep(self.topics, times)

    def write(self, stations: Sequence[Results], options: InputOptions) -> int:
        """Returns the number of clips."""
        from radioseg_stream.outputs.report import audio_beside, write_report

        self.check([results.station for results in stations])
        clips = [self._clip_paths(results) for results in stations]
        for results in stations:
            if self.report and (
                audio := audio_beside(_named(self.report, results.station), results)
            ):
                refuse_existing(audio, self.overwrite)
        if self.csv:
            write_text(self.csv, chapters.spreadsheet(stations), overwrite=self.overwrite)
        for results, paths in zip(stations, clips, strict=True):
            for path, render in (
                (self.vtt, chapters.webvtt),
                (self.labels, chapters.audacity_labels),
                (self.chapters, chapters.podcast_chapters),
            ):
                if path:
                    write_text(
                        _named(path, results.station), render(results), overwrite=self.overwrite
                    )
            if self.report:
                path = _named(self.report, results.station)
                write_report(path, results, options, self._spell, self.overwrite)
            if paths and results.audio:
                write_clips(results.audio, options, paths, self.overwrite)
                continue
            for story, path in paths:
                with atomic_path(path, overwrite=self.overwrite) as scratch:
                    shutil.copyfile(story.clip or "", scratch)
        return sum(map(len, clips))

    def _clip_paths(self, results: Results) -> list[tuple[StoryEvent, Path]]:
        """Without a recording, the clips that a daemon still keeps are copied."""
        if self.clips is None:
            return []
        stories = [
            story
            for story in results.stories
            if results.audio
            or (story.clip and story.clip.endswith(".mp3") and Path(story.clip).is_file())
        ]
        if results.stories and not stories:
            raise RadiosegError(
                f"there is no audio to cut clips from for {results.station}; "
                "name its recording with `radioseg export --audio`"
            )
        paths = [(story, self.clips / clip_name(results.station, story)) for story in stories]
        for _, path in paths:
            refuse_existing(path, self.overwrite)
        return paths

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self.settings.model_copy(update={"watch": tuple(self.mentions)}))

    def _spell(self, unit: UnitEvent) -> str:
        vocabulary = self._engine.vocabulary
        topic = unit.topic if unit.topic in vocabulary.topics else None
        return vocabulary.speller.spell(from_phonemes(_phonemes(unit)), topic)


def _phonemes(unit: UnitEvent) -> tuple[str, ...]:
    try:
        return tuple(parse_phonemes(unit.phonemes))
    except UnknownSymbolError as error:
        raise RadiosegError(f"event {unit.seq}: {error}") from error


def _named(path: Path, station: str) -> Path:
    safe = station.replace("/", "_").replace("\\", "_").replace("\0", "").lstrip(".") or "_"
    return Path(str(path).replace(NAME, safe))
