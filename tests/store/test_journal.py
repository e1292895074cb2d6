import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from radioseg_stream import GapEvent, RadiosegError, to_json
from radioseg_stream.daemon.followers import Follower
from radioseg_stream.daemon.recovery import unfinished
from radioseg_stream.store.journal import Journal
from radioseg_stream.threads.memory import Threads
from tests.support import QUAKE, segment, units_of, wait_for


def gaps(count, reason="test"):
    return [GapEvent(station="a", start=0, end=1, reason=reason)] * count


def numbers(journal):
    return [seq for seq, _ in journal.after(0, 1000)]


def test_numbers_carry_on_even_when_everything_has_expired(tmp_path):
    with closing(Journal(tmp_path / "j")) as journal:
        journal.append(gaps(3))
        journal.expire(60)
        assert numbers(journal) == [1, 2, 3]
        journal.expire(0)
    with closing(Journal(tmp_path / "j")) as journal:
        journal.append(gaps(1))
        assert numbers(journal) == [4]


def test_one_journal_has_one_daemon(tmp_path):
    (tmp_path / "alias").symlink_to(tmp_path / "j")
    with closing(Journal(tmp_path / "j")), pytest.raises(RadiosegError, match="another daemon"):
        Journal(tmp_path / "alias")


def test_a_full_disk_loses_nothing_and_never_repeats_a_number(tmp_path):
    (tmp_path / "live").mkdir()
    with closing(Journal(tmp_path / "live" / "j")) as journal:
        journal._file.db.execute(
            "PRAGMA max_page_count = 1"
        )  # SQLite now answers as on a full disk
        assert [event.seq for event in journal.append(gaps(3, "x" * 9999))] == [1, 2, 3]
        assert "full" in journal.error and numbers(journal) == [1, 2, 3]
        shutil.copytree(tmp_path / "live", tmp_path / "crashed")
        journal._file.db.execute("PRAGMA max_page_count = 99999")
        journal.append(gaps(1))
        assert journal.error is None
    with closing(Journal(tmp_path / "live" / "j")) as journal:
        assert numbers(journal) == [1, 2, 3, 4]
    with closing(Journal(tmp_path / "crashed" / "j")) as journal:
        assert journal.append(gaps(1))[0].seq == 4


def test_other_files_are_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other")) as db:
        db.execute("CREATE TABLE accounts (name)")
    (tmp_path / "text").write_text("not a database, but long enough to be looked at" * 9)
    for name, cause in (("other", "not a radioseg journal"), ("text", "not a database")):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(RadiosegError, match=cause):
            Journal(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


class Clocks:
    """Stands in for the time module. Only `wall` can be set."""

    def __init__(self, monkeypatch):
        self.wall, self.running = 1.8e9, 0.0
        monkeypatch.setattr(time, "time", lambda: self.wall)
        monkeypatch.setattr(time, "monotonic", lambda: self.running)

    def run(self, seconds):
        self.wall += seconds
        self.running += seconds


@given(st.lists(st.tuples(st.sampled_from([0, 0, 3e7, -1.8e9, 1.8e9]), st.booleans()), max_size=8))
@settings(max_examples=15)
def test_no_step_of_the_clock_changes_what_is_kept(tmp_path_factory, steps):
    path = tmp_path_factory.mktemp("journal") / "j"
    with pytest.MonkeyPatch.context() as monkeypatch:
        clocks, journal = Clocks(monkeypatch), Journal(path)
        for count, (step, restart) in enumerate(steps, 1):
            clocks.wall = max(0, clocks.wall + step)
            if restart:
                journal.close()
                journal = Journal(path)
            journal.append(gaps(1))
            journal.expire(350)
            clocks.run(100)
            journal.expire(350)
            assert numbers(journal) == list(range(max(1, count - 2), count + 1))
        journal.close()


def test_events_from_before_uptime_was_counted_expire_by_their_own_dates(tmp_path, monkeypatch):
    clocks = Clocks(monkeypatch)
    with closing(Journal(tmp_path / "j")) as journal:
        for _ in range(10):
            journal.append(gaps(1))
            clocks.run(100)
        journal._file.db.execute("DROP TABLE uptime")
    clocks.wall += 3e7
    with closing(Journal(tmp_path / "j")) as journal:
        journal.expire(350)
        assert numbers(journal) == [7, 8, 9, 10]


def test_a_journal_whose_folder_is_deleted_is_made_again(tmp_path):
    with closing(Journal(tmp_path / "state" / "j")) as journal:
        journal.append(gaps(2))
        shutil.rmtree(tmp_path / "state")
        (tmp_path / "state").write_text("in the way")
        journal.append(gaps(1))
        assert journal.error
        (tmp_path / "state").unlink()
        journal.append(gaps(1))
        assert journal.error is None
        with pytest.raises(RadiosegError, match="another daemon"):
            Journal(tmp_path / "state" / "j")
    with closing(Journal(tmp_path / "state" / "j")) as again:
        assert numbers(again) == [1, 2, 3, 4] and again.stream == journal.stream


def test_on_a_full_disk_a_stop_loses_nothing_and_a_crash_closes_no_story_twice(engine, tmp_path):
    events = segment(engine, units_of(QUAKE))
    (tmp_path / "live").mkdir()
    with closing(Journal(tmp_path / "live" / "j")) as journal:
        journal.append(events[:-1])
        journal._file.db.execute("PRAGMA max_page_count = 1")
        journal.append([events[-1], *gaps(1, "x" * 9999)])
        shutil.copytree(tmp_path / "live", tmp_path / "crashed")
    for folder, kept in (("live", 6), ("crashed", 4)):
        with closing(Journal(tmp_path / folder / "j")) as journal:
            assert (len(numbers(journal)), journal.last_seq) == (kept, 6)
            assert unfinished(journal, "", engine, Threads(engine.vocabulary)) == []


@pytest.mark.parametrize("page", [*range(12), -2, -1])
def test_any_zeroed_page_costs_only_its_own_events(engine, tmp_path, page):
    with closing(Journal(tmp_path / "j")) as journal:
        journal.append(gaps(300, "x" * 200))
        roots = dict(journal._file.db.execute("SELECT name, rootpage - 1 FROM sqlite_master"))
    with (tmp_path / "j").open("r+b") as file:
        file.seek(page * 4096, 2 * (page < 0))
        file.write(bytes(4096))
    with closing(Journal(tmp_path / "j")) as journal:
        assert unfinished(journal, "a", engine, Threads(engine.vocabulary)) == []
        journal.expire(60)
        (added,) = journal.append(gaps(1))
        kept = numbers(journal)
        assert journal.error is None and kept[-1] == added.seq and kept == sorted(set(kept))
        assert len(kept) > 285 or page in (0, roots["events"])
        assert added.seq == 301 or page == 0
    assert len(kept) == 301 or list(tmp_path.glob("j.damaged-*")) or kept[-2] == 300


def test_a_last_row_that_is_damaged_is_passed_over(engine, tmp_path):
    with closing(Journal(tmp_path / "j")) as journal:
        journal.append(segment(engine, units_of(QUAKE))[:-1])
        with journal._file.db as db:
            db.execute("UPDATE events SET json = CAST(x'7b22ff00' AS TEXT) WHERE seq = 4")
    with closing(Journal(tmp_path / "j")) as journal:
        assert numbers(journal) == [1, 2, 3]
        assert unfinished(journal, "", engine, Threads(engine.vocabulary))[0].text == "".join(
            QUAKE[:2]
        )


@pytest.mark.parametrize("crashed", [False, True])
def test_a_journal_in_a_folder_that_is_read_only(crashed, engine):
    with tempfile.TemporaryDirectory() as name:
        live, copy = Path(name, "live"), Path(name, "copy")
        with closing(Journal(live / "j")) as journal:
            journal.append(segment(engine, units_of(QUAKE)))
            shutil.copytree(live, copy, ignore=shutil.ignore_patterns("*-shm"))
        folder = copy if crashed else live
        for path in (*folder.iterdir(), folder, Path(name)):
            path.chmod(0o555)
        script = (
            "import os, pathlib; from radioseg_stream.store.event_table import EventTable\n"
            "import radioseg_stream.events; radioseg_stream.events.schema()\n"  # loads its parser
            "os.getuid() or os.setuid(65534)\n"
            f"t = EventTable.of_journal(pathlib.Path({str(folder / 'j')!r}))\n"
            "print([row for row, _ in t.in_order('', 0, ['story'])])"
        )
        assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"[5]"


def test_a_journal_that_has_lain_unused_keeps_its_events(tmp_path, monkeypatch):
    clocks = Clocks(monkeypatch)
    with closing(Journal(tmp_path / "j")) as journal:  # it counts no uptime, as in release 0.1
        journal.append(gaps(3))
    clocks.wall += 365 * 86400
    with closing(Journal(tmp_path / "j")) as journal:
        journal.append(gaps(1))
        journal.expire(90 * 86400)
        assert numbers(journal) == [1, 2, 3, 4]


def test_a_follower_outlives_an_error_in_reading():
    failing, seen = [True], []

    def read(after):
        if failing:
            raise sqlite3.OperationalError("disk I/O error")
        return [(1, to_json(gaps(1)[0]))]

    with closing(Follower("printing", seen.append, read, 0)) as follower:
        follower.wake(1)
        assert "disk I/O error" in wait_for(lambda: follower.fault)
        failing.clear()
        wait_for(lambda: seen and not follower.fault)
