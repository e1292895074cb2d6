"""Sudachi's dictionary of over a million words and names, by spelling and by sound."""

import re
import sqlite3
import threading
from contextlib import closing
from functools import cache, lru_cache
from importlib.metadata import version
from typing import Any, NamedTuple

from radioseg_stream.errors import RadiosegError
from radioseg_stream.japanese.morae import fold, from_kana
from radioseg_stream.plumbing.files import atomic_path, cache_folder

_WITH_KANJI = re.compile(r"(?=.*[一-鿿])[一-鿿々ヶァ-ーぁ-ゖ]{2,12}")
_lock = threading.Lock()


class Entry(NamedTuple):
    spelling: str
    kind: str  # 普通名詞 for a common noun; for a name, 地名, 人名 or 一般


class Morpheme(NamedTuple):
    spelling: str
    part: str  # of speech, by UniDic's names
    group: str  # within that
    form: str  # 連用, 連体 and so on, if it is conjugated
    is_known: bool


@cache
def _sudachi() -> Any:
    from sudachipy import Dictionary

    return Dictionary()


@lru_cache(maxsize=1 << 14)
def readings_of(spelling: str) -> tuple[str, ...]:
    """Folded. None at all if it is not a word."""
    with _lock:
        kana = [entry.reading_form() for entry in _sudachi().lookup(spelling)]
    return tuple(dict.fromkeys(fold(from_kana(each)) for each in kana))


@lru_cache(maxsize=1 << 14)
def nouns_read(folded: str) -> list[Entry]:
    """Those with kanji, each in its usual spelling."""
    with _lock:
        rows = _index().execute("SELECT spelling, kind FROM nouns WHERE reading = ?", (folded,))
        return [Entry(*row) for row in rows]


def morphemes(text: str) -> list[Morpheme]:
    with _lock:
        found = [(m.surface(), m.part_of_speech(), m.is_oov()) for m in _tokenizer().tokenize(text)]
    return [Morpheme(word, tags[0], tags[1], tags[5][:2], not oov) for word, tags, oov in found]


@cache
def _tokenizer() -> Any:
    return _sudachi().tokenizer(fields={"pos"})


def load_dictionary() -> None:
    nouns_read("")


@cache
def _index() -> sqlite3.Connection:
    """It takes some seconds to make, so it is kept in the cache folder if that can be written."""
    path = cache_folder() / f"readings-{version('sudachidict-core')}-v2.sqlite"
    if not path.is_file():
        try:
            with (
                atomic_path(path, overwrite=True) as scratch,
                closing(sqlite3.connect(scratch)) as db,
            ):
                _fill(db)
        except (RadiosegError, sqlite3.Error):
            return _fill(sqlite3.connect("", check_same_thread=False))
    return sqlite3.connect(
        f"{path.resolve().as_uri()}?immutable=1", uri=True, check_same_thread=False
    )


def _fill(db: sqlite3.Connection) -> sqlite3.Connection:
    rows = (
        (
            fold(from_kana(entry.reading_form())),
            spelling,
            part[2] if part[1] == "固有名詞" else part[1],
        )
        for entry in _sudachi().entries()
        if (part := entry.part_of_speech())[0] == "名詞"
        and _WITH_KANJI.fullmatch(spelling := entry.surface())
        and spelling == entry.normalized_form()
    )
    with db:
        db.execute(
            "CREATE TABLE nouns (reading, spelling, kind, PRIMARY KEY (reading, spelling, kind)) "
            "WITHOUT ROWID"
        )
        db.executemany("INSERT OR IGNORE INTO nouns VALUES (?, ?, ?)", rows)
    return db
