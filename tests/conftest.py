import json
import shutil
import signal
import subprocess

import numpy as np
import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from radioseg_stream import Engine, Settings
from radioseg_stream.audio.files import samples_of
from radioseg_stream.demo import voice
from radioseg_stream.settings import InputOptions
from tests.support import (
    AFTERSHOCK,
    ATTACK,
    COMMAND,
    FAST,
    FIRE,
    QUAKE,
    STORIES,
    encode,
    free_endpoint,
    free_port,
    program,
    radioseg,
    units_of,
    wait_for,
    write_units,
)

NOTE_STARTS = (
    "addEventListener('playing', (e) => (window.started = [[e.target.currentTime]]), true)"
)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_state_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture(scope="session")
def engine():
    return Engine(Settings())


@pytest.fixture(scope="session")
def fast_engine():
    """With a real Whisper, downloaded the first time."""
    engine = Engine(Settings(recogniser=FAST))
    engine.recogniser()
    return engine


@pytest.fixture(scope="session")
def speech(tmp_path_factory):
    """Two spoken stories, on an earthquake and on a fire: about 35 s at 16 kHz."""
    path = tmp_path_factory.mktemp("voice") / "speech.wav"
    voice("\n".join([*QUAKE[:2], "", *FIRE[:2], ""]), path)
    return np.concatenate(list(samples_of(path, InputOptions(), 16000)))


@pytest.fixture(scope="session")
def recording(speech, tmp_path_factory):
    return encode(tmp_path_factory.mktemp("recording") / "news.wav", speech)


@pytest.fixture
def bulletin(tmp_path):
    return write_units(tmp_path / "bulletin.jsonl", units_of(*STORIES, spoken=True))


class Running:
    """The real command in the background, with its output in files."""

    def __init__(self, folder, arguments, **options):
        folder.mkdir()
        self._out, self._err = folder / "out", folder / "err"
        with self._out.open("wb") as out, self._err.open("wb") as err:
            options = {"stdin": subprocess.PIPE, "stdout": out, "stderr": err} | options
            self.process = subprocess.Popen([*COMMAND, *map(str, arguments)], **options)

    @property
    def log(self):
        return self._err.read_text(encoding="utf-8")

    def events(self, kind=None):
        lines = self._out.read_bytes().split(b"\n")[:-1]
        return [event for event in map(json.loads, lines) if kind in (None, event["type"])]

    def wait_for(self, kind, count=1, timeout=90):
        def enough():
            running = self.process.poll() is None
            found = self.events(kind)
            assert running or len(found) >= count, self.log
            return len(found) >= count and found

        return wait_for(enough, timeout)

    def write(self, data):
        self.process.stdin.write(data.encode() if isinstance(data, str) else data)
        self.process.stdin.flush()

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        status = self.process.wait(30)
        assert "Traceback" not in self.log
        return status


@pytest.fixture
def start(tmp_path):
    started = []

    def start(*arguments, **options):
        started.append(Running(tmp_path / f"process-{len(started)}", arguments, **options))
        return started[-1]

    yield start
    for running in started:
        running.process.kill()
        running.process.wait()


@pytest.fixture
def endpoint():
    return free_endpoint()


@pytest.fixture
def daemon(start, endpoint):
    """Starts `radioseg monitor`, and returns once it is publishing."""

    def daemon(*arguments, **options):
        running = start("monitor", "--publish", endpoint, "--json", *arguments, **options)
        wait_for(lambda: "publishing" in running.log or running.process.poll() is not None)
        assert "publishing" in running.log, running.log
        return running

    return daemon


@pytest.fixture
def console(start):
    def console(source, **options):
        address = f"127.0.0.1:{free_port()}"
        running = start("console", source, "--listen", address, **options)
        wait_for(lambda: address in running.log)
        return f"http://{address}/"

    return console


@pytest.fixture(scope="session")
def news_day(tmp_path_factory):
    """The results of two bulletins. The second has an update, and hostile text."""
    folder = tmp_path_factory.mktemp("day")
    (folder / "in").mkdir()
    write_units(folder / "in" / "east_20260301_0700.jsonl", units_of(*STORIES))
    hostile = [FIRE[0].replace("大阪市", f"{ATTACK}大阪市"), *FIRE[1:]]
    write_units(folder / "in" / "west_20260301_1200.jsonl", units_of([*QUAKE, AFTERSHOCK], hostile))
    radioseg("replay", folder / "in", "--out", folder / "out")
    return folder / "out"


@pytest.fixture
def results(news_day, tmp_path):
    return shutil.copytree(news_day, tmp_path / "results")


@pytest.fixture
def visit():
    """Opens a page in Chromium. A script error, or a request to another host, fails the test."""
    problems = []
    with sync_playwright() as playwright:
        path = program("chromium", "chromium-browser")
        browser = playwright.chromium.launch(executable_path=path)

        def visit(address, width=1200, **options):
            options = {"locale": "en-GB", "timezone_id": "Asia/Tokyo"} | options
            page = browser.new_page(viewport={"width": width, "height": 800}, **options)
            page.on("pageerror", lambda error: problems.append(error))
            page.on("dialog", lambda dialog: problems.append(dialog.message))
            page.on("console", lambda m: "Failed to load" in m.text or problems.append(m.text))
            own = ("file:", "data:", "blob:", "http://127.0.0.1:")
            page.on("request", lambda r: r.url.startswith(own) or problems.append(r.url))
            page.add_init_script(NOTE_STARTS)
            page.goto(address if isinstance(address, str) else address.as_uri())
            return page

        yield visit
        browser.close()
    assert problems == []
