"""Well-known people, places and terms. The table is model-written."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

from radioseg_stream.japanese.morae import fold, from_kana

_SHORTEST, _LONGEST = 3, 12  # characters of one that is looked for in a text


class Name(NamedTuple):
    spelling: str
    sound: str  # folded morae
    subjects: tuple[str, ...]  # words of the stories that name it


@cache
def known_names() -> dict[str, Name]:
    """By spelling."""
    table = files("radioseg_stream").joinpath("data/names.tsv").read_text("utf-8")
    return {
        spelling: Name(spelling, fold(from_kana(kana)), tuple(subjects.split()))
        for kana, spelling, subjects in (line.split("\t") for line in table.splitlines())
    }


def names_in(text: str) -> list[tuple[int, int]]:
    """Where each starts and ends."""
    known = known_names()
    return [
        (start, end)
        for start in range(len(text))
        for end in range(start + _SHORTEST, min(start + _LONGEST, len(text)) + 1)
        if text[start:end] in known
    ]
