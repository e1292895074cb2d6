"""Search, the console and threads on a large journal, and on a tenth of it.

    python -m tools.benchmarks.search CORPUS.jsonl FOLDER [--stories 200000]

The stories are the corpus's articles, aired again and again on eight stations over 90 days. The
journals are kept in FOLDER. Each distinct story is indexed by the product, and its rows are then
copied for its other airings, because reading them all takes as long as `indexing` shows.
"""

import argparse
import json
import resource
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import quote

from radioseg_stream import Engine, Settings, StoryEvent, UnitEvent, to_json
from radioseg_stream.console.server import serving
from radioseg_stream.japanese.query import parse_query
from radioseg_stream.store import tables
from radioseg_stream.store.index import Scope
from radioseg_stream.store.journal import Journal
from radioseg_stream.store.library import Library
from radioseg_stream.store.search import by_subject, by_words
from radioseg_stream.threads.memory import Threads
from tools.running import free_endpoint, report

DISTINCT, STATIONS, DAYS, START = 2000, 8, 90, 1.78e9
QUERIES = [
    "地震",
    "東京",
    "日本",
    "男",
    "震度5",
    "警察 逮捕",
    "台風 OR 大雪",
    "日本 NOT 東京",
    "ゾルバニア",
    "津波 野球",
]


def timed(work):
    began = time.perf_counter()
    work()
    return round(time.perf_counter() - began, 3)


def airing(number, count):
    at = START + number * DAYS * 86400 / count
    return f"{number:020x}", f"s{number % STATIONS}", at


def build(corpus, path, count, vocabulary):
    rows = (json.loads(line) for line in corpus.read_text(encoding="utf-8").splitlines())
    threads, originals, costs = Threads(vocabulary), [], []
    for number, row in enumerate(islice(rows, DISTINCT)):
        name, station, at = airing(number, count)
        lines, start = [line + "。" for line in row["text"].split("。")[:5] if line], at - START
        units = [
            UnitEvent(
                station=station,
                start=start + n,
                end=start + n + 1,
                phonemes="",
                text=line,
                topic=None,
                scores={},
                recogniser="any",
            )
            for n, line in enumerate(lines)
        ]
        facts = {"topic": row.get("topic"), "headline": row["title"], "keywords": []}
        aired = datetime.fromtimestamp(at, UTC).isoformat()
        story = StoryEvent(
            id=name, station=station, start=start, end=start + 60, aired=aired, **facts
        )
        began = time.perf_counter()
        originals.append([*units, threads.add(story, units)])
        costs.append(time.perf_counter() - began)
    report("threads", early_ms=sum(costs[200:400]) * 5, late_ms=sum(costs[-200:]) * 5)
    with closing(Journal(path)) as journal:
        journal.append([event for events in originals for event in events])
    with closing(Library(path, vocabulary)) as library:
        report("indexing", ms_per_story=1000 * timed(library.update) / DISTINCT)
    copy_airings(path, originals, count)


def copy_airings(path, originals, count):
    with (
        closing(tables.connect(path)) as journal,
        closing(tables.connect(f"{path}.index")) as index,
    ):
        (seq,) = journal.execute("SELECT max(seq) FROM events").fetchone()
        for number, (*units, story) in islice(enumerate(cycle(originals)), DISTINCT, count):
            name, station, at = airing(number, count)
            shift, aired = at - START - story.start, datetime.fromtimestamp(at, UTC).isoformat()
            thread = f"{story.thread}{number // (5 * DISTINCT)}"
            story = replace(story, id=name, aired=aired, thread=thread)
            for event in (*units, story):
                seq += 1
                line = to_json(
                    replace(
                        event,
                        seq=seq,
                        station=station,
                        start=event.start + shift,
                        end=event.end + shift,
                    )
                )
                journal.execute(
                    "INSERT INTO events VALUES (?,?,?,?,?)", (seq, at, station, event.type, line)
                )
            rows = (number + 1, number % DISTINCT + 1)
            index.execute(
                "INSERT INTO stories SELECT ?,?,source,?,?,?,?,length,topic,?,subject,? "
                "FROM stories WHERE row = ?",
                (rows[0], name, seq, station, at, at - START, thread, line, rows[1]),
            )
            index.execute("INSERT INTO said SELECT ?, plain, morae FROM said WHERE row = ?", rows)
            index.execute(
                "INSERT INTO keys (rowid, tokens) SELECT ?, tokens FROM keys WHERE rowid = ?", rows
            )
        journal.execute("UPDATE journal SET last_seq = ?", (seq,))
        index.execute("UPDATE sources SET position = ?", (seq,))
        journal.commit(), index.commit()


def measure(path, vocabulary):
    library, address = Library(path, vocabulary), free_endpoint().removeprefix("tcp://")
    parse_query("準備", vocabulary.reader)

    def words(text):
        query = parse_query(text, vocabulary.reader)
        return timed(lambda: list(islice(by_words([library], query, Scope(), vocabulary), 20)))

    def view(asked):
        return timed(lambda: urllib.request.urlopen(f"http://{address}/api/{asked}").read())

    report(f"{path.name}, words", **{text: words(text) for text in QUERIES})
    subject = timed(lambda: list(by_subject([library], "大雪の被害", Scope(), 20)))
    report(
        path.name, subject=subject, peak_mb=resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    )
    story, at, *_ = next(library.index.entries(Scope()))
    since = datetime.fromtimestamp(at - 86400, UTC).strftime("%FT%TZ")
    views = ["about", "now", f"day?from={since}", f"search?q={quote('日本')}", "digest"]
    views += [f"story?id={story.id}", f"thread?id={story.thread}"]
    with serving(library, vocabulary, address), ThreadPoolExecutor(50) as pages:
        report(f"{path.name}, views", **{asked.split("?")[0]: view(asked) for asked in views})
        report(
            f"{path.name}, fifty pages", seconds=timed(lambda: list(pages.map(view, ["now"] * 50)))
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--stories", type=int, default=200_000)
    parser.add_argument("--measure", type=Path, help=argparse.SUPPRESS)
    arguments, vocabulary = parser.parse_args(), Engine(Settings()).vocabulary
    if arguments.measure:
        sys.exit(measure(arguments.measure, vocabulary))
    for count in (arguments.stories // 10, arguments.stories):
        if not (path := arguments.folder / str(count)).exists():
            build(arguments.corpus, path, count, vocabulary)
        subprocess.run([sys.executable, *sys.argv, "--measure", path], check=True)
