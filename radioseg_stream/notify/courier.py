"""Decides which of one recipient's messages is tried next, and when. It knows no clock or socket.

Messages go in order while all is well. But none may hold up another: not one that the service
chokes on, not one whose answer was lost, and not the backlog of a long outage.
"""

import math
from collections.abc import Container
from dataclasses import dataclass
from typing import TYPE_CHECKING

from radioseg_stream.store.messages import Message, State

if TYPE_CHECKING:
    from radioseg_stream.notify.sending import Outcome

DAY = 86400.0  # seconds for which a message is tried

_LONGEST_WAIT = 60.0  # seconds between tries in an outage; they double from one
_AFTER_DOUBT = (10.0, 300.0, 3600.0)  # seconds; each try may be another copy, so there are few
_SUSPECT = 3  # failures of one message, after which another is tried too
_FRESH = 120.0  # seconds, after which a message gives way to newer ones
_MOST_WAITING = 2000


@dataclass(eq=False)
class Parcel:
    """A waiting row. Times are seconds on a monotonic clock."""

    message: Message
    born: float
    due: float
    age: float = 0.0  # when it was taken over from an earlier daemon
    tries: int = 0
    is_new: bool = True  # so it is a reason to try at once


class Courier:
    def __init__(self) -> None:
        self.parcels: dict[int, Parcel] = {}  # by number
        self.last_failure = ""  # unless a message has gone since
        self._resting_until = self._next_try = -math.inf
        self._suspect: Parcel | None = None
        self._is_second_opinion = False

    @property
    def fault(self) -> str | None:
        reasons = (each.message.reason for each in self.parcels.values())
        if not (reason := self.last_failure or next(filter(None, reasons), "")):
            return None
        return reason + (f"; {len(self.parcels)} waiting" if self.parcels else "")

    def next(self, now: float, barred: Container[int] = ()) -> tuple[Parcel | None, float]:
        """The parcel to try, or else the time at which to ask again."""
        if now < self._resting_until:
            return None, self._resting_until
        ready = sorted(
            (p for number, p in self.parcels.items() if p.due <= now and number not in barred),
            key=lambda each: (now - each.born + each.age > _FRESH, each.message.number),
        )
        suspect, self._suspect = self._suspect, None
        others = [each for each in ready if suspect and each is not suspect]
        self._is_second_opinion = bool(others)
        if others:
            return min(others, key=lambda each: each.tries), now
        if ready and (now >= self._next_try or any(each.is_new for each in ready)):
            for each in ready:
                each.is_new = False
            return ready[0], now
        later = [each.due for each in self.parcels.values() if each.due > now]
        return None, min([*later, self._next_try if ready else math.inf])

    def tried(self, parcel: Parcel, outcome: "Outcome", now: float) -> list[Message]:
        """Returns the rows that have changed. Those that no longer wait are dropped."""
        before, reason = parcel.message, outcome.reason
        parcel.tries, parcel.is_new, self.last_failure = parcel.tries + 1, False, reason
        parcel.message = before._replace(
            reason=reason, doubts=before.doubts + (outcome.kind == "doubt")
        )
        self._resting_until = max(self._resting_until, now + outcome.rest)
        if outcome.kind == "sent":
            self._next_try = now
            for each in self.parcels.values():
                each.due = min(each.due, now) if each.message.doubts else each.due
            return [self._ended(parcel, "sent", "")]
        if outcome.kind == "refusal" or parcel.message.doubts > len(_AFTER_DOUBT):
            return [self._ended(parcel, "failed", reason)]
        if outcome.kind == "doubt":
            parcel.due = now + _AFTER_DOUBT[before.doubts]
        elif not self._is_second_opinion:
            self._next_try = now + min(_LONGEST_WAIT, 2.0 ** min(parcel.tries - 1, 10))
            self._suspect = parcel if parcel.tries >= _SUSPECT and not outcome.rest else None
        oldest = sorted(self.parcels.values(), key=lambda each: each.message.number)
        excess = len(oldest) - _MOST_WAITING
        return [parcel.message] * (parcel.message != before) + [
            self._ended(each, "failed", f"given up, since {reason}")
            for place, each in enumerate(oldest)
            if place < excess or now - each.born > DAY
        ]

    def _ended(self, parcel: Parcel, state: State, reason: str) -> Message:
        self.parcels.pop(parcel.message.number, None)
        return parcel.message._replace(state=state, reason=reason)
