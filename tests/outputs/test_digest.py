import csv
import json
import os
import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from radioseg_stream.store.journal import Journal
from radioseg_stream.stories.headline import headline_of
from radioseg_stream.stories.leads import Opening
from tests.store.test_whole_airtime import TALK
from tests.support import (
    AFTERSHOCK,
    BANK,
    QUAKE,
    only,
    radioseg,
    refusal,
    segment,
    units_of,
    write_units,
)

IN_JAPAN = os.environ | {"TZ": "JST-9"}
ROSE = [
    "東京株式市場で、日経平均株価は、輸出関連の銘柄が買われて大きく値上がりしました。",
    "市場関係者は、円安が支えになったと話しています。",
]
FELL = [
    ROSE[0].replace("買われて", "売られて").replace("値上がり", "値下がり"),
    ROSE[1].replace("円安が支え", "円高が重荷"),
]


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("week") / "in").mkdir()
    shows = {
        "TBS_20260404_0700": (ROSE, QUAKE, TALK),
        "TBS_20260405_0700": (FELL, [*QUAKE, AFTERSHOCK]),
        "QRR_20260407_0100": (TALK, BANK),
    }
    for name, pieces in shows.items():
        write_units(folder / f"{name}.jsonl", units_of(*pieces, pause=2))
    radioseg("replay", folder, "--out", folder.parent / "out")
    return folder.parent / "out"


def digest(*arguments):
    return radioseg("digest", *arguments, env=IN_JAPAN).stdout


def test_a_thread_is_headed_by_its_news_of_the_period(week):
    for day, word in ((4, "値上がり"), (5, "値下がり")):
        period = ("--from", f"2026-04-0{day}", "--to", f"2026-04-0{day + 1}")
        (shares,) = json.loads(digest(week, *period, "--query", "株価", "--json"))["threads"]
        assert word in shares["headline"] and shares["first_aired"].startswith("2026-04-04")
    assert [(change["text"], change["more"]) for change in shares["changes"]] == [(FELL[0], 1)]
    shown = digest(week, *period, "--language", "ja")
    assert "2026-04-05 00:00:00〜2026-04-06" in shown and "ほかに1件" in shown
    assert "(経済)" in shown and not re.search("ECO|[a-z]{3}", shown)


def test_mentions_are_counted_by_day_and_week_with_the_days_that_had_none(week, tmp_path):
    asked = (week, "--query", "北斗フーズ", "--query", "地震")
    digest(*asked, "--by", "day", "--csv", tmp_path / "t.csv")
    _, *rows = csv.reader((tmp_path / "t.csv").open(encoding="utf-8-sig"))
    assert [row for row in rows if row[1] == "北斗フーズ"] == [
        ["2026-04-04", "北斗フーズ", "TBS", "talk", "2"],
        ["2026-04-05", "北斗フーズ", "", "", "0"],
        ["2026-04-06", "北斗フーズ", "", "", "0"],
        ["2026-04-07", "北斗フーズ", "QRR", "talk", "2"],
    ]
    weekly = json.loads(digest(*asked, "--by", "week", "--json"))
    assert weekly["periods"] == ["2026-03-30", "2026-04-06"]
    assert [m["count"] for m in weekly["mentions"] if m["query"] == "地震"] == [7]
    assert "needs a --query" in refusal("digest", week, "--by", "day")


def test_the_page_has_its_period_its_chart_and_its_links(visit, week, tmp_path):
    options = ("--query", "地震", "--by", "day", "--console-url", "https://desk.example/radio")
    digest(week, *options, "--html", tmp_path / "d.html", "--language", "ja")
    page = visit(tmp_path / "d.html", 375)
    assert page.title().startswith("まとめ: 2026-04-04 07:00")
    expect(page.locator(".count")).to_have_text([re.compile(f"{n}$") for n in (3, 4, 0, 0)])
    assert (
        page.locator("h3 a").get_attribute("href").startswith("https://desk.example/radio/#/story/")
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_only_words_that_were_said_speak_for_a_topic(engine):
    said = ["高速道路で車70台が絡む事故があり、通行止めが続いていて、警察が原因を調べています。"]
    (unit,) = only("unit", segment(engine, units_of(said)))
    assert "警察" in unit.words and all(word in unit.text for word in unit.words)


def test_the_story_on_air_is_in_the_digest(engine, tmp_path):
    with closing(Journal(tmp_path / "j")) as journal:
        journal.append(engine.segmenter().feed_all(units_of(QUAKE)))
    assert f"1. {headline_of([Opening(QUAKE[0])], QUAKE[1:])}" in digest(
        tmp_path / "j", "--query", "津波"
    )


def test_a_count_in_digits_is_not_cited_in_kanji(engine):
    text, vocabulary = "火事の焼け跡から2人の遺体が見つかりました。", engine.vocabulary
    cited = vocabulary.telling(text, vocabulary.reader.read(text), "ACC")
    assert "遺体" in cited and all(word in text for word in cited)


def threads_of(folder, shows):
    (folder / "in").mkdir()
    for name, story in shows.items():
        write_units(folder / "in" / f"{name}.jsonl", units_of(story))
    radioseg("replay", folder / "in", "--out", folder / "out")
    return json.loads(digest(folder / "out", "--json"))["threads"]


def blast(dead):
    return [
        f"けさ、港南市の化学工場で爆発があり、これまでに{dead}人の死亡が確認されました。",
        "消防によりますと、工場では当時、タンクの点検作業が行われていたということです。",
    ]


def test_an_old_figure_on_another_station_does_not_head_the_thread(tmp_path):
    shows = {"TBS_20260404_0700": 3, "TBS_20260404_0800": 9, "QRR_20260404_0900": 3, "tape": 3}
    (thread,) = threads_of(tmp_path, {name: blast(dead) for name, dead in shows.items()})
    assert "9人" in thread["headline"] and thread["first_station"] == "TBS"


def test_all_that_was_added_to_an_old_lead_is_shown(tmp_path):
    added = [
        "警察は、周辺の道路を通行止めにしました。",
        "さらに、工場の敷地で2度目の爆発がありました。",
    ]
    shows = {"TBS_20260404_0700": blast(3), "TBS_20260404_0800": blast(3) + added}
    (thread,) = threads_of(tmp_path, shows)
    assert [(each["text"], each["more"]) for each in thread["changes"]] == [("".join(added), 0)]


def test_two_outputs_cannot_share_a_file(week, tmp_path):
    same = tmp_path / "same"
    assert "of their own" in refusal("digest", week, "--html", same, "--csv", same, "--overwrite")


def test_a_topic_can_be_asked_for_as_it_is_shown(week):
    assert digest(week, "--topic", "経済") == digest(week, "--topic", "economy")
    assert digest(week, "--topic", "経済") == digest(week, "--topic", "ECO") != digest(week)


def test_a_development_behind_an_old_lead_is_in_the_heading(tmp_path):
    added = ["火は先ほど鎮火しました。", "現場は港南駅の近くです。"]
    shows = {"TBS_20260404_0700": blast(3), "TBS_20260404_0800": blast(3) + added}
    (thread,) = threads_of(tmp_path, shows)
    assert re.fullmatch(".*3人.* → .*鎮火", thread["headline"])


def test_a_development_behind_a_revised_lead_is_shown(tmp_path):
    added = ["新たに、住宅8棟が焼けたことが確認されました。"]
    shows = {"TBS_20260404_0700": blast(3), "TBS_20260404_0800": blast(4) + added}
    (thread,) = threads_of(tmp_path, shows)
    assert [each["text"] for each in thread["changes"]] == [blast(4)[0] + added[0]]


def test_a_thread_shows_how_its_story_began_but_not_twice(week):
    first, second = (
        digest(week, "--from", f"2026-04-0{day}", "--to", f"2026-04-0{day + 1}") for day in (4, 5)
    )
    assert first.count(ROSE[0]) == second.count(FELL[0]) == 1 and ROSE[0] not in second
