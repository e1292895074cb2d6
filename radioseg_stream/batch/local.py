"""Runs an archive's jobs on this machine's cores."""

import asyncio
from collections.abc import Callable, Sequence

from radioseg_stream.batch.jobs import Job, Outcome, Turns, process
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.pipeline.replay import Replay
from radioseg_stream.settings import InputOptions

Finished = Callable[[Job, Outcome], None]

_WORKERS_A_READER = 8  # that the decoding and splitting of one file can keep busy


async def run_locally(
    engine: Engine,
    jobs: Sequence[Job],
    options: InputOptions,
    finished: Finished,
    progress: Callable[[float], None],
) -> None:
    """`progress` is told how many bytes of the unfinished files are done.

    Each file is begun as one before it runs out, so that the shared recogniser always has work.
    With few workers that is in order, so which of two airings is the first never depends on timing.
    """
    queue = iter(jobs)
    running: dict[Job, Replay] = {}
    turns = Turns(1 + engine.workers // _WORKERS_A_READER)

    async def work() -> None:
        for job in queue:
            outcome = await process(engine, job, options, running, turns)
            await asyncio.to_thread(finished, job, outcome)

    workers = [asyncio.create_task(work()) for _ in range(2 + engine.workers // 4)]
    try:
        while True:
            done, pending = await asyncio.wait(workers, timeout=0.5, return_when="FIRST_EXCEPTION")
            for task in done:
                task.result()
            if not pending:
                return
            progress(sum(job.size * replay.share_done for job, replay in running.items()))
    finally:
        for task in workers:
            task.cancel()
        await asyncio.gather(*workers, return_exceptions=True)
