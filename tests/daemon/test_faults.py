"""A stream's faults, seen at the source."""

import asyncio
import ssl
import subprocess
import time
from contextlib import aclosing

import numpy as np
import pytest

from radioseg_stream.sources.live import audio as live_audio
from radioseg_stream.sources.live.audio import CapturedAudio
from radioseg_stream.units import Skip
from tests.daemon.servers import http_server, pace
from tests.support import encode, program

BARE = {"options": {"write_xing": "0", "id3v2_version": "0"}}


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(live_audio, "BACK_OFF", (0.05, 0.2))


def mp3(tmp_path, seconds, rate=16000, seed=0):
    noise = np.random.default_rng(seed).normal(0, 0.1, 16000 * seconds)
    return encode(tmp_path / "a.mp3", noise, "libmp3lame", rate, **BARE).read_bytes()


async def listen(url, until, headers=None):
    """Seconds heard, the losses and the reports, once `until` is true of them."""
    heard, skips, reports = 0.0, [], []

    async def collect():
        nonlocal heard
        async with aclosing(
            CapturedAudio(url, headers or {}, None, reports.append).items()
        ) as source:
            async for items in source:
                heard += sum(len(item) for item in items if isinstance(item, np.ndarray)) / 16000
                skips.extend(item for item in items if isinstance(item, Skip))

    task = asyncio.create_task(collect())
    async with asyncio.timeout(60):
        while not until(heard, reports):
            assert not task.done(), task.result()
            await asyncio.sleep(0.02)
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
    return heard, skips, reports


async def test_every_fault_is_outlasted_and_the_time_is_accounted_for(tmp_path, monkeypatch):
    monkeypatch.setattr(live_audio, "STALL", 4)
    parts = [mp3(tmp_path, 3, rate, seed) for seed, rate in enumerate((44100, 22050, 48000, 44100))]
    script = iter([parts[0], 403, 404, 500, "stall", parts[1] + parts[2]])
    times = []

    def answer(request):
        step = next(script, 404)
        if isinstance(step, int):
            return request.reply(status=step)
        request.reply()
        if step == "stall":
            return time.sleep(8)
        times.append(time.monotonic())
        return pace(request.wfile.write, step, 3 if step is parts[0] else 6)

    with http_server(answer) as url:
        _, skips, reports = await listen(url, lambda heard, _: heard > 8.5)
    for cause in ("ended", "403", "404", "5XX", "stalled"):
        assert cause in str(reports)
    assert sum(skip.seconds for skip in skips) == pytest.approx(times[1] - times[0] - 3, abs=1.5)


async def test_audio_that_a_server_repeats_is_heard_once(tmp_path):
    data, served = mp3(tmp_path, 30), []

    def answer(request):
        served.append(1)
        request.reply(
            {1: data[: len(data) * 2 // 3], 2: data[len(data) // 3 :]}.get(len(served), b"")
        )

    with http_server(answer) as url:
        heard, skips, _ = await listen(url, lambda *_: len(served) > 2)
    assert heard == pytest.approx(30, abs=0.5) and sum(skip.seconds for skip in skips) < 0.5


async def test_a_playlist_cannot_read_local_files(tmp_path):
    secret = encode(tmp_path / "secret.ts", np.zeros(80000), "aac")
    playlists = [
        f"#EXTM3U\n#EXT-X-TARGETDURATION:5\n#EXTINF:5,\n{name}\n#EXT-X-ENDLIST\n"
        for name in (secret.as_uri(), f"crypto+file:{secret}", f"concat:{secret}")
    ] + [f"ffconcat version 1.0\nfile {secret.as_uri()}\n"]
    for text in playlists:
        with http_server(
            lambda request, text=text: request.reply(text.encode(), kind="audio/mpegurl")
        ) as url:
            heard, _, reports = await listen(f"{url}/a.m3u8", lambda _, reports: reports)
        assert heard == 0 and reports[0] is not None


async def test_https_needs_a_certificate_that_is_trusted(tmp_path, monkeypatch):
    certificate, key, data = tmp_path / "cert.pem", tmp_path / "key.pem", mp3(tmp_path, 3)
    request = (
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(
        [program("openssl"), *request.split(), "-out", certificate, "-keyout", key], check=True
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with http_server(lambda request: request.reply(data), tls) as url:
        assert (await listen(url, lambda _, reports: reports))[2][0] is not None
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert (await listen(url, lambda _, reports: reports))[2][0] is None
