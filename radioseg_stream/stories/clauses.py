"""The clauses that a headline may end with.

One is an unbroken stretch of the lead, so no subject is joined to a predicate that was not its own.
Only a reported one has more put in front: who tells, and whose deed it is. It runs to the end,
where Japanese puts a negation or a doubt, unless none follows. One that cannot do without what was
cut off begins with an ellipsis.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from radioseg_stream.japanese.dictionary import Morpheme
from radioseg_stream.japanese.grammar import HEDGE
from radioseg_stream.japanese.syntax import Phrase, parse
from radioseg_stream.stories.cuts import BOUND, NEEDED, cost_of_cutting
from radioseg_stream.stories.endings import shortened
from radioseg_stream.stories.needs import named, needs_of

LENGTH = 48  # characters of a headline, at most
_SHORTEST = 5  # of a clause
_MODIFIES = re.compile("[たる]、?[一-鿿ァ-ヶA-Z]")  # a later verb, whose noun it may describe
_CAUSE = re.compile("(?<=た)ことを受けて?、")
_IS_FOUND = ("がわかり、", "が分かり、")
_SETS_THE_SCENE = re.compile("(?:行われ|開かれ|[あなよ]り|受け|伴い|続き|加え|比べ)、$")
_REFERS = re.compile("[こそ][のれこ]|同")
_PAUSE = re.compile("(?<=[^ぁ-ゖ][はがでにを])、(?=[^ぁ-ゖ])")  # print can do without it


class Clause(NamedTuple):
    cost: float
    text: str
    needs: list[str]  # in the label
    is_open: bool  # whether it has no subject


def clauses_of(lead: str) -> Iterator[Clause]:
    """The ends of the lead, and of each of its beginnings that holds whatever follows."""
    yield from _ends(phrases := parse(shortened(lead)), 0.0)
    for cause in _CAUSE.finditer(lead):
        yield from _ends(parse(shortened(lead[: cause.start()])), BOUND)
    done = ""
    for phrase in phrases:
        done += phrase.text
        if not (phrase.has_comma and phrase in phrases[-1].modifiers and _is_a_stem(phrase.words)):
            continue
        is_found = done.endswith(_IS_FOUND)
        if is_found or not any(each.search(lead, len(done)) for each in (_MODIFIES, HEDGE)):
            # It has the tense of the whole. A headline's present tense tells no time.
            ending = "ました" if is_found or lead.endswith(("ました", "います")) else "ます"
            cost = BOUND if _SETS_THE_SCENE.search(done) else BOUND / 2
            yield from _ends(parse(shortened(done[:-1] + ending)), cost)


def _is_a_stem(words: list[Morpheme]) -> bool:
    verb = words[-2:][0]
    return verb.form == "連用" and (verb.part == "動詞" or verb.lemma in ("れる", "られる"))


def _ends(phrases: list[Phrase], cost: float) -> Iterator[Clause]:
    text, names = "", dict[Phrase, tuple[str, float]]()
    for at in reversed(range(len(phrases))):
        if len(text := _PAUSE.sub("", phrases[at].text + text)) > LENGTH:
            return
        if at and (len(text) < _SHORTEST or text.startswith("こと")):
            continue
        dropped, kept = phrases[:at], phrases[at:]
        needs, is_open, doubt, is_reported = needs_of(dropped, kept)
        names |= {p: named(phrases[: phrases.index(p) + 1]) for p in needs if p not in names}
        doubt += sum([names[each][1] for each in needs]) + NEEDED * bool(at and _REFERS.match(text))
        loss = cost + doubt + cost_of_cutting(dropped, kept, needs)
        shown, start = [names[each][0] for each in needs], ""
        if is_reported:  # side by side in a label, either would be read as who did it
            *shown, teller, doer = shown
            start = f"{teller}は{doer}が"
        shown = list(filter(None, shown))
        if len(" ".join([*shown, start + text])) > LENGTH:
            shown, start, loss = [], "", loss + NEEDED
        whole = start + "…" * (loss >= NEEDED / 2) + text
        if len(" ".join([*shown, whole])) <= LENGTH:
            yield Clause(loss, whole, shown, is_open)
