"""Nothing goes to anyone whom the user did not name."""

import base64
import os

import pytest

from radioseg_stream.plumbing.files import cache_folder
from tests.daemon.listening import faults, listen, mp3, playlist, segments
from tests.daemon.servers import certified, http_server
from tests.support import FAST, QUAKE, radioseg

SECRETS = {"headers": {"X-Token": "secret"}}


def noting(seen, body):
    def answer(request):
        seen.append((request.headers["X-Token"], request.headers["Authorization"]))
        request.reply(body)

    return answer


async def test_every_certificate_is_checked(tmp_path, monkeypatch):
    (trusted, certificate), (unknown, _) = (certified(tmp_path, name) for name in "ab")
    seen = []
    with (
        http_server(noting(seen, segments(tmp_path, 2)["s0.ts"]), unknown) as other,
        http_server(lambda r: r.reply(playlist([f"{other}/s.ts"], ended=True)), trusted) as url,
    ):
        assert "certificate" in (await listen(url, faults(1)))[2][0]
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        heard, _, reports = await listen(url, faults(1), **SECRETS)
        assert (heard, seen) == (0, []) and "certificate" in reports[0]
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "both"))
        (tmp_path / "both").write_text(certificate.read_text() + (tmp_path / "b.pem").read_text())
        assert (await listen(url, faults(1)))[0] > 0.9


@pytest.mark.parametrize("way", ["redirect", "m3u", "hls"])
async def test_headers_go_only_to_the_origins_that_are_named(way, tmp_path, monkeypatch):
    tls, certificate = certified(tmp_path, "a")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    own, others = [], []

    def answer(request):
        own.append((request.headers["X-Token"], request.headers["Authorization"]))
        if way == "redirect":
            return request.reply(status=302, Location=other, Content_Length=0)
        body = playlist([other], ended=True) if way == "hls" else other.encode()
        return request.reply(body, Content_Length=len(body))

    with (
        http_server(noting(others, mp3(tmp_path, 2)), tls) as other,
        http_server(answer, tls) as url,
    ):
        url = url.replace("//", "//me:pass%40word@")
        heard, _, reports = await listen(url, faults(1), **SECRETS)
        assert heard > 1, reports
        sent = ("secret", f"Basic {base64.b64encode(b'me:pass@word').decode()}")
        assert set(own) == {sent} and set(others) == {(None, None)}
        await listen(url, faults(1), **SECRETS, header_origins=[other])
        assert others[-1] == sent
        with http_server(noting(plain := [], mp3(tmp_path, 2))) as other:
            reports = (await listen(url, faults(1), **SECRETS))[2]
        assert (
            plain == [(None, None)] if way == "m3u" else not plain and "less secure" in reports[0]
        )


def test_no_library_leaves_a_device_id(recording, fast_engine, tmp_path):
    (tmp_path / "a.txt").write_text("\n".join(QUAKE), encoding="utf-8")
    (home := tmp_path / "home").mkdir()
    env = {k: v for k, v in os.environ.items() if "TELEMETRY" not in k and not k.startswith("XDG")}
    env |= {"HOME": str(home), "TMPDIR": str(home), "RADIOSEG_CACHE": str(cache_folder())}
    radioseg("replay", tmp_path / "a.txt", recording, "--recogniser", FAST, env=env)
    assert list(home.rglob("*")) == []


def test_the_journal_and_clips_are_their_owners_alone(daemon, speech, fast_engine, tmp_path):
    folder = tmp_path / "kept"
    options = ("--journal", folder / "j", "--clips", folder / "clips", "--recogniser", FAST)
    for _ in range(2):
        running = daemon("-", "--rate", 16000, "--close-after", 2, *options, umask=0o022)
        running.write((speech[:128000] * 32767).astype("<i2").tobytes() + bytes(160000))
        running.wait_for("story")
        files = [path for path in folder.rglob("*") if path.is_file()]
        assert {".mp3", ".seq"} <= {path.suffix for path in files}
        assert [path for path in files if path.stat().st_mode & 0o077] == []
        running.stop()
        for path in (folder / "j", folder / "j.seq", *folder.rglob("*.mp3")):
            path.chmod(0o644)  # as release 0.1 left them
