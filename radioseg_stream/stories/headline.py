"""A headline as editors write one: a label of names and subjects, and then a short clause.

Its worth is the share of an editor's terms that it may be expected to hold, less a price for each
character and the cost of what its clause leaves out.
"""

import re
from collections.abc import Sequence

from radioseg_stream.japanese.grammar import PERSON
from radioseg_stream.stories.clauses import LENGTH, Clause, clauses_of
from radioseg_stream.stories.cuts import NEEDED
from radioseg_stream.stories.labels import Label, labels_of
from radioseg_stream.stories.terms import Wording
from radioseg_stream.stories.trimming import trimmed

_LEAST, _LONGEST = 12, 300  # characters of a lead
_LABELS = 5  # at most
_TAIL = 4  # characters of a label; if another has them too, the two name one thing
_PRICE = 0.0088  # of a character
_BARE, _COLON = 2, 3  # characters that a bare noun costs the reader besides, and having a label
_DOUBTED = -0.3  # the worth of a word that may be misspelled
_HEADING = re.compile("[一-鿿ァ-ヶー]$")  # it has no verb, so an editor wrote it as a headline

Worths = dict[str, float]  # by term


def headline_of(lead: Sequence[str], story: Sequence[str] = (), sure: str | None = None) -> str:
    """`lead` are the sentences that may give the clause, and `story` those after them. If they were
    recognised, `sure` is as much of them as the recogniser was sure of.
    """
    texts = [trimmed(sentence[-_LONGEST:]) for sentence in lead]
    text = next((t for t in texts if len(t) >= _LEAST), max(texts, key=len, default=""))
    if not text or (_LEAST <= len(text) <= LENGTH and _HEADING.search(text)):
        return text
    wording = Wording([text, *story])
    worths = _worths(wording.chances(), sure)
    offers = {label: _held(label.text, worths) for label in labels_of(wording)}
    best = (-float("inf"), text if len(text) <= LENGTH else f"{text[: LENGTH - 1]}…")
    for clause in sorted(clauses_of(text)):
        if 1 - clause.cost - _PRICE * len(clause.text) > best[0]:
            best = max(best, _labelled(clause, offers, worths))
    return best[1]


def _worths(chances: Worths, sure: str | None) -> Worths:
    total = sum(chances.values())
    doubted = [] if sure is None else [term for term in chances if term not in sure]
    return {term: chance / total for term, chance in chances.items()} | {
        term: _DOUBTED * (sum(other in term for other in doubted) == 1) for term in doubted
    }


def _held(text: str, worths: Worths) -> Worths:
    return {term: worth for term, worth in worths.items() if term in text}


def _labelled(clause: Clause, offers: dict[Label, Worths], worths: Worths) -> tuple[float, str]:
    """What the clause needs comes last, next to it."""
    needs, chosen, cost = list(clause.needs), list[Label](), clause.cost
    while len(said := " ".join([*needs, clause.text])) > LENGTH:
        needs, cost = needs[:-1], cost + NEEDED
    known = _held(said, worths)
    left = [
        label
        for label in offers
        if not any(each in label.text for each in needs)
        if not (clause.is_open and PERSON.search(label.text))
    ]
    while len(chosen) + len(needs) < _LABELS:
        gains = {
            label: gain
            for label in left
            if (gain := _gain(label, offers[label], known)) > 0 and _fits(label, chosen, said)
        }
        left = list(gains)
        # Next to the clause, a person would be read as who said it.
        ready = (each for each in left if needs or not _is_a_person_last(each, chosen))
        if (best := max(ready, key=gains.__getitem__, default=None)) is None:
            break
        chosen, said, known = [*chosen, best], f"{best.text} {said}", known | offers[best]
    shown = [label.text for label in sorted(chosen)] + needs
    cost += _PRICE * (
        len(said) + _COLON * bool(shown) + _BARE * sum(each.is_bare for each in chosen)
    )
    return sum(known.values()) - cost, f"{' '.join(shown)}：" * bool(shown) + clause.text


def _gain(label: Label, terms: Worths, known: Worths) -> float:
    new = [worth for term, worth in terms.items() if term not in known]
    return sum(new) - _PRICE * (len(label.text) + 1 + _BARE * label.is_bare)


def _fits(label: Label, chosen: list[Label], said: str) -> bool:
    if len(label.text) + len(said) >= LENGTH or label.text.rpartition("の")[2][-_TAIL:] in said:
        return False
    return not any(label.overlaps(other) or other.text in label.text for other in chosen)


def _is_a_person_last(label: Label, chosen: list[Label]) -> bool:
    return all(other < label for other in chosen) and PERSON.search(label.text) is not None
