"""Sends each digest at its time of day, once.

The journal's messages say up to when each has been sent. A digest is noted by the very rows that
hold it, so a crash neither loses nor repeats one.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable
from datetime import datetime, timedelta
from functools import partial

from radioseg_stream.daemon.config import DaemonConfig
from radioseg_stream.daemon.post import Post
from radioseg_stream.errors import reason
from radioseg_stream.notify.message import inert
from radioseg_stream.notify.rules import Schedule
from radioseg_stream.outputs.digest import make_digest
from radioseg_stream.outputs.digest_text import as_mail, title_of
from radioseg_stream.plumbing.background import in_background
from radioseg_stream.plumbing.logs import log
from radioseg_stream.store.archive import Archive, Filters
from radioseg_stream.store.messages import DIGEST, Message
from radioseg_stream.wording import Wording

_LOOK_EVERY, _RETRY = 1.0, 60.0  # seconds
_THREADS = 15
_DAY = timedelta(days=1)


def latest_due(schedule: Schedule, now: datetime) -> datetime:
    """By this machine's wall clock."""
    due = datetime.combine(now.astimezone().date(), schedule.at)
    return (due if due.astimezone() <= now else due - _DAY).astimezone()


def message_of(
    name: str, config: DaemonConfig, archive: Archive, since: datetime, until: datetime
) -> Message:
    schedule = config.digests[name]
    say, heard = Wording(schedule.language or config.language), archive.stations()
    only: Filters = {"since": since, "until": until, "topics": schedule.topics}
    if schedule.stations:  # one that has not been heard would be refused
        only["stations"] = [each for each in schedule.stations if each in heard]
        only |= {} if only["stations"] else {"thread": ""}
    digest = make_digest(archive, only, schedule.queries, _THREADS)
    title, body = (
        f"{name}: {title_of(digest, say)}",
        as_mail(digest, say, config.console_link, inert),
    )
    return Message.draft(DIGEST + name, until.isoformat(), title, body)


class Digests:
    def __init__(self, post: Post, archive: Callable[[], Archive], rows: Iterable[Message]) -> None:
        self._post, self._archive = post, archive
        # By rule: its last row, which is about the end of its period, or about when it was set up.
        self._last = {row.rule: row for row in sorted(rows) if row.rule.startswith(DIGEST)}
        self._failed: dict[str, tuple[float, str]] = {}

    def faults(self) -> dict[str, str]:
        return {f"digest {name}": fault for name, (_, fault) in self._failed.items()}

    async def run(self, save: Callable[[], Awaitable[None]]) -> None:
        while True:
            current = self._post.config
            self._failed = {k: v for k, v in self._failed.items() if k in current.digests}
            for name in current.digests:
                if time.monotonic() >= self._failed.get(name, (0.0, ""))[0]:
                    await self._send_if_due(name, current)
                    await save()
            await asyncio.sleep(_LOOK_EVERY)

    async def _send_if_due(self, name: str, config: DaemonConfig) -> None:
        rule, now = DIGEST + name, datetime.now().astimezone()
        due, last = latest_due(config.digests[name], now), self._last.get(rule)
        if last is None or (sent := datetime.fromisoformat(last.about)) > now + _DAY:
            self._last[rule] = Message.draft(rule, now.isoformat(), "", "")
            self._post.mark(self._last[rule])  # it is new, or the clock was far ahead
        elif sent < due:
            since = sent if last.body else min(sent, due - _DAY)
            try:
                self._last[rule] = await in_background(
                    partial(self._made, name, config, since, due)
                )
                self._post.post_by_rule(self._last[rule])
                self._failed.pop(name, None)
            except Exception as error:  # no digest may end the daemon
                log.error("a digest cannot be made; trying again", digest=name, error=reason(error))
                self._failed[name] = time.monotonic() + _RETRY, reason(error)

    def _made(self, name: str, config: DaemonConfig, since: datetime, until: datetime) -> Message:
        with self._archive() as archive:
            return message_of(name, config, archive, since, until)
