"""Copies a journal and its audio, while its daemon runs or not."""

import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from radioseg_stream.errors import RadiosegError
from radioseg_stream.plumbing.files import atomic_path
from radioseg_stream.store import beside, migrations, private, tables
from radioseg_stream.store.event_table import EventTable
from radioseg_stream.store.tape import parts_in

# A restored journal goes on from beyond any number that the original can have given out since.
_LEAP = 100_000_000


def back_up(journal: Path, folder: Path) -> int:
    """An earlier backup there is brought up to date. Returns the number of audio files copied."""
    if not tables.is_journal(journal):
        raise RadiosegError(f"there is no journal at {journal}")
    target = folder / journal.name
    with closing(EventTable.of_journal(journal)) as table:
        _refuse_other(target, table)
        folders, stream = beside.audio(journal, table.places("audio")), table.origin
    private.make_folder(folder)
    try:
        with atomic_path(target, overwrite=True) as scratch:
            private.make_file(scratch)
            with closing(tables.open_for_reading(journal)) as db:
                db.execute("VACUUM INTO ?", (str(scratch),))
            with closing(tables.connect(scratch)) as copy, copy:
                copy.execute("UPDATE journal SET last_seq = last_seq + ?", (_LEAP,))
                tables.note_places(copy, "audio", [])
    except sqlite3.Error as error:
        raise RadiosegError(f"cannot copy {journal} to {folder}: {error}") from error
    return sum(_copy_audio(f, beside.clips(target), stream) for f in folders if f.is_dir())


def _refuse_other(target: Path, original: EventTable) -> None:
    if not target.exists():
        return
    if tables.is_journal(target) and not Path(f"{target}.seq").exists():
        with closing(EventTable.of_journal(target)) as old:
            last = old.span()[1]
            is_earlier = last < original.span()[0] or old.sent(last) == original.sent(last)
            if old.origin == original.origin and is_earlier:
                return
    raise RadiosegError(
        f"{target} is in use, or has what this journal lacks; choose another folder"
    )


def _copy_audio(folder: Path, target: Path, stream: str) -> int:
    parts = [own / p[0] for own in folder.iterdir() for p in parts_in(own) if p[2] == stream[:8]]
    count = 0
    for path in (*migrations.clips_in(folder), *parts):
        copy = target / path.relative_to(folder)
        with suppress(FileNotFoundError), path.open("rb") as audio:  # unless it has just expired
            if not copy.exists() or copy.stat().st_size < path.stat().st_size:
                private.make_folder(target)
                private.make_folder(copy.parent)
                with atomic_path(copy, overwrite=True) as scratch:
                    private.make_file(scratch)
                    with scratch.open("wb") as written:
                        shutil.copyfileobj(audio, written)
                count += 1
    return count
