"""SRT, WebVTT and ASS, which pysubs2 parses. What is left is to keep only what was said, once."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator

from radioseg_stream.errors import RadiosegError
from radioseg_stream.formats.cues import Cue
from radioseg_stream.formats.text import Line, located
from radioseg_stream.japanese.morae import is_kana

_TIME = r"(?:\d+:)?\d{1,2}:\d{1,2}[.,]\d{1,3}"
TIMING = re.compile(rf"{_TIME}[^\w]{{1,9}}{_TIME}")
SUBSTATION = re.compile(r"\[(Script Info|V4\+? Styles|Events)\]", re.IGNORECASE)

_NOT_SAID = re.compile(
    r"<r[tp]\b[^<>]*>[^<]{0,200}(</r[tp]>)?|<\d[\d:.]+>"
)  # ruby, and karaoke times
_NOTE = re.compile(r"(NOTE|STYLE|REGION)\b")
# Who speaks, what is heard besides, and the marks that say a sentence goes on.
_CAPTION_MARKS = re.compile(
    r"(?:^|(?<=[。!?！？]))\s*(?:[-‐]\s|[（(［\[【][^）)］\]】]{1,20}[）)］\]】])|[≫≪《》〈〉＜＞➡→♪♬♫⚞⚟☎📱📞📺🔊][～〜]?|>>"
)
_RUBY_SIZE = re.compile(r"\\fscy50\b")  # how broadcast captions draw a reading above a word
_STILL_SHOWN = 0.25  # seconds; a line that comes back within this time never left the screen
_ROLLING_BREAK = 5.0  # seconds for which rolling captions may be blank between cues


def caption_cues(lines: Iterable[Line], name: object, piped: bool) -> Iterator[Cue]:
    shown: list[str] = []
    start, end, was_rolling = 0.0, 0.0, False
    for document in _documents(lines, name, piped):
        for cue_start, cue_end, rows in _parsed(document, name):
            # Rolling captions show each line two or three times.
            kept = max(n for n in range(len(rows) + 1) if n == 0 or rows[:n] == shown[-n:])
            new = rows[kept:]
            if new and not kept and shown and new[0].startswith(shown[-1]):
                new = [new[0].removeprefix(shown[-1]), *new[1:]]
            # A line that comes back alone after a break has been said again.
            if cue_start > end + (_ROLLING_BREAK if new or was_rolling else _STILL_SHOWN):
                new = rows
            was_rolling = bool(new) and new != rows
            shown, start, end = rows or shown, max(start, cue_start), cue_end
            if new:
                yield Cue("".join(new), start, max(start, cue_end))


def _documents(lines: Iterable[Line], name: object, piped: bool) -> Iterator[str]:
    """The whole text as pysubs2 can read it; from a pipe, each cue when the next begins."""
    kept: list[str] = []
    substation = in_note = False
    last, opens_block = 0, True
    for number, line in lines:
        after_lone_line, opens_block, last = opens_block, number > last + 1, number
        substation |= bool(SUBSTATION.match(line))
        plain = unicodedata.normalize("NFKC", line)
        if substation:
            kept.append(line)
        elif timing := TIMING.match(plain):
            if (
                kept
                and not opens_block
                and not kept[-1].endswith(" ")
                and (after_lone_line or kept[-1].isdigit())
            ):
                kept.pop()  # the cue's number or name
            if piped and kept:
                yield "\n".join(kept)
                kept = []
            stamps = (re.sub(r"^(?=\d+:\d+[.,])", "0:", t) for t in re.findall(_TIME, timing[0]))
            kept.append(" --> ".join(stamps) + " ")
            in_note = False
        elif "-->" in plain:
            raise located(
                name,
                number,
                ValueError("expected a time range such as 00:01:02,500 --> 00:01:04,000"),
            )
        elif not (in_note := in_note or (opens_block and bool(_NOTE.match(line)))):
            kept.append(_NOT_SAID.sub("", line))
    yield "\n".join(kept)


def _parsed(document: str, name: object) -> Iterator[tuple[float, float, list[str]]]:
    import pysubs2

    kind = "ass" if SUBSTATION.search(document) else "srt"
    try:
        events = pysubs2.SSAFile.from_string(document, kind).events
    except (pysubs2.Pysubs2Error, ValueError, LookupError) as error:
        raise RadiosegError(f"{name} cannot be read as subtitles: {error}") from error
    for event in sorted(events, key=lambda event: event.start):
        text = html.unescape(event.plaintext)
        small = _RUBY_SIZE.search(event.text) or event.style.lower().startswith("rub")
        if event.is_text and not (small and is_kana(text)):
            rows = (_CAPTION_MARKS.sub("", row).strip() for row in text.split("\n"))
            yield event.start / 1000, event.end / 1000, [row for row in rows if row]
