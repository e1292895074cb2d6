"""Runs the daemon."""

import asyncio
from collections.abc import Coroutine, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import Any

from radioseg_stream.daemon import recovery
from radioseg_stream.daemon.config import DaemonConfig
from radioseg_stream.daemon.followers import Handler
from radioseg_stream.daemon.outbox import Outbox
from radioseg_stream.daemon.station import Station
from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import Event
from radioseg_stream.japanese.reading import reading_of
from radioseg_stream.logs import log
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.sources.live.cards import portaudio
from radioseg_stream.store.clips import ClipStore
from radioseg_stream.store.journal import Journal
from radioseg_stream.transport.security import Server

_MEMORY_RETENTION = 3600.0  # seconds of history without a journal
_STEP_DOWN_WAIT = 8.0  # seconds that speech waits for the best recogniser before a lighter one
_LAST_WORDS = 2.0  # seconds that followers get to catch up once the daemon is told to stop


async def monitor(
    config: DaemonConfig,
    engine: Engine,
    stop: asyncio.Event,
    followers: Mapping[str, Handler] | None = None,
) -> None:
    """Until `stop` is set, or every station's input has ended."""
    if any(station.kind == "card" for station in config.stations.values()):
        portaudio()
    with ExitStack() as stack:
        server = stack.enter_context(Server(config))
        journal = stack.enter_context(closing(Journal(config.journal or None)))
        clips = ClipStore(config.clips, config.clips_budget_mb * 1e6) if config.clips else None
        stations = [Station(name, config, engine, server, clips) for name in config.stations]
        outbox = Outbox(
            server,
            config.publish,
            journal,
            lambda: {s.name: s.status() for s in stations},
            engine.vocabulary.topics,
        )
        stack.enter_context(closing(outbox))
        stack.enter_context(closing(engine))
        for name, handle in (followers or {}).items():
            outbox.follow(name, handle)
        if config.metrics:
            from radioseg_stream.daemon.metrics import serve_metrics

            metrics = serve_metrics(config.metrics, lambda: outbox.last_beat)
            outbox.follow("counting", stack.enter_context(metrics))
        if config.audio_stations:  # now, or the stations would start with a backlog
            await _either(_warm_up(engine, config), stop.wait())
            if stop.is_set():
                return
        await outbox.send(await asyncio.to_thread(_resume, journal, stations, engine))
        log.info(
            "publishing", endpoint=config.publish, journal=str(config.journal), seq=journal.last_seq
        )

        async def unfinished(name: str) -> list[Event]:
            vocabulary = engine.vocabulary
            return await outbox.on_disk(lambda: recovery.unfinished(journal, name, vocabulary))

        retention = config.retention_days * 86400 if config.journal else _MEMORY_RETENTION
        async with asyncio.TaskGroup() as group:
            chores = (
                outbox.beat(),
                outbox.check(),
                outbox.serve_history(),
                outbox.tidy(retention),
                _stop_all(stop, stations),
                _watch_for_a_crowd(engine, config, stations),
            )
            tasks = [group.create_task(chore) for chore in chores]
            await asyncio.gather(*(station.run(outbox.send, unfinished) for station in stations))
            await _either(outbox.followed(), _after(stop, _LAST_WORDS))
            for task in tasks:
                task.cancel()
    for station in stations:
        if station.failure is not None:
            raise station.failure


async def _either(*works: Coroutine[Any, Any, object]) -> None:
    tasks = [asyncio.create_task(work) for work in works]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
    for task in done:
        task.result()


async def _after(event: asyncio.Event, seconds: float) -> None:
    await event.wait()
    await asyncio.sleep(seconds)


async def _warm_up(engine: Engine, config: DaemonConfig) -> None:
    await asyncio.gather(engine.scheduler(), asyncio.to_thread(reading_of, "準備"))
    if config.audio_stations > engine.workers:
        await _allow_stepping_down(engine, config)


async def _watch_for_a_crowd(engine: Engine, config: DaemonConfig, stations: list[Station]) -> None:
    """A few stations need the lighter recogniser only on a slow machine, so it is fetched then."""
    if 0 < config.audio_stations <= engine.workers:
        while max(station.status().lag for station in stations) < _step_down_wait(config):
            await asyncio.sleep(1)
        await _allow_stepping_down(engine, config)


async def _allow_stepping_down(engine: Engine, config: DaemonConfig) -> None:
    try:
        if lighter := await asyncio.to_thread(engine.lighter_recogniser):
            (await engine.scheduler()).step_down_to(lighter, _step_down_wait(config))
    except RadiosegError as error:
        log.warning("there is no lighter recogniser to step down to", error=str(error))


def _step_down_wait(config: DaemonConfig) -> float:
    return min(_STEP_DOWN_WAIT, config.max_lag / 4)


def _resume(journal: Journal, stations: list[Station], engine: Engine) -> list[Event]:
    events = [
        replace(event, station=name)
        for name in journal.stations()
        for event in recovery.unfinished(journal, name, engine.vocabulary)
    ]
    for station in stations:
        station.last_story = recovery.last_headline(journal, station.name)
        if gap := recovery.downtime(journal, station.name):
            station.time = gap.end
            events.append(replace(gap, station=station.name))
    return events


async def _stop_all(stop: asyncio.Event, stations: list[Station]) -> None:
    await stop.wait()
    log.info("stopping")
    for station in stations:
        station.stop()
