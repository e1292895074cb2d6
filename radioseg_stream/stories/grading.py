"""How a reader would grade a headline's clause. `tools/training/fit_headlines.py` learns it."""

import json
import math
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from radioseg_stream.japanese.grammar import is_vague
from radioseg_stream.japanese.syntax import Link, Phrase
from radioseg_stream.plumbing.odds import Facts, chance_of, log_odds
from radioseg_stream.stories.clauses import Clause
from radioseg_stream.stories.cuts import BOUND
from radioseg_stream.stories.terms import held

GRADES_FILE = Path(__file__).parent.parent / "data" / "clauses.json"
# The price of each flaw, as a share of a title's terms. A clause may be true but not the news; or
# it may be broken, or mislead.
FLAWS = {"aside": 0.2, "faulty": 0.4}


def cost_of(clause: Clause, facts: Facts) -> float:
    flaws = (FLAWS[name] * chance_of(log_odds(facts, each)) for name, each in _weights().items())
    return clause.loss + sum(flaws)


def described(clauses: list[Clause], chances: dict[str, float]) -> Iterator[tuple[Clause, Facts]]:
    """`chances` are those of their lead's terms."""
    total = sum(chances.values()) or 1
    for clause in clauses:
        yield clause, _facts(clause, sum(held(clause.text, chances).values()) / total)


def _facts(clause: Clause, share: float) -> Facts:
    phrases, rest, kind = clause.statement
    dropped, kept = clause.parts
    whole = len(phrases) + len(rest[1:])
    measures = {
        "any": 1.0,
        "share": share,
        "length": math.log(len(clause.text) / 25),
        "dropped": len(dropped) / whole,
        "rest": len(rest[1:]) / whole,
        "loss": min(clause.loss / BOUND, 3),
    }
    marks = [
        *(kind, f"{len(kept)} phrases"),
        f"{len(clause.needs)} needs, open {clause.is_open}",
        f"vague {is_vague(word for each in kept for word in each.words)}",
        *[f"needs {_shape(each)} {each.is_somebody} {clause.is_open}" for each in clause.needed],
        *[f"keeps {each.particle}" for each in kept[-1].modifiers if each in kept],
        *_deed("tells", kept),
        *_deed("leaves", rest[1:]),
        *[f"stops {tail}" for each in rest[:1] for tail in (_tail(each), each.text[-3:])],
        *[f"then {_shape(each)} {each.is_somebody}" for each in rest[1:]],
        *(_cut(dropped, kept, clause.needed) if dropped else ["uncut"]),
    ]
    return measures | dict.fromkeys(marks, 1.0)


def _deed(name: str, phrases: list[Phrase]) -> list[str]:
    marks = [f"{name} {each.words[0].lemma}" for each in phrases[-2:]]
    return marks + [f"{name} last {each.text[-3:]}" for each in phrases[-1:]]


def _cut(dropped: list[Phrase], kept: list[Phrase], shown: Sequence[Phrase]) -> list[str]:
    last, first = dropped[-1], kept[0]
    marks = [
        *(f"after {_shape(last)}", f"after {_tail(last)}", f"after {last.words[0].lemma}"),
        *(f"opens {_shape(first)}", f"opens {first.words[0].lemma}", f"opens {_kind(first)}"),
        f"between {_shape(last)} {_kind(first)}",
        f"between {_shape(last)} {last.has_verb} {is_vague(first.words)} {len(first.name) > 3}",
        f"joins {last.link.name} {last in first.modifiers} {_shape(first)} {first.is_somebody}",
    ]
    for head in kept:
        place = "last" if head is kept[-1] else "first" if head is first else "inner"
        for each in (p for p in head.modifiers if p not in kept and p not in shown):
            marks += [f"parts {_shape(each)} from {place} {each is last}", f"parts {_tail(each)}"]
    has = {each.particle for each in kept}
    marks += [f"lacks {p.particle}" for p in dropped if p not in shown and p.particle not in has]
    clauses = [each for each in dropped if each.link is Link.CLAUSE]
    return marks + [f"loses {each.words[0].lemma}" for each in clauses[-2:]]


def _shape(phrase: Phrase) -> str:
    return f"{phrase.link.name}{phrase.particle}{'、' * phrase.has_comma}"


def _tail(phrase: Phrase) -> str:
    return "".join([word.spelling for word in phrase.words[-2 - phrase.has_comma :]])


def _kind(phrase: Phrase) -> str:
    return f"{phrase.words[0].part} {phrase.words[0].group} {phrase.words[0].use}"


@cache
def _weights() -> dict[str, Facts]:
    return dict(json.loads(GRADES_FILE.read_bytes()))
