import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from radioseg_stream import GapEvent, RadiosegError
from radioseg_stream.store.journal import Journal


def gaps(count, reason="test"):
    return [GapEvent(station="a", start=0, end=1, reason=reason)] * count


def numbers(journal):
    return [seq for seq, _ in journal.after(0, 1000)]


def test_numbers_carry_on_even_when_everything_has_expired(tmp_path):
    with closing(Journal(tmp_path / "j")) as journal:
        journal.append(gaps(3))
        journal.expire(time.time() - 60)
        assert numbers(journal) == [1, 2, 3]
        journal.expire(time.time() + 1)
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
        journal._db.execute("PRAGMA max_page_count = 1")  # SQLite now answers as on a full disk
        assert [event.seq for event in journal.append(gaps(3, "x" * 9999))] == [1, 2, 3]
        assert "full" in journal.error and numbers(journal) == [1, 2, 3]
        shutil.copytree(tmp_path / "live", tmp_path / "crashed")
        journal._db.execute("PRAGMA max_page_count = 99999")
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
