import asyncio

import numpy as np

from radioseg_stream import Transcript
from radioseg_stream.pipeline.pace import Live, OnAir
from radioseg_stream.plumbing.cpus import cgroup_quota
from radioseg_stream.recognition.scheduler import Request, Scheduler
from radioseg_stream.units import Utterance
from tests.support import Stopwatch


def request_of(length):
    return Request(Utterance(0, 1, np.zeros(length)))


async def test_a_busy_station_does_not_starve_another():
    recogniser = Stopwatch()
    scheduler = Scheduler(recogniser, 1)
    jobs = [("busy", request_of(80_000 + n)) for n in range(8)] + [("quiet", request_of(7))]
    for station, job in jobs:
        scheduler.submit_live(station, job)
    texts = await asyncio.gather(*(job.transcripts for _, job in jobs))
    scheduler.close()
    assert [n for batch in recogniser.batches for n in batch][:4] == [80_000, 80_001, 7, 80_002]
    assert "80007" in texts[7][0].text


async def test_a_live_word_or_two_is_heard_after_the_speech_before_it():
    heard_as = []

    class Attentive:
        context = 16.0

        def transcribe_runs(self, runs):
            heard_as.extend([len(clip) / 16000 for clip in run] for run in runs)
            return [[Transcript(str(len(clip)), 0, 1)] for run in runs for clip in run]

    scheduler, pace = Scheduler(Attentive(), 1), OnAir(Live())
    times = ((0, 6), (6.5, 7.5), (8, 12), (20, 21))
    jobs = [Request(Utterance(a, b, np.zeros(int((b - a) * 16000)))) for a, b in times]
    for job in jobs:
        pace.submit(scheduler, job)
    heard = await asyncio.gather(*(job.transcripts for job in jobs))
    scheduler.close()
    assert heard_as == [[6], [3, 1], [4], [1]]
    assert [each.text for (each,) in heard] == ["96000", "16000", "64000", "16000"]


async def test_a_recordings_utterances_are_batched_by_length():
    recogniser = Stopwatch()
    scheduler = Scheduler(recogniser, 1)
    jobs = [request_of(length) for length in (1, 9) * 16]
    scheduler.submit_group(jobs)
    await asyncio.gather(*(job.transcripts for job in jobs))
    scheduler.close()
    assert recogniser.batches == [[9] * 16, [1] * 16]


async def test_long_utterances_go_in_smaller_batches():
    recogniser = Stopwatch()
    scheduler = Scheduler(recogniser, 1)
    jobs = [request_of(20 * 16000) for _ in range(5)]
    scheduler.submit_group(jobs)
    await asyncio.gather(*(job.transcripts for job in jobs))
    scheduler.close()
    assert [len(batch) for batch in recogniser.batches] == [4, 1]


async def test_a_crowd_steps_down_and_then_up_again_with_nothing_skipped():
    best, lighter = Stopwatch(0.3), Stopwatch()
    best.name, lighter.name = "best", "lighter"
    scheduler = Scheduler(best, 1)
    scheduler.step_down_to(lighter, 0.2)
    jobs = [request_of(20 * 16000) for _ in range(6)]
    for station, job in enumerate(jobs):
        scheduler.submit_live(station, job)
    assert all(await asyncio.gather(*(job.transcripts for job in jobs)))
    assert (jobs[0].recogniser, jobs[-1].recogniser) == ("best", "lighter")
    async with asyncio.timeout(30):
        while jobs[-1].recogniser != "best":
            jobs.append(request_of(16000))
            scheduler.submit_live(0, jobs[-1])
            await asyncio.gather(jobs[-1].transcripts, asyncio.sleep(0.1))
    scheduler.close()


def test_the_tightest_cgroup_quota_counts(tmp_path):
    (tmp_path / "a" / "b").mkdir(parents=True)
    (tmp_path / "a" / "cpu.max").write_text("150000 100000\n")
    (tmp_path / "a" / "b" / "cpu.max").write_text("max 100000\n")
    (tmp_path / "self").write_text("0::/a/b\n")
    assert cgroup_quota(tmp_path / "self", tmp_path) == 1.5
