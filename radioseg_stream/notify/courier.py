"""Takes one rule's alerts to one address, in order, for as long as that takes."""

import threading
import time
from datetime import datetime

from radioseg_stream.events import AlertEvent, Event
from radioseg_stream.logs import log
from radioseg_stream.notify.message import compose
from radioseg_stream.notify.services import send
from radioseg_stream.store.positions import Positions

_FIRST_WAIT, _LONGEST_WAIT = 1.0, 60.0  # seconds between tries
_STALE = 86400.0  # seconds after which a message is not tried again
_NOTE_EVERY = 1000  # events; it bounds what must be read again after a crash


class Courier:
    def __init__(
        self, rule: str, address: str, key: str, positions: Positions, console: str | None
    ) -> None:
        self._rule, self._address, self._key, self._positions = rule, address, key, positions
        self._dismissed = threading.Event()
        self.console, self.label = console, rule
        self.fault: str | None = None

    def dismiss(self) -> None:
        self._dismissed.set()

    def handle(self, event: Event) -> None:
        """It blocks while the address is dead."""
        if isinstance(event, AlertEvent) and event.rule == self._rule:
            if self._deliver(event):
                self._positions.note(self._key, event.seq)
        elif event.seq % _NOTE_EVERY == 0 and not self._dismissed.is_set():
            self._positions.note(self._key, event.seq)

    def _deliver(self, alert: AlertEvent) -> bool:
        """False if it is left for the next daemon."""
        raised, wait = datetime.fromisoformat(alert.wall_time or "").timestamp(), _FIRST_WAIT
        while not self._dismissed.is_set():
            if send(self._address, *compose(alert, self.console)):
                if self.fault:
                    log.info("messages are being delivered again", to=self.label)
                self.fault = None
                return True
            if not self.fault:
                log.warning("cannot deliver a message; trying again", to=self.label)
            self.fault = (
                f"not answering, or refusing; the message of {alert.wall_time} has not gone"
            )
            if time.time() - raised > _STALE:
                log.error("gave up on a message after a day", to=self.label, seq=alert.seq)
                return True
            self._dismissed.wait(wait)
            wait = min(2 * wait, _LONGEST_WAIT)
        return False
