"""The real daemon and Whisper, on real Icecast, HLS, a capture device and a pipe."""

import base64
import os
import re
import socket
import subprocess
import threading
import time
from contextlib import suppress

import av
import numpy as np
import pytest

from radioseg_stream.plumbing.files import cache_folder
from radioseg_stream.units import UNCLEAR
from tests.daemon.servers import http_server, pace
from tests.support import FAST, encode, free_port, program, radioseg, refusal, silence, wait_for

pytestmark = pytest.mark.usefixtures("fast_engine")

ICECAST = """<icecast>
<limits><burst-size>16000</burst-size></limits>
<authentication><source-password>studio</source-password></authentication>
<listen-socket><port>{port}</port><bind-address>127.0.0.1</bind-address></listen-socket>
<paths><logdir>/</logdir><webroot>/</webroot><adminroot>/</adminroot></paths>
<logging><accesslog>-</accesslog><errorlog>-</errorlog></logging>
<security><changeowner><user>nobody</user><group>nogroup</group></changeowner></security>
</icecast>"""


@pytest.fixture
def serve():
    processes = []

    def serve(*command, **options):
        processes.append(subprocess.Popen(command, stderr=subprocess.DEVNULL, **options))
        return processes[-1]

    yield serve
    for process in processes:
        process.kill()
        process.wait()


def losses(running):
    return [gap for gap in running.events("gap") if gap["reason"] != UNCLEAR]


def heard(running, station=None):
    return "".join(u["text"] for u in running.events("unit") if station in (None, u["station"]))


def test_icecast_before_during_and_after_a_broadcast(daemon, serve, speech, endpoint, tmp_path):
    port = free_port()
    (tmp_path / "icecast.xml").write_text(ICECAST.format(port=port))
    serve(program("icecast2", "icecast"), "-c", tmp_path / "icecast.xml")
    running = daemon(f"http://127.0.0.1:{port}/news", "--recogniser", FAST)
    wait_for(lambda: "404" in running.log)
    assert "reconnecting" in radioseg("status", endpoint, status=1).stdout

    def broadcast(volume, until):
        """Each has its own volume, or the second would be taken for a repeat of the first."""
        audio = np.tile(speech, 4) * volume
        data = encode(tmp_path / "a.mp3", audio, "libmp3lame", 44100).read_bytes()
        with socket.create_connection(("127.0.0.1", port)) as studio:
            login = base64.b64encode(b"source:studio")
            studio.sendall(b"PUT /news HTTP/1.1\r\nAuthorization: Basic %b\r\n" % login)
            studio.sendall(b"Content-Type: audio/mpeg\r\n\r\n")
            assert b"200" in studio.recv(99)

            def send():
                with suppress(OSError):
                    pace(studio.sendall, data, 4 * len(speech) / 16000)

            threading.Thread(target=send, daemon=True).start()
            wait_for(until, 90)

    broadcast(1, lambda: running.events("unit"))
    wait_for(lambda: "ended" in running.log)
    time.sleep(3)
    broadcast(
        0.7,
        lambda: (
            losses(running)[1:] and running.events("unit")[-1]["seq"] > losses(running)[1]["seq"]
        ),
    )
    gap = losses(running)[1]
    assert gap["end"] - gap["start"] > 1 and running.events("unit")[-1]["start"] >= gap["end"]
    assert running.stop() == 0


def test_hls_with_secrets_beside_a_station_that_fails(daemon, speech, endpoint, tmp_path):
    options = {"hls_time": "2", "hls_list_size": "0"}
    encode(
        tmp_path / "all.m3u8", np.append(speech, silence(4)), "aac", format="hls", options=options
    )
    parts = (tmp_path / "all.m3u8").read_text().split("#EXTINF")
    began = []

    def answer(request):
        name = request.path.partition("?")[0].lstrip("/")
        if request.headers["X-Token"] != "SECRET3":
            return request.reply(status=403)
        if name.endswith(".ts"):
            return request.reply((tmp_path / name).read_bytes())
        began.append(time.monotonic())
        shown = "#EXTINF".join(parts[: 4 + int((began[-1] - began[0]) * 2)])  # a growing playlist
        return request.reply(shown.replace("#EXT-X-ENDLIST", "").encode(), kind="audio/mpegurl")

    with http_server(answer) as url:
        url = url.replace("//", "//me:SECRET1@")
        (tmp_path / "c.toml").write_text(
            f'recogniser = "{FAST}"\nclips = "clips"\nclose_after = 3\n'
            f'[stations.good]\nsource = "{url}/live.m3u8?token=SECRET2"\n'
            'headers = {X-Token = "SECRET3"}\n'
            f'[stations.bad]\nsource = "{url}/live.m3u8?token=SECRET2"\n'
        )
        running = daemon("--config", tmp_path / "c.toml")
        story = running.wait_for("story")[0]
        status = radioseg("status", endpoint, status=1).stdout
    assert "東北" in heard(running, "good") and "警察" in heard(running, "good")
    assert "403" in status and not losses(running)
    assert "SECRET" not in running.log + status + str(running.events())
    span = ("--start", story["start"], "--end", story["end"])
    radioseg("clip", "--station", "good", *span, "--out", tmp_path / "clip.mp3")
    with av.open(tmp_path / "clip.mp3") as clip:
        assert clip.duration / 1e6 == pytest.approx(story["end"] - story["start"], abs=1.2)


def test_a_sound_card_that_is_unplugged(daemon, serve, speech, tmp_path):
    home = {"HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path)}
    env = os.environ | home | {"PULSE_SERVER": f"unix:{tmp_path}/pulse.sock"}
    env["RADIOSEG_CACHE"] = str(cache_folder())
    path = encode(tmp_path / "a.wav", [0 * speech[:128000], speech[:128000]], rate=44100)

    def plug_in():
        server = serve(
            *(program("pulseaudio"), "-n", "--exit-idle-time=-1", "--use-pid-file=no"),
            *("-L", "module-null-sink norewinds=1"),
            *("-L", f"module-native-protocol-unix socket={tmp_path}/pulse.sock auth-anonymous=1"),
            env=env,
        )
        wait_for(lambda: "pulse" in radioseg("devices", env=env).stdout)
        return server

    server = plug_in()
    running = daemon("card:pulse", "--channel", 2, "--recogniser", FAST, env=env)
    for times in (1, 2):
        wait_for(lambda times=times: running.log.count("listening") == times)
        subprocess.run([program("paplay"), path], env=env, check=True)
        wait_for(lambda times=times: heard(running).count("東北") == times)
        if times == 1:
            server.terminate()
            wait_for(lambda: "no input" in running.log)
            plug_in()
    assert re.search("sound card|stalled", losses(running)[0]["reason"])


def test_without_portaudio_the_message_says_what_to_install(tmp_path):
    (tmp_path / "sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    assert "libportaudio2" in refusal("devices", env=env) == refusal("monitor", "card:0", env=env)


def test_raw_pcm_with_dead_air(daemon, speech):
    running = daemon("-", "--rate", 8000, "--recogniser", FAST)
    samples = np.concatenate([speech[:112000], silence(41), speech[:112000]])
    running.write((samples.reshape(-1, 2).mean(axis=1) * 32767).astype("<i2").tobytes())
    running.process.stdin.close()
    assert running.process.wait(90) == 0
    began, ended = running.events("dead_air")
    assert (began["end"], ended["end"]) == (None, pytest.approx(48, abs=0.5))
    assert len(running.events("story")) == 2 and not losses(running)
