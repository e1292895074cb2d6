"""Transcripts: plain text, SRT, WebVTT and Whisper's JSON."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator

from radioseg_stream.errors import RadiosegError
from radioseg_stream.formats.builder import MAX_UNIT, UnitBuilder, seconds
from radioseg_stream.formats.text import Line, json_object, located
from radioseg_stream.japanese.morae import is_kana
from radioseg_stream.units import Unit

_TIME = r"(?:(\d+):)?(\d{1,2}):(\d{1,2})(?:[.,](\d{1,3}))?"
CUE = re.compile(rf"{_TIME}\s*-->\s*{_TIME}(?:\s.*)?")

_MARKUP = re.compile(r"<rt>[^<]{0,200}</rt>|<[^<>]{0,200}>|\{\\[^{}]{0,200}\}")
_SENTENCE = re.compile(r"(?:「[^「」]{0,200}」|[^。｡!?！？])+[。｡!?！？」』）)]*")
# A breath: 20 to 90 characters up to a comma or a space, or else 110.
_CLAUSE = re.compile(r".{20,90}?[、､，,\s]|.{1,110}", re.DOTALL)


def parse_plain(lines: Iterable[Line], name: object, builder: UnitBuilder) -> Iterator[Unit]:
    """Cut into sentences, and those into clauses about as long as an announcer's breath."""
    for _, line in lines:
        line = unicodedata.normalize("NFKC", line)
        if is_kana(line) and len(line) <= MAX_UNIT:  # already a reading, which Open JTalk garbles
            yield builder.unit(None, line)
            continue
        for sentence in _SENTENCE.findall(line):
            for clause in _CLAUSE.findall(sentence):
                yield builder.unit(clause, None)


def parse_subtitles(lines: Iterable[Line], name: object, builder: UnitBuilder) -> Iterator[Unit]:
    """SRT and WebVTT. A cue's text runs to the next blank line."""
    cue: tuple[int, float, float] | None = None
    text: list[str] = []
    last = 0
    for number, line in _with_end(lines):
        timing = "-->" in line
        if cue is not None and (timing or not line or (text and number > last + 1)):
            if timing and text and text[-1].isdigit():
                text.pop()  # the next cue's number, with no blank line before it
            try:
                said = html.unescape(_MARKUP.sub("", "".join(text)))
                yield from _timed_sentences(said, cue[1], cue[2], builder)
            except ValueError as error:
                raise located(name, cue[0], error) from error
            cue, text = None, []
        if timing:
            if not (match := CUE.fullmatch(unicodedata.normalize("NFKC", line))):
                raise located(
                    name,
                    number,
                    ValueError("expected a time range such as 00:01:02,500 --> 00:01:04,000"),
                )
            cue = (number, _clock(*match.groups()[:4]), _clock(*match.groups()[4:]))
        elif cue is not None:
            text.append(line)
        last = number


def parse_whisper(lines: Iterable[Line], name: object, builder: UnitBuilder) -> Iterator[Unit]:
    """The `segments` of Whisper and its kin, or the `transcription` of whisper.cpp."""
    try:
        document = json_object("\n".join(line for _, line in lines))
    except ValueError as error:
        raise RadiosegError(f"{name}: {error}") from error
    segments = document.get("segments", document.get("transcription"))
    if not isinstance(segments, list):
        raise RadiosegError(f"{name}: expected Whisper's JSON, with a list of segments")
    for number, segment in enumerate(segments, 1):
        try:
            if not isinstance(segment, dict) or not isinstance(segment.get("text"), str):
                raise ValueError("it has no text")
            if isinstance(offsets := segment.get("offsets"), dict):
                start, end = (seconds(offsets.get(key), key) / 1000 for key in ("from", "to"))
            else:
                start, end = (seconds(segment.get(key), key) for key in ("start", "end"))
            yield from _timed_sentences(segment["text"], start, end, builder)
        except ValueError as error:
            raise RadiosegError(f"{name}, segment {number}: {error}") from error


def _timed_sentences(text: str, start: float, end: float, builder: UnitBuilder) -> Iterator[Unit]:
    """A story may start in the middle of a cue, so each sentence takes its share of the time."""
    sentences = [text] if len(text) > MAX_UNIT else _SENTENCE.findall(text.strip())
    done, total = 0, sum(map(len, sentences))
    for sentence in sentences:
        begins, done = done, done + len(sentence)
        times = (round(start + (end - start) * at / total, 3) for at in (begins, done))
        yield builder.unit(sentence, None, *times)


def _with_end(lines: Iterable[Line]) -> Iterator[Line]:
    yield from lines
    yield 0, ""


def _clock(hours: str | None, minutes: str, whole: str, fraction: str | None) -> float:
    return int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{whole}.{fraction or 0}")
