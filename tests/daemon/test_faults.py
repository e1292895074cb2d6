"""A stream's faults, seen at the source."""

import time
from itertools import groupby

import numpy as np
import pytest

from radioseg_stream.sources.live import audio as live_audio
from tests.daemon.listening import faults, listen, mp3
from tests.daemon.servers import http_server, pace
from tests.support import encode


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
    for cause in ("ended", "403", "404", "500", "stalled"):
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


@pytest.mark.parametrize("tagged", [False, True])
async def test_a_file_is_heard_once_and_again_only_when_it_changes(tmp_path, tagged):
    versions, asked = [mp3(tmp_path, 150), mp3(tmp_path, 20, seed=1)], []

    def answer(request):
        asked.append(request.headers)
        version = len(asked) > 3
        if request.headers["Range"]:
            return request.reply(status=404)
        if request.headers["If-None-Match"] == f'"{version}"':
            return request.reply(status=304)
        tags = {"ETag": f'"{version}"', "Content_Length": len(versions[version])} if tagged else {}
        return request.reply(versions[version], **tags)

    with http_server(answer) as url:
        heard, _, reports = await listen(url, faults(5))
    assert heard == pytest.approx(170, abs=0.5)
    assert [report is None for report, _ in groupby(reports)] == [True, False, True, False]
    assert bool(asked[1]["If-None-Match"]) == tagged


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff#EXTM3U\r\n#EXTINF:-1,ラジオ\r\n{url}/dead\r\n{url}/live\r\n",
        "{url}/live",
        "[playlist]\nNumberOfEntries=2\nFile1={url}/dead\nTitle1=A\nFile2={url}/live\nVersion=2\n",
    ],
)
async def test_a_playlist_of_mirrors_leads_to_a_shoutcast_server(tmp_path, text):
    data = mp3(tmp_path, 3)

    def answer(request):
        if request.path == "/live" and "Mozilla" in request.headers["User-Agent"]:
            return request.reply(b"<html>SHOUTcast Administrator</html>", kind="text/html")
        if request.path == "/live":
            return request.wfile.write(b"ICY 200 OK\r\nicy-name: A\r\n\r\n" + data)
        return request.reply(text.format(url=url).encode(), 404 if "dead" in request.path else 200)

    with http_server(answer) as url:
        assert (await listen(f"{url}/listen", faults(1)))[0] == pytest.approx(3, abs=0.3)
