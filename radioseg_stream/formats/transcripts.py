"""Units from words: plain text, subtitles, timed labels, Whisper's JSON and saved events."""

import codecs
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import GapEvent, SegmentEvent, UnitEvent
from radioseg_stream.formats.builder import MAX_UNIT, UnitBuilder, seconds, spoken_length
from radioseg_stream.formats.cues import Cue, sentences
from radioseg_stream.formats.saved_events import parse_events
from radioseg_stream.formats.subtitles import caption_cues
from radioseg_stream.formats.text import Line, json_object, located
from radioseg_stream.japanese.morae import is_kana
from radioseg_stream.japanese.sentences import has_stop
from radioseg_stream.units import Loss, Mark, Tick, Unit

TIMED_TEXT = re.compile(r"(\d[\d.,]*)\t(\d[\d.,]*)\t(.*[ぁ-ヶ一-鿿].*)")  # an Audacity label

# A breath: 20 to 90 characters up to a comma or a space, or else 110.
_CLAUSE = re.compile(r".{20,90}?[、､，,\s]|.{1,110}", re.DOTALL)
# All in kana, and yet no reading: a remark such as はいはい。, or a sentence in both kinds of kana.
_IS_WRITING = re.compile(".{1,15}[、。!?]|(?=.*[ぁ-ゖ])(?=.*[ァ-ヶ]).*[、。!?]")


def parse_plain(lines: Iterable[Line], name: object, builder: UnitBuilder) -> Iterator[Unit]:
    """Cut into sentences, and those into clauses about as long as an announcer's breath."""
    for is_reading, group in groupby(_plain_cues(lines), key=lambda cue: isinstance(cue, str)):
        if is_reading:
            yield from (builder.unit(None, line) for line in group if isinstance(line, str))
            continue
        for sentence in sentences(cue for cue in group if not isinstance(cue, str)):
            yield from (builder.unit(clause, None) for clause in _CLAUSE.findall(sentence.text))


def _plain_cues(lines: Iterable[Line]) -> Iterator[Cue | str | None]:
    """A string is a line of kana that is a reading already, which Open JTalk would garble."""
    last, unfinished, has_kanji = 0, False, False
    for number, line in lines:
        line = unicodedata.normalize("NFKC", line)
        if number > last + 1:
            unfinished = False
            yield None
        last = number
        has_kanji = has_kanji or not is_kana(line)
        is_writing = unfinished or (has_kanji and has_stop(line)) or _IS_WRITING.fullmatch(line)
        if is_kana(line) and len(line) <= MAX_UNIT and not is_writing:
            yield line
        else:
            unfinished = not has_stop(line)
            yield Cue(line)


def parse_subtitles(lines: Iterable[Line], name: object, builder: UnitBuilder) -> Iterator[Unit]:
    return _timed(caption_cues(lines, name, builder.piped), name, builder)


def parse_timed_text(lines: Iterable[Line], name: object, builder: UnitBuilder) -> Iterator[Unit]:
    """Audacity's labels. A point label lasts as long as it takes to say."""

    def cues() -> Iterator[Cue]:
        for number, line in lines:
            if label := TIMED_TEXT.fullmatch(line):
                try:
                    start, end = (seconds(t.replace(",", "."), "a time") for t in label.group(1, 2))
                except ValueError as error:
                    raise located(name, number, error) from error
                yield Cue(
                    label[3],
                    start,
                    end if end > start else start + spoken_length(Unit(0, 0, text=label[3])),
                )
            elif not re.fullmatch(r"\\.*|[\d.,\t]+", line):  # a frequency range, or no text
                raise located(name, number, ValueError("expected a start, an end and text"))

    return _timed(cues(), name, builder)


def parse_whisper(lines: Iterable[Line], name: object, builder: UnitBuilder) -> Iterator[Unit]:
    """The `segments` of Whisper and its kin, or the `transcription` of whisper.cpp."""
    try:
        document = json_object("\n".join(line for _, line in lines))
    except ValueError as error:
        raise RadiosegError(f"{name}: {error}") from error
    segments = document.get("segments", document.get("transcription"))
    if not isinstance(segments, list):
        raise RadiosegError(f"{name}: expected Whisper's JSON, with a list of segments")
    whole = codecs.getincrementaldecoder("utf-8")("replace")  # whisper.cpp splits characters

    def cues() -> Iterator[Cue]:
        for number, segment in enumerate(segments, 1):
            try:
                if not isinstance(segment, dict) or not isinstance(segment.get("text"), str):
                    raise ValueError("it has no text")
                if isinstance(offsets := segment.get("offsets"), dict):
                    start, end = (seconds(offsets.get(key), key) / 1000 for key in ("from", "to"))
                else:
                    start, end = (seconds(segment.get(key), key) for key in ("start", "end"))
                yield Cue(
                    whole.decode(segment["text"].encode(errors="surrogateescape")), start, end
                )
            except ValueError as error:
                raise RadiosegError(f"{name}, segment {number}: {error}") from error

    return (replace(unit, recogniser="whisper") for unit in _timed(cues(), name, builder))


def _timed(cues: Iterable[Cue], name: object, builder: UnitBuilder) -> Iterator[Unit]:
    start = 0.0
    for cue in sentences(cues):
        start = max(start, cue.start)  # two people may speak at once
        try:
            yield builder.unit(cue.text, None, start, max(start, cue.end))
        except ValueError as error:
            raise RadiosegError(f"{name}, at {cue.start:g} s: {error}") from error


def parse_saved(lines: Iterable[Line], name: object, builder: UnitBuilder) -> Iterator[Unit | Mark]:
    """The units, gaps and music of one recording's or station's events."""
    chosen, first = builder.track, None
    for number, event in parse_events(lines, name):
        if not isinstance(event, UnitEvent | GapEvent | SegmentEvent):
            continue
        if chosen not in (None, event.input, event.station):
            continue
        first = event.input if first is None else first
        if event.input != first:
            raise RadiosegError(f"{name} holds both {first} and {event.input}; choose with --track")
        if isinstance(event, GapEvent):
            yield Loss(event.start, event.end, event.reason)
        elif isinstance(event, SegmentEvent):
            if event.kind == "music" and not (event.text or event.keywords):
                yield Tick(event.end, sound_since=event.start)
        else:
            try:
                unit = builder.unit(
                    event.text, None if event.text else event.phonemes, event.start, event.end
                )
            except ValueError as error:
                raise located(name, number, error) from error
            yield replace(
                unit, recogniser=event.recogniser, confidence=event.confidence, voice=event.voice
            )
