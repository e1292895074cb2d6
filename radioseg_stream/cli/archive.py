"""radioseg replay --out"""

import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from typer import Exit

from radioseg_stream.batch.jobs import Job, Outcome
from radioseg_stream.batch.linking import link_results
from radioseg_stream.batch.local import run_locally
from radioseg_stream.batch.plan import plan
from radioseg_stream.cli.runtime import INTERRUPTED, run
from radioseg_stream.cli.writing import write_outputs
from radioseg_stream.errors import RadiosegError
from radioseg_stream.formats.saved_events import read_events
from radioseg_stream.outputs import terminal
from radioseg_stream.outputs.exports import Exports
from radioseg_stream.outputs.selection import Selection
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.plumbing.plain import one_line
from radioseg_stream.settings import InputOptions
from radioseg_stream.sources.recordings import AUDIO_SUFFIXES, recording_name
from radioseg_stream.store.event_table import EventTable
from radioseg_stream.store.results import Results, results_of


def replay_archive(
    engine: Engine,
    inputs: list[Path],
    out: Path,
    reading: InputOptions,
    selection: Selection,
    exports: Exports,
    scheduler: str | None,
) -> None:
    jobs = plan(inputs, out, engine.settings, reading, exports.clips, exports.subtitles)
    exports.check([recording_name(job.name) for job in jobs], [job.source for job in jobs])
    stale = [job for job in jobs if job.state == "stale"]
    if stale and not exports.overwrite:
        raise RadiosegError(
            f"{stale[0].target} is cut short, or came from another version of its recording or "
            f"from other settings ({len(stale)} such in all); pass --overwrite to redo those, "
            "or choose another --out"
        )
    todo = [job for job in jobs if job.state != "done"]
    outcomes: list[bool] = []
    failed_before = [job.receipt.error for job in jobs if job.receipt.error]
    for error in failed_before:
        print(f"radioseg: {one_line(error)}", file=sys.stderr)
    done = 0
    if not scheduler and any(job.source.suffix.lower() in AUDIO_SUFFIXES for job in todo):
        engine.recogniser()  # before the bar, since a download has one of its own
    with terminal.progress_bar() as bar, closing(engine):
        task = bar.add_task(f"{len(todo)} recordings", total=sum(job.size for job in todo))

        def finished(job: Job, outcome: Outcome) -> None:
            nonlocal done
            if outcome.events is not None:
                job.save(outcome.events, outcome.error)
            if not outcome.error and '"type": "story"' not in (outcome.events or ""):
                print(f"No story was found in {one_line(job.source)}.", file=sys.stderr)
            if outcome.error:
                print(f"radioseg: {one_line(outcome.error)}", file=sys.stderr)
            outcomes.append(outcome.error is None)
            done += job.size
            progress(0)

        def progress(partly_done: float) -> None:
            bar.update(task, completed=done + partly_done)

        if scheduler and todo:
            from radioseg_stream.batch.cluster import run_on_cluster

            run_on_cluster(scheduler, todo, engine.settings, reading, finished)
        else:
            run(run_locally(engine, todo, reading, finished, progress))
    skipped, failed = (
        len(jobs) - len(todo) - len(failed_before),
        outcomes.count(False) + len(failed_before),
    )
    summary = f"{sum(outcomes)} done, {skipped} already done, {failed} failed"
    if len(outcomes) < len(todo):
        print(f"Stopped: {summary}. Run it again to carry on.", file=sys.stderr)
        raise Exit(INTERRUPTED)
    link_results(out, engine.vocabulary)
    if exports.wanted or selection.choice:
        table = EventTable.temporary()
        stations = [_saved(job, table) for job in jobs if job.target.exists()]
        write_outputs(stations, selection, exports, reading, listed=True)
    if failed:
        raise RadiosegError(summary)
    print(f"{summary}. Events are in {one_line(out)}", file=sys.stderr)


def _saved(job: Job, table: EventTable) -> Results:
    name = recording_name(job.name)
    table.add(
        replace(event, recording=None if event.station == name else name)
        for event in read_events(job.target, "utf-8")
    )
    results = results_of(table, name)
    results.audio = job.source if job.source.suffix.lower() in AUDIO_SUFFIXES else None
    return results
