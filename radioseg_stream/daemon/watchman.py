"""Looks at the daemon's health every second, and tells the rules for faults."""

import asyncio
import time

from radioseg_stream.daemon.outbox import HEARTBEAT, Outbox
from radioseg_stream.daemon.post import Post
from radioseg_stream.events import StationStatus
from radioseg_stream.notify.faults import Faults, Trouble

_STATES = {
    "connecting": "it has not connected",
    "reconnecting": "it is down",
    "dead_air": "it is silent",
    "lagging": "recognition has fallen behind",
    "deaf": "its speech cannot be recognised",
    "ended": "its input has ended",
}


class Watchman:
    """`patience` is the seconds for which anything may fail untold, and `own` each station's."""

    def __init__(self, outbox: Outbox, post: Post, patience: float, own: dict[str, float]) -> None:
        self._outbox, self._post, self._patience, self._own = outbox, post, patience, own
        self._faults = Faults(post.open_faults, max([patience, *own.values()]), time.monotonic())

    async def run(self, stop: asyncio.Event) -> None:
        while not stop.is_set():
            await self.look()
            await asyncio.sleep(HEARTBEAT)

    async def look(self) -> None:
        beat, post = self._outbox.heartbeat(), self._post
        stations = {f"station {name}": name for name in beat.stations}
        failing = beat.faults | ({"journal": beat.journal_error} if beat.journal_error else {})
        troubles = {what: Trouble(why, self._patience) for what, why in failing.items()}
        # A message that is lost is told of at once.
        troubles |= {
            what: Trouble(why, self._patience, True) for what, why in post.given_up.items()
        }
        troubles |= {
            subject: _trouble(beat.stations[name], self._own[name])
            for subject, name in stations.items()
            if not beat.stations[name].is_well
        }
        post.given_up.clear()
        post.tidy()
        if notices := list(self._faults.feed(troubles, time.monotonic())):
            for notice in notices:
                post.announce(notice, stations.get(notice.subject))
            await self._outbox.send([])


def _trouble(status: StationStatus, patience: float) -> Trouble:
    reason = _STATES[status.state] + (f" ({status.error})" if status.error else "")
    is_silent = status.state == "dead_air"
    return Trouble(reason, patience, is_silent or status.state == "ended", patience * is_silent)
