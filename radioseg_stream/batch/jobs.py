"""One recording of an archive, and its way through the pipeline."""

import asyncio
import itertools
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from radioseg_stream.errors import DamagedAudioError, RadiosegError
from radioseg_stream.events import to_json
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.pipeline.replay import Replay
from radioseg_stream.plumbing.files import write_text
from radioseg_stream.settings import InputOptions
from radioseg_stream.store.receipts import Receipt


@dataclass(frozen=True)
class Outcome:
    events: str | None  # JSON Lines; None if the file could not be used
    error: str | None = None


@dataclass(frozen=True)
class Job:
    source: Path
    name: Path
    target: Path
    size: int
    receipt: Receipt
    # Stale results came from other settings, or from what the file held before, or are cut short.
    state: Literal["new", "stale", "done"]

    def save(self, events: str, error: str | None) -> None:
        # Until the events are in place, the receipt matches no settings.
        replace(self.receipt, settings="").save(self.target)
        write_text(self.target, events, overwrite=True)
        replace(self.receipt, error=error, events=events.count("\n")).save(self.target)


class Turns:
    """So many files are read at once, and so many are made into events, each in order."""

    def __init__(self, count: int = 1) -> None:
        self.reading, self.telling = asyncio.Semaphore(count), asyncio.Semaphore(count)


async def process(
    engine: Engine,
    job: Job,
    options: InputOptions,
    running: dict[Job, Replay],
    turns: Turns | None = None,
) -> Outcome:
    turns = turns or Turns()
    await turns.reading.acquire()
    running[job] = replay = Replay(engine, job.source, options, name=job.name)
    replay.stream.start().add_done_callback(lambda _: turns.reading.release())
    lines: list[str] = []
    try:
        async with turns.telling:
            async for events in replay.batches(itertools.count(1)):
                lines += [to_json(event) + "\n" for event in events]
    except DamagedAudioError as error:
        return Outcome("".join(lines), str(error))
    except RadiosegError as error:
        return Outcome(None, str(error))
    except Exception as error:  # one strange file must not end a run of days
        return Outcome(None, f"{job.source} failed with {error!r}")
    finally:
        del running[job]
        await replay.stream.close()
    return Outcome("".join(lines))
