"""Dates and times, as people type them and as we show them: both in this machine's zone."""

import unicodedata
from contextlib import suppress
from datetime import datetime, timedelta, timezone

from radioseg_stream.errors import RadiosegError

JAPAN = timezone(timedelta(hours=9))
LAST_HOUR = 29  # a broadcaster's day runs until 29:00
EXAMPLE = "such as 2026-03-01T18:00 or 2026-03-01T18:00+09:00"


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


def later(moment: datetime, seconds: float) -> str | None:
    try:
        return (moment + timedelta(seconds=seconds)).isoformat(timespec="seconds")
    except OverflowError:
        return None


def moment_of(aired: str | None) -> datetime | None:
    """None too for a stored time that is not one."""
    with suppress(RadiosegError, ValueError, OverflowError):
        moment = parse_time(aired or "")
        moment.astimezone()
        return moment
    return None


def shown(aired: str) -> str:
    """As `parse_time` reads it. The offset is given wherever it is not Japan's."""
    moment = moment_of(aired)
    return moment.astimezone().isoformat(" ", "seconds").removesuffix("+09:00") if moment else aired
