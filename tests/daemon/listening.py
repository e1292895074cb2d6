"""A live source, listened to without a daemon."""

import asyncio
from contextlib import aclosing
from unittest.mock import patch

import numpy as np

from radioseg_stream.sources.live import audio
from radioseg_stream.units import Skip
from tests.support import encode

BARE = {"options": {"write_xing": "0", "id3v2_version": "0"}}


def noise(seconds, seed=0):
    return np.random.default_rng(seed).normal(0, 0.1, 16000 * seconds)


def mp3(tmp_path, seconds, rate=16000, seed=0):
    return encode(tmp_path / "a.mp3", noise(seconds, seed), "libmp3lame", rate, **BARE).read_bytes()


def segments(tmp_path, count, seconds=1, seed=0, **options):
    """The bytes of each HLS segment of a stream, by name."""
    folder = tmp_path / f"hls-{seed}"
    folder.mkdir()
    options = {"hls_time": str(seconds), "hls_list_size": "0", **options}
    encode(folder / "s.m3u8", noise(count * seconds, seed), "aac", format="hls", options=options)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def playlist(names, seconds=1, first=0, ended=False):
    lines = (name if name[0] == "#" else f"#EXTINF:{seconds},\n{name}" for name in names)
    head = f"#EXTM3U\n#EXT-X-TARGETDURATION:{seconds}\n#EXT-X-MEDIA-SEQUENCE:{first}\n"
    return (head + "\n".join(lines) + "\n" + "#EXT-X-ENDLIST\n" * ended).encode()


async def listen(url, until, **options):
    """Seconds heard, the losses and the reports, once `until` is true of them."""
    heard, skips, reports = 0.0, [], []

    async def collect():
        nonlocal heard
        async with aclosing(audio.CapturedAudio(url, reports.append, **options).items()) as source:
            async for items in source:
                heard += sum(len(item) for item in items if isinstance(item, np.ndarray)) / 16000
                skips.extend(item for item in items if isinstance(item, Skip))

    task = asyncio.create_task(collect())
    with patch.object(audio, "BACK_OFF", (0.05, 0.2)):
        async with asyncio.timeout(60):
            while not until(heard, reports):
                assert not task.done(), task.result()
                await asyncio.sleep(0.02)
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
    return heard, skips, reports


def faults(count):
    """For `listen`: until so many connections have ended."""
    return lambda _, reports: sum(report is not None for report in reports) >= count
