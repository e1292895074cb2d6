"""The clauses that a headline may end with.

One is an unbroken stretch of the lead, so no subject is joined to a predicate that was not its own.
Only its condition is put in front; or, if it is reported, who tells and whose deed it is. It runs to the end,
where Japanese puts a negation or a doubt, unless none follows. One that cannot do without what was
cut off begins with an ellipsis.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from radioseg_stream.japanese.syntax import Link, Phrase
from radioseg_stream.stories.cuts import BOUND, NEEDED, cost_of_cutting
from radioseg_stream.stories.needs import named, needs_of
from radioseg_stream.stories.statements import Statement, statements_of

LENGTH = 64  # characters of a headline, at most
_SHORTEST = 5  # of a clause
_REFERS = re.compile("^(?:[こそ][のれこ]|同)|[こそ]れを|そのような")
_CONCEDES = re.compile("ものの、|れていたが、")
_PAUSE = re.compile("(?<=[^ぁ-ゖ][はがでにを])、(?=[^ぁ-ゖ])")  # print can do without it


class Clause(NamedTuple):
    loss: float  # by the rules
    text: str
    needs: list[str]  # in the label
    is_open: bool  # whether it has no subject
    statement: Statement
    start: int  # among its phrases
    needed: list[Phrase]

    @property
    def is_whole(self) -> bool:
        return not (self.start or self.statement.rest)


def clauses_of(lead: str) -> Iterator[Clause]:
    """The ends of each thing that the lead states."""
    for statement in statements_of(lead):
        yield from _ends(statement)


def _ends(statement: Statement) -> Iterator[Clause]:
    phrases, text, names = statement.phrases, "", dict[Phrase, tuple[str, float]]()
    for at in reversed(range(len(phrases))):
        if len(text := _joined(phrases[at:], text)) > LENGTH:
            return
        if at and (len(text) < _SHORTEST or text.startswith("こと")):
            continue
        dropped, kept = phrases[:at], phrases[at:]
        needs, is_open, doubt, is_reported, condition = needs_of(dropped, kept)
        needed = [*needs, condition] if condition else needs
        names |= {p: named(p, phrases) for p in needed if p not in names}
        loss = doubt + sum([names[p][1] for p in needed]) + cost_of_cutting(dropped, kept, needed)
        loss += NEEDED * bool(at and _REFERS.search(text))
        shown = [names[each][0] for each in needs]
        start = f"{names[condition][0]}、" if condition else ""
        if is_reported:  # side by side in a label, either would be read as who did it
            *shown, teller, doer = shown
            start = f"{teller}は{start}{doer}が"
        shown = list(filter(None, shown))
        loss += NEEDED * (len(" ".join([*shown, start + text])) > LENGTH)
        loss += BOUND * bool(_CONCEDES.search(text))  # what is conceded is no news
        if loss >= NEEDED / 2:  # whose deed it is may be among what is lost
            shown, start = [], "…"
        if len(whole := start + text) <= LENGTH:
            yield Clause(loss, whole, shown, is_open, statement, at, needed)


def _joined(phrases: list[Phrase], rest: str) -> str:
    """The first of them, and the text of the rest. A comma goes unless it keeps the first from a
    verb that is not its own, as in 会議で、示された案を退けた.
    """
    first, *others = phrases
    if others[1:] and others[0].has_verb and others[0].link is Link.NOUN and first.particle != "は":
        return first.text + rest
    return _PAUSE.sub("", first.text + rest[:1]) + rest[1:]
