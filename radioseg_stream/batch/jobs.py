"""One recording of an archive: where its results go, and whether they are there already."""

import hashlib
import itertools
from dataclasses import dataclass
from pathlib import Path

from radioseg_stream.errors import DamagedAudioError, RadiosegError, reason
from radioseg_stream.events import to_json
from radioseg_stream.files import write_text
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.pipeline.replay import Replay
from radioseg_stream.settings import InputOptions, Settings
from radioseg_stream.sources.naming import EVENTS_SUFFIX, name_recordings
from radioseg_stream.sources.recordings import station_name


@dataclass(frozen=True)
class Outcome:
    events: str | None  # JSON Lines; None if the file could not be used
    error: str | None = None


@dataclass(frozen=True)
class Job:
    source: Path
    station: str
    target: Path
    size: int
    fingerprint: str  # of the file and of every setting that shapes its events

    @property
    def _receipt(self) -> Path:
        return self.target.with_name(f".{self.target.name}.source")

    def is_finished(self) -> bool:
        """Results of unknown origin count as finished, since they must not be replaced unasked."""
        if not self.target.exists():
            return False
        return not self._receipt.exists() or self._receipt.read_text() == self.fingerprint

    def is_stale(self) -> bool:
        return self.target.exists() and not self.is_finished()

    def save(self, events: str) -> None:
        write_text(self.target, events, overwrite=True)
        write_text(self._receipt, self.fingerprint, overwrite=True)


def plan(
    inputs: list[Path], out: Path, settings: Settings, options: InputOptions, clips: Path | None
) -> list[Job]:
    shaping = settings.model_dump(exclude={"threads", "device", "model", "words"})
    digest = hashlib.sha256(repr((shaping, options)).encode(errors="replace"))
    for path in filter(None, (settings.model, settings.words)):
        digest.update(path.read_bytes())
    jobs = []
    for source, name in name_recordings(inputs, out, clips).items():
        try:
            size = source.stat().st_size
        except OSError as error:
            raise RadiosegError(f"cannot read {source}: {reason(error)}") from error
        target = out / f"{name}{EVENTS_SUFFIX}"
        jobs.append(
            Job(source, station_name(name), target, size, f"{size}/{digest.hexdigest()[:16]}")
        )
    return jobs


async def process(
    engine: Engine, job: Job, options: InputOptions, running: dict[Job, Replay]
) -> Outcome:
    running[job] = replay = Replay(engine, job.source, options, station=job.station)
    lines: list[str] = []
    try:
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
    return Outcome("".join(lines))
