"""Articles to train a topic model on."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from radioseg_stream.errors import RadiosegError
from radioseg_stream.formats.csv_rows import table_rows
from radioseg_stream.formats.text import json_object, located, numbered_lines, read_text
from radioseg_stream.japanese.reading import clean
from radioseg_stream.plumbing.folders import files_under, visible

TOPIC_HEADINGS = ("category", "label", "トピック", "分類", "カテゴリ", "カテゴリー", "ジャンル")
_CORPUS_COLUMNS = {
    "topic": TOPIC_HEADINGS,
    "title": ("headline", "見出し", "タイトル"),
    "text": ("body", "本文", "テキスト"),
}


class Article(NamedTuple):
    topic: str | None  # None for unlabelled text
    title: str
    text: str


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
