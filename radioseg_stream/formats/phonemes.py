"""Phoneme files: timed labels, Julius's output, and plain lines of phonemes or kana."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby

from radioseg_stream.formats.builder import UnitBuilder
from radioseg_stream.formats.text import Line, located
from radioseg_stream.japanese.morae import PAUSES, parse_symbol
from radioseg_stream.units import Tick, Unit

LABEL = re.compile(r"(\d[\d.,eE+-]*)\s+(\d[\d.,eE+-]*)\s+([!-~]+)(?:\s+[-\d.].*|(?<=\d\])\s.*)?")
JULIUS = "phseq1:"

_TICKS_PER_SECOND = 1e7
_LONGEST_PHONEME = 1000  # seconds; a label longer than this is in units of 100 ns
_STATE, _FIRST_STATE = re.compile(r"\[(\d+)\]$"), 2  # HTS can label each state of a phoneme
_CENTRE = re.compile(r"(?:[^-+]*-)?([^-+]+)(?:\+.*)?")  # of a triphone or a full-context label


def parse_labels(
    lines: Iterable[Line], name: object, builder: UnitBuilder
) -> Iterator[Unit | Tick]:
    """`start end symbol`. Two decimal-free times far apart mean 100 ns; the first line decides."""
    scale = None
    for number, line in lines:
        if line.startswith(("#", '"', "\\")) or line in (".", "//"):
            continue
        try:
            if not (label := LABEL.fullmatch(unicodedata.normalize("NFKC", line))):
                raise ValueError("expected a start, an end and a phoneme")
            start, end = (float(time.replace(",", ".")) for time in label.group(1, 2))
            if scale is None and end > start:
                in_ticks = label[2].isdigit() and end - start > _LONGEST_PHONEME
                scale = _TICKS_PER_SECOND if in_ticks else 1.0
            state = _STATE.search(label[3])
            symbol, times = (
                _symbol(_STATE.sub("", label[3])),
                (start / (scale or 1), end / (scale or 1)),
            )
            if state and int(state[1]) > _FIRST_STATE and parse_symbol(symbol):
                builder.lengthen(times[1])
            else:
                yield from builder.phoneme(symbol, *times)
        except ValueError as error:
            raise located(name, number, error) from error
    yield from builder.flush()


def parse_phoneme_lines(
    lines: Iterable[Line], name: object, builder: UnitBuilder
) -> Iterator[Unit]:
    """A line is a unit. Silence inside it cuts it; a short pause (`sp`, `pau`) does not."""
    for number, line in lines:
        try:
            for silent, symbols in groupby(line.split(), key=lambda s: s in PAUSES - {"sp", "pau"}):
                if not silent:
                    yield builder.unit(None, " ".join(symbols))
        except ValueError as error:
            raise located(name, number, error) from error


def parse_julius(lines: Iterable[Line], name: object, builder: UnitBuilder) -> Iterator[Unit]:
    """Julius prints one `phseq1:` line for each stretch of speech, with `|` between words."""
    results = (
        (number, " ".join(map(_symbol, line.removeprefix(JULIUS).replace("|", " ").split())))
        for number, line in lines
        if line.startswith(JULIUS)
    )
    return parse_phoneme_lines(results, name, builder)


def _symbol(label: str) -> str:
    """Without its context, or the mark of its place in the word (`a_B`)."""
    centre = _CENTRE.fullmatch(label)
    return re.sub(r"_[BIES]$", "", centre[1] if centre else label)
