"""Search, threads and the digest, in Chromium."""

import re
from contextlib import closing
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from radioseg_stream import Archive
from radioseg_stream.store.journal import Journal
from tests.support import BANK, playing_from, segment, units_of

expect.set_options(timeout=15_000)


def test_more_adds_to_the_list_and_back_keeps_the_place(visit, console, afternoon):
    total = len(list(Archive(afternoon).search("北斗フーズ")))
    page = visit(f"{console(afternoon)}#/day")
    page.locator(".list a").nth(50).click()
    expect(page.locator(".line").first).to_be_visible()
    page.go_back()
    expect(page.locator(".list a").nth(50)).to_be_in_viewport()

    page.keyboard.press("/")
    expect(page.locator("#search")).to_be_focused()
    page.keyboard.insert_text("北斗フーズ")
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_have_text(re.compile(f"^{total} sentences in"))
    expect(page.locator(".line")).to_have_count(50)
    page.click(".more")
    expect(page.locator(".line")).to_have_count(total)
    page.locator("h3 a").nth(55).click()
    expect(page.locator(".target mark")).to_have_text("北斗フーズ")
    page.go_back()
    expect(page.locator("h3 a").nth(55)).to_be_in_viewport()
    expect(page.locator("h3 a").nth(55)).to_be_focused()


def test_searching_again_finds_what_has_come_since(visit, console, afternoon, engine):
    page = visit(f"{console(afternoon)}#/search?station=tokyo&kind=news")
    expect(page.locator("article")).to_have_count(3)
    page.select_option("[name=station]", "")
    page.fill("#search", "金利")
    page.keyboard.press("Enter")
    expect(page.locator("article")).to_have_count(11)
    with closing(Journal(afternoon)) as journal:
        journal.append([replace(e, station="kobe") for e in segment(engine, units_of(BANK))])
    page.keyboard.press("Enter")
    expect(page.locator("article")).to_have_count(12)


def test_an_address_with_dates_means_the_same_in_every_zone(visit, console, afternoon):
    page = visit(f"{console(afternoon)}#/search?station=tokyo&from=2026-03-01&to=2026-03-01")
    expect(page.locator("article")).to_have_count(5)
    abroad = visit(page.url, timezone_id="America/Los_Angeles")
    expect(abroad.locator("article")).to_have_text(page.locator("article").all_text_contents())
    expect(abroad.locator("#zone")).to_have_text("Asia/Tokyo (GMT+9)")
    abroad = visit(page.url.replace("Asia%2FTokyo", "America%2FLos_Angeles"))
    expect(abroad.locator("main")).to_contain_text("Nothing found")


def test_the_japanese_page_refuses_in_japanese_and_keeps_what_was_typed(visit, console, afternoon):
    page = visit(f"{console(afternoon)}#/search?from=2026-03-02&to=2026-03-01")
    expect(page.locator(".fault")).to_have_text("From is later than To")
    page.fill("#search", "地震")
    page.click("#language")
    expect(page.locator(".fault")).to_have_text("開始が終了より後になっています")
    expect(page.locator("#search")).to_have_value("地震")
    page.fill("[name=to]", "")
    wrong = [
        "(雨",
        "雨)",
        '"雨',
        "NOT 雨",
        "雨 NOT 雨",
        "雨 OR",
        "雨 OR AND",
        "雨*",
        "☆",
        "雨" * 1001,
    ]
    for query in (*wrong, "(" * 12 + "雨", "雨ORRAIN"):
        page.fill("#search", query)
        page.keyboard.press("Enter")
        expect(page.locator(".fault")).to_contain_text(f"'{query[:60]}' は使えません")
        assert not re.search("[a-z]{2}", page.inner_text(".fault"))
    page.goto(page.url.partition("#")[0] + "#/day?date=2026-03-01&hour=14")
    expect(page.locator(".track .lost")).to_have_attribute(
        "title", re.compile("1分 .音源が止まって")
    )


@pytest.mark.parametrize("width", [1280, 375])
def test_a_digest_answers_first_and_its_threads_play(visit, console, afternoon, width):
    page = visit(f"{console(afternoon)}#/digest?q=金利", width)
    expect(page.locator(".answer")).to_contain_text(re.compile(r"Airtime \d+ min \d+ s"))
    expect(page.locator(".answer")).to_be_in_viewport()
    page.locator("h3 a").first.click()
    expect(page.locator("article")).to_have_count(11)
    page.click(".play")
    assert playing_from(page) < 1
    expect(page.locator(".playing")).to_contain_text("tokyo")


def test_the_threads_that_a_digest_leaves_out_can_be_had(visit, console, engine, tmp_path):
    story = next(e for e in segment(engine, units_of(BANK)) if e.type == "story")
    with closing(Journal(tmp_path / "j")) as journal:
        journal.append([replace(story, id=f"{n}", thread=f"{n}", start=n) for n in range(35)])
    page = visit(f"{console(tmp_path / 'j')}#/digest")
    page.get_by_role("button", name="5 more threads").click()
    expect(page.locator("article")).to_have_count(35)


def test_a_search_that_finds_nothing_offers_what_sounds_near(visit, console, engine, tmp_path):
    heard = [replace(unit, recogniser="any") for unit in units_of(BANK)]
    with closing(Journal(tmp_path / "j")) as journal:
        journal.append(segment(engine, heard))
    page = visit(f"{console(tmp_path / 'j')}#/search?q=とうきょうしちょう")
    page.locator(".near a").click()
    expect(page.locator("mark")).to_contain_text(["東京"])
