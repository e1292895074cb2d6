"""The words themselves: as text piece by piece, and as subtitles."""

import html
import math
import re
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import accumulate

import budoux

from radioseg_stream.events import GapEvent, UnitEvent
from radioseg_stream.outputs.chapters import WEBVTT_HEAD, stamp
from radioseg_stream.outputs.terminal import label, when
from radioseg_stream.plumbing.files import OUTPUT_MARK
from radioseg_stream.plumbing.plain import one_line
from radioseg_stream.store.pieces import Piece

Spell = Callable[[UnitEvent], str]

_LINE = 20  # characters; a cue has one or two lines
_SHORTEST = 7  # characters, of a line that ends early for the sake of a better break
# What no line break may divide: a Latin word or a number; and marks from what they belong to.
_UNBROKEN = re.compile(
    rf"[「『(（｢]?(?:[!-'*-~À-ɏ％-＇＊-～]{{1,{_LINE}}}|.)"
    r"[ー〜々ぁぃぅぇぉっゃゅょァィゥェォッャュョ、。!?！？」』)）・…｡｣-･ｧ-ｰﾞﾟ]{0,4}\s*"
)
_phrases = cache(budoux.load_default_japanese_parser)
_NOT_MARKUP = str.maketrans("<>{}\\", "＜＞｛｝＼")  # SRT has no escapes


def as_text(pieces: Iterable[Piece], gaps: Iterable[GapEvent], spell: Spell) -> Iterator[str]:
    waiting = deque(sorted(gaps, key=lambda gap: gap.start))

    def lost(before: float) -> Iterator[str]:
        while waiting and waiting[0].start < before:
            gap = waiting.popleft()
            yield one_line(f"[{when(gap)}  {gap.end - gap.start:.1f} s lost: {gap.reason}]") + "\n"

    def sentences(said: str) -> Iterator[str]:
        return (one_line(each) + "\n" for each in re.findall("[^。]+。?」?", said))

    yield f"({OUTPUT_MARK})\n"
    for piece in pieces:
        event, said = piece.event, ""
        yield from lost(event.start)
        facts = (event.station, when(event), event.programme, label(event), event.headline)
        yield f"\n■ {one_line('  '.join(filter(None, facts)))}\n"
        for unit in piece.units:
            if holes := list(lost(unit.start)):
                yield from (*sentences(said), *holes)
                said = ""
            said += unit.text or spell(unit) + "、"
        yield from (*sentences(said), *lost(event.end))
    yield from lost(math.inf)


def as_subtitles(pieces: Iterable[Piece], spell: Spell, webvtt: bool) -> Iterator[str]:
    if webvtt:
        yield WEBVTT_HEAD + "\n"
    cues = (cue for piece in pieces for unit in piece.units for cue in _cues(unit, spell))
    for number, (start, end, text) in enumerate(cues, 1):
        times = f"{stamp(start)} --> {stamp(end)}"
        if webvtt:
            yield f"{times}\n{html.escape(text, quote=False)}\n\n"
        else:
            yield f"{number}\n{times.replace('.', ',')}\n{text.translate(_NOT_MARKUP)}\n\n"


def _cues(unit: UnitEvent, spell: Spell) -> Iterator[tuple[float, float, str]]:
    rows = list(_rows(one_line(spell(unit)).strip()))
    pace, start = (unit.end - unit.start) / max(1, sum(map(len, rows))), unit.start
    for at in range(0, len(rows), 2):
        end = start + pace * sum(map(len, rows[at : at + 2]))
        yield start, end, "\n".join(rows[at : at + 2])
        start = end


def _rows(text: str) -> Iterator[str]:
    """As much as fits: to the end, or a mark, or the end of a phrase, or wherever it may break."""
    phrases = {*accumulate(map(len, _phrases().parse(text)))}
    breaks, done = [each.end() for each in _UNBROKEN.finditer(text)], 0

    def worth(at: int) -> tuple[bool, bool, bool, int]:
        is_long, last = at - done >= _SHORTEST, text[at - 1]
        return (
            at == len(text),
            is_long and last in "、。!?",
            is_long and (at in phrases or last == " "),
            at,
        )

    while later := breaks[bisect_right(breaks, done) :][:_LINE]:
        at = max((at for at in later if at - done <= _LINE), key=worth, default=later[0])
        yield text[done:at].strip()
        done = at
