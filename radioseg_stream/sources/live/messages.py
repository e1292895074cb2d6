"""Live phonemes or text, from standard input or a ZeroMQ socket."""

import asyncio
import io
import time
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing
from dataclasses import replace

import zmq.asyncio

from radioseg_stream.errors import RadiosegError
from radioseg_stream.formats import phonemes, transcripts
from radioseg_stream.formats.builder import UnitBuilder
from radioseg_stream.formats.kinds import sniff
from radioseg_stream.formats.text import MAX_LINE, json_object
from radioseg_stream.sources.recordings import STDIN, open_input
from radioseg_stream.threads import in_thread
from radioseg_stream.units import Loss, Tick, Unit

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
    """A bad message becomes a gap. If the sender's times start again, ours carry on."""

    def __init__(self, pause: float, start: float) -> None:
        self._pause = pause
        self._builder = UnitBuilder(pause, ordered=False)
        self._offset = 0.0
        self._started = self._time = start
        self._heard_at = time.monotonic()
        self._singly = False  # whether the sender sends single phonemes

    async def items(self, messages: Messages) -> AsyncGenerator[list[Unit | Tick | Loss], None]:
        async with aclosing(messages):
            async for batch in messages:
                yield await asyncio.to_thread(self.feed, batch) if batch else self._idle()
        yield self.flush()

    def feed(self, messages: Sequence[str | ValueError]) -> list[Unit | Tick | Loss]:
        self._heard_at = time.monotonic()
        items: list[Unit | Tick | Loss] = []
        for message in messages:
            try:
                if isinstance(message, ValueError):
                    raise message
                items += map(self._shifted, self._parse(message.removeprefix("\ufeff").strip()))
            except (ValueError, RadiosegError) as error:
                cause = error.__cause__ if isinstance(error, RadiosegError) else None
                items.append(Loss(self._time, self._time, f"refused a message: {cause or error}"))
        return items

    def flush(self) -> list[Unit | Tick | Loss]:
        return [self._shifted(unit) for unit in self._builder.flush()]

    def _parse(self, line: str) -> list[Unit | Tick]:
        if not line:
            return []
        if "\ufffd" in line:
            raise ValueError("it is not UTF-8, or not in the station's encoding")
        if line.startswith("{"):
            fields = json_object(line)
            self._singly = "phoneme" in fields
            return self._builder.record(fields)
        if label := phonemes.LABEL.fullmatch(line):
            self._singly = True
            return self._builder.phoneme(label[3], label[1], label[2])
        self._singly = False
        if line.startswith(phonemes.JULIUS):
            return list(phonemes.parse_julius([(1, line)], "", self._builder))
        kind = sniff(line, "it")
        if kind == "julius":  # the rest of what Julius prints
            return []
        parse = transcripts.parse_plain if kind == "text" else phonemes.parse_phoneme_lines
        return list(parse([(1, line)], "", self._builder))

    def _shifted(self, item: Unit | Tick) -> Unit | Tick:
        start = item.start if isinstance(item, Unit) else item.time
        if start + self._offset < self._started:
            self._offset = self._time + self._pause - start
        self._started = start + self._offset
        if isinstance(item, Tick):
            self._time = max(self._time, self._started)
            return Tick(self._started)
        self._time = max(self._time, item.end + self._offset)
        return replace(item, start=self._started, end=item.end + self._offset)

    def _idle(self) -> list[Unit | Tick | Loss]:
        quiet = time.monotonic() - self._heard_at - (_DELIVERY if self._singly else _LONGEST_UNIT)
        if quiet < self._pause:
            return []
        return [*self.flush(), Tick(self._time + quiet)]
