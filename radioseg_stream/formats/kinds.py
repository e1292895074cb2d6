"""The formats of text that hold a broadcast, and how to tell them apart."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from radioseg_stream.errors import RadiosegError
from radioseg_stream.formats import phonemes, transcripts
from radioseg_stream.formats.builder import UnitBuilder, parse_jsonl
from radioseg_stream.formats.subtitles import SUBSTATION, TIMING
from radioseg_stream.formats.text import Line
from radioseg_stream.settings import Format
from radioseg_stream.units import Mark, Unit

Parser = Callable[[Iterable[Line], object, UnitBuilder], Iterator[Unit | Mark]]


def _parse_labels(
    lines: Iterable[Line], name: object, builder: UnitBuilder
) -> Iterator[Unit | Mark]:
    lines = iter(lines)
    first = list(islice(lines, 1))
    has_text = any(transcripts.TIMED_TEXT.fullmatch(line) for _, line in first)
    parse = transcripts.parse_timed_text if has_text else phonemes.parse_labels
    return parse(chain(first, lines), name, builder)


PARSERS: dict[str, Parser] = {
    "jsonl": parse_jsonl,
    "labels": _parse_labels,
    "julius": phonemes.parse_julius,
    "phonemes": phonemes.parse_phoneme_lines,
    "text": transcripts.parse_plain,
    "subtitles": transcripts.parse_subtitles,
    "whisper": transcripts.parse_whisper,
    "events": transcripts.parse_saved,
}
_JAPANESE = re.compile(r"[ぁ-ヶ一-鿿]")
_JULIUS_LOG = re.compile(
    r"^(pass1_best\w*:|(sentence|wseq|phseq|cmscore|score|grammar)\d+:|STAT:|Stat:|<<< |### )", re.M
)
_SAMPLE = 100_000  # characters


def sniff(sample: str, name: object) -> Format:
    """The format of a text, from its first lines."""
    is_whisper = re.search(r'"(segments|transcription)"\s*:', sample)  # it may follow hours of text
    sample = unicodedata.normalize("NFKC", sample.lstrip()[:_SAMPLE])
    lines = [line.strip() for line in sample.split("\n")[:200] if line.strip()]
    if not lines:
        raise RadiosegError(f"{name} is empty")
    first = lines[0]
    if first.startswith("{") or any(line.startswith('{"') for line in lines[:3]):
        if first == "{" or is_whisper:
            return "whisper"
        return "events" if all(f'"{key}"' in first for key in ("type", "v", "seq")) else "jsonl"
    cue_number = len(lines) == 1 and first.isdigit()  # all that a pipe has shown so far
    has_cue = any(TIMING.match(line) for line in lines[:5])
    if first.startswith("WEBVTT") or SUBSTATION.match(first) or cue_number or has_cue:
        return "subtitles"
    if _JULIUS_LOG.search(sample):
        return "julius"
    if any(
        phonemes.LABEL.fullmatch(line) or transcripts.TIMED_TEXT.fullmatch(line)
        for line in lines[:5]
    ):
        return "labels"
    if not re.match(r"<[!?a-zA-Z]|\[\s*(\{|$)|#EXTM3U|ffconcat", first):
        if _JAPANESE.search(sample):
            return "text"
        if re.fullmatch(r"[A-Za-z: \t]+", first):
            return "phonemes"
    raise RadiosegError(
        f"{name} is not audio, phonemes or a Japanese transcript; "
        "if it is one of those, name its format with --format"
    )
