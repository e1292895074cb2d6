"""Runs an archive's jobs on a Dask cluster whose workers see the same files."""

import asyncio
import itertools
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from radioseg_stream.batch.jobs import Job, Outcome, process
from radioseg_stream.batch.local import Finished
from radioseg_stream.errors import RadiosegError
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.plumbing.process import keep_freed_memory
from radioseg_stream.settings import InputOptions, Settings

_IN_FLIGHT = 2000  # jobs known to the scheduler at a time

_lock = threading.Lock()
_loaded: list[tuple[Settings, Engine, asyncio.AbstractEventLoop]] = []  # at most one, per worker


def work(job: Job, settings: Settings, options: InputOptions) -> Outcome:
    """Runs on a worker. All its threads share one engine, on one event loop."""
    from distributed import get_worker

    with _lock:
        if not _loaded or _loaded[0][0] != settings:
            worker: Any = get_worker()
            threads = settings.threads or worker.state.nthreads
            engine = Engine(settings.model_copy(update={"threads": threads}))
            loop = _loaded[0][2] if _loaded else asyncio.new_event_loop()
            if not _loaded:
                keep_freed_memory()
                threading.Thread(target=loop.run_forever, daemon=True).start()
            _loaded[:] = [(settings, engine, loop)]
            worker.log_event("radioseg", "engine loaded")
        _, engine, loop = _loaded[0]
    return asyncio.run_coroutine_threadsafe(process(engine, job, options, {}), loop).result()


def run_on_cluster(
    address: str, jobs: Sequence[Job], settings: Settings, options: InputOptions, finished: Finished
) -> None:
    """Results come back to this process, which alone writes them."""
    try:
        import distributed
    except ImportError:
        raise RadiosegError("--scheduler needs Dask: install radioseg-stream[cluster]") from None
    dask: Any = distributed
    paths = {key: path.resolve() for key in ("model", "words") if (path := getattr(settings, key))}
    paths |= {key: str(folder.resolve()) for key, folder in settings.folders().items()}
    settings = settings.model_copy(update=paths)
    try:
        client = dask.Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise RadiosegError(f"cannot reach the Dask scheduler at {address}: {error}") from error
    with client:
        waiting, results = iter(jobs), dask.as_completed()
        submitted: dict[Any, Job] = {}

        def submit(count: int) -> None:
            for job in itertools.islice(waiting, count):
                remote = replace(job, source=job.source.resolve())
                future = client.submit(work, remote, settings, options, pure=False)
                submitted[future] = job
                results.add(future)

        submit(_IN_FLIGHT)
        for future in results:
            job = submitted.pop(future)
            try:
                outcome = future.result()
            except Exception as error:  # such as a file that kills every worker it reaches
                outcome = Outcome(None, f"{job.source} failed on the cluster: {error}")
            future.release()
            finished(job, outcome)
            submit(1)
