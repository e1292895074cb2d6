"""What a sentence states: the whole of it, and each beginning that holds whatever follows."""

import re
from collections.abc import Iterator

from radioseg_stream.japanese.grammar import BODY, CONDITION, HEDGE, PERSON
from radioseg_stream.japanese.syntax import Link, Phrase, parse
from radioseg_stream.stories.cuts import BOUND
from radioseg_stream.stories.endings import shortened

# What is taken for granted, and so is beyond the reach of a later doubt.
_GRANTED = re.compile("(?<=[たるだ])こと(?:を受けて?|から|などから|について)、$")
_HEARSAY = re.compile("報じ|報道|伝えられ|とされ")  # the rest may deny it
_IS_FOUND = ("がわかり、", "が分かり、")
_JOINS = re.compile("(?<=た)(?:ほか|うえで|上で|あと)、$|(?<=[たる])とともに、$")
_GOES_ON = re.compile("(?:(?<=[てで]い)て|(?<=見込み|見通し)で|(?<=予定|方針)で)、$")
# A later verb, whose noun it may describe.
_MODIFIES = re.compile(
    "[たる]、?(?:[一-鿿ァ-ヶA-Z]|(?!こと|ため|ほか|あと|うえ|もの|など|よう|と)[ぁ-ゖ]{2,}[がはを])"
)
_SETS_THE_SCENE = re.compile("(?:行われ|開かれ|[あよ]り|受け|伴い|続き|加え|比べ)、$")
_IS_A_PARTICLE = re.compile(
    "(?:に(?:対し|関し|関連し|伴い|より|つき|わたり|あたり)|を(?:めぐり|巡り|通じ|はじめ))、$"
)
_TOPIC = re.compile("で?は、?$")


def statements_of(lead: str) -> Iterator[tuple[list[Phrase], float]]:
    """Each ends plainly, and has the cost of leaving out the rest."""
    yield (phrases := parse(shortened(lead))), 0.0
    done = ""
    for at, phrase in enumerate(phrases[:-1], 1):
        done += phrase.text
        if (granted := _GRANTED.search(done)) and not _HEARSAY.search(done):
            stated = parse(shortened(done[: granted.start()]))
            if sum(each.particle == "が" for each in stated[-1].modifiers) < 2:
                yield stated, BOUND  # or one is the subject of what follows
        elif phrase in phrases[-1].modifiers and (text := _ended(done, phrase, lead)):
            reach = reach_of(phrases[:at], phrases[at:])
            rest = lead[len(done) :] if reach is None else reach
            if done.endswith(_IS_FOUND) or not (_MODIFIES.search(rest) or HEDGE.search(rest)):
                cost = BOUND / (1 if _SETS_THE_SCENE.search(done) else 2 if reach is None else 4)
                yield parse(shortened(text)), cost


def _ended(done: str, last: Phrase, lead: str) -> str | None:
    """A clause that leads on to the next, as a sentence."""
    if joint := _JOINS.search(done):
        return done[: joint.start()]
    if joint := _GOES_ON.search(done):
        return done[: joint.start()] + ("ます" if joint[0][0] == "て" else "です")
    verb = last.words[-2:][0]
    is_verb = verb.part == "動詞" or verb.lemma in ("れる", "られる")
    if not (last.has_comma and is_verb and verb.form == "連用") or _IS_A_PARTICLE.search(done):
        return None
    # It has the tense of the whole. A headline's present tense tells no time.
    is_past = done.endswith(_IS_FOUND) or lead.endswith(("た", "います", "です"))
    return re.sub("(?<=[てで])おり$", "い", done[:-1]) + ("ました" if is_past else "ます")


def reach_of(before: list[Phrase], after: list[Phrase]) -> str | None:
    """If the sentence turns to what somebody does about it, the words until then. No doubt of
    theirs reaches back.
    """
    if any(CONDITION.search(each.text) for each in before):
        return None
    text = ""
    for phrase in after:
        if phrase.link is Link.TOPIC or phrase.text.endswith(("では", "では、")):
            who = _TOPIC.sub("", phrase.text)
            return text if PERSON.search(who) or BODY.search(who) else None
        text += phrase.text
    return None
