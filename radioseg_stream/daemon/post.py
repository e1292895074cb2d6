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
from radioseg_stream.notify.courier import DAY, Courier, Parcel
from radioseg_stream.notify.drafts import Draft, Drafts
from radioseg_stream.notify.faults import Notice
from radioseg_stream.notify.message import compose, compose_fault
from radioseg_stream.plumbing.background import in_background
from radioseg_stream.plumbing.logs import log
from radioseg_stream.store.messages import DIGEST, Key, Message
from radioseg_stream.topics.spotting import words_of
from radioseg_stream.topics.vocabulary import Vocabulary
from radioseg_stream.wording import Wording

if TYPE_CHECKING:
    from radioseg_stream.notify.addresses import Recipient

_POLL = 0.02  # seconds between looks at couriers that are waited for
_SHOWN = 20  # undelivered messages in a heartbeat
_HOLDS_UP, _AT_ONCE = 6.0, 4  # seconds that the next message waits for an answer; how many may pass
_LONGEST_TRY = 120.0  # seconds, however slowly an answer trickles in
_TAKEN_OUT = "its address was taken out of the rules"


@dataclass
class _Route:
    recipient: "Recipient"
    courier: Courier = field(default_factory=Courier)
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    task: asyncio.Task[None] | None = None
    was_failing: bool = False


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
        self._on_the_way: dict[Key, asyncio.Task[None]] = {}
        self._save: Callable[[], Awaitable[None]] | None = None
        self._is_closing = False
        self.given_up: dict[str, str] = {}  # by label, since it was last emptied
        last = {row.about: row for row in self._all() if row.fault}
        self.open_faults = [about for about, row in last.items() if row.fault == "began"]
        self.enact(config)

    def enact(self, config: DaemonConfig) -> None:
        """What waits for an address that is gone goes to those that have taken its place."""
        self.config, self.say = config, Wording(config.language)
        self._recipients = {name: rule.recipients(name) for name, rule in config.addressed.items()}
        wanted = {r.key: r for each in reversed(self._recipients.values()) for r in each}
        for key in self._routes.keys() - wanted.keys():
            self._routes.pop(key).woken.set()
        for key, recipient in wanted.items():
            if key not in self._routes:
                route = self._routes[key] = _Route(recipient)
                for row in (row for row in self._all() if row.recipient == key):
                    route.courier.last_failure = row.reason * (row.reason != _TAKEN_OUT)
                    self._queue(row)
            self._routes[key].recipient = recipient
        for number in list(self._rows):
            self._readdress(number)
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
            row = row._replace(
                rivals=" ".join(n for n in self._alike(row) if n != self.rule_of(row))
            )
            self._note(row)
            self._queue(row, due)
        return message.number

    def post_by_rule(self, message: Message, due: float = 0.0) -> int:
        return self.post(message, self._recipients.get(self.rule_of(message) or "", []), due)

    def mark(self, message: Message) -> None:
        """Keep a row that goes to nobody."""
        self._last_number += 1
        self._note(message._replace(number=self._last_number, state="sent"))

    def announce(self, notice: Notice, station: str | None) -> None:
        since, told = _local(time.time() - notice.ago), set["Recipient"]()
        for name, rule in self.config.rules.items():
            if rule.when == "fault" and (not station or station in (rule.stations or [station])):
                words = compose_fault(name, notice.subject, notice.reason, since, self.say)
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
        while self._on_the_way or any(
            p.is_new or not r.courier.fault for r in routes for p in r.courier.parcels.values()
        ):
            await asyncio.sleep(_POLL)

    async def close(self, patience: float) -> None:
        """A message that is on its way is waited for, or the next daemon would send it again."""
        self._is_closing = True
        self.saved()
        if attempts := self._on_the_way.values():
            await asyncio.wait(attempts, timeout=patience)
        for task in (*attempts, *(route.task for route in self._routes.values() if route.task)):
            task.cancel()
        if self._save:
            await self._save()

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
        quoted = draft.quotation(self._words)
        words = compose(draft.alerts, *quoted, self.config.console_link, self.say)
        message = Message.draft(first.rule or "", first.word, *words)
        message = message._replace(number=self._numbers.get(draft, 0))
        self._numbers[draft] = self.post_by_rule(message, draft.due)

    def rule_of(self, row: Message) -> str | None:
        """Its rule, which may have been renamed."""
        if row.rule in self._recipients:
            return row.rule
        return next((name for name in self._alike(row) if name not in row.rivals.split()), None)

    def _alike(self, row: Message) -> list[str]:
        """The rules that have its recipient or its query, those with both first."""

        def likeness(name: str) -> int:
            rule, keys = self.config.rules.get(name), (each.key for each in self._recipients[name])
            if rule is None or row.rule.startswith(DIGEST):  # a digest is only ever another digest
                return rule is None and row.rule.startswith(DIGEST) and row.recipient in keys
            is_about = (
                rule.when == "fault" if row.fault else row.about in map(str.strip, rule.watch)
            )
            return is_about + (row.recipient in keys)

        return sorted(filter(likeness, self._recipients), key=likeness, reverse=True)

    def _readdress(self, number: int) -> None:
        """Rows whose recipients are gone pass to those of their rule who have no row."""
        rows = dict(self._rows.get(number, {}))
        if any(row.key in self._on_the_way for row in rows.values()):
            return  # it is done when that has ended
        served = {row.person for row in rows.values() if row.state == "sent"} - {""}
        due = next((draft.due for draft, n in self._numbers.items() if n == number), 0.0)
        for row in filter(_matters, rows.values()):
            recipients = self._recipients.get(self.rule_of(row) or "", [])
            heirs = [r for r in recipients if r.key not in rows and r.person not in served]
            heirs = [each for each in heirs if each.person == row.person != ""] or heirs
            route, afresh = (
                self._routes.get(row.recipient),
                row._replace(state="waiting", reason=""),
            )
            if route and any(each.key == row.recipient for each in recipients):
                if row.reason == _TAKEN_OUT:  # and has been put back
                    self.post(afresh, [route.recipient], due)
            elif heirs:
                self._note(row._replace(state="readdressed", reason=""))
                self.post(afresh._replace(doubts=0), heirs, due)
                if route:
                    route.courier.parcels.pop(number, None)
            elif row.state == "waiting" and not route:
                self._note(row._replace(state="failed", reason=_TAKEN_OUT))

    def _staff(self) -> None:
        for route in self._routes.values() if self._save else ():
            route.task = route.task or asyncio.create_task(self._deliver(route), name="courier")

    async def _deliver(self, route: _Route) -> None:
        key = route.recipient.key
        while not self._is_closing and self._routes.get(key) is route:
            route.woken.clear()
            busy = {number for number, recipient in self._on_the_way if recipient == key}
            parcel, later = None, math.inf
            if len(busy) < _AT_ONCE:
                parcel, later = route.courier.next(time.monotonic(), self._unsaved | busy)
            if parcel is None:
                with suppress(TimeoutError):
                    wait = None if later == math.inf else later - time.monotonic()
                    await asyncio.wait_for(route.woken.wait(), wait)
            else:
                attempt = asyncio.create_task(self._try(route, parcel), name="message")
                self._on_the_way[parcel.message.key] = attempt
                await asyncio.wait([attempt], timeout=_HOLDS_UP)

    async def _try(self, route: _Route, parcel: Parcel) -> None:
        from radioseg_stream.notify.sending import LOST, send

        row, courier, label = parcel.message, route.courier, route.recipient.label
        try:
            sending = in_background(partial(send, route.recipient, row.title, row.body))
            outcome = await asyncio.wait_for(sending, _LONGEST_TRY)
        except TimeoutError:
            outcome = LOST
        del self._on_the_way[row.key]
        changes = courier.tried(parcel, outcome, time.monotonic())
        if (current := self._routes.get(row.recipient)) is not route:  # it was edited meanwhile
            changes = [each for each in changes if each.key == row.key]
            if current and row.number not in courier.parcels:
                current.courier.parcels.pop(row.number, None)
        for changed in changes:
            self._note(changed)
        self._readdress(row.number)
        if courier.fault and not route.was_failing and row.number in courier.parcels:
            log.warning("cannot deliver a message; trying again", to=label, why=outcome.reason)
        elif route.was_failing and not courier.fault:
            log.info("messages are being delivered again", to=label)
        route.was_failing = courier.fault is not None
        (current or route).woken.set()
        if self._changed and self._save:
            await self._save()


def _matters(row: Message) -> bool:
    return row.state == "waiting" or (row.state == "failed" and time.time() - row.raised < DAY)


def _local(moment: float) -> str:
    return datetime.fromtimestamp(moment).astimezone().isoformat(" ", "seconds")
