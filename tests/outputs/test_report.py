"""The report, in headless Chromium."""

from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from radioseg_stream import to_json
from radioseg_stream.outputs import report
from radioseg_stream.settings import InputOptions
from radioseg_stream.store.results import EventTable
from tests.support import BANK, QUAKE, STORIES, encode, only, program, radioseg, segment, units_of

ATTACK = "</script><img src=x onerror=alert(1)>"


@pytest.fixture
def visit():
    problems = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program("chromium", "chromium-browser")
        )

        def visit(path, width=1200):
            page = browser.new_page(viewport={"width": width, "height": 800})
            page.on("pageerror", lambda error: problems.append(error))
            page.on("console", lambda message: problems.append(message.text))
            page.on(
                "request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url)
            )
            page.goto(path.as_uri())
            return page

        yield visit
        browser.close()
    assert problems == []


def playing_from(page):
    audio = page.locator("audio")
    while not audio.evaluate("a => a.played.length && a.played.end(0) > a.played.start(0)"):
        assert audio.evaluate("a => a.error") is None
        page.wait_for_timeout(50)
    return audio.evaluate("a => a.played.start(0)")


@pytest.mark.parametrize("width", [1200, 375])
def test_it_plays_seeks_and_searches(visit, engine, tmp_path, width):
    events = segment(engine, units_of([QUAKE[0] + ATTACK, *QUAKE[1:]], BANK))
    (tmp_path / "e").write_text("\n".join(to_json(replace(e, station=ATTACK)) for e in events))
    audio = encode(tmp_path / "a.wav", np.zeros(50 * 16000))
    radioseg("export", tmp_path / "e", "--audio", audio, "--report", tmp_path / "r.html")
    audio.unlink()
    page = visit(tmp_path / "r.html", width)
    assert page.locator("article").count() == 2 and page.locator("img").count() == 0
    assert ATTACK in page.locator("h1").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.locator(".play").nth(1).click()
    assert playing_from(page) == pytest.approx(only("story", events)[1].start, abs=0.5)
    page.fill("#search", "津波")
    assert page.locator("article").count() == 1 and "津波" in page.locator("mark").inner_text()


def test_a_whole_day_stays_usable_with_its_audio_beside_it(visit, engine, tmp_path):
    cycle = segment(engine, units_of(*STORIES))
    events = [
        replace(event, start=event.start + offset, end=event.end + offset)
        for offset in range(0, 86400 - 150, 150)
        for event in cycle
        if event.type != "boundary"
    ]
    table = EventTable.temporary()
    table.add(events)
    results = table.results("")
    stories = [story.event for story in results.stories()]
    results.audio = encode(tmp_path / "a.wav", np.zeros(30 * 16000))
    report.write_report(tmp_path / "一日 #1.html", results, InputOptions(), str, False)
    assert (tmp_path / "一日 #1.audio.mp3").exists()
    page = visit(tmp_path / "一日 #1.html")
    assert page.locator("article").count() == 100
    page.locator(".play").nth(1).click()
    assert playing_from(page) == pytest.approx(stories[1].start, abs=0.5)
    page.locator("#timeline").click(position={"x": 1000, "y": 20})
    assert page.locator(".play").first.inner_text().startswith("▶ 23:")
    page.fill("#search", "ﾎｰﾑらん")
    assert page.locator("#count").inner_text() == f"575 of {len(stories)} stories"
