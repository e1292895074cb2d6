"""Decides when a fault has lasted long enough to be told, and when it is over."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

_RECOVERY = 1 / 3  # of the patience: how long it must work again, so that flapping is one fault
_SETTLING = 15.0  # seconds in which a daemon that has just started finds out how things stand


class Trouble(NamedTuple):
    reason: str
    patience: float  # seconds for which it may last untold
    is_pressing: bool = False  # whether it is told at once all the same
    lasted: float = 0.0  # seconds, by the time that it shows


class Notice(NamedTuple):
    subject: str
    reason: str | None  # None when it is over
    ago: float  # seconds since it began, or ended


@dataclass
class _Spell:
    began: float
    last_seen: float
    patience: float
    is_told: bool = False


class Faults:
    """`now` is seconds on a monotonic clock."""

    def __init__(self, told: Collection[str], patience: float, now: float) -> None:
        """The faults that an earlier daemon `told` of get time to show again."""
        shown_by = now + patience + _SETTLING
        self._spells = {each: _Spell(now, shown_by, patience, True) for each in told}

    def feed(self, troubles: Mapping[str, Trouble], now: float) -> Iterator[Notice]:
        for subject, (reason, patience, is_pressing, lasted) in troubles.items():
            spell = self._spells.setdefault(subject, _Spell(now - lasted, now, patience))
            spell.last_seen = max(now, spell.last_seen)
            if not spell.is_told and (is_pressing or now - spell.began >= patience):
                spell.is_told = True
                yield Notice(subject, reason, now - spell.began)
        for subject in self._spells.keys() - troubles.keys():
            spell = self._spells[subject]
            if now - spell.last_seen >= _RECOVERY * spell.patience:
                del self._spells[subject]
                if spell.is_told:
                    yield Notice(subject, None, now - spell.last_seen)
