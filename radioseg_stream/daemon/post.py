"""Turns alerts and faults into messages, and sees each to its recipients.

The rows in memory are the truth. Each change is handed to the journal, a new row in the same
transaction as its alert, and no row is tried before that.
"""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from radioseg_stream.daemon.config import DaemonConfig
from radioseg_stream.events import Event
from radioseg_stream.logs import log
from radioseg_stream.notify.courier import DAY, Courier, Parcel
from radioseg_stream.notify.drafts import Draft, Drafts
from radioseg_stream.notify.faults import Notice
from radioseg_stream.notify.message import compose, compose_fault
from radioseg_stream.store.messages import Key, Message
from radioseg_stream.threads import in_background
from radioseg_stream.topics.spotting import words_of
from radioseg_stream.topics.vocabulary import Vocabulary

if TYPE_CHECKING:
    from radioseg_stream.notify.addresses import Recipient

_POLL = 0.02  # seconds between looks at couriers that are waited for
_SHOWN = 20  # undelivered messages in a heartbeat


@dataclass
class _Route:
    recipient: "Recipient"
    courier: Courier = field(default_factory=Courier)
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    task: asyncio.Task[None] | None = None


class Post:
    """For the event loop's thread."""

    def __init__(
        self, vocabulary: Vocabulary, rows: Iterable[Message], config: DaemonConfig
    ) -> None:
        self._words = partial(words_of, vocabulary=vocabulary)
        self._rows: dict[int, dict[str, Message]] = defaultdict(dict)  # by number and recipient
        for row in sorted(rows):
            self._rows[row.number][row.recipient] = row
        self._last_number = max(self._rows, default=0)
        self._drafts: dict[str, Drafts] = defaultdict(Drafts)  # by station
        self._numbers = WeakKeyDictionary[Draft, int]()
        self._changed: dict[Key, Message] = {}
        self._unsaved: set[int] = set()
        self._routes: dict[str, _Route] = {}
        self._save: Callable[[], Awaitable[None]] | None = None
        self._is_closing = False
        self.given_up: dict[str, str] = {}  # by label, since it was last emptied
        last = {row.about: row for row in self._all() if row.fault}
        self.open_faults = [about for about, row in last.items() if row.fault == "began"]
        self.enact(config)

    def enact(self, config: DaemonConfig) -> None:
        """What waits for an address that is gone goes to those that have taken its place."""
        self._config = config
        self._recipients = {name: rule.recipients(name) for name, rule in config.rules.items()}
        wanted = {r.key: r for each in reversed(self._recipients.values()) for r in each}
        for key in self._routes.keys() - wanted.keys():
            self._routes.pop(key).woken.set()
        for key, recipient in wanted.items():
            if key not in self._routes:
                route = self._routes[key] = _Route(recipient)
                for row in (row for row in self._all() if row.recipient == key):
                    route.courier.last_failure = row.reason
                    self._queue(row)
            self._routes[key].recipient = recipient
        for row in list(self._all()):
            self._readdress(row)
        self._staff()

    def start(self, save: Callable[[], Awaitable[None]]) -> None:
        self._save = save
        self._staff()

    def faults(self) -> dict[str, str]:
        routes = self._routes.values()
        return {r.recipient.label: fault for r in routes if (fault := r.courier.fault)}

    def undelivered(self) -> list[str]:
        """The latest of those that were given up."""
        failed = [row for row in self._all() if row.state == "failed"][-_SHOWN:]
        return [f"{_local(r.raised)} {r.title}, to {r.label}: {r.reason}" for r in failed]

    def take(self, events: Sequence[Event]) -> list[Message]:
        """Returns the rows to be written with these events. Call `saved` once they are."""
        now = time.monotonic()
        if any(self._recipients.values()):
            changed = (d for event in events for d in self._drafts[event.station].feed(event, now))
            for draft in dict.fromkeys(changed):
                self._post_draft(draft)
        rows, self._changed = list(self._changed.values()), {}
        return rows

    def saved(self) -> None:
        self._unsaved = {number for number, _ in self._changed}
        for route in self._routes.values():
            route.woken.set()

    def post(self, message: Message, recipients: Iterable["Recipient"], due: float = 0.0) -> int:
        """A message numbered 0 is given the next number, which is returned."""
        if not message.number:
            self._last_number += 1
            message = message._replace(number=self._last_number)
        for each in recipients:
            row = message._replace(recipient=each.key, person=each.person, label=each.label)
            self._note(row)
            self._queue(row, due)
        return message.number

    def announce(self, notice: Notice, station: str | None) -> None:
        since, told = _local(time.time() - notice.ago), set["Recipient"]()
        for name, rule in self._config.rules.items():
            if rule.when == "fault" and (not station or station in (rule.stations or [station])):
                words = compose_fault(name, notice.subject, notice.reason, since)
                message = Message.draft(name, notice.subject, *words)
                recipients = [each for each in self._recipients[name] if each not in told]
                self.post(message._replace(fault="began" if notice.reason else "ended"), recipients)
                told.update(recipients)

    def tidy(self) -> None:
        """Forget what everyone has, and what failed long ago."""
        for number, rows in list(self._rows.items()):
            if not any(map(_matters, rows.values())):
                del self._rows[number]

    async def drained(self) -> None:
        """Send what is held back, and wait for the recipients that work."""
        routes = self._routes.values()
        for route in routes:
            for parcel in route.courier.parcels.values():
                parcel.due = parcel.due if parcel.message.doubts else 0.0
            route.woken.set()
        while any(
            p.is_new or not r.courier.fault for r in routes for p in r.courier.parcels.values()
        ):
            await asyncio.sleep(_POLL)

    async def close(self, patience: float) -> None:
        """A message that is on its way is waited for, or the next daemon would send it again."""
        self._is_closing = True
        self.saved()
        if tasks := [route.task for route in self._routes.values() if route.task]:
            _, late = await asyncio.wait(tasks, timeout=patience)
            for task in late:
                task.cancel()

    def _all(self) -> Iterable[Message]:
        return (row for rows in self._rows.values() for row in rows.values())

    def _note(self, row: Message) -> None:
        self._rows[row.number][row.recipient] = self._changed[row.key] = row
        self._unsaved.add(row.number)
        if row.state == "failed":
            log.error("a message was not delivered", to=row.label, why=row.reason, text=row.body)
            self.given_up[row.label] = f"“{row.title}” was not delivered: {row.reason}"

    def _queue(self, row: Message, due: float = 0.0) -> None:
        if row.state == "waiting" and (route := self._routes.get(row.recipient)):
            age = max(0.0, time.time() - row.raised)
            route.courier.parcels[row.number] = Parcel(row, time.monotonic(), due, age)

    def _post_draft(self, draft: Draft) -> None:
        first = draft.alerts[0]
        words = compose(draft.alerts, *draft.quotation(self._words), self._config.console_link)
        message = Message.draft(first.rule or "", first.word, *words)
        recipients = self._recipients.get(self.rule_of(message) or "", [])
        message = message._replace(number=self._numbers.get(draft, 0))
        self._numbers[draft] = self.post(message, recipients, draft.due)

    def rule_of(self, row: Message) -> str | None:
        """Its rule, which may have been renamed."""

        def fitness(name: str) -> tuple[bool, bool, bool]:
            rule, keys = self._config.rules[name], (each.key for each in self._recipients[name])
            is_about = (
                rule.when == "fault" if row.fault else row.about in map(str.strip, rule.watch)
            )
            return name == row.rule, row.recipient in keys, is_about

        best = max(self._recipients, key=fitness, default=None)
        return best if best and any(fitness(best)) else None

    def _readdress(self, row: Message) -> None:
        recipients = self._recipients.get(self.rule_of(row) or "", [])
        if not _matters(row) or any(each.key == row.recipient for each in recipients):
            return
        rows = self._rows[row.number]
        served = {other.person for other in rows.values() if other.state == "sent"} - {""}
        heirs = [each for each in recipients if each.key not in rows and each.person not in served]
        heirs = [each for each in heirs if each.person == row.person != ""] or heirs
        if route := self._routes.get(row.recipient):
            route.courier.parcels.pop(row.number, None)
        if heirs:
            self._note(row._replace(state="readdressed"))
            due = next((d.due for d, number in self._numbers.items() if number == row.number), 0.0)
            self.post(row._replace(state="waiting", doubts=0, reason=""), heirs, due)
        elif row.state == "waiting":
            self._note(
                row._replace(state="failed", reason="its address was taken out of the rules")
            )

    def _staff(self) -> None:
        for route in self._routes.values() if self._save else ():
            route.task = route.task or asyncio.create_task(self._deliver(route), name="courier")

    async def _deliver(self, route: _Route) -> None:
        from radioseg_stream.notify.sending import send

        courier, was_failing = route.courier, False
        while (
            self._save and not self._is_closing and self._routes.get(route.recipient.key) is route
        ):
            route.woken.clear()
            parcel, later = courier.next(time.monotonic(), self._unsaved)
            if parcel is None:
                with suppress(TimeoutError):
                    wait = None if later == math.inf else later - time.monotonic()
                    await asyncio.wait_for(route.woken.wait(), wait)
                continue
            row, label = parcel.message, route.recipient.label
            outcome = await in_background(partial(send, route.recipient, row.title, row.body))
            is_wanted = self._rows.get(row.number, {}).get(row.recipient, row).state == "waiting"
            for changed in courier.tried(parcel, outcome, time.monotonic()):
                if is_wanted or changed.state == "sent":
                    self._note(changed)
            if courier.fault and not was_failing and row.number in courier.parcels:
                log.warning("cannot deliver a message; trying again", to=label, why=outcome.reason)
            elif was_failing and not courier.fault:
                log.info("messages are being delivered again", to=label)
            was_failing = courier.fault is not None
            if self._changed:
                await self._save()


def _matters(row: Message) -> bool:
    return row.state == "waiting" or (row.state == "failed" and time.time() - row.raised < DAY)


def _local(moment: float) -> str:
    return datetime.fromtimestamp(moment).astimezone().isoformat(" ", "seconds")
