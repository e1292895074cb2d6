"""radioseg evaluate"""

import json as json_module
from contextlib import aclosing, closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from radioseg_stream.cli.options import Json, Only
from radioseg_stream.cli.runtime import INTERRUPTED, run
from radioseg_stream.errors import RadiosegError
from radioseg_stream.evaluation.stories import Evaluation
from radioseg_stream.evaluation.words import WordEvaluation
from radioseg_stream.events import Event
from radioseg_stream.formats.labels import read_labels
from radioseg_stream.formats.text import read_text
from radioseg_stream.outputs import terminal
from radioseg_stream.pipeline.engine import Engine
from radioseg_stream.pipeline.replay import Replay, in_turn
from radioseg_stream.plumbing.folders import visible
from radioseg_stream.settings import InputOptions, Settings
from radioseg_stream.sources.recordings import AUDIO_SUFFIXES, TEXT_SUFFIXES

_LABEL_SUFFIXES = (".labels", ".labels.txt")  # Audacity insists on .txt


def evaluate(
    folder: Annotated[Path, Argument(help="NAME.labels files, each beside its input.")],
    json: Json = False,
    transcripts: Annotated[
        Path | None, Option(help="A folder of NAME.txt, with what is said in each input.")
    ] = None,
    *,
    settings: Settings,
    reading: Annotated[InputOptions, Only("format", "encoding")],
) -> None:
    references = {
        source: read_labels(labels, reading.encoding) for labels, source in _pairs(folder)
    }
    paths = {source: transcripts / f"{source.stem}.txt" for source in references if transcripts}
    scripts = {s: read_text(path, reading.encoding) for s, path in paths.items() if path.is_file()}
    if transcripts and not scripts:
        raise RadiosegError(f"{transcripts} has no NAME.txt for any input in {folder}")
    engine = Engine(settings)
    found: dict[Path, list[Event]] = {source: [] for source in references}

    async def collect() -> None:
        replays = [Replay(engine, source, reading) for source in references]
        with terminal.progress_bar() as bar:
            task = bar.add_task("Evaluating", total=len(replays))
            async with aclosing(in_turn(replays, overlap=True)) as batches:
                async for recording, events in batches:
                    if isinstance(events, RadiosegError):
                        raise events
                    found[recording.path] += events
                    bar.update(task, completed=sum(each.share_done for each in replays))

    with closing(engine):
        if not run(collect()):
            raise Exit(INTERRUPTED)
    evaluation, words = Evaluation(), WordEvaluation()
    for source, script in scripts.items():
        words.add(script, found[source])
    for source, stories in references.items():
        evaluation.add(stories, found[source])
    figures = evaluation.figures() | words.figures()
    if json:
        print(json_module.dumps(figures | evaluation.tables(), ensure_ascii=False))
        return
    terminal.print_table(
        ("Measure", "Value"), ((k, "-" if v is None else v) for k, v in figures.items())
    )
    for name, cells in evaluation.tables().items():
        _print_confusion(name.replace("_", " "), cells)


def _pairs(folder: Path) -> list[tuple[Path, Path]]:

    files = visible(folder)
    pairs = []
    for labels in (path for path in files if path.name.endswith(_LABEL_SUFFIXES)):
        name = labels.name.removesuffix(".txt").removesuffix(".labels")
        sources = [path for path in files if path.stem == name and path != labels]
        for suffixes in (AUDIO_SUFFIXES | TEXT_SUFFIXES, AUDIO_SUFFIXES):  # not our own outputs
            sources = [path for path in sources if path.suffix.lower() in suffixes] or sources
        if len(sources) != 1:
            raise RadiosegError(
                f"{labels} needs one input named {name}.* beside it, not {len(sources)}"
            )
        pairs.append((labels, sources[0]))
    if not pairs:
        raise RadiosegError(f"there are no .labels files in {folder}")
    return pairs


def _print_confusion(title: str, cells: dict[str, dict[str, int]]) -> None:
    """As in the paper: a column for each true topic, a row for each topic found."""
    totals = {true: sum(column.values()) for true, column in cells.items()}
    rows: list[list[object]] = []
    for found in sorted({topic for column in cells.values() for topic in column} | set(cells)):
        amounts = {true: column.get(found, 0) for true, column in cells.items()}
        shares = (
            f"{n} ({n / max(1, totals[true]):.0%})" if n else "0" for true, n in amounts.items()
        )
        rows.append([found, *shares, sum(amounts.values())])
    rows.append(["Total", *totals.values(), sum(totals.values())])
    terminal.print_table(("Found \\ true", *cells, "Total"), rows, f"Topics {title}")
