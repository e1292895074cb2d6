"""The cost and accuracy of recognition, beside faster-whisper with the same int8 weights.

    python -m tools.benchmarks.cost replay RECORDING...   a replay ÷ faster-whisper, batched, greedy
    python -m tools.benchmarks.cost live RECORDING...     unit by unit ÷ faster-whisper's defaults
    python -m tools.benchmarks.cost cores RECORDING...    wall time on two cores ÷ on one
    python -m tools.benchmarks.cost again RECORDING...    a second airing, as AAC ÷ the first
    python -m tools.benchmarks.cost kana FOLDER           errors beside the full 30 s window
    python -m tools.benchmarks.cost pieces RECORDING...   what live pieces cost in accuracy

Each side runs as a process of its own on one core, and is charged for its start-up. FOLDER holds
clips and a transcripts.tsv of file name and text. For `pieces`, each recording needs its .labels.
"""

import argparse
import asyncio
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from radioseg_stream import Engine, Settings, UnitEvent, replay
from radioseg_stream.audio.files import samples_of
from radioseg_stream.evaluation.stories import Evaluation
from radioseg_stream.formats.labels import read_labels
from radioseg_stream.japanese.morae import fold
from radioseg_stream.japanese.reading import reading_of
from radioseg_stream.pipeline.pace import Live
from radioseg_stream.pipeline.stream import Stream
from radioseg_stream.plumbing.background import in_thread
from radioseg_stream.plumbing.process import keep_freed_memory
from radioseg_stream.recognition.whisper import cache
from radioseg_stream.recognition.whisper.ctranslate_convert import convert
from radioseg_stream.settings import InputOptions
from radioseg_stream.units import SAMPLE_RATE
from tools.benchmarks import reuse
from tools.running import RADIOSEG, measure, report


def full_model(name):
    """The same weights with the whole vocabulary, as faster-whisper needs them."""
    folder = Path(__file__).parents[2] / "build" / f"full-{Path(name).name}"
    if not (folder / "tokenizer.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        convert(cache.checkpoint(name), folder, japanese_only=False)
    return str(folder)


def faster_whisper(name):
    from faster_whisper import WhisperModel

    model = WhisperModel(full_model(name), "cpu", compute_type="int8", cpu_threads=1)
    model.feature_extractor = type(model.feature_extractor)(feature_size=model.model.n_mels)
    return model


def peer_batched(paths, name):
    from faster_whisper import BatchedInferencePipeline

    pipeline = BatchedInferencePipeline(faster_whisper(name))
    for path in paths:
        list(pipeline.transcribe(str(path), language="ja", beam_size=1)[0])


def peer_default(paths, name):
    model = faster_whisper(name)
    for path in paths:
        list(model.transcribe(str(path), language="ja")[0])


def ours_live(paths, name):
    """As on air, where no piece of speech ever has another to share a batch with."""

    async def play(path):
        async def source():
            for chunk in samples_of(path, InputOptions(), SAMPLE_RATE):
                yield [chunk]
                while stream.worked < stream.received:
                    await asyncio.sleep(0.02)

        stream = Stream(engine, source(), live=Live())
        async for _ in stream.events():
            pass
        engine.close()

    engine = Engine(Settings(recogniser=name))
    for path in paths:
        asyncio.run(play(path))


def compare(kind, paths, name):
    full_model(name), Engine(Settings(recogniser=name)).recogniser()  # converted before the timing
    seconds = sum(len(c) for p in paths for c in samples_of(p, InputOptions(), 8000)) / 8000
    whole = (*RADIOSEG, "replay", *paths, "--json", "--recogniser", name)

    def part(function):
        return measure(sys.executable, __file__, function, *paths, "--recogniser", name, cpus=1)

    ours = part("ours_live") if kind == "live" else measure(*whole, cpus=1)
    figures = {"cpu_per_second": ours.cpu / seconds, "peak_mb": ours.peak_mb}
    if kind == "cores":  # in the order 1, 2, 2, 1, so that a drift in the machine's speed cancels
        two, two_again, one_again = (measure(*whole, cpus=cpus) for cpus in (2, 2, 1))
        ratio = (two.wall + two_again.wall) / (ours.wall + one_again.wall)
        report(kind, ratio=ratio, **figures, two_cores=two._asdict())
    else:
        peer = part("peer_default" if kind == "live" else "peer_batched")
        report(kind, ratio=ours.cpu / peer.cpu, **figures, peer_cpu_per_second=peer.cpu / seconds)


def again(paths, name):
    async def play(path):
        began = time.process_time()
        events = [event async for event in replay(path, engine)]
        stories = [event.same_audio for event in events if event.type == "story"]
        return time.process_time() - began, len(stories), sum(map(bool, stories))

    async def both(copies):
        engine.recogniser()
        return [np.sum([await play(path) for path in each], axis=0) for each in (paths, copies)]

    keep_freed_memory()
    engine = Engine(Settings(recogniser=name, threads=1))
    with tempfile.TemporaryDirectory() as folder:
        copies = [Path(folder, f"{number}.mka") for number in range(len(paths))]
        for path, copy in zip(paths, copies, strict=True):
            reuse.send(reuse.samples(path), copy, *reuse.CHANNELS[1])
        first, second = asyncio.run(both(copies))
    report("again", ratio=second[0] / first[0], stories=second[1], with_same_audio=second[2])


def kana(folder, name):
    rows = [line.split("\t") for line in (folder / "transcripts.tsv").read_text().splitlines()]
    engine, peer = Engine(Settings(recogniser=name)), faster_whisper(name)

    async def ours(path):
        heard = [event.text async for event in replay(path, engine) if isinstance(event, UnitEvent)]
        engine.close()
        return "".join(heard)

    def full_window(path):
        options = {"language": "ja", "beam_size": 1, "temperature": 0, "without_timestamps": True}
        return "".join(segment.text for segment in peer.transcribe(str(path), **options)[0])

    truths = [fold(reading_of(text)) for _, text in rows]
    for side, transcribe in (("ours", lambda path: asyncio.run(ours(path))), ("full", full_window)):
        heard = [fold(reading_of(transcribe(folder / file))) for file, _ in rows]
        report(
            "kana",
            side=side,
            errors=sum(map(Levenshtein.distance, heard, truths)) / sum(map(len, truths)),
        )


def pieces(paths, name):
    async def play(path, live):
        source = in_thread(samples_of(path, InputOptions(), SAMPLE_RATE))
        events = [e async for batch in Stream(engine, source, live=live).events() for e in batch]
        engine.close()
        return events

    engine, whole = Engine(Settings(recogniser=name)), None
    for live in (None, Live(max_lag=600)):
        evaluation, heard = Evaluation(), []
        for path in paths:
            events = asyncio.run(play(path, live))
            evaluation.add(read_labels(path.with_suffix(".labels")), events)
            heard.append(fold(reading_of("".join(e.text for e in events if e.type == "unit"))))
        whole = whole or heard
        differ = sum(map(Levenshtein.distance, heard, whole)) / sum(map(len, whole))
        report("pieces", seconds=live and live.piece, kana_differ=differ, **evaluation.figures())


if __name__ == "__main__":
    parts = {function.__name__: function for function in (peer_batched, peer_default, ours_live)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "kind", choices=["replay", "live", "cores", "again", "kana", "pieces", *parts]
    )
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--recogniser", default=cache.BEST)
    arguments = parser.parse_args()
    if arguments.kind in parts:
        parts[arguments.kind](arguments.paths, arguments.recogniser)
    elif arguments.kind == "pieces":
        pieces(arguments.paths, arguments.recogniser)
    elif arguments.kind == "again":
        again(arguments.paths, arguments.recogniser)
    elif arguments.kind == "kana":
        kana(arguments.paths[0], arguments.recogniser)
    else:
        compare(arguments.kind, arguments.paths, arguments.recogniser)
