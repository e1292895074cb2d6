"""Runs the daemon."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Mapping
from contextlib import AsyncExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from radioseg_stream.daemon import recovery
from radioseg_stream.daemon.config import DaemonConfig
from radioseg_stream.daemon.digests import Digests
from radioseg_stream.daemon.followers import Handler
from radioseg_stream.daemon.indexing import kept_indexed
from radioseg_stream.daemon.outbox import HEARTBEAT, Outbox
from radioseg_stream.daemon.post import Post
from radioseg_stream.daemon.rulebook import Origin, Rulebook
from radioseg_stream.daemon.station import Station
from radioseg_stream.daemon.watchman import Watchman
from radioseg_stream.errors import RadiosegError
from radioseg_stream.events import Event
from radioseg_stream.japanese.reading import reading_of
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.plumbing.background import in_background
from radioseg_stream.plumbing.logs import log
from radioseg_stream.sources.live.cards import portaudio
from radioseg_stream.store import migrations
from radioseg_stream.store.archive import Archive
from radioseg_stream.store.journal import Journal
from radioseg_stream.store.pulse import write_pulse
from radioseg_stream.store.recorder import Recorder
from radioseg_stream.threads.memory import Threads
from radioseg_stream.topics.vocabulary import Vocabulary, load_vocabulary
from radioseg_stream.transport.security import Server

_MEMORY_RETENTION = 3600.0  # seconds of history without a journal
_STEP_DOWN_WAIT = 8.0  # seconds that speech waits for the best recogniser before a lighter one
_LAST_WORDS = 2.0  # seconds that followers get to catch up once the daemon is told to stop
_LAST_ANSWER = 7.0  # seconds more, for a message that is on its way by then
_FETCH_AGAIN = 600.0  # seconds


async def monitor(
    config: DaemonConfig,
    engine: Engine,
    stop: asyncio.Event,
    followers: Mapping[str, Handler] | None = None,
    origin: Origin | None = None,
) -> None:
    """Until `stop` is set, or every station's input has ended."""
    if any(station.kind == "card" for station in config.stations.values()):
        portaudio()
    rulebook, threads = Rulebook(config, origin, engine), Threads(engine.vocabulary)
    async with AsyncExitStack() as stack:
        server = stack.enter_context(Server(config))
        folder = config.clips_folder
        journal = stack.enter_context(
            closing(Journal(config.journal or None, folder, config.words))
        )
        recorder = None
        if folder:
            recorder = Recorder(folder, config.clips_budget_mb * 1e6, journal.stream)
            stack.callback(recorder.close)
        stations = [
            Station(name, config, engine, server, recorder, threads) for name in config.stations
        ]
        post = Post(engine.vocabulary, journal.messages, config)
        built_in = engine.vocabulary
        if config.journal and (config.model or config.words):
            built_in = await asyncio.to_thread(load_vocabulary, None, None)

        def archive() -> Archive:
            loaded = (built_in, engine.vocabulary)
            return Archive(config.journal or "", tell=lambda note: None, _loaded=loaded)

        digests = Digests(post, archive, journal.messages)
        outbox = Outbox(
            server,
            config.publish,
            journal,
            post,
            lambda: {s.name: s.status() for s in stations},
            engine.vocabulary.topics,
            lambda: rulebook.faults() | digests.faults() | (recorder.faults() if recorder else {}),
        )
        stack.enter_context(closing(outbox))
        stack.enter_context(closing(engine))
        if config.journal and (positions := migrations.positions_file(config.journal)).is_file():
            recovery.post_undelivered(positions, journal, config, post)
            await outbox.send([])
            positions.unlink()
        post.start(lambda: outbox.send([]))
        stack.push_async_callback(post.close, _LAST_ANSWER)
        if config.journal:
            _open_to_readers(config.journal, config, built_in, archive, outbox, stack)
            await asyncio.to_thread(recovery.recall_threads, config.journal, threads)
        for name, handle in (followers or {}).items():
            outbox.follow(name, handle)
        if config.metrics:
            from radioseg_stream.daemon.metrics import serve_metrics

            metrics = serve_metrics(config.metrics, lambda: outbox.last_beat)
            outbox.follow("counting", stack.enter_context(metrics))
        if config.audio_stations:  # now, or the stations would start with a backlog
            await _either(_warm_up(engine), stop.wait())
            if stop.is_set():
                return
        await outbox.send(await outbox.on_disk(lambda: _resume(journal, stations, engine, threads)))
        log.info(
            "publishing", endpoint=config.publish, journal=str(config.journal), seq=journal.last_seq
        )

        async def unfinished(name: str) -> list[Event]:
            return await outbox.on_disk(lambda: recovery.unfinished(journal, name, engine, threads))

        def enact(edited: DaemonConfig) -> None:
            journal.words = edited.words
            post.enact(edited)

        own = {name: config.dead_air_of(name) for name in config.stations}
        watchman = Watchman(outbox, post, config.dead_air, own)
        retention = config.retention_days * 86400 if config.journal else _MEMORY_RETENTION
        async with asyncio.TaskGroup() as group:
            chores = (
                outbox.beat(),
                outbox.check(),
                outbox.serve_history(),
                outbox.tidy(retention),
                rulebook.keep_current(enact),
                watchman.run(stop),
                digests.run(lambda: outbox.send([])),
                _keep_pulse(config, outbox),
                _stop_all(stop, stations),
                _watch_for_a_crowd(engine, config, stations),
            )
            tasks = [group.create_task(chore) for chore in chores]
            await asyncio.gather(*(station.run(outbox.send, unfinished) for station in stations))
            if not stop.is_set():
                await watchman.look()
            await _either(_all(outbox.followed(), post.drained()), _after(stop, _LAST_WORDS))
            for task in tasks:
                task.cancel()
    for station in stations:
        if station.failure is not None:
            raise station.failure


def _open_to_readers(
    journal: Path,
    config: DaemonConfig,
    built_in: Vocabulary,
    archive: Callable[[], Archive],
    outbox: Outbox,
    stack: AsyncExitStack,
) -> None:
    """Keep the search index current, and serve the console if it is wanted."""
    news = threading.Event()
    outbox.follow("indexing", lambda event: news.set() if event.type != "unit" else None)
    stack.enter_context(kept_indexed(journal, built_in, news))
    if config.console:
        from radioseg_stream.console.server import serving

        stack.enter_context(serving(archive(), config.console, lambda: outbox.last_beat))
        log.info("serving the console", address=config.console_link)


async def _keep_pulse(config: DaemonConfig, outbox: Outbox) -> None:
    while config.journal:
        await asyncio.to_thread(write_pulse, config.journal, outbox.heartbeat())
        await asyncio.sleep(HEARTBEAT)


async def _all(*works: Coroutine[Any, Any, object]) -> None:
    await asyncio.gather(*works)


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


async def _warm_up(engine: Engine) -> None:
    await asyncio.gather(engine.scheduler(), asyncio.to_thread(reading_of, "準備"))


async def _watch_for_a_crowd(engine: Engine, config: DaemonConfig, stations: list[Station]) -> None:
    """The stations listen while the lighter recogniser is fetched. A few seldom need it at all."""
    wait = _step_down_wait(config)
    while config.audio_stations:
        if config.audio_stations <= engine.workers and all(s.status().lag < wait for s in stations):
            await asyncio.sleep(1)
            continue
        try:
            if lighter := await in_background(engine.lighter_recogniser):
                (await engine.scheduler()).step_down_to(lighter, wait)
            return
        except RadiosegError as error:
            log.warning("there is no lighter recogniser to step down to", error=str(error))
            await asyncio.sleep(_FETCH_AGAIN)


def _step_down_wait(config: DaemonConfig) -> float:
    return min(_STEP_DOWN_WAIT, config.max_lag / 4)


def _resume(
    journal: Journal, stations: list[Station], engine: Engine, threads: Threads
) -> list[Event]:
    own = {station.name: station.own for station in stations}
    events = [
        own[name](event) if name in own else replace(event, station=name)
        for name in journal.stations()
        for event in recovery.unfinished(journal, name, engine, threads)
    ]
    for station in stations:
        station.last_story = recovery.last_headline(journal, station.name)
        station.last_heard = recovery.last_heard(journal, station.name)
        if gap := recovery.downtime(journal, station.name, station.time):
            station.time = gap.end
            events.append(station.own(gap))
    return events


async def _stop_all(stop: asyncio.Event, stations: list[Station]) -> None:
    await stop.wait()
    log.info("stopping")
    for station in stations:
        station.stop()
