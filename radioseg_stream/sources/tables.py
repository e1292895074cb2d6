"""Inputs other than broadcasts: corpora, word lists, reference labels and saved events."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path

from radioseg_stream.errors import RadiosegError
from radioseg_stream.evaluation import NO_TOPIC, Reference
from radioseg_stream.events import Event, from_json
from radioseg_stream.japanese.morae import from_kana, is_kana
from radioseg_stream.japanese.reading import clean, reading_of
from radioseg_stream.sources.text import json_object, numbered_lines, read_text, table_rows
from radioseg_stream.sources.units import located, seconds
from radioseg_stream.topics.corpus import Article
from radioseg_stream.topics.model import UserWord

_TOPIC = ("category", "label", "トピック", "分類", "カテゴリ", "カテゴリー", "ジャンル")
_CORPUS_COLUMNS = {
    "topic": _TOPIC,
    "title": ("headline", "見出し", "タイトル"),
    "text": ("body", "本文", "テキスト"),
}
_WORD_COLUMNS = {
    "word": ("単語", "表記"),
    "reading": ("読み", "よみ"),
    "topic": _TOPIC,
    "same_as": ("同義語",),
}
_MAX_WORDS = 100_000
_LONGEST_WORD = 50


def read_corpus(path: Path, encoding: str | None = None) -> list[Article]:
    """JSON Lines, CSV or TSV, or a folder with one folder of text files for each topic."""
    if path.is_dir():
        articles = [
            Article(clean(folder.name), "", read_text(file, encoding))
            for folder in visible(path)
            if folder.is_dir()
            for file in files_under(folder)
        ]
        if not articles:
            raise RadiosegError(f"{path} should hold one folder of text files for each topic")
        return articles
    articles = []
    for number, row in _records(read_text(path, encoding), path):
        topic, title, text = row.get("topic"), row.get("title") or "", row.get("text")
        if isinstance(topic, bool) or not isinstance(topic, str | int) or not clean(str(topic)):
            raise located(path, number, ValueError("it has no topic"))
        if not isinstance(text, str) or not isinstance(title, str):
            raise located(path, number, ValueError("it has no text"))
        articles.append(Article(clean(str(topic)), title, text))
    return articles


def read_unlabelled(path: Path, encoding: str | None = None) -> list[Article]:
    """A folder of text files, or a file with one article to a line, plain or as JSON."""
    if path.is_dir():
        return [Article(None, "", read_text(file, encoding)) for file in files_under(path)]
    articles = []
    for number, line in numbered_lines(read_text(path, encoding), path):
        try:
            text = json_object(line).get("text") if line.startswith("{") else line
            if not isinstance(text, str):
                raise ValueError("it has no text")
        except ValueError as error:
            raise located(path, number, error) from error
        articles.append(Article(None, "", text))
    return articles


def _records(text: str, path: Path) -> Iterator[tuple[int, dict[str, object]]]:
    if not text.strip():
        raise RadiosegError(f"{path} is empty")
    if not text.lstrip().startswith("{"):
        for number, row in table_rows(text, path, _CORPUS_COLUMNS, ("topic", "text")):
            yield number, dict(row)
        return
    for number, line in numbered_lines(text, path):
        try:
            yield number, {key.strip().lower(): value for key, value in json_object(line).items()}
        except ValueError as error:
            raise located(path, number, error) from error


def read_words(path: Path, encoding: str | None = None) -> list[UserWord]:
    rows = list(table_rows(read_text(path, encoding), path, _WORD_COLUMNS, ("word",)))
    if len(rows) > _MAX_WORDS:
        raise RadiosegError(f"{path} is over the limit of {_MAX_WORDS:,} words")
    readings = {}
    for number, row in rows:
        word, kana = clean(row.get("word", "")), clean(row.get("reading", ""))
        if not 0 < len(word) <= _LONGEST_WORD or len(kana) > 2 * _LONGEST_WORD:
            raise located(path, number, ValueError(f"a word has 1 to {_LONGEST_WORD} characters"))
        readings[word] = from_kana(kana) if kana else reading_of(word)
        if not readings[word] or (kana and not is_kana(kana)):
            raise located(path, number, ValueError(f"give the reading of {word} in kana"))
    words = []
    for _, row in rows:
        word, target = clean(row["word"]), clean(row.get("same_as", ""))
        if target and target not in readings:
            readings[target] = reading_of(target)
            if not readings[target]:
                raise RadiosegError(f"{path}: add a row that gives the reading of {target}")
            words.append(UserWord(target, readings[target]))
        topic = clean(row.get("topic", "")) or None
        words.append(UserWord(word, readings[word], topic, readings.get(target)))
    return words


def read_labels(path: Path, encoding: str | None = None) -> list[Reference]:
    """`start end topic`, as Audacity saves labels. Anything after `: ` is a comment."""
    stories: list[Reference] = []
    for number, line in numbered_lines(read_text(path, encoding), path):
        if line.startswith(("\\", "#")):  # Audacity puts a label's frequency range after \
            continue
        try:
            fields = unicodedata.normalize("NFKC", line).split(maxsplit=2)
            if len(fields) < 2:
                raise ValueError("expected a start, an end and a topic, separated by tabs")
            start, end = (seconds(time.replace(",", "."), "a time") for time in fields[:2])
            if end <= start:
                raise ValueError("a story must end after it starts")
        except ValueError as error:
            raise located(path, number, error) from error
        topics = "".join(fields[2:]).partition(": ")[0].removesuffix(":") or NO_TOPIC
        stories.append(Reference(start, end, tuple(each.strip() for each in topics.split("|"))))
    if not stories:
        raise RadiosegError(f"{path} has no labels")
    return sorted(stories)


def read_events(path: Path, encoding: str | None = None) -> list[Event]:
    events = []
    for number, line in numbered_lines(read_text(path, encoding), path):
        try:
            events.append(from_json(line))
        except RadiosegError as error:
            raise located(path, number, error) from error
    return [event for event in events if event is not None]


def visible(folder: Path) -> list[Path]:
    """A folder's entries, without what file managers and archivers leave there."""
    litter = ("thumbs.db", "desktop.ini", "__macosx")
    return sorted(
        path
        for path in folder.iterdir()
        if not path.name.startswith(".") and path.name.lower() not in litter
    )


def files_under(folder: Path) -> list[Path]:
    """Links to folders are not followed, so a loop of them is harmless."""
    files = []
    for path in visible(folder):
        if path.is_file():
            files.append(path)
        elif path.is_dir() and not path.is_symlink():
            files += files_under(path)
    return files
