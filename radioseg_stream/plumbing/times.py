"""Dates and times: as people type them, as recorders put them in names, and as we show them."""

import re
import unicodedata
from datetime import datetime, timedelta, timezone

from radioseg_stream.errors import RadiosegError

JAPAN = timezone(timedelta(hours=9))
EXAMPLE = "such as 2026-03-01T18:00 or 2026-03-01T18:00+09:00"

_IN_A_NAME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)(?:(\d\d)(\d\d)|[-_.年](\d\d?)[-_.月](\d\d?)(?!\d)日?)"
    r"(?:\(.{1,3}\))?[-_T ]*"
    r"(?:(\d\d)(\d\d)(\d\d)?|(\d\d?)[-_.:時h](\d\d)(?:[-_.:分m](\d\d))?)(?!\d)"
    r"(Z|\+\d\d:?\d\d)?(?! ?[AaPp][Mm])"
)
_LAST_HOUR = 29  # a broadcaster's day runs until 29:00


def parse_time(text: str, zone: timezone | None = None) -> datetime:
    """Without an offset it is in `zone`, or else in this machine's."""
    try:
        moment = datetime.fromisoformat(unicodedata.normalize("NFKC", text).strip())
        return (
            moment
            if moment.tzinfo
            else moment.replace(tzinfo=zone)
            if zone
            else moment.astimezone()
        )
    except (ValueError, OverflowError):
        raise RadiosegError(f"{text[:40]!r} is not a time {EXAMPLE}") from None


def time_in_name(name: str) -> datetime | None:
    """Only a whole date followed by a time counts, and only if there is just one."""
    found = list(_IN_A_NAME.finditer(unicodedata.normalize("NFKC", name)))
    if len(found) != 1:
        return None
    *numbers, offset = found[0].groups()
    year, month, day, hour, minute, *second = (int(number) for number in numbers if number)
    try:
        zone = datetime.strptime(offset, "%z").tzinfo if offset else JAPAN
        moment = datetime(year, month, day, 0, minute, sum(second), tzinfo=zone)
    except ValueError:
        return None
    return moment + timedelta(hours=hour) if hour <= _LAST_HOUR else None


def later(moment: datetime, seconds: float) -> str | None:
    try:
        return (moment + timedelta(seconds=seconds)).isoformat(timespec="seconds")
    except OverflowError:
        return None


def shown(aired: str) -> str:
    """In the zone that it was written in."""
    return aired[:19].replace("T", " ")
