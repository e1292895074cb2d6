import re
from dataclasses import replace
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from radioseg_stream.japanese.reading import read
from radioseg_stream.japanese.sameness import shared_run, wording_of
from radioseg_stream.threads.linker import Linker
from radioseg_stream.threads.memory import Threads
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


def test_in_writing_a_name_that_sounds_the_same_is_another(engine):
    threads, other = Threads(engine.vocabulary), AFTERSHOCK.replace("仙台市", "川内市")
    aired(engine, threads, 1, [*QUAKE, AFTERSHOCK])
    assert aired(engine, threads, 2, [*QUAKE, other])[0].new == [other]


def test_a_changed_figure_is_an_update(engine):
    threads = Threads(engine.vocabulary)
    aired(engine, threads, 1, [*QUAKE, AFTERSHOCK])
    worse = AFTERSHOCK.replace("三人", "十二人")
    assert aired(engine, threads, 2, [*QUAKE, worse])[0].new == [worse]


FLOOD = (
    "けさ5時ごろ、熊本県で球磨川が氾濫し、人吉市は2万人に避難指示を出しました。"
    "県によりますと、1人が行方不明になり、4人がけがをしています。"
    "九州自動車道は通行できません。"
    "気象台は、あすの朝まで大雨に警戒するよう呼びかけています。"
)


def told(engine, *reports, stations="aaaa"):
    """The last report's story."""
    threads = Threads(engine.vocabulary)
    for report, station in zip(reports, stations, strict=False):
        units = [replace(u, recogniser="any") for u in units_of(re.findall("[^。]+。", report))]
        (story,) = only("story", Linker(threads, station=station).feed(segment(engine, units)))
    return story


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("避難指示", "緊急安全確保"),
        ("2万人", "20万人"),
        ("人吉市", "八代市"),
        ("1人が行方不明になり、4人", "4人が行方不明になり、1人"),
        ("行方不明になり", "死亡し"),
        ("できません", "できます"),
        ("けがをしています", "けがをしているおそれがあります"),
        ("朝まで", "朝から"),
        ("呼びかけています", "呼びかけていました"),
        ("県によりますと、1人が行方不明になり、", "県によりますと、"),
        ("できません。", "できません。逃げて。"),
    ],
)
def test_any_other_fact_is_news(engine, old, new):
    changed = FLOOD.replace(old, new)
    sentences = [each for each in re.findall("[^。]+。", changed) if each not in FLOOD]
    assert told(engine, FLOOD, changed).new == sentences


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("けさ5時ごろ、", "今朝五時頃"),
        ("氾濫", "反乱"),
        ("2万人", "20,000人"),
        ("によりますと", "によると"),
        ("あすの朝", "明日の朝"),
        ("けがをしています", "怪我をしているということです"),
        ("氾濫し、", "氾濫し。"),
        ("できません。", "できません、"),
        ("九州自動車道は通行できません。", ""),
        ("九州", "繰り返します。九州"),
    ],
)
def test_another_spelling_or_ending_is_no_news(engine, old, new):
    assert told(engine, FLOOD, FLOOD.replace(old, new)).relation == "repeat"


@given(st.lists(st.integers(0, 10**7), min_size=4, max_size=4))
def test_figures_are_the_same_only_in_the_same_places(numbers):
    one, other = ([wording_of(read(f"{a}棟と{b}人です"))] for a, b in (numbers[:2], numbers[2:]))
    swapped = [wording_of(read(f"{numbers[1]}棟と{numbers[0]}人です"))]
    assert shared_run(one, one) and bool(shared_run(one, other)) == (numbers[:2] == numbers[2:])
    assert bool(shared_run(one, swapped)) == (numbers[0] == numbers[1])


def test_figures_that_are_sentences_of_their_own_keep_their_places(engine):
    levels = "球磨川の水位です。{}メートルです。川辺川の水位です。{}メートルです。気象台は"
    one, other = (FLOOD.replace("気象台は", levels.format(*n)) for n in ((7, 3), (3, 7)))
    assert told(engine, one, other).new == ["3メートルです。", "7メートルです。"]


def test_what_was_taken_back_is_news_when_it_holds_again(engine):
    reopened = FLOOD.replace("できません", "できます")
    assert told(engine, FLOOD, reopened, FLOOD).new == ["九州自動車道は通行できません。"]
    assert told(engine, FLOOD, reopened, FLOOD, stations="aba").relation == "repeat"


@pytest.mark.parametrize("archive", [False, True])
def test_a_recording_with_no_air_time_never_leads_dated_ones(tmp_path, archive):
    (folder := tmp_path / "in").mkdir()
    write_units(folder / "a.jsonl", units_of(QUAKE))
    if archive:
        radioseg("replay", folder, "--out", tmp_path / "out")
    write_units(folder / "b_20260301_1900.jsonl", units_of(QUAKE))
    write_units(folder / "c_20260301_0700.jsonl", units_of(QUAKE))
    if archive:
        radioseg("replay", folder, "--out", tmp_path / "out")
    found = (
        events_of("search", "地震", tmp_path / "out") if archive else events_of("replay", folder)
    )
    stories = {story["station"][0]: story for story in only("story", found)}
    assert stories["b"]["thread"] == stories["c"]["thread"] == stories["c"]["id"]


def test_like_events_in_two_towns_are_two(engine):
    threads = Threads(engine.vocabulary)
    aired(engine, threads, 1, FIRE)
    assert aired(engine, threads, 2, OTHER_FIRE)[0].relation == "first"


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
