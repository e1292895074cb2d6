"""The clauses that a headline may end with.

One is an unbroken stretch of the lead, so no subject is joined to a predicate that was not its own.
Only its condition is put in front; or, if it is reported, who tells and whose deed it is. It runs
to the end, where Japanese puts a negation or a doubt, unless none follows. If none is short enough
without losing what it needs, one begins with an ellipsis.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from radioseg_stream.japanese.syntax import Link, Phrase
from radioseg_stream.stories.cuts import BOUND, NEEDED, cost_of_clean_cut, tears
from radioseg_stream.stories.doers import doers_of
from radioseg_stream.stories.needs import condition_of, matter_of, named
from radioseg_stream.stories.statements import Statement, beginnings_of, whole_of

LENGTH = 64  # characters of a headline, at most
_SHORTEST = 5  # of a clause
_TORN = 3 * NEEDED
_REFERS = re.compile(
    "^(?:[こそ][のれこ]|同)|[こそ]れを|そのような|いずれも|この(?:会社|選手|男|女)"
)
_CONCEDES = re.compile("ものの、|れていたが、")
_PAUSE = re.compile("(?<=[^たすの][はがでにを])、(?=[^ぁ-ゖ])")  # print can do without it


class Clause(NamedTuple):
    text: str
    statement: Statement
    start: int  # among its phrases
    loss: float = 0.0  # by the rules
    needs: Sequence[str] = ()  # in the label
    needed: Sequence[Phrase] = ()  # those, and its condition
    is_open: bool = True  # whether it has no subject

    @property
    def parts(self) -> tuple[list[Phrase], list[Phrase]]:
        """What is cut off, and what is kept."""
        return self.statement.phrases[: self.start], self.statement.phrases[self.start :]

    @property
    def is_whole(self) -> bool:
        return not (self.start or self.statement.rest)


def clauses_of(lead: str, whole_up_to: int = 0) -> list[Clause]:
    """The ends of each thing that the lead states; or all of it, if it is so short."""
    whole = whole_of(lead)
    ends = list(_ends(whole))
    if ends and ends[-1].is_whole and len(ends[-1].text) <= whole_up_to:
        return [_completed(ends[-1])]
    ends += [each for part in beginnings_of(lead, whole.phrases) for each in _ends(part)]
    sound = {at: _completed(each) for at, each in enumerate(ends) if not tears(*each.parts)}
    if found := [each for each in sound.values() if each.loss < NEEDED / 2]:
        return found
    losses = [sound[at].loss if at in sound else _TORN for at in range(len(ends))]
    cut = [
        each._replace(text=f"…{each.text}", loss=loss)
        for each, loss in zip(ends, losses, strict=True)
        if len(each.text) < LENGTH
    ]
    return [each for each in cut if len(each.text) > LENGTH / 3] or cut


def _ends(statement: Statement) -> Iterator[Clause]:
    phrases, text = statement.phrases, ""
    for at in reversed(range(len(phrases))):
        if len(text := _joined(phrases[at:], text)) > LENGTH:
            return
        if not at or (len(text) >= _SHORTEST and not text.startswith("こと")):
            yield Clause(text, statement, at)


def _completed(clause: Clause) -> Clause:
    """With what it needs."""
    (dropped, kept), text = clause.parts, clause.text
    doers, is_open, doubt, is_reported = doers_of(dropped, kept)
    needs, condition = matter_of(dropped, kept) + doers, condition_of(dropped)
    needed = [*needs, condition] if condition else needs
    names = {each: named(each, clause.statement.phrases) for each in needed}
    shown = [names[each][0] for each in needs]
    start = f"{names[condition][0]}、" if condition else ""
    if is_reported:  # side by side in a label, either would be read as who did it
        *shown, teller, doer = shown
        start = f"{teller}は{start}{doer}が"
    shown = list(filter(None, shown))
    loss = (
        doubt + sum([each for _, each in names.values()]) + cost_of_clean_cut(dropped, kept, needed)
    )
    loss += NEEDED * bool(dropped and _REFERS.search(text))
    loss += NEEDED * (len(" ".join([*shown, start + text])) > LENGTH)
    loss += 2 * BOUND * bool(_CONCEDES.search(text))  # what is conceded is no news
    return Clause(start + text, clause.statement, clause.start, loss, shown, needed, is_open)


def _joined(phrases: list[Phrase], rest: str) -> str:
    """The first of them, and the text of the rest. A comma goes unless it keeps the first from a
    verb that is not its own, as in 会議で、示された案を退けた.
    """
    first, *others = phrases
    if others[1:] and others[0].has_verb and others[0].link is Link.NOUN and first.particle != "は":
        return first.text + rest
    return _PAUSE.sub("", first.text + rest[:1]) + rest[1:]
