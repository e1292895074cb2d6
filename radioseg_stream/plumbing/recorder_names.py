"""The station and the air time in the name that a recorder gave a file."""

import re
import unicodedata
from datetime import datetime, timedelta
from pathlib import PurePath

from radioseg_stream.plumbing.times import JAPAN, LAST_HOUR

_TIME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)(?:(\d\d)(\d\d)|[-_.年](\d\d?)[-_.月](\d\d?)(?!\d)日?)"
    r"(?:\(.{1,3}\))?[-_T ]*"
    r"(?:(\d\d)(\d\d)(\d\d)?|(\d\d?)[-_.:時h](\d\d)(?:[-_.:分m](\d\d))?)(?!\d)[分秒]?"
    r"(?:(Z|\+\d\d:?\d\d)|[-_ ]?(UTC|GMT|JST|[AaPp][Mm])(?![A-Za-z\d]))?"
)
_CHINACHU = re.compile(r"\[(\d{6})-(\d{4})\](?:\[(?:GR|BS|CS|SKY)[^]]*\])?\[([^]]+)\]")
_TRUNK_RECORDER = re.compile(r"(\d+)-([12]\d{9})(?:\.\d+)?_\d{8,10}(?!\d)")
_CALL_SIGN = re.compile(r"(?<![^\W_])[A-Z](?=-?[A-Z\d])[A-Z\d]*(?:-[A-Z\d]+)*(?![^\W_])")
_WORD = re.compile(r"[^\W\d_][^\W_]*(?:-[^\W_]+)*")
_LONGEST = timedelta(days=1)  # from one time to a second, that is the recording's end


def read_name(name: PurePath) -> tuple[str | None, datetime | None]:
    """`name` may have folders. Without a time it is not a recorder's, and tells neither.

    The station is a call sign in it, or else its folder, or else its first word.
    """
    text = unicodedata.normalize("NFKC", name.name)
    if found := _TRUNK_RECORDER.match(text):
        return found[1], datetime.fromtimestamp(int(found[2]), JAPAN)
    if found := _CHINACHU.match(text):
        aired = _time_in(f"20{found[1]}{found[2]}")
        return found[3] if aired else None, aired
    if (aired := _time_in(text)) is None:
        return None, None
    rest = _TIME.sub(" ", text)
    folders = (each for each in name.parts[:-1] if _WORD.search(re.sub("[年月日]", "", each)))
    words = (*_WORD.findall(rest), *re.findall(r"(?<![^\W_])\d{3,4}(?![^\W_])", rest))
    return next(iter([*_CALL_SIGN.findall(rest), *folders, *words]), None), aired


def _time_in(text: str) -> datetime | None:
    """Only a whole date followed by a time counts."""
    match [_time(found) for found in _TIME.finditer(text)]:
        case [start]:
            return start
        case [datetime() as start, datetime() as end] if start < end <= start + _LONGEST:
            return start
    return None


def _time(found: re.Match[str]) -> datetime | None:
    *numbers, offset, word = found.groups()
    year, month, day, hour, minute, *second = (int(number) for number in numbers if number)
    offset, word = "Z" if word in ("UTC", "GMT") else offset, (word or "").upper()
    hour = hour % 12 + 12 * (word == "PM") if word in ("AM", "PM") and hour <= 12 else hour
    try:
        zone = datetime.strptime(offset, "%z").tzinfo if offset else JAPAN
        moment = datetime(year, month, day, 0, minute, sum(second), tzinfo=zone)
    except ValueError:
        return None
    return moment + timedelta(hours=hour) if hour <= LAST_HOUR else None
