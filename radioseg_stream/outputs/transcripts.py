"""The words themselves: as text by story, and as subtitles."""

import html
import re
from collections.abc import Callable, Iterable, Iterator

from radioseg_stream.events import UnitEvent
from radioseg_stream.outputs.chapters import WEBVTT_HEAD, stamp
from radioseg_stream.plumbing.files import OUTPUT_MARK
from radioseg_stream.plumbing.plain import clock, one_line
from radioseg_stream.plumbing.times import shown
from radioseg_stream.store.results import Story

Spell = Callable[[UnitEvent], str]

_LINE = 20  # characters; a cue has one or two lines
# As much as fits: to the end, or a mark, or the end of a phrase, or anywhere.
_ROW = re.compile(
    rf".{{1,{_LINE}}}$|.{{7,{_LINE - 1}}}[、。!?]|.{{7,{_LINE - 1}}}[ぁ-ゖ](?![ぁ-ゖ、。])"
    rf"|.{{1,{_LINE}}}(?![、。])|."
)
_NOT_MARKUP = str.maketrans("<>{}\\", "＜＞｛｝＼")  # SRT has no escapes


def as_text(stories: Iterable[Story], spell: Spell) -> Iterator[str]:
    yield f"({OUTPUT_MARK})\n"
    for story in stories:
        event = story.event
        when = shown(event.aired) if event.aired else clock(event.start)
        yield (
            "\n"
            + one_line(f"■ {event.station}  {when}  {event.topic or '-'}  {event.headline}")
            + "\n"
        )
        said = "".join(unit.text or spell(unit) + "、" for unit in story.units) or event.text or ""
        yield from (one_line(sentence) + "\n" for sentence in re.findall("[^。]+。?」?", said))


def as_subtitles(stories: Iterable[Story], spell: Spell, webvtt: bool) -> Iterator[str]:
    if webvtt:
        yield WEBVTT_HEAD + "\n"
    cues = (cue for story in stories for unit in story.units for cue in _cues(unit, spell))
    for number, (start, end, text) in enumerate(cues, 1):
        times = f"{stamp(start)} --> {stamp(end)}"
        if webvtt:
            yield f"{times}\n{html.escape(text, quote=False)}\n\n"
        else:
            yield f"{number}\n{times.replace('.', ',')}\n{text.translate(_NOT_MARKUP)}\n\n"


def _cues(unit: UnitEvent, spell: Spell) -> Iterator[tuple[float, float, str]]:
    rows = [row for row in _ROW.findall(one_line(spell(unit)).strip()) if row.strip()]
    pace, start = (unit.end - unit.start) / max(1, sum(map(len, rows))), unit.start
    for at in range(0, len(rows), 2):
        end = start + pace * sum(map(len, rows[at : at + 2]))
        yield start, end, "\n".join(rows[at : at + 2])
        start = end
