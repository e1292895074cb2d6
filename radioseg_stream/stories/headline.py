"""A headline as editors write one: a label of names and subjects, and then a short clause.

A bar ends the label, which only says what the story concerns. The subject of the clause stands
after the bar, and before a colon: 山川市 火事｜消防：3人を救助.

Its worth is the share of an editor's terms that it may be expected to hold, less a price for each
character and the cost of its clause's flaws.
"""

import math
import re
from collections.abc import Sequence
from operator import itemgetter

from radioseg_stream.japanese.grammar import BODY, PERSON
from radioseg_stream.stories.clauses import LENGTH, Clause, clauses_of
from radioseg_stream.stories.grading import cost_of, described
from radioseg_stream.stories.labels import HAPPENS, Label, labels_of
from radioseg_stream.stories.leads import Opening, lead_of
from radioseg_stream.stories.moods import DANGER
from radioseg_stream.stories.nouns import TITLE
from radioseg_stream.stories.terms import Telling, held, telling_of

_LEAST, _SHORT = 12, 43  # characters of a heading; and of a lead that is kept whole
_LABELS = 5  # at most
_PRICE, _EASY = 0.0112, 43  # of a character, which is half as much again past this many
_USUAL, _GROWTH = 5, 0.2  # sentences of a story; a longer one is worth a longer headline
_TERMS = 5  # of a usual title; a story with more to say is worth a longer headline too
_QUOTED = 0.06  # the least worth of a name that the lead puts in brackets
_FEARED = 0.1  # added for a danger that it tells of, which matters more than the advice after it
_DOUBTED = -0.3  # the worth of a word that may be misspelled
_HEADING = re.compile("[一-鿿ァ-ヶー]$")  # it has no verb, so an editor wrote it as a headline

Worths = dict[str, float]  # by term


def headline_of(
    openings: Sequence[Opening], story: Sequence[str] = (), sure: str | None = None
) -> str:
    """`openings` are the sentences that may give the clause, and `story` those after them. If they
    were recognised, `sure` is as much of them as the recogniser was sure of.
    """
    if not openings:
        return ""
    number, text = lead_of(openings)
    if not text or (_LEAST <= len(text) <= _SHORT and _HEADING.search(text)):
        return text
    telling = telling_of(text, number, [each.text for each in openings] + [*story])
    chances = telling.chances()
    worths = _worths(telling, chances, sure)
    offers = {label: held(label.text, worths) for label in labels_of(telling)}
    best = (-float("inf"), text if len(text) <= LENGTH else f"{text[: LENGTH - 1]}…")
    most = sum([each for each in worths.values() if each > 0])
    is_doubted = any(worth < 0 for worth in held(text, worths).values())
    clauses = clauses_of(text, whole_up_to=0 if is_doubted else _SHORT)
    costs = [(cost_of(*each), each[0]) for each in described(clauses, held(text, chances))]
    for cost, clause in sorted(costs, key=itemgetter(0)):
        if most - cost - _price(len(clause.text)) > best[0]:
            worth, made = _labelled(clause, offers, worths, text)
            best = max(best, (worth - cost, made))
    return best[1]


def _worths(telling: Telling, chances: Worths, sure: str | None) -> Worths:
    doubted = [] if sure is None else [term for term in chances if term not in sure]
    spread = math.sqrt(_TERMS * sum(chances.values())) or 1
    scale = (len(telling.texts) / _USUAL) ** _GROWTH / spread
    worths = {term: chance * scale for term, chance in chances.items()}
    worths |= {each: max(worths.get(each, 0), _QUOTED) for each in TITLE.findall(telling.texts[0])}
    worths |= {each: worths.get(each, 0) + _FEARED for each in DANGER.findall(telling.texts[0])}
    return worths | {
        term: _DOUBTED * (sum(other in term for other in doubted) == 1) for term in doubted
    }


def _labelled(
    clause: Clause, offers: dict[Label, Worths], worths: Worths, lead: str
) -> tuple[float, str]:
    """What the clause needs comes last, next to it."""
    needs, chosen = list(clause.needs), list[Label]()
    said = " ".join([*needs, clause.text])
    known = held(said, worths)
    left = [
        label
        for label in offers
        if not any(each in label.text for each in needs)
        if needs or not (clause.is_open and PERSON.search(label.text))
    ]
    while len(chosen) + len(needs) < _LABELS:
        gains = {
            label: gain
            for label in left
            if (gain := _gain(label, offers[label], known, len(said))) > 0
            and _fits(label, chosen, said)
        }
        left = list(gains)
        ready = (
            each for each in left if any(each < c for c in chosen) or _may_end(each, clause, lead)
        )
        if (best := max(ready, key=gains.__getitem__, default=None)) is None:
            break
        chosen, said, known = [*chosen, best], f"{best.text} {said}", known | offers[best]
    subject = needs[-1:] * clause.is_open
    label = " ".join([each.text for each in sorted(chosen)] + needs[: len(needs) - len(subject)])
    text = f"{label}｜" * bool(label) + "".join([f"{each}：" for each in subject]) + clause.text
    return sum(known.values()) - _price(len(text)) - sum(map(_burden, chosen)), text


def _gain(label: Label, terms: Worths, known: Worths, length: int) -> float:
    new = [worth for term, worth in terms.items() if term not in known]
    return sum(new) - _burden(label) - _price(length + len(label.text) + 1) + _price(length)


def _price(length: int) -> float:
    return _PRICE * (length + max(0, length - _EASY) / 2)


def _burden(label: Label) -> float:
    """A bare or vague one costs the reader as much as another character."""
    return _PRICE * (label.is_bare + label.is_vague)


def _fits(label: Label, chosen: list[Label], said: str) -> bool:
    if len(label.text) + len(said) >= LENGTH or label.mark in said:
        return False
    return not any(label.clashes(other) for other in chosen)


def _may_end(label: Label, clause: Clause, lead: str) -> bool:
    """Next to a clause with no subject, a person, a body or a subject would be read as that. Next
    to its subject, a body that was said later would be read as describing that.
    """
    after = "" if label.sentence else lead[label.end :]
    is_later = label.start > lead.find([*clause.needs, clause.text[:4]][0]) >= 0
    if is_later and BODY.search(label.text) and not label.sentence:
        return False
    if clause.needs:
        return True
    is_doer = BODY.search(label.text) and not after.startswith("で")
    is_subject = after.startswith("が") and not HAPPENS.match(after)
    return not (is_subject or (clause.is_open and (is_doer or PERSON.search(label.text))))
