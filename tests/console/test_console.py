"""The console, over HTTP and in Chromium."""

import base64
import json
import os
import socket
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support import (
    AFTERSHOCK,
    ATTACK,
    BANK,
    FAST,
    QUAKE,
    as_line,
    free_port,
    get,
    playing_from,
    radioseg,
    refusal,
    units_of,
)

expect.set_options(timeout=15_000)


@pytest.mark.parametrize("width", [1280, 375])
def test_every_stored_view_has_an_address_and_shows_text_as_text(visit, console, results, width):
    page = visit(console(results), width)

    def shared(selector, count):
        for _ in range(2):
            expect(page.locator(selector)).to_have_count(count)
            page.reload()
        expect(page.locator(selector)).to_have_count(count)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator("img").count() == 0

    shared(".track a", 8)
    expect(page.locator(".panel").first).to_contain_text("Accidents and crime")
    page.keyboard.press("/")
    page.fill("#search", "(放火")
    page.keyboard.press("Enter")
    expect(page.locator(".fault")).to_contain_text("bracket is not closed")
    page.fill("#search", "大阪")
    page.keyboard.press("Enter")
    shared("article mark", 2)
    page.locator("h3 a").first.click()
    shared(".line", 3)
    expect(page.locator(".line").first).to_contain_text(ATTACK)
    assert page.locator(".play, button.line").count() == 0
    page.get_by_role("link", name="Digest").click()
    shared("article", 6)
    page.locator("h3 a", has_text="東北").click()
    shared("article", 2)
    expect(page.locator(".new")).to_contain_text(AFTERSHOCK)
    page.click("#language")
    expect(page.locator(".topic").first).to_have_text("気象・災害")


def test_now_follows_the_daemon_through_a_restart(visit, daemon):
    address = f"127.0.0.1:{free_port()}"
    running = daemon("-", "--console", address, "--watch", "津波")
    page = visit(f"http://{address}/")
    running.write("".join(map(as_line, units_of(QUAKE))))
    expect(page.locator(".station h3")).to_contain_text("東北地方")
    expect(page.locator(".words")).to_contain_text(QUAKE[2])
    expect(page.locator(".alert")).to_contain_text(QUAKE[1])
    running.stop()
    expect(page.locator(".fault")).to_contain_text("No answer")
    daemon("-", "--console", address).write("".join(map(as_line, units_of(BANK))))
    expect(page.locator(".station h3")).to_contain_text("日本銀行")
    page.locator(".alert a").click()
    expect(page.locator(".line.target")).to_contain_text(QUAKE[1])


def test_an_alert_is_heard_while_its_story_is_on_air(visit, daemon, speech, fast_engine, tmp_path):
    address, journal = f"127.0.0.1:{free_port()}", tmp_path / "j"
    options = ("--console", address, "--watch", "東北", "--recogniser", FAST, "--journal", journal)
    running = daemon("-", "--rate", 16000, *options)
    running.write((speech[: 15 * 16000] * 32767).astype("<i2").tobytes())
    start = running.wait_for("alert")[0]["start"]
    page = visit(f"http://{address}/#/moment/radio/{start}")
    page.locator(".alert .play").click()
    assert playing_from(page) < 1 and not running.events("story")

    running.write(np.zeros(20 * 16000, "<i2").tobytes())
    expect(page.get_by_text("Still on air")).to_have_count(0, timeout=60_000)
    expect(page.locator(".target mark")).to_have_text("東北")
    page.evaluate("window.started = []")
    page.locator("button.line").last.click()
    expect(page.locator(".line").last).to_contain_class("current")
    assert playing_from(page) > 3
    with page.expect_download() as saved:
        page.get_by_text("Save the clip").click()
    assert saved.value.path().stat().st_size > 30_000

    running.stop()
    radioseg("export", journal, "--report", tmp_path / "r.html")
    for clip in tmp_path.rglob("*.mp3"):
        clip.unlink()
    page = visit(tmp_path / "r.html")
    page.locator(".play").click()
    assert playing_from(page) < 1


def test_a_result_plays_from_its_recording(visit, console, recording, fast_engine, tmp_path):
    radioseg("replay", recording, "--out", tmp_path / "out", "--recogniser", FAST)
    url = console(tmp_path / "out")
    story = json.loads(get(f"{url}api/v1/pieces")[1])["items"][0]
    name, start = story["id"], story["start"]
    page = visit(f"{url}#/story/{name}")
    page.locator(".play").click()
    assert start > 10 and playing_from(page) == pytest.approx(start, abs=0.5)
    assert get(f"{url}api/v1/audio?station=news&start={start}&end={start + 5}")[1].startswith(
        b"ID3"
    )
    assert "警察" in get(f"{url}api/v1/pieces/{name}/transcript")[1].decode()


def test_it_only_reads_and_only_what_it_knows(console, results, tmp_path):
    (secret := tmp_path / "20260301T070000.000000Z_a.mp3").write_text("private")
    saved = next(results.glob("east*"))
    text = saved.read_text(encoding="utf-8")
    saved.write_text(
        text.replace('"headline"', f'"clip": "{secret}", "headline"'), encoding="utf-8"
    )
    url = console(results)
    name = json.loads(get(f"{url}api/v1/pieces")[1])["items"][-1]["id"]
    ranges = (f"audio?station={each}&start=0&end=9" for each in ("east", "..", "..%2F..", "%2F"))
    for path in (f"pieces/{name}/audio", "pieces/..%2F/audio", *ranges):
        assert get(f"{url}api/v1/{path}")[0] == 404
    assert get(f"{url}api/v1/pieces", "POST")[0] == 405
    assert get(url, Host="elsewhere.example")[0] == 400
    assert get(f"{url}api/v1/moment?station=east&time=nan")[0] == 400


@pytest.mark.parametrize(
    "request_text",
    [
        "HTTP/1.0\r\nConnection: close",
        "HTTP/1.1\r\nX-Forwarded-For: 192.0.2.1",
        "HTTP/1.1\r\nUser-Agent: Mozilla/5.0\r\nAccept-Language: ja",
    ],
)
def test_a_request_through_a_proxy_needs_a_password(console, results, request_text):
    address = urlsplit(console(results))
    with socket.create_connection((address.hostname, address.port)) as proxy:
        proxy.sendall(f"GET / {request_text}\r\nHost: {address.netloc}\r\n\r\n".encode())
        assert b" 403 " in proxy.recv(100)


def test_any_other_address_needs_a_password(console, results):
    assert "PASSWORD" in refusal("console", results, "--listen", "0.0.0.0:8556")
    assert "PASSWORD" in refusal("monitor", "-", "--console", "0.0.0.0:8556")
    url = console(results, env=os.environ | {"RADIOSEG_CONSOLE_PASSWORD": "合言葉"})
    for password, status in (("", 401), ("wrong", 401), ("合言葉", 200)):
        basic = f"Basic {base64.b64encode(f'a:{password}'.encode()).decode()}"
        assert get(f"{url}api/v1/pieces", Authorization=basic)[0] == status
