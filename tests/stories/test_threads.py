from datetime import datetime

import pytest

from radioseg_stream.stories.linker import Linker
from radioseg_stream.stories.threads import Threads
from radioseg_stream.times import time_in_name
from tests.support import (
    AFTERSHOCK,
    BANK,
    FIRE,
    QUAKE,
    as_line,
    events_of,
    only,
    radioseg,
    segment,
    units_of,
    write_units,
)

OTHER_FIRE = [
    "けさ、青森市の住宅で火事があり、焼け跡から一人の遺体が見つかりました。",
    "警察によりますと、この家に住む八十代の女性と連絡が取れていないということです。",
    "警察と消防は、遺体の身元の確認を進めるとともに、火が出た原因を調べています。",
]


def aired(engine, threads, day, *stories, spoken=False):
    events = segment(engine, units_of(*stories, spoken=spoken, start=day * 1000))
    return only("story", Linker(threads, lambda _: f"2026-03-{day:02}T07:00:00+09:00").feed(events))


def test_a_story_is_a_first_report_a_repeat_or_an_update(engine):
    threads = Threads(engine.vocabulary)
    quake, bank = aired(engine, threads, 1, QUAKE, BANK)
    (again,) = aired(engine, threads, 2, BANK, spoken=True)
    (update,) = aired(engine, threads, 3, [*QUAKE, AFTERSHOCK])
    assert (quake.relation, quake.thread, bank.thread) == ("first", quake.id, bank.id)
    assert (again.relation, again.thread, again.new) == ("repeat", bank.id, None)
    assert (update.relation, update.thread, update.new) == ("update", quake.id, [AFTERSHOCK])
    assert aired(engine, threads, 20, QUAKE)[0].relation == "first"


def test_a_changed_figure_is_an_update(engine):
    threads = Threads(engine.vocabulary)
    aired(engine, threads, 1, [*QUAKE, AFTERSHOCK])
    worse = AFTERSHOCK.replace("三人", "十二人")
    assert aired(engine, threads, 2, [*QUAKE, worse])[0].new == [worse]


def test_like_events_in_two_towns_are_two(engine):
    threads = Threads(engine.vocabulary)
    aired(engine, threads, 1, FIRE)
    assert aired(engine, threads, 2, OTHER_FIRE)[0].relation == "first"


@pytest.mark.parametrize(
    ("name", "time"),
    [
        ("20260301180000-TBS", "2026-03-01T18:00+09:00"),
        ("news_2026-03-01_07-30", "2026-03-01T07:30+09:00"),
        ("2026年3月1日25時00分", "2026-03-02T01:00+09:00"),
        ("20260301T090000Z", "2026-03-01T09:00Z"),
        ("20260301", None),
        ("0800", None),
        ("20261301_1800", None),
        ("20260301_1800-20260301_1900", None),
    ],
)
def test_air_time_is_never_guessed_from_a_name(name, time):
    assert time_in_name(name) == (time and datetime.fromisoformat(time))


def test_inputs_are_linked_in_order_of_air_time_and_a_rerun_keeps_threads(tmp_path):
    (folder := tmp_path / "in").mkdir()
    write_units(folder / "a_20260301_1900.jsonl", units_of(QUAKE))
    write_units(folder / "b_20260301_0700.jsonl", units_of(BANK, QUAKE))
    replayed = {s["id"]: s for s in only("story", events_of("replay", folder))}
    radioseg("replay", folder, "--out", tmp_path / "out")
    write_units(folder / "c_20260301_2200.jsonl", units_of(QUAKE))
    radioseg("replay", folder, "--out", tmp_path / "out")
    c, a, b = events_of("search", "地震", tmp_path / "out")
    assert [each["relation"] for each in (b, a, c)] == ["first", "repeat", "repeat"]
    assert a["thread"] == c["thread"] == b["id"] == replayed[a["id"]]["thread"]
    assert a["aired"] == "2026-03-01T19:00:00+09:00"


def test_threads_survive_a_restart(daemon):
    told = []
    for _ in range(2):
        running = daemon("-")
        running.write("".join(map(as_line, units_of(QUAKE, BANK))))
        told += running.wait_for("story")[:1]
        running.stop()
    assert (told[1]["relation"], told[1]["thread"]) == ("repeat", told[0]["id"])
    assert datetime.fromisoformat(told[0]["aired"]) <= datetime.fromisoformat(told[0]["wall_time"])
