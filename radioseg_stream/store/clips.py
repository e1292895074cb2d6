"""Saves a range of time as an MP3: from a daemon's rolling recording, or from recordings."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from radioseg_stream.audio import frames
from radioseg_stream.audio.encode import write_mp3
from radioseg_stream.audio.files import samples_of
from radioseg_stream.errors import NotFoundError, RadiosegError
from radioseg_stream.plumbing.files import atomic_path
from radioseg_stream.plumbing.plain import clock, one_line
from radioseg_stream.plumbing.times import EXAMPLE, parse_time
from radioseg_stream.settings import Flag, InputOptions, Validated
from radioseg_stream.store import beside
from radioseg_stream.store.catalogue import Catalogue, Held
from radioseg_stream.store.index import UNDATED, Scope
from radioseg_stream.store.moments import NEAR, zero_of
from radioseg_stream.store.tape import WORTH_TELLING, Tape, air_time_of, parts_in
from radioseg_stream.units import Samples

RATE, BIT_RATE = 32_000, 64_000  # of a clip that is cut from a recording

_CLOCK = re.compile(r"(\d{1,4}):(\d\d):(\d\d)")


class Range(Validated):
    station: str = Field(min_length=1, description="The station, or the recording.")
    since: Annotated[str | None, Flag("--from")] = Field(
        default=None, description=f"An air time, {EXAMPLE}."
    )
    until: Annotated[str | None, Flag("--to")] = Field(default=None, description="A later one.")
    start: float | None = Field(default=None, description="Or an event's start, in seconds.")
    end: float | None = Field(default=None, description="And its end.")

    @model_validator(mode="after")
    def _is_one_range(self) -> Self:
        given = [each is not None for each in (self.since, self.until, self.start, self.end)]
        if given not in ([True, True, False, False], [False, False, True, True]):
            raise ValueError("give a range: either from and to, or start and end")
        return self

    def times(self) -> tuple[float, float, bool]:
        """Its ends; and whether they are Unix times, or else on the input's own clock."""
        texts = (self.since or "", self.until or "")
        offsets = [found for text in texts if (found := _CLOCK.fullmatch(text))]
        if is_dated := self.start is None and len(offsets) < 2:
            first, last = (parse_time(text).timestamp() for text in texts)
        elif self.start is None or self.end is None:
            first, last = (3600 * int(m[1]) + 60 * int(m[2]) + int(m[3]) for m in offsets)
        else:
            first, last = self.start, self.end
        if last <= first:
            raise RadiosegError("a range must end after it begins")
        return first, last, is_dated


def save_range(catalogue: Catalogue, asked: Range, out: Path, overwrite: bool) -> float:
    """Up to the last sound that is kept. Returns the seconds that are not.

    Of a daemon's audio, a range of air time begins on time, with silence if need be.
    """
    first, last, is_dated = asked.times()
    scope = Scope(stations=[asked.station])
    if is_dated:
        near = replace(scope, since=first - NEAR, until=last + NEAR)
        found = list(catalogue.entries(near))
    else:
        found = catalogue.between(asked.station, first, last) or _only_input(catalogue, scope)
        is_named = all(e.key[0] == UNDATED or e.event.recording == asked.station for _, e in found)
        if asked.since and not is_named:
            raise RadiosegError(f"give the date too, {EXAMPLE}")
    if recorded := [each for each in found if not each.library.is_journal]:
        return _from_recordings(recorded, asked, out, overwrite)
    journals = [each.library for each in found] or catalogue.libraries
    if (library := next((each for each in journals if each.is_journal), None)) is None:
        raise _not_kept(asked)
    if is_dated and not found:
        with catalogue.lock:
            folders = beside.audio(library.path, library.table().places("audio"))
        return save_from_folders(folders, asked, out, overwrite)
    zero = zero_of(min(found, key=lambda each: _distance(each, first))) if is_dated else 0.0
    tape = catalogue.tape(library, asked.station, first - zero, last - zero)
    return _from_tape(tape, zero, asked, out, overwrite)


def save_from_folders(folders: list[Path], asked: Range, out: Path, overwrite: bool) -> float:
    """With no events to go by, the air times are those in the names of the parts."""
    first, _, is_dated = asked.times()
    own = folders if Path(asked.station).name == asked.station else []
    parts = [part for folder in own for part in parts_in(folder / asked.station)]
    earlier = [p for p in parts if not is_dated or air_time_of(p[0]).timestamp() <= first]
    for part in earlier[-1:] or parts[:1]:
        zero = air_time_of(part[0]).timestamp() - float(part[3]) // 1 if is_dated else 0.0
        return _from_tape(Tape(folders, asked.station, part[2]), zero, asked, out, overwrite)
    raise _not_kept(asked)


def write_frames(path: Path, title: str, cut: Iterable[bytes], overwrite: bool) -> None:
    with atomic_path(path, overwrite=overwrite) as scratch, scratch.open("wb") as file:
        file.write(frames.heading(one_line(title)))
        file.writelines(cut)


def shortfall(missing: float) -> str | None:
    return f"{clock(missing)} of that range is not kept" if missing > WORTH_TELLING else None


def _only_input(catalogue: Catalogue, scope: Scope) -> list[Held]:
    found = {each.entry.event.input: each for each in _until_journal(catalogue.entries(scope))}
    if len(found) > 1:
        raise RadiosegError(f"name one of the station's recordings, such as {min(found)}")
    return list(found.values())


def _until_journal(found: Iterator[Held]) -> Iterator[Held]:
    for each in found:
        yield each
        if each.library.is_journal:
            return


def _distance(held: Held, time: float) -> tuple[float, float]:
    at, event = held.entry.key[0], held.entry.event
    return max(0, at - time, time - at - event.end + event.start), -at


def _from_tape(tape: Tape, zero: float, asked: Range, out: Path, overwrite: bool) -> float:
    first, last = (time - zero for time in asked.times()[:2])
    if not (spans := tape.spans(first, last)):
        raise _not_kept(asked)
    write_frames(
        out, _title(asked), tape.cut(first if asked.since else spans[0][0], last), overwrite
    )
    return last - first - sum(end - start for start, end in spans)


def _from_recordings(found: list[Held], asked: Range, out: Path, overwrite: bool) -> float:
    first, last, is_dated = asked.times()
    inputs = {each.entry.event.input: each for each in found}.values()
    kept = [(zero_of(each) * is_dated, each.library.recording(each.entry)) for each in inputs]
    start, end, heard = round(first * RATE), round(last * RATE), 0

    def samples() -> Iterator[Samples]:
        nonlocal start, heard
        for zero, audio in sorted((zero, audio) for zero, audio in kept if audio):
            at = round(zero * RATE)
            with closing(samples_of(audio, InputOptions(), RATE)) as chunks:
                while at < end and (chunk := next(chunks, None)) is not None:
                    if len(own := chunk[max(0, start - at) : end - at]):
                        for hole in range(start, at, RATE) if heard else ():
                            yield np.zeros(min(RATE, at - hole), np.float32)
                        yield own
                        start, heard = max(start, at) + len(own), heard + len(own)
                    at += len(chunk)
        if not heard and any(audio is None for _, audio in kept):
            raise NotFoundError(f"the recording of {asked.station} has gone, or has been changed")
        if not heard:
            raise _not_kept(asked)

    with atomic_path(out, overwrite=overwrite) as scratch:
        write_mp3(scratch, samples(), RATE, BIT_RATE, one_line(_title(asked)))
    return last - first - heard / RATE


def _title(asked: Range) -> str:
    first, _, is_dated = asked.times()
    when = datetime.fromtimestamp(first).astimezone() if is_dated else clock(max(0, first))
    return f"{asked.station} {when}"


def _not_kept(asked: Range) -> NotFoundError:
    return NotFoundError(f"no audio of {asked.station} is kept for that time")
