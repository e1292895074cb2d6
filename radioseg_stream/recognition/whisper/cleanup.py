"""Removes what Whisper makes up."""

import math
import re
from bisect import bisect_left
from collections.abc import Sequence
from statistics import median_high
from typing import NamedTuple

# Learnt from the subtitles of online videos, and produced on music and silence.
_INVENTED = re.compile(
    r"(最後まで)?ご(視聴|清聴|覧)(いただき|頂き|くださり)?(まして)?、?(本当に)?ありがとうございま(した|す)[。!！]*"
    r"|チャンネル登録[^。]{0,20}(お願い(いた)?します|してね|ください)[。!！]*"
    r"|(また)?次(回|の動画)でお会いしましょう[。!！]*"
    r"|^\s*(おやすみなさい|お疲れ様でした|おわり|ありがとうございました|音楽)[。!！\s]*$"
    r"|[(（\[【][^)）\]】]{0,8}(音楽|拍手|笑|BGM)[^)）\]】]{0,4}[)）\]】]|[♪♫\ufffd]"
)
_REPETITION = re.compile(r"(\D{1,4}?)(?:[、。!\s]*\1){3,}|(.{5,}?)(?:[、。!\s]*\2)+|([1-9])\3{7,}")
_JAPANESE = re.compile(r"[ぁ-ヶ一-鿿0-9]")
_QUICKEST_LETTER = 0.09  # seconds


class Cleaned(NamedTuple):
    text: str
    places: list[int]  # of its characters, in what Whisper wrote
    loop: int | None  # where the first repetition starts that the audio does not bear out
    is_uncounted: bool  # whether one of those is partly real


def clean_transcript(text: str, times: Sequence[float]) -> Cleaned:
    """`times` says when Whisper heard each character.

    Announcers repeat a warning, and Whisper repeats itself. It was said as often as it was heard
    at different times; in a loop, Whisper listens to the same moment over and over.
    """
    kept, loops = [True] * len(text), dict[int, int]()
    for repetition in _REPETITION.finditer(text):
        phrase = repetition[1] or repetition[2] or repetition[3]
        copies = list(re.compile(re.escape(phrase)).finditer(text, *repetition.span()))
        said = _times_said(phrase, [times[copy.start() : copy.end()] for copy in copies])
        if said < len(copies):
            loops[repetition.start()] = said
            start, end = copies[said - 1].end(), repetition.end()
            kept[start:end] = [False] * (end - start)
            rest = text[end:].lstrip("、。 ")
            if rest and phrase.startswith(rest):  # it ran into the length limit
                kept[-len(rest) :] = [False] * len(rest)
    places = [at for at in range(len(text)) if kept[at]]
    for invented in reversed(list(_INVENTED.finditer("".join(text[at] for at in places)))):
        del places[invented.start() : invented.end()]
    if not _JAPANESE.search(cleaned := "".join(text[at] for at in places)):
        return Cleaned("", [], None, False)
    loop = bisect_left(places, min(loops)) if loops else None
    return Cleaned(cleaned, places, loop, max(loops.values(), default=1) > 1)


def _times_said(phrase: str, copies: list[Sequence[float]]) -> int:
    """Any one time may be far off, so each of the phrase's characters has a vote."""
    shortest, votes = _QUICKEST_LETTER * max(1, sum(map(str.isalnum, phrase))), []
    for moments in zip(*copies, strict=True):
        count, free = 0, -math.inf
        for moment in sorted(moments):
            if moment >= free:
                count, free = count + 1, moment + shortest
        votes.append(count)
    return median_high(votes)
