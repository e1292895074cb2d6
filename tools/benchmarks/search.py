"""The archive of eight stations that talk all day, for 90 days and for a tenth of that.

    python -m tools.benchmarks.search CORPORA FOLDER [--days 90]

No two pieces are alike: each is drawn from the clauses of the corpora, news or talk, with one of
them changed by random words. The journals are kept in FOLDER; 90 days need 12 GB and half an hour.
The product indexes them, but reads a clause only once. The audio is one file under many names.
"""

import argparse
import json
import os
import random
import re
import resource
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from functools import lru_cache
from itertools import islice
from pathlib import Path
from urllib.parse import urlencode

import numpy as np

from radioseg_stream import Archive, SegmentEvent, StoryEvent, UnitEvent, to_json
from radioseg_stream.console.server import serving
from radioseg_stream.events import Voice
from radioseg_stream.japanese.morae import to_phonemes
from radioseg_stream.japanese.reading import clean, reading_of
from radioseg_stream.store import beside, filing, tables
from radioseg_stream.store.journal import Journal, wall_time
from radioseg_stream.store.recorder import Recorder, Track
from radioseg_stream.store.tape import part_name
from tools.running import free_endpoint, report

STATIONS, START, PART = [f"s{number}" for number in range(8)], 1_780_000_000, 600
PACE, PAUSE = 6.0, 1.0  # characters a second, and seconds
TOPICS = "ACC ECO INT POL SCI SOC SPR WEA".split()
QUERIES = [
    *(
        "地震",
        "東京",
        "日本",
        "男",
        "熊",
        "です",
        "震度5",
        "東京都庁",
        "光陽製菓",
        "インター",
        "ゾルバニア",
    ),
    *("警察 逮捕", "台風 OR 大雪", "日本 NOT 東京", "津波 野球"),
]


def timed(work):
    began = time.perf_counter()
    work()
    return round(time.perf_counter() - began, 3)


def clauses(path):
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [re.findall(r"[^。]{14,60}?[、。]", clean(row["text"])) for row in rows]


@lru_cache(maxsize=1 << 17)
def unit_json(text):
    """Its fields after the times, as a recogniser's unit has them."""
    facts = {"scores": dict.fromkeys(TOPICS, 0.0123), "words": {text[:2]: 1.23, text[4:6]: 0.98}}
    heard = {
        "confidence": 0.9,
        "recogniser": "openai/whisper-large-v3-turbo",
        "voice": Voice(120, 0),
    }
    said = {"text": text, "phonemes": to_phonemes(reading_of(text)), "topic": "SOC"}
    line = to_json(UnitEvent(start=0, end=0, **said, **facts, **heard))
    return line[line.index('"phonemes"') :]


def rows(corpora, days, stream):
    chance, clocks, seq = random.Random(0), dict.fromkeys(STATIONS, 0.0), 0
    pools = {
        kind: [each for each in clauses(corpora / f"{name}-ja.jsonl") if each]
        for kind, name in (("news", "wikinews"), ("talk", "kinds"))
    }
    words = re.findall("[一-鿿ァ-ヶー]{2,6}", "".join(c for each in pools["news"] for c in each))
    while clocks[station := min(clocks, key=clocks.get)] < days * 86400:
        kind, start, texts = chance.choice(list(pools)), clocks[station], []
        for _ in range(chance.randint(1, 4) if kind == "news" else chance.randint(2, 20)):
            source = chance.choice(pools[kind])
            texts += source[chance.randrange(len(source)) :][:4]
        texts[chance.randrange(len(texts))] = "{}の{}と{}です。".format(*chance.choices(words, k=3))
        for text in texts:
            seq, at, end = seq + 1, clocks[station], round(clocks[station] + len(text) / PACE, 3)
            head = f'"v": 1, "station": "{station}", "seq": {seq}, "stream": "{stream}"'
            times = f'"wall_time": "{wall_time(START + end)}", "start": {at}, "end": {end}'
            yield (
                seq,
                START + end,
                station,
                "unit",
                f'{{"type": "unit", {head}, {times}, {unit_json(text)}',
            )
            clocks[station] = round(end + PAUSE, 3)
        seq, aired = seq + 1, datetime.fromtimestamp(START + int(start), UTC).isoformat()
        facts = {
            "id": f"{chance.getrandbits(80):020x}",
            "station": station,
            "seq": seq,
            "aired": aired,
        }
        facts |= {"start": start, "end": end, "text": "".join(texts), "stream": stream}
        facts |= {"keywords": chance.choices(words, k=6), "wall_time": wall_time(START + end)}
        story = {
            "topic": chance.choice(TOPICS),
            "headline": texts[0],
            "thread": f"{seq // 200:020x}",
        }
        event = StoryEvent(**facts, **story) if kind == "news" else SegmentEvent(**facts, kind=kind)
        yield seq, START + end, station, event.type, to_json(event)


def build(corpora, path, days):
    with closing(Journal(path)) as journal:
        stream = journal.stream
    with closing(tables.connect(path)) as db, db:
        db.execute("PRAGMA journal_mode = OFF")
        db.executemany("INSERT INTO events VALUES (?,?,?,?,?)", rows(corpora, days, stream))
        db.execute("UPDATE journal SET last_seq = (SELECT max(seq) FROM events)")
    noise, began = np.random.default_rng(0).normal(0, 0.1, 1600).astype("f4"), time.process_time()
    with closing(Recorder(beside.clips(path), 1e12, stream)) as recorder:
        track = Track(recorder, "sample", lambda time: None)
        for tenth in range(10 * PART + 100):
            track.add(tenth / 10, noise)
    report("recording", share_of_a_core=(time.process_time() - began) / PART)
    sample = max(beside.clips(path).glob("sample/*"), key=lambda file: file.stat().st_size)
    for station in STATIONS:
        (folder := beside.clips(path) / station).mkdir()
        (own := folder / "sample").write_bytes(sample.read_bytes())
        for start in range(0, days * 86400, PART):
            os.link(
                own, folder / part_name(datetime.fromtimestamp(START + start, UTC), stream, start)
            )
    filing._of_unit = lru_cache(maxsize=1 << 17)(filing._of_unit.__wrapped__)
    with Archive(path, tell=lambda note: None) as archive:
        report(f"{path.name} days", indexing_seconds=timed(archive.catalogue.update))


def measure(path):
    archive, address = Archive(path), free_endpoint().removeprefix("tcp://")
    latest, name, chance = (
        next(archive.pieces(kinds=["news"])),
        f"{path.name} days",
        random.Random(0),
    )
    archive.query("準備")
    sizes = {"journal_gb": path.stat().st_size / 1e9}
    report(name, **sizes, index_share=beside.index(path).stat().st_size / path.stat().st_size)

    def view(path, **asked):
        url = f"http://{address}/api/v1/{path}?{urlencode(asked)}"
        return timed(lambda: urllib.request.urlopen(url).read())

    def when(seconds):
        return datetime.fromtimestamp(START + seconds, UTC).isoformat()

    def minute():
        start = chance.randrange(int(latest.start) - 60)
        period = {"from": when(start), "to": when(start + 60)}
        return view("audio", station=chance.choice(STATIONS), **period)

    words = {text: timed(lambda q=text: list(islice(archive.search(q), 20))) for text in QUERIES}
    report(f"{name}, 20 hits", **words)
    with serving(archive, address), ThreadPoolExecutor(50) as pages:
        report(f"{name}, slowest of 50 minutes", seconds=max(minute() for _ in range(50)))
        report(
            f"{name}, views",
            search=max(view("search", q=text) for text in QUERIES),
            similar=view("similar", q="大雪の被害", limit=20),
            day=view("pieces", text=False, limit=10_000, **{"from": when(latest.start - 86400)}),
            thread=view("pieces", thread=latest.thread),
            piece=view(f"pieces/{latest.id}"),
            **{each: view(each) for each in ("about", "now", "digest")},
            fifty_pages=timed(lambda: list(pages.map(view, ["now"] * 50))),
        )
    report(name, peak_mb=resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpora", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--days", type=int, default=90)
    parser.add_argument("--only", choices=["build", "measure"], help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.only:  # in a process of its own, for its memory to be told apart
        path = arguments.folder / str(arguments.days)
        sys.exit(
            build(arguments.corpora, path, arguments.days)
            if arguments.only == "build"
            else measure(path)
        )
    for days in (max(1, arguments.days // 10), arguments.days):
        for step in ("build", "measure")[(arguments.folder / str(days)).exists() :]:
            command = ["-m", __spec__.name, *sys.argv[1:], "--days", str(days), "--only", step]
            subprocess.run([sys.executable, *command], check=True)
