"""What must stand before a clause for it to be true, besides its subject; and in what words."""

import re
from itertools import takewhile

from radioseg_stream.japanese.grammar import FORMAL, PERSON
from radioseg_stream.japanese.syntax import Link, Phrase
from radioseg_stream.stories.cuts import BOUND, FIRST_OF_TWO, MEASURES, NEEDED, cost_of_cutting
from radioseg_stream.stories.doers import QUOTED

_LONGEST = 16  # characters, past which one takes in no more of what modifies it
_ABOUT = re.compile("(?:については?|をめぐり|をめぐって)、?$")  # it stands for a missing object
_WHOM = re.compile("に対し、$")
# Without its stage, a win or a vote would pass for the final one.
_IS_AN_OUTCOME = re.compile("優勝|可決|否決")
_STAGE = re.compile("(?:ステージ|地区大会|[県府都道]大会|予選|の部|委員会)(?:[でが]|では)、?$")
_MARKER = re.compile(f"{_ABOUT.pattern}|{_WHOM.pattern}|(?:では|[はがで])、?$")


def condition_of(dropped: list[Phrase]) -> Phrase | None:
    asserted = takewhile(lambda each: not QUOTED.search(each.text), reversed(dropped))
    return next((each for each in asserted if each.is_condition and _reaches(each, dropped)), None)


def matter_of(dropped: list[Phrase], kept: list[Phrase]) -> list[Phrase]:
    """What or whom it is about, if it does not say."""
    has_object = any(p.particle == "を" and not FORMAL.fullmatch(p.text[:-1]) for p in kept)
    cut = (each for head in kept for each in head.modifiers if each not in kept)
    about = (each for each in cut if _ABOUT.search(each.text) and not each.text.startswith("こと"))
    said = "".join([each.text for each in kept])
    matters = [
        each
        for each in about
        if not has_object or PERSON.search(name := _MARKER.sub("", each.text)) or name in said
    ]
    whom = (each for each in dropped if _WHOM.search(each.text))
    matters += [each for each in whom if PERSON.search(_MARKER.sub("", each.text))]
    if _IS_AN_OUTCOME.search(said) and not any(map(_is_a_stage, kept)):
        matters += filter(_is_a_stage, reversed(dropped))
    return matters[:1]


def _is_a_stage(phrase: Phrase) -> bool:
    return _STAGE.search(phrase.text) is not None


def named(last: Phrase, lead: list[Phrase]) -> tuple[str, float]:
    """With what it cannot do without (外務省の報道官), and the cost of what it lacks."""
    phrases = lead[: lead.index(last) + 1]
    choices = list[tuple[float, str]]()
    text = last.text.rstrip("、") if last.is_condition else _MARKER.sub("", last.text)
    for at in reversed(range(len(phrases))):
        loss = cost_of_cutting(phrases[:at], phrases[at:])
        choices.append((0.0 if loss < BOUND else loss, text))
        text = phrases[at - 1].text + text
        if loss < BOUND or len(text) > _LONGEST or phrases[at - 1].has_comma:
            break
    # A thing is told by its owner, if it has room for that: ガソリンの小売価格.
    owner = phrases[-2:][0]
    is_owned = last.is_subject and owner.particle == "の" and owner.noun.use != "副詞可能"
    is_owned &= not last.is_somebody
    loss, text = min(choices[is_owned and len(choices) > 1 :], key=lambda each: each[0])
    loss += NEEDED * (last.is_subject and last.is_predicate)  # 見つかったのが
    if MEASURES.search("".join([each.text for each in lead[len(phrases) - 1 :]])):  # よく眠る人は
        loss += NEEDED * any(each.has_verb and each.text not in text for each in last.modifiers)
    is_one_of_two = any(FIRST_OF_TWO.search(each.text) for each in phrases[:-1])
    loss += BOUND * (len(text) == 1) + NEEDED / 2 * is_one_of_two
    return "" if FORMAL.fullmatch(text) else text, loss


def _reaches(condition: Phrase, dropped: list[Phrase]) -> bool:
    """That of 住み続ければ譲る制度を始めた町で、 does not."""
    verbs = [each for each in dropped[dropped.index(condition) + 1 :] if each.has_verb]
    return not any(each.link is Link.NOUN for each in verbs[-1 if condition.has_comma else 0 :][:1])
