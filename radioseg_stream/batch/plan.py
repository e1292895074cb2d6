"""Where each recording's results go, and whether they are there already."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from radioseg_stream.batch.jobs import Job
from radioseg_stream.errors import RadiosegError
from radioseg_stream.formats.saved_events import EVENTS_SUFFIX
from radioseg_stream.formats.word_lists import read_words
from radioseg_stream.plumbing.files import fitted, refuse_input
from radioseg_stream.settings import DOWNLOADED, InputOptions, Settings
from radioseg_stream.sources.naming import name_recordings
from radioseg_stream.sources.recordings import (
    AUDIO_SUFFIXES,
    TEXT_SUFFIXES,
    content_digest,
)
from radioseg_stream.store.receipts import Receipt, is_cut_short

_NO_EFFECT = {"threads", "device"}
_AUDIO_ONLY, _TEXT_ONLY = {*DOWNLOADED, "vad", "remember", "channel"}, {"encoding"}


def plan(
    inputs: list[Path], out: Path, settings: Settings, options: InputOptions, *outputs: Path | None
) -> list[Job]:
    shaping, jobs = _shaping(settings, options), []
    for source, name in name_recordings(inputs, out, *outputs).items():
        suffix = "" if options.format or options.rate else source.suffix.lower()
        idle = (
            _TEXT_ONLY
            if suffix in AUDIO_SUFFIXES
            else _AUDIO_ONLY
            if suffix in TEXT_SUFFIXES
            else set()
        )
        used = _hash(repr(sorted(item for item in shaping.items() if item[0] not in idle)).encode())
        jobs.append(_job(source, name, out, used))
        refuse_input(jobs[-1].target, [source])
    return jobs


def _job(source: Path, name: Path, out: Path, settings: str) -> Job:
    target = out / name.with_name(fitted(name.name, EVENTS_SUFFIX))
    old, size = Receipt.of(target), 0
    receipt = Receipt(str(source.resolve()), "", "", settings)
    with suppress(OSError), source.open("rb") as file:  # otherwise the job fails, and says why
        status = source.stat()
        size, stamp = status.st_size, f"{status.st_size}/{status.st_mtime_ns}/{status.st_ctime_ns}"
        unchanged = old and (old.source, old.stamp) == (receipt.source, stamp)
        receipt = replace(
            receipt, stamp=stamp, digest=old.digest if old and unchanged else content_digest(file)
        )
    if target.exists() and old and old.source != receipt.source and old.digest != receipt.digest:
        other = Path(f"{name}~{_hash(receipt.source.encode(errors='replace'))[:8]}")
        return _job(source, other, out, settings)
    job = Job(source, name, target, size, receipt, "new")
    if not target.exists():
        return job
    if old is None:  # results of unknown origin must not be replaced unasked
        return replace(job, state="done")
    if (old.digest, old.settings) != (receipt.digest, settings) or is_cut_short(target):
        return replace(job, state="stale")
    receipt = replace(receipt, error=old.error, events=old.events)
    if receipt != old:
        with suppress(RadiosegError):  # a folder that is read-only can still be asked
            receipt.save(target)
    return replace(job, state="done", receipt=receipt)


def _shaping(settings: Settings, options: InputOptions) -> dict[str, object]:
    """Defaults are left out, so that a release with other defaults makes nothing stale."""
    values = settings.model_dump(exclude=_NO_EFFECT, exclude_defaults=True)
    if settings.watch:
        values["watch"] = sorted(set(settings.watch))
    if settings.model:
        values["model"] = _hash(settings.model.read_bytes())
    if settings.words:
        values["words"] = read_words(settings.words)
    for key, folder in settings.folders().items():
        files = sorted(folder.glob("model*"))
        values[key] = [(file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return values | options.model_dump(exclude_defaults=True)


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
