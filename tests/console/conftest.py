import shutil
from contextlib import closing
from dataclasses import replace
from datetime import datetime

import pytest

from radioseg_stream import Engine, Settings
from radioseg_stream.plumbing.times import later
from radioseg_stream.store.journal import Journal
from radioseg_stream.store.recorder import Recorder, Track
from radioseg_stream.threads.linker import Linker
from radioseg_stream.threads.memory import Threads
from radioseg_stream.units import Loss
from tests.store.test_whole_airtime import ADVERT, TALK
from tests.support import BANK, FIRE, QUAKE, STORIES, beeping, units_of, wait_for

ZERO = datetime.fromisoformat("2026-03-01T13:59:45+09:00")


def aired(time):
    return later(ZERO, time // 1)


@pytest.fixture(scope="session")
def kept_afternoon(tmp_path_factory):
    """A daemon's folder. Tokyo has audio, a gap, and a story on air; Osaka has many repeats."""
    folder, engine = tmp_path_factory.mktemp("afternoon"), Engine(Settings(watch=["北斗フーズ"]))
    tokyo = [*units_of(QUAKE, TALK), Loss(70, 130, "the source stalled")]
    tokyo += units_of(ADVERT, start=130) + units_of(BANK, FIRE, start=160)
    osaka = [u for n in range(60) for u in units_of(TALK[:1], STORIES[n % 6], start=100 * n)]
    threads = Threads(engine.vocabulary)
    with closing(Journal(folder / "j")) as journal:
        for name, items in (("tokyo", tokyo), ("osaka", osaka)):
            events = engine.segmenter(name, name, Linker(threads, aired, name)).feed_all(items)
            journal.append([replace(event, station=name) for event in events])
    with closing(Recorder(folder / "j.clips", 1e9, journal.stream)) as recorder:
        track = Track(recorder, "tokyo", aired)
        track.add(0, beeping(70, 30))
        track.add(130, beeping(100))
        track.flush()
        wait_for(recorder._queue.empty)
    return folder


@pytest.fixture
def afternoon(kept_afternoon, tmp_path):
    return shutil.copytree(kept_afternoon, tmp_path / "afternoon") / "j"
