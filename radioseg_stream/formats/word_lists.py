"""A user's own words, with their readings, topics and aliases."""

from pathlib import Path

from radioseg_stream.errors import RadiosegError
from radioseg_stream.formats.corpora import TOPIC_HEADINGS
from radioseg_stream.formats.csv_rows import table_rows
from radioseg_stream.formats.text import located, read_text
from radioseg_stream.japanese.morae import from_kana, is_kana
from radioseg_stream.japanese.reading import UserWord, clean, reading_of

_WORD_COLUMNS = {
    "word": ("単語", "表記"),
    "reading": ("読み", "よみ"),
    "topic": TOPIC_HEADINGS,
    "same_as": ("同義語",),
}
_MAX_WORDS = 100_000
_LONGEST_WORD = 50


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
