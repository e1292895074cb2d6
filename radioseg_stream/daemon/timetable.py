"""A station's programmes, in Japan's time; and listening to nothing else."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime, time, timedelta

import numpy as np
from pydantic import Field, field_validator

from radioseg_stream.pipeline.stream import Input
from radioseg_stream.plumbing.times import JAPAN, LAST_HOUR
from radioseg_stream.settings import Validated
from radioseg_stream.units import SAMPLE_RATE, Loss, Outage, Silence, Skip, Tick, Unit

RESTING = "outside the timetable"  # the reason for a gap

_DAYS = {
    name: number
    for number, (day, kanji) in enumerate(
        zip(
            "monday tuesday wednesday thursday friday saturday sunday".split(),
            "月火水木金土日",
            strict=True,
        )
    )
    for name in (day, day[:3], kanji, f"{kanji}曜", f"{kanji}曜日")
}
_DAY = timedelta(days=1)


class Programme(Validated):
    name: str = Field(min_length=1)
    days: frozenset[int] = frozenset(range(7))  # on which it begins; Monday is 0
    begins: timedelta = Field(alias="from")
    ends: timedelta = Field(alias="to")

    @field_validator("days", mode="before")
    @classmethod
    def _named_days(cls, days: object) -> set[int]:
        text = ",".join(map(str, days)) if isinstance(days, list) else str(days)
        text = re.sub(r"\s*[-~〜–]\s*", "-", unicodedata.normalize("NFKC", text).lower().strip())
        chosen = set[int]()
        for run in re.split(r"[,、・\s]+", re.sub("daily|毎日", "mon-sun", text)):
            first, _, last = run.partition("-")
            if first not in _DAYS or (last or first) not in _DAYS:
                raise ValueError("expected days such as mon-fri, or sat,sun")
            count = (_DAYS[last or first] - _DAYS[first]) % 7 + 1
            chosen.update((_DAYS[first] + later) % 7 for later in range(count))
        return chosen

    @field_validator("begins", "ends", mode="before")
    @classmethod
    def _time_of_day(cls, value: object) -> timedelta:
        text = unicodedata.normalize(
            "NFKC", value.isoformat() if isinstance(value, time) else f"{value}"
        )
        found = re.fullmatch(r"(\d\d?):([0-5]\d)(?::([0-5]\d))?", text)
        if not found or int(found[1]) > LAST_HOUR:
            raise ValueError(f"expected a time of day such as 06:30, up to {LAST_HOUR}:59")
        return timedelta(hours=int(found[1]), minutes=int(found[2]), seconds=int(found[3] or 0))

    def is_on(self, moment: datetime) -> bool:
        """One that ends no later than it begins runs past midnight."""
        local = moment.astimezone(JAPAN)
        today = local.replace(hour=0, minute=0, second=0, microsecond=0)
        length = (self.ends - self.begins) % _DAY or _DAY
        return any(
            day.weekday() in self.days and timedelta() <= local - day - self.begins < length
            for day in (today, today - _DAY, today - 2 * _DAY)
        )


def programme_at(programmes: Sequence[Programme], moment: datetime) -> str | None:
    return next((each.name for each in programmes if each.is_on(moment)), None)


class Gate:
    """Lets a live source's input through only while it is open. What it drops becomes one gap.

    A sender that was silent while it was shut is given `patience` seconds once it has opened.
    """

    def __init__(self, patience: float) -> None:
        self._patience, self._shut_at = patience, 0.0
        self._skipped = 0.0  # seconds of audio
        self._dropped: tuple[float, float] | None = None  # the times of a sender's words
        self._silence: Silence | None = None

    def feed(self, items: Sequence[Input], is_open: bool, now: float) -> list[Input]:
        passed = list[Input]()
        if not is_open:
            self._shut_at = now
        elif self._skipped or self._dropped:
            passed.append(
                Loss(*self._dropped, RESTING) if self._dropped else Skip(self._skipped, RESTING)
            )
            self._skipped, self._dropped = 0.0, None
        for item in items:
            if isinstance(item, Silence) and (self._silence or not (is_open or item.end)):
                self._silence = None if item.end else item
            else:
                passed += [item] if is_open else self._instead(item)
        if self._silence and now - self._shut_at >= self._patience:
            passed, self._silence = [*passed, self._silence], None
        return passed

    def _instead(self, item: Input) -> list[Input]:
        """Time still passes, so that what is open is closed."""
        if isinstance(item, np.ndarray | Skip):
            self._skipped += item.seconds if isinstance(item, Skip) else len(item) / SAMPLE_RATE
            return [Outage(self._skipped)]
        if isinstance(item, Unit):
            self._dropped = (self._dropped or (item.start,))[0], item.end
            return [Tick(item.end)]
        return [Outage(self._skipped + item.seconds) if isinstance(item, Outage) else item]
