"""Live phonemes or text, from standard input or a ZeroMQ socket."""

import asyncio
import io
import math
import time
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing

import zmq.asyncio

from radioseg_stream.errors import RadiosegError
from radioseg_stream.formats import phonemes
from radioseg_stream.formats.builder import UnitBuilder
from radioseg_stream.formats.kinds import PARSERS, sniff
from radioseg_stream.formats.text import MAX_LINE, json_object
from radioseg_stream.plumbing.background import in_thread
from radioseg_stream.sources.live.timeline import Timeline
from radioseg_stream.sources.recordings import STDIN, open_input
from radioseg_stream.units import Loss, Mark, Silence, Tick, Unit

_IDLE = 0.25  # seconds between looks at the clock while nothing comes
_DELIVERY = 1.0  # seconds that a phoneme may be late before its absence counts as a pause
_LONGEST_UNIT = 25.0  # whole units come when they end, so this much silence means nothing
_BATCH = 64

Messages = AsyncGenerator[Sequence[str | ValueError], None]  # empty while idle


async def stdin_messages(encoding: str | None) -> Messages:
    def lines() -> Iterator[str | ValueError]:
        with io.TextIOWrapper(open_input(STDIN), encoding or "utf-8", "replace") as reader:
            while line := reader.readline(MAX_LINE):
                if len(line) == MAX_LINE:
                    while not line.endswith("\n") and (line := reader.readline(MAX_LINE)):
                        pass
                    yield ValueError(f"a line is over the limit of {MAX_LINE:,} characters")
                else:
                    yield line

    async with aclosing(in_thread(lines(), idle=_IDLE)) as batches:
        async for batch in batches:
            yield batch


async def socket_messages(socket: zmq.asyncio.Socket) -> Messages:
    while True:
        batch: list[str | ValueError] = []
        while len(batch) < _BATCH and await socket.poll(0 if batch else int(_IDLE * 1000)):
            batch.append((await socket.recv_multipart())[-1].decode(errors="replace"))
        yield batch


class LiveUnits:
    """A bad message becomes a gap, and `dead_air` seconds without words are dead air."""

    def __init__(
        self, pause: float, start: float, one_sender: bool = False, dead_air: float = math.inf
    ) -> None:
        self._pause, self._one_sender, self._dead_air = pause, one_sender, dead_air
        self._builder = UnitBuilder(pause, ordered=False)  # it groups single phonemes
        self._heard_at = time.monotonic()
        self._timeline = Timeline(start, self._heard_at)
        self._spoke = self._heard_at, start  # when words last came, and their end
        self._is_dead = False
        self._julius = False  # whether the sender is Julius, most of whose lines are its log
        self._singly = False  # whether the sender sends single phonemes

    async def items(self, messages: Messages) -> AsyncGenerator[Sequence[Unit | Mark], None]:
        async with aclosing(messages):
            async for batch in messages:
                items = await asyncio.to_thread(self.feed, batch) if batch else self._idle()
                yield self._with_dead_air(items, time.monotonic())
        yield self.flush()

    def feed(self, messages: Sequence[str | ValueError]) -> list[Unit | Mark]:
        self._heard_at = time.monotonic()
        items: list[Unit | Mark] = []
        for message in messages:
            try:
                if isinstance(message, ValueError):
                    raise message
                items += self._parse(message.removeprefix("\ufeff").strip())
            except (ValueError, RadiosegError) as error:
                cause = error.__cause__ if isinstance(error, RadiosegError) else None
                now = self._timeline.time
                items.append(Loss(now, now, f"refused a message: {cause or error}"))
        return items

    def flush(self) -> list[Unit | Tick]:
        return self._timed(self._builder.flush()) + self._timeline.release()

    def _with_dead_air(self, items: Sequence[Unit | Mark], now: float) -> list[Unit | Mark]:
        (then, end), was_dead = self._spoke, self._is_dead
        if units := [item for item in items if isinstance(item, Unit)]:
            self._spoke, self._is_dead = (now, units[-1].end), False
            return [Silence(end, end + now - then), *items] if was_dead else [*items]
        self._is_dead = now - then >= self._dead_air
        return [*items, Silence(end)] if self._is_dead and not was_dead else [*items]

    def _parse(self, line: str) -> list[Unit | Tick]:
        if not line:
            return []
        if "\ufffd" in line:
            raise ValueError("it is not UTF-8, or not in the station's encoding")
        builder = UnitBuilder(self._pause)
        if line.startswith("{"):
            fields = {key.strip().lower(): value for key, value in json_object(line).items()}
            self._singly = "phoneme" in fields
            if self._singly or fields.get("start") is not None:
                return self._timed(self._builder.record(fields))
            return self._untimed(builder.record(fields))
        if not self._julius and (label := phonemes.LABEL.fullmatch(line)):
            self._singly = True
            return self._timed(self._builder.phoneme(label[3], label[1], label[2]))
        self._singly = False
        kind = "julius" if self._julius else sniff(line, "it")
        self._julius = kind == "julius" and self._one_sender
        if kind not in ("julius", "text"):
            kind = "phonemes"
        return self._untimed(list(PARSERS[kind]([(1, line)], "", builder)))

    def _timed(self, items: Sequence[Unit | Tick]) -> list[Unit | Tick]:
        return [each for item in items for each in self._timeline.timed(item, self._heard_at)]

    def _untimed(self, items: Sequence[Unit | Mark]) -> list[Unit | Tick]:
        units = [item for item in items if isinstance(item, Unit)]
        return [each for unit in units for each in self._timeline.untimed(unit, self._heard_at)]

    def _idle(self) -> list[Unit | Tick]:
        now = time.monotonic()
        quiet = now - self._heard_at - (_DELIVERY if self._singly else _LONGEST_UNIT)
        if quiet < self._pause:
            return self._timeline.release(now)
        return [*self.flush(), Tick(self._timeline.time + quiet)]
