"""The clauses that a headline may end with, and what is lost by each.

One is an unbroken stretch of the lead, so no subject is joined to a predicate that was not its own.
It runs to the end, where Japanese puts a negation or a doubt, unless none follows.
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from radioseg_stream.japanese.dictionary import Morpheme
from radioseg_stream.japanese.syntax import Link, Phrase, parse
from radioseg_stream.stories.endings import shortened

LENGTH = 54  # characters of a headline, at most
_SHORTEST_CLAUSE = 7  # characters
_SHORTEST_CONDITION = 9  # characters
# What it costs to cut a phrase off from the one that it modifies.
NEEDED, _NARROWS, _MISSED = 6.0, 0.6, 0.1
_HEDGE = re.compile(
    "[すた]が、|疑|として|見通し|見込|おそれ|恐れ|可能性|方針|予定|計画|[うる]こと|考え|意向|ない|なか|ません|[せれ]ず|否定|"
    "と(?:述|話|み|見|い|の|す|発表|主張)|よう|べき|かどうか|[^い]ます$"
)
_MODIFIES = re.compile("[たる][一-鿿ァ-ヶ]")  # a later verb whose noun the clause may belong to
# Nouns that mean nothing without what comes before them.
_FORMAL = re.compile(
    "こと|もの|ため|ところ|中|うち|点|方針|考え|見通し|見込み|恐れ|おそれ|疑い|認識|意向|予定|計画|可能性|結果|方向|"
    "姿勢|動き|取り組み|状況|状態|必要|影響|場合|際|前|後|あと|間|一部|ほう|方|罪|声|場所|分野|問題|中心|とき|よう|ほか|上|うえ|一方"
)
_CONDITION = re.compile("(?:[れけせばえて]ば|たら|なら|場合.?|れば|限り)、?$")
_QUOTES = re.compile("と(?:して|述べ|いう)")
_ABOUT = re.compile("(?:については?|をめぐり|をめぐって)、?$")  # it stands for a missing object
_REFERS = re.compile("[こそ][のれこ]|同")
_COMPLETES = re.compile(
    "(?:[をにとへ]|よう|く|から|まで|より|ほど|て|[一-鿿][りきしちみびいけげめれえ])$"
)
PERSON = re.compile("(?:[者員官長相臣氏男女人性手領告事問]|さん|幹部|トップ)ら?$")
BARE = 2  # characters of a name that says too little


class Clause(NamedTuple):
    text: str
    subject: str  # that it leaves out
    is_open: bool  # whether it has none of its own, so that a label may be read as that
    cost: float


def clauses_of(lead: str) -> list[Clause]:
    return [clause for statement in _statements(lead) for clause in _clauses(statement)]


def _statements(lead: str) -> Iterator[str]:
    """It, and each of its beginnings that holds whatever follows. One before が may not."""
    yield shortened(lead)
    done, phrases = "", parse(lead) if lead else []
    for phrase in phrases:
        done += phrase.text
        is_main = phrase.has_comma and phrase in phrases[-1].modifiers
        if is_main and _is_a_stem(verb := phrase.words[-2:][0]):
            is_sure = not (_MODIFIES.search(lead, len(done)) or _HEDGE.search(lead, len(done)))
            # It has the tense of the whole, unless it can do without one.
            if is_sure and (lead.endswith("ました") or verb.lemma == "する"):
                yield shortened(f"{done[:-1]}ました")


def _is_a_stem(word: Morpheme) -> bool:
    return word.form == "連用" and (word.part == "動詞" or word.lemma in ("れる", "られる"))


def _clauses(statement: str) -> Iterator[Clause]:
    """Each of its ends."""
    phrases = parse(statement) if statement else []
    for at in range(len(phrases)):
        text, dropped, kept = "".join([p.text for p in phrases[at:]]), phrases[:at], phrases[at:]
        if len(text) > LENGTH or (
            at and (len(text) < _SHORTEST_CLAUSE or kept[0].words[0].spelling == "こと")
        ):
            continue
        cuts = [(each, head) for head in kept for each in head.modifiers if each in dropped]
        cost = sum(_loss(each, head, each is dropped[-1]) for each, head in cuts)
        cost += NEEDED * bool(at and _REFERS.match(text))
        subjects = list(filter(_is_subject, dropped))
        if _FORMAL.match(phrases[-1].text) and any(each.particle == "が" for each in kept[:-1]):
            subjects = [
                each for each in subjects if each.particle != "が"
            ]  # 影響が出る見通し has one
        own = [each for each in subjects if each in phrases[-1].modifiers]
        is_open = not any(_is_subject(each) and each in kept for each in phrases[-1].modifiers)
        if is_open and not own:  # the parse is unsure whose deed it is
            own, cost = subjects, cost + NEEDED * (len(subjects) > 1)
        has_object = any(p.particle == "を" and not _FORMAL.fullmatch(p.text[:-1]) for p in kept)
        about = [each for each, _ in cuts if _ABOUT.search(each.text) and not has_object]
        matters = (each for each in map(_matter, about[:1]) if not _FORMAL.fullmatch(each))
        asserted = takewhile(lambda each: not _QUOTES.search(each.text), reversed(dropped))
        ifs = [_clause_of(each) for each in asserted if _CONDITION.search(each.text)]
        doers = own[-1:] + _quoted_doer(phrases, at, own)
        needed = [*ifs[:1], *map(_named, doers), *matters]
        yield Clause(text, " ".join(filter(None, needed)), is_open, cost)


def _matter(phrase: Phrase) -> str:
    """窓口負担の引き上げ, of …の窓口負担の引き上げについて."""
    name = _ABOUT.sub("", phrase.text)
    owners = [each.text for each in phrase.modifiers[:1] if each.particle == "の"]
    return "".join(owners) + name


def _quoted_doer(phrases: list[Phrase], start: int, own: list[Phrase]) -> list[Phrase]:
    """The 投手が of 球団は、投手が手術を受け、…休むと発表, if the clause begins after it."""
    kept = phrases[start:]
    if not own or any(map(_is_subject, kept[:-1])) or not any(map(_is_quoted, kept[:-1])):
        return []
    between = phrases[phrases.index(own[-1]) + 1 : start]
    return [p for p in between if p.particle == "が" and PERSON.search(p.text.rstrip("が、"))][-1:]


def _is_quoted(phrase: Phrase) -> bool:
    return phrase.is_predicate and phrase.text.endswith(("と", "という"))


def _clause_of(phrase: Phrase) -> str:
    """It, with the nearest of what modifies it: 予算案が成立しなければ."""
    text = phrase.text.rstrip("、")
    while phrase.modifiers and len(text) < _SHORTEST_CONDITION:
        phrase = phrase.modifiers[0]
        text = phrase.text + text
    return text


def _named(subject: Phrase) -> str:
    """With what it cannot do without: 外務省の報道官, or a label beside it would say whose."""
    name, nearest = subject.text.rstrip("、")[:-1], subject.modifiers[:1]
    is_role = PERSON.search(name) and all(word.group != "固有名詞" for word in subject.words)
    is_bare = len(name) <= BARE or _FORMAL.fullmatch(name) or is_role
    owner = "".join([each.text for each in nearest if is_bare and each.particle == "の"])
    return owner + name if owner or not _FORMAL.fullmatch(name) else ""


def _is_subject(phrase: Phrase) -> bool:
    return phrase.link is Link.TOPIC or (phrase.particle == "が" and phrase.link is Link.CASE)


def _loss(modifier: Phrase, head: Phrase, is_next: bool) -> float:
    if _CONDITION.search(modifier.text) or modifier.particle == "を":
        return NEEDED
    if modifier.link is Link.NOUN:
        is_bound = _FORMAL.fullmatch(head.words[0].spelling) or _FORMAL.fullmatch(
            modifier.text[:-1]
        )
        is_whose = modifier.particle == "の" and PERSON.search(head.text.rstrip("、はがも"))
        return _MISSED if not is_next else NEEDED if is_bound or is_whose else _NARROWS
    if modifier.has_comma or not is_next:
        return _MISSED * (head.link is Link.NOUN and not modifier.has_comma)
    is_needed = _COMPLETES.search(modifier.text) or modifier.particle in ("が", "も", "は", "しか")
    return NEEDED if is_needed or _FORMAL.fullmatch(modifier.text[:-1]) else _MISSED
