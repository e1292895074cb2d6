import asyncio
from contextlib import aclosing, closing

import numpy as np
import pytest

from radioseg_stream import Engine, Settings, replay, to_json
from radioseg_stream.pipeline.backlog import MAX_ITEMS
from radioseg_stream.pipeline.pace import Live
from radioseg_stream.pipeline.stream import Stream
from radioseg_stream.units import Unit
from tests.support import Stopwatch, only, radioseg


@pytest.fixture(autouse=True)
async def no_task_is_leaked():
    yield
    await asyncio.sleep(0.01)
    assert asyncio.all_tasks() == {asyncio.current_task()}


async def pieces(samples, size=16000):
    for start in range(0, len(samples), size):
        yield [samples[start : start + size]]


async def run(recogniser, source, live=None):
    with closing(Engine(Settings(threads=1), recogniser)) as engine:
        return [
            event async for events in Stream(engine, source, live=live).events() for event in events
        ]


async def test_the_api_gives_the_commands_events(bulletin):
    lines = [to_json(event) async for event in replay(bulletin)]
    assert lines == radioseg("replay", bulletin, "--json").stdout.splitlines()


async def test_leaving_early_cleans_up(recording):
    with closing(Engine(Settings(), Stopwatch())) as engine:
        async with aclosing(replay(recording, engine)) as events:
            assert (await anext(events)).seq == 1


async def test_a_consumer_that_waits_holds_the_source_back(engine):
    taken = 0

    async def endless():
        nonlocal taken
        while True:
            taken += 1
            yield [Unit(taken, taken + 0.5, ("a",))]

    async with aclosing(Stream(engine, endless()).events()) as batches:
        await anext(batches)
        await asyncio.sleep(0.2)
        assert taken <= 2 * MAX_ITEMS + 1


async def test_the_size_of_the_chunks_changes_nothing(speech):
    assert await run(Stopwatch(), pieces(speech, 999)) == await run(
        Stopwatch(), pieces(speech, 99999)
    )


async def test_what_recognition_cannot_keep_up_with_is_a_gap(speech):
    long = np.tile(speech, 4)
    whole = await run(Stopwatch(), pieces(long), Live(max_lag=5))
    hurried = await run(Stopwatch(0.3), pieces(long), Live(max_lag=5, can_wait=lambda: False))
    assert not only("gap", whole)
    assert {gap.reason for gap in only("gap", hurried)} == {"recognition fell behind"}
    spans = [(event.start, event.end) for event in hurried if event.type in ("unit", "gap")]
    assert spans == sorted(spans)
    for unit in only("unit", whole):  # nothing vanished unannounced
        assert any(start <= unit.start + 0.1 <= end for start, end in spans)


async def test_a_failing_recogniser_costs_gaps_not_the_stream(speech):
    recogniser = Stopwatch()
    recogniser.transcribe = lambda batch: 1 / 0
    events = await run(recogniser, pieces(speech), Live())
    assert events and all("recognition failed" in event.reason for event in events)
