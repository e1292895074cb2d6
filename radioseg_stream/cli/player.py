"""Plays recordings in turn to standard output and the socket."""

import asyncio
import sys
from contextlib import ExitStack, aclosing
from typing import TYPE_CHECKING

from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import BoundaryEvent, GapEvent, UnitEvent
from radioseg_stream.outputs import terminal
from radioseg_stream.pipeline.replay import Replay, in_turn
from radioseg_stream.plumbing.plain import one_line
from radioseg_stream.settings import Access
from radioseg_stream.store.event_table import EventTable

if TYPE_CHECKING:
    from radioseg_stream.transport.publisher import ReplayPublisher


class Player:
    """A recording that fails is noted, and the next is played. Events also go into `table`."""

    def __init__(
        self,
        replays: list[Replay],
        as_json: bool,
        table: EventTable | None,
        quiet: bool,
        overlap: bool,
    ) -> None:
        self._replays, self._as_json, self._table = replays, as_json, table
        self._quiet, self._overlap = quiet, overlap
        self._publisher: ReplayPublisher | None = None
        self.played: dict[Replay, int] = {}  # those that could be used, and their stories
        self.failures: list[RadiosegError] = []

    def stop(self) -> None:
        for each in self._replays:
            each.stream.stop()
        if self._publisher is not None:
            self._publisher.hurry()

    async def play(self, endpoint: str | None, access: Access) -> None:
        with ExitStack() as stack:
            if endpoint:
                from radioseg_stream.transport.publisher import ReplayPublisher
                from radioseg_stream.transport.security import Server

                server = stack.enter_context(Server(access))
                self._publisher = ReplayPublisher(server, endpoint)
            if sys.stderr.isatty():
                stack.callback(asyncio.create_task(self._show_progress()).cancel)
            await self._play()
        await asyncio.sleep(0)  # the progress bar clears itself

    async def _play(self) -> None:
        async with aclosing(in_turn(self._replays, self._overlap)) as batches:
            async for recording, events in batches:
                if isinstance(events, RadiosegError):
                    self.failures.append(events)
                    continue
                stories = sum(event.type == "story" for event in events)
                self.played[recording] = self.played.get(recording, 0) + stories
                if self._table is not None:
                    self._table.add(events)
                for event in events:
                    if self._publisher is not None:
                        await self._publisher.send(event)
                    if isinstance(event, GapEvent) and (self._as_json or self._quiet):
                        print(terminal.describe(event), file=sys.stderr)
                shown = [
                    e
                    for e in events
                    if self._as_json or not isinstance(e, UnitEvent | BoundaryEvent)
                ]
                if not self._quiet:
                    await asyncio.to_thread(terminal.show, shown, self._as_json)

    async def _show_progress(self) -> None:
        while not any(each.stream.received for each in self._replays):
            await asyncio.sleep(0.1)  # a download has a bar of its own
        with terminal.progress_bar(beside_output=self._as_json) as bar:
            task = bar.add_task("", total=len(self._replays))
            while True:
                current = next((r for r in self._replays if r.share_done < 1), self._replays[-1])
                done = sum(each.share_done for each in self._replays)
                bar.update(task, completed=done, description=one_line(current.name))
                await asyncio.sleep(0.25)
