"""The report and the digest's page, in headless Chromium."""

from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from radioseg_stream import to_json
from radioseg_stream.outputs import report
from radioseg_stream.settings import InputOptions
from radioseg_stream.store.event_table import EventTable
from radioseg_stream.store.results import results_of
from tests.support import (
    ATTACK,
    BANK,
    QUAKE,
    QUERY_CASES,
    STORIES,
    encode,
    only,
    playing_from,
    radioseg,
    segment,
    units_of,
    wait_for,
)

IS_CLEAR = """node => {
    const box = node.getBoundingClientRect();
    const edge = (tag) => document.querySelector(tag).getBoundingClientRect();
    return box.top >= edge("header").bottom && box.bottom <= (edge("footer").top || innerHeight);
}"""


def write(path, engine, events, audio=None):
    table = EventTable.temporary()
    table.add(events)
    results = results_of(table, "")
    results.audio = audio
    report.write_report(path, results, InputOptions(), engine.vocabulary, False)
    return path


@pytest.mark.parametrize("width", [1200, 375])
def test_it_plays_explains_and_searches(visit, engine, tmp_path, width):
    events = segment(engine, units_of([QUAKE[0], ATTACK + QUAKE[1], QUAKE[2]], BANK))
    (tmp_path / "e").write_text("\n".join(to_json(replace(e, station=ATTACK)) for e in events))
    audio = encode(tmp_path / "a.wav", np.zeros(50 * 16000))
    radioseg("export", tmp_path / "e", "--audio", audio, "--report", tmp_path / "r.html")
    audio.unlink()
    page = visit(tmp_path / "r.html", width)
    assert ATTACK in page.locator("h1").inner_text()
    expect(page.locator("article .topic")).to_have_text(["Weather and disasters", "Economy"])
    expect(page.locator(".why").first).to_contain_text("地震")
    page.locator(".play").nth(1).click()
    assert playing_from(page) == pytest.approx(only("story", events)[1].start, abs=0.5)
    expect(page.locator(".current")).to_contain_text(BANK[0])
    page.fill("#search", "津波")
    expect(page.locator("article:visible mark")).to_have_text("津波")
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_axes_follow_the_system_into_the_dark(visit, engine, tmp_path):
    page = visit(write(tmp_path / "r.html", engine, segment(engine, units_of(QUAKE))))
    ink = "() => document.getElementById('timeline').getContext('2d').fillStyle"
    assert page.evaluate(ink) == "#18202b"
    page.emulate_media(color_scheme="dark")
    wait_for(lambda: page.evaluate(ink) == "#e8ecf1")


def test_it_finds_what_mentions_would(visit, engine, tmp_path):
    windy = ["気象庁は、東京都で防風と高波に警戒するよう呼びかけています。", QUAKE[0]]
    events = segment(engine, units_of(windy) + units_of(BANK, start=60))
    heard = [replace(e, recogniser="any") if e.type == "unit" else e for e in events]
    page = visit(write(tmp_path / "r.html", engine, heard))
    counts = {
        "暴風": 1,
        '"暴風"': 0,
        "京都": 0,
        "震度5": 1,
        "高波、金利": 2,
        "銀行 NOT (円高 OR 雪)": 0,
    }
    for query, count in counts.items():
        page.fill("#search", query)
        assert page.locator("article:visible").count() == count, query
    assert page.locator(".play, button.line").count() == 0


def test_it_matches_words_as_the_commands_do(visit, engine, tmp_path):
    units = units_of([text for _, text, _ in QUERY_CASES], pause=20)
    page, wrong = visit(write(tmp_path / "r.html", engine, segment(engine, units))), []
    for number, (query, text, found) in enumerate(QUERY_CASES):
        page.fill("#search", query)
        wrong += [(query, text)] * (page.locator("article").nth(number).is_visible() != found)
    assert wrong == [] and page.locator("article").count() == len(QUERY_CASES)


def test_hours_of_stories_stay_usable_with_their_audio_beside_them(visit, engine, tmp_path):
    cycle = segment(engine, units_of(*STORIES))
    events = [
        replace(event, start=event.start + offset, end=event.end + offset)
        for offset in range(0, 5 * 3600, 150)
        for event in cycle
        if event.type != "boundary"
    ]
    audio = encode(tmp_path / "a.wav", np.zeros(60 * 16000))
    page = visit(write(tmp_path / "一日 #1.html", engine, events, audio), 375)
    page.locator(".play").nth(1).click()
    assert playing_from(page) == pytest.approx(only("story", events)[1].start, abs=0.5)
    page.click("#later")
    page.wait_for_timeout(700)
    assert page.inner_text("#period") == "15:00–30:00"
    page.locator("#timeline").click(position={"x": 300, "y": 20})
    expect(page.locator("article:focus .facts time")).to_contain_text("4:")
    assert page.locator("article:focus").evaluate(IS_CLEAR)
    assert page.locator("article:visible").count() == 720
    for _ in range(25):
        page.keyboard.press("Shift+Tab")
        assert page.locator(":focus").evaluate(IS_CLEAR)
    page.fill("#search", "ﾎｰﾑらん")
    assert page.inner_text("#count") == "120 hits · 120 / 720 stories"
    for button, hit in (("#previous", 120), ("#previous", 119), ("#next", 120), ("#next", 1)):
        page.click(button)
        assert page.locator(".target mark").evaluate(IS_CLEAR)
        assert page.inner_text("#count").startswith(f"Hit {hit} / 120")
    page.keyboard.type("nn")
    expect(page.locator(":focus mark")).to_have_text("ホームラン")
    assert page.inner_text("#count").startswith("Hit 3 / 120")

    (tmp_path / "一日 #1.audio.mp3").unlink()
    page.reload()
    expect(page.locator("#notice")).to_contain_text("一日 #1.audio.mp3")
    assert page.locator(".play").count() == 0


def test_a_digest_is_a_page_with_charts(visit, results, tmp_path):
    radioseg("digest", results, "--html", tmp_path / "d.html")
    page = visit(tmp_path / "d.html", locale="ja-JP")
    expect(page.locator("article").first).to_contain_text("2 回放送")
    assert page.locator(".bar").count() == 5 + 2 and page.locator("img").count() == 0
