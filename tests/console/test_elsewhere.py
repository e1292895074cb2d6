"""The console behind a real nginx, and in Firefox."""

import os
import socket
import subprocess

import pytest
from marionette_driver import By
from marionette_driver.marionette import Marionette
from playwright.sync_api import expect

from tests.support import QUAKE, free_port, playing_from, program, wait_for

NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
    access_log off; client_body_temp_path .; proxy_temp_path .;
    fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; location /radio/ {{ proxy_pass {console}; }} }}
}}
"""
OFFLINE = {"network.dns.disabled": True, "media.autoplay.default": 0, "intl.locale.requested": "en"}


def is_listening(port):
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", port))


@pytest.fixture
def proxied(console, afternoon, tmp_path):
    inner = console(afternoon, env=os.environ | {"RADIOSEG_CONSOLE_PASSWORD": "open sesame"})
    (tmp_path / "nginx.conf").write_text(NGINX.format(port=(port := free_port()), console=inner))
    command = [
        program("nginx", "/usr/sbin/nginx"),
        "-e",
        "stderr",
        "-p",
        tmp_path,
        "-c",
        "nginx.conf",
    ]
    with subprocess.Popen(command) as nginx:
        wait_for(lambda: is_listening(port))
        yield f"http://127.0.0.1:{port}/radio"
        nginx.terminate()


def test_it_works_under_a_sub_path_behind_nginx_with_a_password(visit, proxied):
    assert visit(f"{proxied}/", http_credentials={"username": "", "password": "x"}).title() == ""
    credentials = {"username": "desk", "password": "open sesame"}
    page = visit(f"{proxied}#/search?q=津波&station=tokyo", http_credentials=credentials)
    page.click(".line")
    assert playing_from(page) > 5
    page.click("h3 a")
    with page.expect_download() as saved:
        page.get_by_text("Save the clip").click()
    assert saved.value.suggested_filename == "tokyo_2026-03-01_13-59-45.mp3"
    page.get_by_role("link", name="Now").click()
    expect(page.locator(".station")).to_have_count(2)


def test_every_view_works_in_firefox(console, afternoon, tmp_path):
    def found(selector):
        return wait_for(lambda: firefox.find_elements(By.CSS_SELECTOR, selector))

    url, path = console(afternoon), program("firefox-esr", "firefox")
    firefox = Marionette(
        bin=path, port=free_port(), headless=True, prefs=OFFLINE, gecko_log=str(tmp_path / "log")
    )
    try:
        firefox.start_session()
        firefox.navigate(url)
        views = {"now": ".alert", "day": ".track .lost", "alerts": ".more", "digest": ".bar"}
        for view, selector in (views | {"search?q=津波&station=tokyo": ".line mark"}).items():
            firefox.navigate(f"{url}#/{view}")
            assert found(selector)
        found("h3 a")[0].click()
        assert QUAKE[1] in found(".target")[0].text
        found(".play")[0].click()
        assert QUAKE[1] in found(".current")[0].text
        state = "const {readyState, currentTime} = audio; return readyState > 1 && currentTime"
        assert wait_for(lambda: firefox.execute_script(state, sandbox=None)) > 5
        firefox.go_back()
        assert found("#count")[0].text
    finally:
        firefox.cleanup()
