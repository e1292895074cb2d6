"""The formats of text that hold a broadcast, and how to tell them apart."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from radioseg_stream.errors import RadiosegError
from radioseg_stream.formats import phonemes, transcripts
from radioseg_stream.formats.builder import UnitBuilder, parse_jsonl
from radioseg_stream.formats.text import Line
from radioseg_stream.settings import Format
from radioseg_stream.units import Tick, Unit

Parser = Callable[[Iterable[Line], object, UnitBuilder], Iterator[Unit | Tick]]

PARSERS: dict[str, Parser] = {
    "jsonl": parse_jsonl,
    "labels": phonemes.parse_labels,
    "julius": phonemes.parse_julius,
    "phonemes": phonemes.parse_phoneme_lines,
    "text": transcripts.parse_plain,
    "subtitles": transcripts.parse_subtitles,
    "whisper": transcripts.parse_whisper,
}
_JAPANESE = re.compile(r"[ぁ-ヶ一-鿿]")
_JULIUS_LOG = re.compile(rf"^({phonemes.JULIUS}|pass1_best|sentence1:|STAT:|Stat:|<<< )", re.M)


def sniff(sample: str, name: object) -> Format:
    """The format of a text, from its first lines."""
    sample = unicodedata.normalize("NFKC", sample)
    lines = [line.strip() for line in sample.split("\n")[:200] if line.strip()]
    if not lines:
        raise RadiosegError(f"{name} is empty")
    first = lines[0]
    if first.startswith("{") or any(line.startswith('{"') for line in lines[:3]):
        whole = first == "{" or re.search(r'"(segments|transcription)"\s*:', sample)
        return "whisper" if whole else "jsonl"
    cue_number = len(lines) == 1 and first.isdigit()  # all that a pipe has shown so far
    if first.startswith("WEBVTT") or cue_number or any(map(transcripts.CUE.match, lines[:5])):
        return "subtitles"
    if _JULIUS_LOG.search(sample):
        return "julius"
    if any(phonemes.LABEL.fullmatch(line) for line in lines[:5]):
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
