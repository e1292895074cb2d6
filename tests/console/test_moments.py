"""Alerts' links, the day's lanes and the player, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from radioseg_stream import Archive
from tests.store.test_whole_airtime import TALK
from tests.support import (
    BANK,
    QUAKE,
    as_line,
    beeps_in,
    free_port,
    playing_from,
    units_of,
    wait_for,
)

expect.set_options(timeout=15_000)

HOUR = "#/day?date=2026-03-01&hour=14"
TOKYO = ".track[data-key=tokyo]"


def skip_to_the_end(page):
    page.evaluate("audio.currentTime = audio.duration - 0.6")


@pytest.mark.parametrize("width", [1280, 375])
def test_an_old_alert_on_talk_is_marked_and_plays_from_its_sentence(
    visit, console, afternoon, width
):
    archive = Archive(afternoon)
    alert = next(a for a in archive.alerts(stations=["tokyo"]) if a.text == TALK[3])
    (talk,) = archive.pieces(stations=["tokyo"], kinds=["talk"])
    page = visit(f"{console(afternoon)}#/moment/tokyo/{alert.start}", width)
    expect(page.locator(".target")).to_have_text(f"{alert.aired[11:19]}{TALK[3]}")
    expect(page.locator(".target mark")).to_have_text("北斗フーズ")
    expect(page.locator(".line")).to_have_count(len(TALK))
    expect(page.locator("main")).not_to_contain_text("Still on air")
    for button in (".alert .play", "article:not(.alert) .play"):
        page.click(button)
        assert playing_from(page) == pytest.approx(alert.start - talk.start, abs=0.5)
        expect(page.locator(".current")).to_contain_text(TALK[3])
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_polling_takes_neither_the_mark_nor_the_focus(visit, console, afternoon, daemon):
    page = visit(f"{console(afternoon)}#/moment/tokyo/2026-03-01T14:03:15")
    expect(page.locator("article")).to_contain_text("Still on air")
    expect(page.locator("h3")).to_have_text(re.compile("逮捕$"))
    page.locator(".line").first.click()
    expect(page.locator(".current")).to_have_count(1)
    steady = """() => new Promise((done) => {
        let seen = 0, missed = 0;
        setInterval(() => (document.querySelector(".current:focus") ? seen++ : missed++), 10);
        setTimeout(() => done(seen && !missed), 3000);
    })"""
    assert page.evaluate(steady)

    address = f"127.0.0.1:{free_port()}"
    running = daemon("-", "--console", address, "--watch", "津波", "--watch", "金利")
    running.write("".join(map(as_line, units_of(QUAKE))))
    page = visit(f"http://{address}/", 375)
    page.locator(".alert a").focus()
    running.write("".join(map(as_line, units_of(BANK, start=40))))
    expect(page.locator(".alert").first).to_contain_text("金利")
    expect(page.locator(".alert:has(:focus)")).to_contain_text("津波")
    assert page.locator(".alert").first.bounding_box()["y"] < 300
    page.get_by_role("link", name="All alerts").click()
    count = len(wait_for(page.locator("main > div > .alert").all))
    running.write("".join(map(as_line, units_of(QUAKE, start=400))))
    expect(page.locator(".alert")).to_have_count(count + 1)


def test_the_day_shows_every_kind_and_plays_and_saves_any_range(visit, console, afternoon):
    page = visit(console(afternoon) + HOUR)
    titles = " ".join(
        each.get_attribute("title") or "" for each in wait_for(page.locator(f"{TOKYO} > *").all)
    )
    for text in ("13:59 Weather", "Talk", "Advert", "1 min (the source stalled)", "北斗フーズ:"):
        assert text in titles
    expect(page.locator(f"{TOKYO} .open")).to_have_count(1)

    width = page.locator(TOKYO).bounding_box()["width"]
    page.locator(TOKYO).click(position={"x": width * 155 / 3600, "y": 25})
    assert playing_from(page) == pytest.approx(10, abs=4)
    expect(page.locator("#caption")).to_contain_text("Economy")
    expect(page.locator(f"{TOKYO} .playhead")).to_be_visible()
    skip_to_the_end(page)
    expect(page.locator("#caption")).to_contain_text("Accidents")

    page.fill("#range-from", "14:00:10")
    page.fill("#range-to", "14:00:22")
    with page.expect_download() as saved:
        page.get_by_text("Save the range").click()
    assert saved.value.suggested_filename == "tokyo_2026-03-01_14-00-10.mp3"
    assert beeps_in(saved.value.path()) == ([pytest.approx(5, abs=0.1)], pytest.approx(12, abs=0.1))

    page.fill("#range-from", "14:01:00")
    page.fill("#range-to", "14:02:00")
    page.reload()
    with page.expect_download() as saved:
        page.get_by_text("Save the range").click()
    assert beeps_in(saved.value.path())[1] == pytest.approx(60, abs=0.1)
    expect(page.locator("#notice")).to_have_text("Saved, but 55 s of it is not kept")

    box = page.locator(TOKYO).bounding_box()
    page.mouse.move(box["x"] + width / 2, box["y"] + 25)
    page.mouse.down()
    page.mouse.move(box["x"] - 30, box["y"] + 70)
    page.mouse.up()
    expect(page.locator("#range-from")).to_have_value("14:00:00")
    page.locator(TOKYO).click(position={"x": width * 85 / 3600, "y": 25})
    expect(page.locator("#notice")).to_contain_text("Nothing was heard then")
    expect(page.locator("#caption")).to_contain_text("Advert")


def test_a_hit_stops_with_its_story_and_space_pauses(visit, console, afternoon):
    page = visit(f"{console(afternoon)}#/search?q=津波&station=tokyo")
    page.locator(".line").focus()
    page.keyboard.press("Enter")
    start = playing_from(page)
    wait_for(lambda: page.evaluate("audio.currentTime") > start + 0.7)
    page.keyboard.press("Space")
    assert page.evaluate("audio.paused && audio.currentTime") > start + 0.7
    page.keyboard.press("Space")
    assert playing_from(page) > start + 0.7
    skip_to_the_end(page)
    expect(page.locator("#caption")).to_contain_text("It ends here")
    assert page.evaluate("audio.paused")
    page.click("#on")
    expect(page.locator("#caption")).to_contain_text("Talk")


def test_a_failed_play_says_why_and_may_be_tried_again(visit, start, afternoon):
    def serve():
        running = start("console", afternoon, "--listen", address)
        return wait_for(lambda: address in running.log) and running

    address = f"127.0.0.1:{free_port()}"
    running = serve()
    page = visit(f"http://{address}/#/moment/tokyo/0")
    page.locator(".play").wait_for()
    running.stop()
    page.click(".play")
    expect(page.locator("#notice")).to_have_text("No answer. Try again in a moment")
    serve()
    page.click(".play")
    assert playing_from(page) < 1
    page.get_by_role("link", name="Later").click()
    expect(page.locator(".line").first).to_contain_text(TALK[0])
    for part in afternoon.parent.rglob("*.mp3"):
        part.unlink()
    page.locator(".line").first.click()
    expect(page.locator("#notice")).to_have_text("Its audio is not kept")
    page.get_by_role("link", name="Digest").click()
    expect(page.locator("#notice")).to_be_hidden()
