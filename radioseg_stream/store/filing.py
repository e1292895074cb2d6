"""What the index keeps of a piece's words, and how a query is held against that.

It may let through a piece that does not match, but never holds back one that does.
"""

import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from radioseg_stream.events import UnitEvent
from radioseg_stream.japanese.matching import Term
from radioseg_stream.japanese.morae import fold, from_phonemes
from radioseg_stream.japanese.query import Clause, Keyword, Query
from radioseg_stream.topics.sense import Vector
from radioseg_stream.topics.spotting import passage_of, seam, unit_of
from radioseg_stream.topics.subjects import evidence_of, subject_of
from radioseg_stream.topics.vocabulary import Vocabulary
from radioseg_stream.units import Unit

_RUN = 3  # morae. Phonemes have no sure word breaks, so a word is filed wherever it might start
_REMEMBERED = 2048  # units: those on air, which are filed again at every change

Sifter = Callable[[bytes], list[int] | None]


class Filing(NamedTuple):
    tokens: str
    said: bytes  # for each unit a line of its forms, compressed
    subject: bytes


class _OfUnit(NamedTuple):
    tokens: frozenset[str]
    line: str
    evidence: Vector


def filing_of(events: Sequence[UnitEvent], vocabulary: Vocabulary) -> Filing:
    parts, before = [], ""
    for event in events:
        phonemes = unit_of(event).phonemes
        parts.append(_of_unit(event.text, phonemes, event.recogniser, before, vocabulary))
        before = event.text if event.text and event.text[-1].isalnum() else ""
    return Filing(
        " ".join(frozenset[str]().union(*(part.tokens for part in parts))),
        zlib.compress("\n".join(part.line for part in parts).encode("utf-16", "replace"), 1),
        subject_of(np.sum([part.evidence for part in parts], axis=0)).tobytes(),
    )


@lru_cache(maxsize=_REMEMBERED)
def _of_unit(
    text: str | None,
    phonemes: tuple[str, ...],
    recogniser: str | None,
    before: str,
    vocabulary: Vocabulary,
) -> _OfUnit:
    unit = Unit(0, 0, phonemes, text, recogniser)
    own, joint = passage_of(unit, vocabulary), seam(replace(unit, text=before), unit, vocabulary)
    passages, morae = [own, *(joint or ())[:1]], from_phonemes(phonemes)
    keys = {key for passage in passages for key in passage.keys()}  # noqa: SIM118
    runs = (morae[at : at + size] for at in range(len(morae)) for size in range(1, _RUN + 1))
    keys.update(f"*{fold(run)}" for run in runs)
    line = "\t".join(passage.forms for passage in passages)
    return _OfUnit(frozenset(map(_token, keys)), line, evidence_of(own, vocabulary))


def _token(key: str) -> str:
    return f"{zlib.crc32(key.encode(errors='replace')):x}"


def match_of(query: Query) -> str:
    """In the language of SQLite's full-text search."""

    def needed(node: Clause | Keyword, wanted: bool) -> str:
        if isinstance(node, Keyword):
            keys = [key for term in node.terms for key in _keys(term)] if wanted else []
            return " OR ".join(f'"{_token(key)}"' for key in keys)
        parts = [needed(part, wanted != (node.operator == "NOT")) for part in node.parts]
        is_any = (node.operator == "OR") == wanted
        if is_any and not all(parts):
            return ""
        return f" {'OR' if is_any else 'AND'} ".join(f"({part})" for part in parts if part)

    return needed(query.root, True)


def _keys(term: Term) -> list[str]:
    return [*term.keys(), *[f"*{term.reading[:_RUN]}"] * bool(term.reading)]


def sifter(query: Query) -> Sifter:
    """It is given what was said, and tells which units are worth reading, if the piece is."""
    signs = {word.name: set[str]() for word in query.keywords}
    for word in query.keywords:
        signs[word.name].update(*(term.signs() for term in word.terms))
    finders = {name: re.compile("|".join(map(re.escape, each))) for name, each in signs.items()}

    def may_hold(node: Clause | Keyword, said: str, wanted: bool) -> bool:
        if isinstance(node, Keyword):
            return not wanted or bool(finders[node.name].search(said))
        parts = (may_hold(each, said, wanted != (node.operator == "NOT")) for each in node.parts)
        return any(parts) if (node.operator == "OR") == wanted else all(parts)

    def sift(packed: bytes) -> list[int] | None:
        said = zlib.decompress(packed).decode("utf-16")
        if not may_hold(query.root, said, True):
            return None
        lines = enumerate(said.split("\n"))
        return [at for at, line in lines if any(each.search(line) for each in finders.values())]

    return sift
