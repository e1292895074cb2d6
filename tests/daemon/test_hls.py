"""HLS as real servers send it."""

import time

import pytest

from radioseg_stream.sources.live import audio
from tests.daemon.listening import faults, listen, playlist, segments
from tests.daemon.servers import certified, http_server


def serving(files):
    def answer(request):
        body = files.get(request.path[1:])
        refused = body is None or request.headers["Range"]
        request.reply(
            b"" if refused else body() if callable(body) else body, 404 if refused else 200
        )

    return answer


def names(numbers):
    return [f"s{number}.ts" for number in numbers]


@pytest.mark.parametrize("ended", [False, True])
async def test_a_playlist_that_stops_is_heard_once_and_is_not_live(tmp_path, ended):
    files = segments(tmp_path, 4) | {"live": playlist(names(range(3)), ended=ended)}
    with http_server(serving(files)) as url:
        heard, skips, reports = await listen(f"{url}/live", faults(2))
    assert heard == pytest.approx(3, abs=0.2) and not skips
    assert reports[-2:] == ["the source ended" if ended else "the playlist has stopped growing"] * 2


async def test_segments_that_outlast_the_stall_timer_are_no_stall(tmp_path, monkeypatch):
    monkeypatch.setattr(audio, "STALL", 3)
    began = time.monotonic()
    files = segments(tmp_path, 3, 4)
    files["live"] = lambda: playlist(names(range(1 + (time.monotonic() - began > 3))), 4)
    with http_server(serving(files)) as url:
        _, skips, reports = await listen(f"{url}/live", lambda heard, _: heard > 7)
    assert not skips and not any(reports)


async def test_a_discontinuity_is_no_gap_and_a_missing_segment_is_one(tmp_path):
    files = segments(tmp_path, 60)
    order = [*names([0, 1]), "#EXT-X-DISCONTINUITY", *names([50, 51]), "gone.ts", *names([53])]
    files["media"] = playlist(order, ended=True)
    files["live"] = (
        b"#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=900000\nrich\n#EXT-X-STREAM-INF:BANDWIDTH=64000\nmedia\n"
    )
    with http_server(serving(files)) as url:
        heard, skips, _ = await listen(f"{url}/live", faults(2))
    assert heard == pytest.approx(5, abs=0.3) and [skip.seconds for skip in skips] == [1]


async def test_fragmented_mp4(tmp_path):
    with http_server(serving(segments(tmp_path, 4, hls_segment_type="fmp4"))) as url:
        assert (await listen(f"{url}/s.m3u8", faults(2)))[0] == pytest.approx(4, abs=0.2)


async def test_a_playlist_that_starts_again_is_heard(tmp_path):
    files, later = segments(tmp_path, 3), segments(tmp_path, 3, seed=1)

    def until(heard, reports):
        if any(reports):
            files.update(later)
        return heard > 5.8

    with http_server(serving(files)) as url:
        assert (await listen(f"{url}/s.m3u8", until))[0] == pytest.approx(6, abs=0.3)


async def test_a_mock_of_radiko_whose_token_runs_out(tmp_path, monkeypatch):
    """Streamlink's own plugin, led to the mock by a proxy that ends every tunnel itself."""
    files, tokens, began = segments(tmp_path, 30), [], []
    tls, certificate = certified(tmp_path, "mock", "DNS:radiko.jp,DNS:*.smartstream.ne.jp")

    def answer(request):
        if request.command == "CONNECT":
            request.reply()
            with tls.wrap_socket(request.connection, server_side=True) as tunnel:
                return type(request)(tunnel, request.client_address, request.server)
        name = request.path.partition("?")[0].rpartition("/")[2]
        if name == "auth1":
            tokens.append(time.monotonic())
            return request.reply(
                X_Radiko_AuthToken=len(tokens),
                X_Radiko_KeyOffset=0,
                X_Radiko_KeyLength=4,
                Content_Length=0,
            )
        current = request.headers["X-Radiko-AuthToken"] == str(len(tokens))
        if request.headers["Range"] or not current or time.monotonic() - tokens[-1] > 2.5:
            return request.reply(status=403, Content_Length=0)
        began.append(time.monotonic())
        body = {
            "auth2": b"JP13,tokyo",
            "playlist.m3u8": b"#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=52973\nmedia\n",
            "media": playlist(names(range(1 + int(began[-1] - began[0])))),
        }.get(name) or files[name]
        fetched.append(name)
        return request.reply(body, Content_Length=len(body))

    fetched = []
    with http_server(answer) as proxy:
        for name in ("https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"):
            monkeypatch.setenv(name, proxy)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        heard, skips, reports = await listen("https://radiko.jp/#!/live/TBS", faults(2))
    assert len(tokens) >= 2 and "the server answered 403" in reports and not skips
    assert heard == pytest.approx(len({name for name in fetched if name in files}), abs=0.4)


def master(*variants, media=""):
    listed = "".join(f'#EXT-X-STREAM-INF:BANDWIDTH=64000,AUDIO="a"\n{each}\n' for each in variants)
    return f"#EXTM3U\n{media}{listed}".encode()


@pytest.mark.parametrize("dead", [None, playlist(["gone.ts"] * 3), playlist(names([0]))])
async def test_a_backup_takes_over_from_a_dead_variant(tmp_path, dead):
    files = segments(tmp_path, 3) | {"live": master("dead", "backup"), "dead": dead}
    files["backup"] = playlist(names(range(3)), first=3 * (b"gone" in (dead or b"")), ended=True)
    with http_server(serving(files)) as url:
        heard, _, _ = await listen(f"{url}/live", lambda _, reports: "the source ended" in reports)
    assert heard == pytest.approx(3, abs=0.3)


async def test_the_default_sound_may_be_in_the_variants_themselves(tmp_path):
    media = '#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",NAME="main",DEFAULT=YES\n'
    media += '#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="a",NAME="en",LANGUAGE="en",URI="english"\n'
    files = segments(tmp_path, 3) | {"live": master("s.m3u8", media=media)}
    files["english"] = playlist(names([0]), ended=True)
    with http_server(serving(files)) as url:
        assert (await listen(f"{url}/live", faults(1)))[0] == pytest.approx(3, abs=0.2)


@pytest.mark.parametrize(
    ("key", "fault"),
    [
        (None, "cannot get the stream's key: the server answered 404"),
        (b"<html>", "the stream's key does not decrypt it"),
        (b"another 16 bytes", "the stream's key does not decrypt it"),
    ],
)
async def test_a_key_that_is_refused_or_wrong_is_named(tmp_path, monkeypatch, key, fault):
    monkeypatch.chdir(tmp_path)  # where the muxer writes the key
    files = segments(tmp_path, 3, hls_enc="1", hls_enc_key="0123456789abcdef", hls_enc_key_url="k")
    with http_server(serving(files | {"k": key})) as url:
        assert (await listen(f"{url}/s.m3u8", faults(1)))[2][0] == fault
