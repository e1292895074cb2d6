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

_WITH_KANJI = re.compile(r"(?=.*[一-鿿])[一-鿿々ヶァ-ーぁ-ゖ]{1,12}")
_USUAL_FORMS = (
    "*",
    "終止形-一般",
    "未然形-一般",
    "連用形-一般",
    "連用形-促音便",
    "連用形-イ音便",
    "連用形-撥音便",
)
_LONGEST = 4000  # characters at a time; Sudachi has a limit
_lock = threading.Lock()


class Entry(NamedTuple):
    spelling: str
    kind: str  # 普通名詞 for a common noun; for a name, 地名, 人名 or 一般


class Morpheme(NamedTuple):
    spelling: str
    part: str  # of speech, by UniDic's names
    group: str  # within that
    use: str  # within that again: 人名, 地名, 副詞可能 and so on
    form: str  # 連用, 連体 and so on, if it is conjugated
    conjugation: str  # 五段-カ行 and so on
    lemma: str
    is_known: bool


class ShortUnit(NamedTuple):
    start: int
    end: int
    normal: str  # the same for all its spellings and inflections
    is_noun: bool
    is_ending: bool  # a particle or an auxiliary
    group: str
    is_known: bool


class Noun(NamedTuple):
    is_name: bool
    groups: tuple[int, ...]  # of synonyms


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


def places_read(start: str) -> list[tuple[str, str]]:
    """The spellings and readings of those whose folded reading begins so."""
    query = "SELECT spelling, reading FROM nouns WHERE reading BETWEEN ? AND ? AND kind = '地名'"
    with _lock:
        return _index().execute(query, (start, f"{start}\uffff")).fetchall()


def morphemes(text: str) -> list[Morpheme]:
    with _lock:
        return [
            _morpheme(m.surface(), m.part_of_speech_id(), m.dictionary_form(), m.is_oov())
            for m in _tokenizer().tokenize(text)
        ]


@lru_cache(maxsize=1 << 14)
def _morpheme(spelling: str, part_of_speech: int, lemma: str, is_unknown: bool) -> Morpheme:
    part, group, use, _, conjugation, form = _sudachi().pos_of(part_of_speech)
    return Morpheme(spelling, part, group, use, form[:2], conjugation, lemma, not is_unknown)


def short_units(text: str) -> list[ShortUnit]:
    units = []
    for at in range(0, len(text), _LONGEST):
        with _lock:
            for m in _tokenizer("A").tokenize(text[at : at + _LONGEST]):
                part, group, *_ = m.part_of_speech()
                facts = (part == "名詞", part.startswith("助"), group, not m.is_oov())
                units.append(ShortUnit(at + m.begin(), at + m.end(), m.normalized_form(), *facts))
    return units


def nouns_in(text: str) -> list[tuple[int, int]]:
    with _lock:
        found = _tokenizer().tokenize(text[:_LONGEST])
        return [(m.begin(), m.end()) for m in found if m.part_of_speech()[0] == "名詞"]


def noun(word: str) -> Noun | None:
    """As it is taken when it stands alone, if that is as one noun."""
    with _lock:
        found = _tokenizer().tokenize(word)
        if len(found) != 1 or (tags := found[0].part_of_speech())[0] != "名詞":
            return None
        return Noun(tags[1] == "固有名詞", tuple(found[0].synonym_group_ids()))


def groups_of(word: str) -> list[tuple[int, str]]:
    """The groups of synonyms that it is in as a noun, each with its folded reading there."""
    with _lock:
        entries = [e for e in _sudachi().lookup(word) if e.part_of_speech()[0] == "名詞"]
        return [
            (g, fold(from_kana(e.reading_form()))) for e in entries for g in e.synonym_group_ids()
        ]


def is_familiar(word: str) -> bool:
    """Nearly any two kana are some word, but only well-known ones have been given synonyms."""
    with _lock:
        return any(entry.synonym_group_ids() for entry in _sudachi().lookup(word))


def members(group: int) -> list[tuple[str, str]]:
    """Their spellings and folded readings."""
    with _lock:
        return (
            _index()
            .execute("SELECT spelling, reading FROM synonyms WHERE id = ?", (group,))
            .fetchall()
        )


def spellings_of(normal: str) -> list[str]:
    """The other usual spellings and inflections of a normal form."""
    with _lock:
        rows = _index().execute("SELECT spelling FROM spellings WHERE normal = ?", (normal,))
        return [spelling for (spelling,) in rows]


@cache
def _tokenizer(mode: str = "C") -> Any:
    return _sudachi().tokenizer(mode)


def load_dictionary() -> None:
    nouns_read("")


@cache
def _index() -> sqlite3.Connection:
    """It takes some seconds to make, so it is kept in the cache folder if that can be written."""
    path = cache_folder() / f"readings-{version('sudachidict-core')}-v3.sqlite"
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
    tables = {"nouns": "reading, spelling, kind", "synonyms": "id, spelling, reading"}
    for name, columns in (tables | {"spellings": "normal, spelling"}).items():
        db.execute(f"CREATE TABLE {name} ({columns}, PRIMARY KEY ({columns})) WITHOUT ROWID")

    def add(table: str, *row: object) -> None:
        db.execute(f"INSERT OR IGNORE INTO {table} VALUES (?{',?' * (len(row) - 1)})", row)

    for entry in _sudachi().entries():
        part, spelling, normal = entry.part_of_speech(), entry.surface(), entry.normalized_form()
        if spelling != normal and part[5] in _USUAL_FORMS and part[2] not in ("人名", "地名"):
            add("spellings", normal, spelling)
        if part[0] == "名詞":
            groups = entry.synonym_group_ids()
            is_usual = spelling == normal and _WITH_KANJI.fullmatch(spelling)
            reading = fold(from_kana(entry.reading_form())) if groups or is_usual else ""
            for group in groups:
                add("synonyms", group, spelling, reading)
            if is_usual:
                add("nouns", reading, spelling, part[2] if part[1] == "固有名詞" else part[1])
    db.commit()
    return db
