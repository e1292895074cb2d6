"""Runs an archive's jobs on this machine's cores."""

import asyncio
from collections.abc import Callable, Sequence

from radioseg_stream.batch.jobs import Job, Outcome, process
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.pipeline.replay import Replay
from radioseg_stream.settings import InputOptions

Finished = Callable[[Job, Outcome], None]


async def run_locally(
    engine: Engine,
    jobs: Sequence[Job],
    options: InputOptions,
    finished: Finished,
    progress: Callable[[float], None],
) -> None:
    """`progress` is told how many bytes of the unfinished files are done.

    Several files are open at once, so that the shared recogniser always has work.
    """
    queue = iter(jobs)
    running: dict[Job, Replay] = {}

    async def work() -> None:
        for job in queue:
            outcome = await process(engine, job, options, running)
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
