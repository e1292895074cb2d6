"""What a sentence states: the whole of it, and each beginning that holds whatever follows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from radioseg_stream.japanese.grammar import BODY, HEDGE, PERSON
from radioseg_stream.japanese.syntax import Link, Phrase, parse
from radioseg_stream.stories.endings import shortened

# What is taken for granted, and so is beyond the reach of a later doubt.
_GRANTED = re.compile("(?<=[たるだ])こと(?:を受けて?|から|などから|について)、$")
_HEARSAY = re.compile("報じ|報道|主張|伝えられ|とされ")  # the rest may deny it
_IS_FOUND = ("がわかり、", "が分かり、")
_IS_HELD = re.compile("は.*が(?:行われ|開かれ)、$")  # 大会は決勝が行われ、 only sets the scene
_IS_FEARED = re.compile("(?:おそれ|恐れ|可能性|疑い|必要)[がも]あり、$")
_JOINS = re.compile("(?<=た)(?:ほか|うえで|上で|あと)、$|(?<=[たる])とともに、$")
_GOES_ON = re.compile("(?:(?<=[てで]い)て|(?<=見込み|見通し)で|(?<=予定|方針)で)、$")
# A later verb, whose noun it may describe.
_MODIFIES = re.compile(
    "[たる]、?(?:[一-鿿ァ-ヶA-Z]|(?!こと|ため|ほか|あと|うえ|もの|など|よう|と)[ぁ-ゖ]{2,}[がはを])"
)
_IS_A_PARTICLE = re.compile(
    "(?:に(?:対し|関し|関連し|伴い|より|つき|わたり|あたり)|を(?:めぐり|巡り|通じ|はじめ))、$"
)
_TOPIC = re.compile("で?は、?$")


class Statement(NamedTuple):
    phrases: list[Phrase]  # it ends plainly
    rest: list[Phrase]  # of the sentence, from the phrase that it ends in, unless it is the whole
    kind: str  # what it is to that


def whole_of(lead: str) -> Statement:
    return Statement(parse(shortened(lead)), [], "whole")


def beginnings_of(lead: str, phrases: list[Phrase]) -> Iterator[Statement]:
    """`phrases` are those of the whole."""
    done = ""
    for at, phrase in enumerate(phrases[:-1], 1):
        done += phrase.text
        if (granted := _GRANTED.search(done)) and not _HEARSAY.search(done):
            stated = parse(shortened(done[: granted.start()]))
            # A topic, or one of two subjects, is that of what follows.
            has_topic = any(each.link is Link.TOPIC for each in stated)
            if not has_topic and sum(each.particle == "が" for each in stated[-1].modifiers) < 2:
                yield Statement(stated, phrases[at - 1 :], "granted")
        elif phrase in phrases[-1].modifiers and (text := _ended(done, phrase, lead)):
            reach = reach_of(phrases[:at], phrases[at:])
            rest = lead[len(done) :] if reach is None else reach
            if done.endswith(_IS_FOUND) or not (_MODIFIES.search(rest) or HEDGE.search(rest)):
                kind = "first" if reach is None else "acted on"
                yield Statement(parse(shortened(text)), phrases[at - 1 :], kind)


def _ended(done: str, last: Phrase, lead: str) -> str | None:
    """A clause that leads on to the next, as a sentence."""
    if joint := _JOINS.search(done):
        return done[: joint.start()]
    if joint := _GOES_ON.search(done):
        return done[: joint.start()] + ("ます" if joint[0][0] == "て" else "です")
    if _IS_HELD.search(done):
        return None
    verb = last.words[-2:][0]
    is_verb = verb.part == "動詞" or verb.lemma in ("れる", "られる")
    if not (last.has_comma and is_verb and verb.form == "連用") or _IS_A_PARTICLE.search(done):
        return None
    # It has the tense of the whole. A headline's present tense tells no time.
    is_past = done.endswith(_IS_FOUND) or lead.endswith(("た", "います", "です"))
    is_past &= not _IS_FEARED.search(done)
    return re.sub("(?<=[てで])おり$", "い", done[:-1]) + ("ました" if is_past else "ます")


def reach_of(before: list[Phrase], after: list[Phrase]) -> str | None:
    """If the sentence turns to what somebody does about it, the words until then. No doubt of
    theirs reaches back.
    """
    if any(each.is_condition for each in before):
        return None
    text = ""
    for phrase in after:
        if phrase.link is Link.TOPIC or phrase.text.endswith(("では", "では、")):
            who = _TOPIC.sub("", phrase.text)
            return text if PERSON.search(who) or BODY.search(who) else None
        text += phrase.text
    return None
