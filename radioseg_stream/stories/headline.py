"""A headline as editors write one: a label of names and subjects, and then a short clause.

Its worth is the share of an editor's terms that it may be expected to hold, less a price for each
character and the cost of what its clause leaves out.
"""

import re
from collections.abc import Sequence

from radioseg_stream.japanese.grammar import PERSON
from radioseg_stream.stories.clauses import LENGTH, Clause, clauses_of
from radioseg_stream.stories.labels import Label, labels_of
from radioseg_stream.stories.terms import LONGEST, Telling
from radioseg_stream.stories.trimming import trimmed

_LEAST = 12  # characters of a lead
_TERMS = 4.6  # of a usual title
_LABELS = 5  # at most
_TAIL = 4  # characters of a label; if another has them too, the two name one thing
_PRICE = 0.0041  # of a character
_SPACE, _BARE = 2, 5  # characters that one more label costs the reader, and a bare noun besides
_DOUBTED = -0.3  # the worth of a word that may be misspelled
_HEADING = re.compile("[一-鿿ァ-ヶー]$")  # it has no verb, so an editor wrote it as a headline

Worths = dict[str, float]  # by term


def headline_of(lead: Sequence[str], story: Sequence[str] = (), sure: str | None = None) -> str:
    """`lead` are the sentences that may give the clause, and `story` those after them. If they were
    recognised, `sure` is as much of them as the recogniser was sure of.
    """
    texts = [trimmed(sentence[-LONGEST:]) for sentence in lead]
    text = next((t for t in texts if len(t) >= _LEAST), max(texts, key=len, default=""))
    if not text or (_LEAST <= len(text) <= LENGTH and _HEADING.search(text)):
        return text
    telling = Telling([text, *story])
    worths = _worths(telling.chances(), sure)
    offers = {label: _held(label.text, worths) for label in labels_of(telling)}
    best = (-float("inf"), text if len(text) <= LENGTH else f"{text[: LENGTH - 1]}…")
    most = sum([each for each in worths.values() if each > 0])
    for clause in sorted(clauses_of(text)):
        if most - clause.cost - _PRICE * len(clause.text) > best[0]:
            best = max(best, _labelled(clause, offers, worths, text))
    return best[1]


def _worths(chances: Worths, sure: str | None) -> Worths:
    doubted = [] if sure is None else [term for term in chances if term not in sure]
    return {term: chance / _TERMS for term, chance in chances.items()} | {
        term: _DOUBTED * (sum(other in term for other in doubted) == 1) for term in doubted
    }


def _held(text: str, worths: Worths) -> Worths:
    return {term: worth for term, worth in worths.items() if term in text}


def _labelled(
    clause: Clause, offers: dict[Label, Worths], worths: Worths, lead: str
) -> tuple[float, str]:
    """What the clause needs comes last, next to it."""
    needs, chosen = clause.needs, list[Label]()
    said = " ".join([*needs, clause.text])
    known = _held(said, worths)
    left = [
        label
        for label in offers
        if not any(each in label.text for each in needs)
        if not (clause.is_open and (label.is_role if needs else PERSON.search(label.text)))
    ]
    while len(chosen) + len(needs) < _LABELS:
        gains = {
            label: gain
            for label in left
            if (gain := _gain(label, offers[label], known)) > 0 and _fits(label, chosen, said)
        }
        left = list(gains)
        ready = (
            each for each in left if any(each < c for c in chosen) or _may_end(each, needs, lead)
        )
        if (best := max(ready, key=gains.__getitem__, default=None)) is None:
            break
        chosen, said, known = [*chosen, best], f"{best.text} {said}", known | offers[best]
    shown = [label.text for label in sorted(chosen)] + needs
    length = len(said) + (_SPACE - 1) * len(shown) + _BARE * sum(each.is_bare for each in chosen)
    cost = clause.cost + _PRICE * length
    return sum(known.values()) - cost, f"{' '.join(shown)}：" * bool(shown) + clause.text


def _gain(label: Label, terms: Worths, known: Worths) -> float:
    new = [worth for term, worth in terms.items() if term not in known]
    return sum(new) - _PRICE * (len(label.text) + _SPACE + _BARE * label.is_bare)


def _fits(label: Label, chosen: list[Label], said: str) -> bool:
    if len(label.text) + len(said) >= LENGTH or label.text.rpartition("の")[2][-_TAIL:] in said:
        return False
    return not any(label.clashes(other) for other in chosen)


def _may_end(label: Label, needs: list[str], lead: str) -> bool:
    """Next to the clause, a person would be read as who said it. Next to its subject, a place that
    was said later, or what describes another, would be read as describing that.
    """
    if not needs:
        return not PERSON.search(label.text)
    after = lead[label.end :] if not label.sentence else ""
    is_anothers = after.startswith("の") and needs[0] not in after[: len(needs[0]) + _TAIL]
    return not (is_anothers or (label.is_name and label.start > lead.find(needs[0]) >= 0))
