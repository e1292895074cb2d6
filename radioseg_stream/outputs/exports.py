"""Writes the outputs that were asked for."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import Field, field_validator

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import PieceEvent
from radioseg_stream.outputs import chapters, transcripts
from radioseg_stream.outputs.selection import Selection
from radioseg_stream.plumbing.files import (
    fitted,
    refuse_existing,
    refuse_input,
    write_text,
)
from radioseg_stream.settings import InputOptions, Validated
from radioseg_stream.store.pieces import Piece
from radioseg_stream.store.results import Results
from radioseg_stream.store.tape import WORTH_TELLING, clip_range

NAME = "{name}"  # in a path, it stands for the recording or station


class Exports(Validated):
    report: Path | None = Field(default=None, description="Write an HTML report.")
    vtt: Path | None = Field(default=None, description="Write WebVTT chapters.")
    labels: Path | None = Field(default=None, description="Write Audacity labels.")
    chapters: Path | None = Field(default=None, description="Write Podcasting 2.0 chapters.")
    transcript: Path | None = Field(default=None, description="Write the words, with any gaps.")
    subtitles: Path | None = Field(
        default=None, description="Write subtitles: a .srt or .vtt file."
    )
    csv: Path | None = Field(default=None, description="Write a table for Excel.")
    clips: Path | None = Field(
        default=None, description="Write an MP3 clip of each story and segment into this folder."
    )
    overwrite: bool = Field(default=False, description="Replace files that already exist.")

    @field_validator("subtitles")
    @classmethod
    def _names_its_format(cls, path: Path | None) -> Path | None:
        if path and path.suffix.lower() not in (".srt", ".vtt"):
            raise ValueError("its name must end in .srt or .vtt")
        return path

    @property
    def _for_each(self) -> list[Path]:
        """The outputs of which each station has its own."""
        paths = (self.report, self.vtt, self.labels, self.chapters, self.transcript, self.subtitles)
        return [path for path in paths if path]

    @property
    def wanted(self) -> bool:
        return any((*self._for_each, self.csv, self.clips))

    def check(self, stations: Sequence[str], inputs: Sequence[Path | None] = ()) -> None:
        """Refuse now what would be refused after the work is done."""
        paths = [_named(path, station) for path in self._for_each for station in stations]
        paths += [self.csv] if self.csv else []
        if len({path.resolve() for path in paths}) < len(paths):
            raise RadiosegError(
                f"two outputs would go to one file. With several recordings or stations, "
                f"put {NAME} in the path, as in --report 'reports/{NAME}.html'"
            )
        for path in paths:
            refuse_input(path, inputs)
            refuse_existing(path, self.overwrite)
        if self.clips and self.clips.exists() and not self.clips.is_dir():
            raise RadiosegError(f"{self.clips} is a file; --clips takes a folder")

    def write(
        self, stations: Sequence[Results], options: InputOptions, selection: Selection
    ) -> int:
        """Returns the number of clips."""
        spell = selection.spell
        self.check([results.name for results in stations])
        clips = sum(self._check_clips(results) for results in stations)
        if self.clips and not clips and any(stations):
            raise RadiosegError(
                "no audio is kept to cut those clips from; if there is a recording, "
                "name it with `radioseg export --audio`"
            )
        if self.report:
            from radioseg_stream.outputs.report import audio_beside, write_report

            reports = [(_named(self.report, results.name), results) for results in stations]
            for audio in filter(None, (audio_beside(*report) for report in reports)):
                refuse_existing(audio, self.overwrite)
            for path, results in reports:
                write_report(path, results, options, selection.vocabulary, self.overwrite)
        if self.csv:
            write_text(self.csv, chapters.piece_table(stations), overwrite=self.overwrite)
        webvtt = self.subtitles is not None and self.subtitles.suffix.lower() == ".vtt"
        for results in stations:
            for pattern, render in (
                (self.vtt, chapters.webvtt),
                (self.labels, chapters.audacity_labels),
                (self.chapters, chapters.podcast_chapters),
                (
                    self.transcript,
                    lambda each: transcripts.as_text(each.pieces(), each.gaps(), spell),
                ),
                (
                    self.subtitles,
                    lambda each: transcripts.as_subtitles(each.pieces(), spell, webvtt),
                ),
            ):
                if pattern:
                    path = _named(pattern, results.name)
                    write_text(path, render(results), overwrite=self.overwrite)
            if self.clips:
                self._write_clips(results, options)
        return clips

    def lacking(self, stations: Sequence[Results]) -> Iterator[PieceEvent]:
        """Those whose audio is missing from these outputs, wholly or in part."""
        for results in stations if self.clips or self.report else ():
            for piece in () if results.audio else results.pieces():
                start, end = piece.event.start, piece.event.end
                kept = sum(b - a for a, b in results.tape_for(piece).spans(start, end))
                if end - start - kept > min(WORTH_TELLING, (end - start) / 2):
                    yield piece.event

    def _clip_paths(self, results: Results) -> Iterator[tuple[Piece, Path]]:
        """Without a recording, there are those that a daemon still keeps."""
        if self.clips is not None:
            from radioseg_stream.outputs.clips import clip_name

            for piece in results.pieces():
                if results.audio or results.tape_for(piece).holds(piece.event):
                    yield piece, self.clips / clip_name(results.name, piece.event)

    def _write_clips(self, results: Results, options: InputOptions) -> None:
        from radioseg_stream.outputs.clips import write_clips
        from radioseg_stream.store.clips import write_frames

        if results.audio:
            paths = ((piece.event, path) for piece, path in self._clip_paths(results))
            return write_clips(results.audio, options, paths, self.overwrite)
        for piece, path in self._clip_paths(results):
            cut = results.tape_for(piece).cut(*clip_range(piece.event))
            write_frames(path, piece.event.headline, cut, self.overwrite)
        return None

    def _check_clips(self, results: Results) -> int:
        count = 0
        for _, path in self._clip_paths(results):
            refuse_existing(path, self.overwrite)
            count += 1
        return count


def _named(path: Path, station: str) -> Path:
    safe = station.replace("/", "_").replace("\\", "_").replace("\0", "").lstrip(".") or "_"
    parts = (part.partition(NAME) for part in path.parts)
    return Path(
        *(
            fitted(before + safe, after.replace(NAME, safe)) if found else before
            for before, found, after in parts
        )
    )
