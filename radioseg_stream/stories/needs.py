"""What must stand before a clause for it to be true: its condition, subject and matter."""

import re
from itertools import takewhile
from typing import NamedTuple

from radioseg_stream.japanese.grammar import CONDITION, CONTRAST, FORMAL, PERSON
from radioseg_stream.japanese.syntax import Link, Phrase
from radioseg_stream.stories.cuts import (
    BOUND,
    FIRST_OF_TWO,
    MEASURES,
    NEEDED,
    cost_of_cutting,
)

_LONGEST = 16  # characters, past which one takes in no more of what modifies it
_QUOTED = re.compile("(?:[るたいうくぐすつぶむだか」]|ない)(?:など)?と(?:して|いう|述べ)?、?$")
_REASON = re.compile("[るたいだ」](?:など)?として、?$")
_ABOUT = re.compile("(?:については?|をめぐり|をめぐって)、?$")  # it stands for a missing object
_WHOM = re.compile("に対し、$")
_MARKER = re.compile(f"{_ABOUT.pattern}|{_WHOM.pattern}|(?:では|は|が)、?$")
_WISHED = re.compile("(?:たい|[こそろよお]う)と")  # by the speaker
_FOR_NOW = re.compile("(?:当面|ふだん|今後|現在|今回|きょう|あす|ことし|日中|一時|.*時代|\\d+日)は")
_BUT = re.compile(f"{CONTRAST.pattern}|[すた]が、|ま[すし]た?が$")
_CAUSE = re.compile("(?:ことから|ため|影響で|受けて?|行われ|開かれ)、$")
_WHERE = re.compile("(?<![ぁ-ゖ])(?:など)?では、?$")
_PASSIVE = re.compile("され|られ")


class Needs(NamedTuple):
    phrases: list[Phrase]
    is_open: bool  # whether the clause has no subject, so that a label may be read as that
    doubt: float  # the cost, if the parse is unsure of them
    is_reported: bool = False  # if the last two are who tells, and whose deed it is
    condition: Phrase | None = None


_UNSURE = Needs([], True, NEEDED / 2)  # it names nobody


def needs_of(dropped: list[Phrase], kept: list[Phrase]) -> Needs:
    asserted = takewhile(lambda each: not _QUOTED.search(each.text), reversed(dropped))
    conditions = (each for each in asserted if _is_a_condition(each) and _reaches(each, dropped))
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
    doers = _doers(dropped, kept)
    if kept[0].link is Link.TOPIC:
        doers = doers._replace(is_open=False)
    if doers.is_open and doers.phrases and not _carries(doers.phrases[-1], dropped, kept):
        doers = _UNSURE
    if any(_QUOTED.search(each.text) for each in kept[-2:]) and not _PASSIVE.search(kept[-1].text):
        doers = _with_teller(doers, dropped, kept)
    return doers._replace(phrases=matters[:1] + doers.phrases, condition=next(conditions, None))


def named(last: Phrase, lead: list[Phrase]) -> tuple[str, float]:
    """With what it cannot do without (外務省の報道官), and the cost of what it lacks."""
    phrases = lead[: lead.index(last) + 1]
    choices = list[tuple[float, str]]()
    text = last.text.rstrip("、") if _is_a_condition(last) else _MARKER.sub("", last.text)
    for at in reversed(range(len(phrases))):
        loss = cost_of_cutting(phrases[:at], phrases[at:], [])
        choices.append((0.0 if loss < BOUND else loss, text))
        text = phrases[at - 1].text + text
        if loss < BOUND or len(text) > _LONGEST or phrases[at - 1].has_comma:
            break
    loss, text = min(choices, key=lambda each: each[0])
    loss += NEEDED * (_is_subject(last) and last.is_predicate)  # 見つかったのが
    if MEASURES.search("".join([each.text for each in lead[len(phrases) :]])):  # よく眠る人は
        loss += NEEDED * any(each.has_verb and each.text not in text for each in last.modifiers)
    is_one_of_two = any(FIRST_OF_TWO.search(each.text) for each in phrases[:-1])
    loss += BOUND * (len(text) == 1) + NEEDED / 2 * is_one_of_two
    return "" if FORMAL.fullmatch(text) else text, loss


def _reaches(condition: Phrase, dropped: list[Phrase]) -> bool:
    """That of 住み続ければ譲る制度を始めた町で、 does not."""
    verbs = [each for each in dropped[dropped.index(condition) + 1 :] if each.has_verb]
    return not any(each.link is Link.NOUN for each in verbs[-1 if condition.has_comma else 0 :][:1])


def _carries(subject: Phrase, dropped: list[Phrase], kept: list[Phrase]) -> bool:
    """Whether it is surely still the subject after the cut. People go on acting from one clause to
    the next, but a thing seldom does unless it is the sentence's one topic.
    """
    since = dropped[dropped.index(subject) + 1 :]
    others = filter(_is_another, since + kept)
    if any(each.is_somebody or not PERSON.search(subject.name) for each in others):
        return False
    if subject.is_somebody or _WHERE.search(subject.text):
        return True
    if subject.link is Link.TOPIC:
        is_inner = not subject.has_comma and any(
            each.link is Link.TOPIC and each.has_comma for each in dropped
        )
        return not (is_inner or any(_BUT.search(each.text) for each in since))
    is_done = any(each.has_verb and each.link is Link.CLAUSE for each in since)
    return not (is_done or any(each.link is Link.TOPIC for each in kept))


def _is_another(phrase: Phrase) -> bool:
    """A subject with も."""
    word = phrase.words[-2 - phrase.has_comma :][0]
    return (
        phrase.particle == "も"
        and word.part in ("名詞", "接尾辞")
        and not word.use.startswith("サ変")
    )


def _with_teller(doers: Needs, dropped: list[Phrase], kept: list[Phrase]) -> Needs:
    """A view is that of the person who opened the sentence, whatever topics it holds itself."""
    topics = (each for each in dropped if each.link is Link.TOPIC and each.has_comma)
    teller = next((each for each in topics if PERSON.search(each.name)), None)
    since = dropped[dropped.index(teller) :] if teller else []
    is_over = doers.doubt or any(_BUT.search(each.text) for each in since)
    if teller and teller not in doers.phrases and not is_over:
        if doers.is_open:
            return _UNSURE
        doers = Needs([teller], False, 0.0)
    has_teller = any(each.link is Link.TOPIC and PERSON.search(each.name) for each in kept)
    is_told = any(each.link is Link.TOPIC and each.is_somebody for each in doers.phrases[-1:])
    return doers._replace(is_open=True) if is_told and not has_teller else doers


def _doers(dropped: list[Phrase], kept: list[Phrase]) -> Needs:
    nouns = (each for each in (*dropped, *kept[:-1]) if each.link is Link.NOUN)
    # These only tell which noun is meant. The 投手が of 投手が2回目となる手術を受け does not.
    closed = {each for head in nouns if head.text != "なる" for each in _under(head)}
    opening = list(takewhile(lambda each: each.link is not Link.CLAUSE, kept[:-1]))
    local = _local_topics([*dropped, *kept], closed)
    own = [p for p in opening if _is_subject(p) and not (_is_a_deed(p) or p in local)]
    has_own = any(each not in closed or FORMAL.match(kept[-1].text) for each in own)
    if any(each.is_somebody for each in local if each in dropped):
        return _UNSURE
    topics = _topics([each for each in dropped if each not in local])
    is_other_case = any(_BUT.search(each.text) for each in dropped[-1:]) or (
        kept[0].text.endswith("では") and any(CONTRAST.search(each.text) for each in dropped)
    )
    if is_other_case and (has_own or any(each.particle == "は" for each in opening)):
        return Needs([], False, 0.0)
    if has_own:  # a topic still tells whose matter it is
        return Needs(topics * all(each.particle == "が" for each in own), False, 0.0)
    if topics:
        return _under_topics(topics, dropped[min(map(dropped.index, topics)) :], kept, closed)
    subjects = list(filter(_is_a_doer, dropped))
    if own:  # the parse gives them to a noun, but one may be the clause's
        return Needs([], True, BOUND * any(each.is_somebody for each in subjects))
    free = [each for each in subjects if each not in closed]
    if free and any(_BUT.search(each.text) for each in dropped[dropped.index(free[-1]) :]):
        return Needs([], True, BOUND)  # its sentence is as good as over
    is_clear = not subjects or len(free) == 1 or dropped[-1] in free
    return Needs(free[-1:], True, 0.0) if is_clear else _UNSURE


def _under_topics(
    topics: list[Phrase], since: list[Phrase], kept: list[Phrase], closed: set[Phrase]
) -> Needs:
    """For a clause with no subject. `since` is what was dropped from the first topic on."""
    # A subject inside a reason that has been given in full is that reason's.
    given = max((at for at, each in enumerate(since) if _REASON.search(each.text)), default=0)
    later = [p for at, p in enumerate(since) if _is_a_doer(p) and (at > given or p.has_comma)]
    free = [each for each in later if each not in closed]
    if free and any(_BUT.search(each.text) for each in since[: since.index(free[-1])]):
        return _UNSURE  # 党は賛成したが、与党が反対し、否決された
    if any(_QUOTED.search(each.text) and not _WISHED.search(each.text) for each in kept):
        # The 投手が of 球団は、投手が手術を受け、…休むと発表
        if not (others := [each for each in later if each.is_somebody]):
            is_quoted = sum(each.link is Link.TOPIC for each in topics) > 1  # 知事は、国は…と述べた
            return _UNSURE if is_quoted else Needs(topics, True, 0.0)
        turns = any(_is_a_condition(each) or _BUT.search(each.text) for each in since)
        goes_on = since[-1].link is Link.CLAUSE or since[-1] in others
        is_clear = others == free and not others[1:] and goes_on and not turns
        return Needs(topics[-1:] + others, False, 0.0, True) if is_clear else _UNSURE
    # The 力士が of 大会は、力士が勝ち、優勝した
    is_held = any(each.text.endswith(("行われ、", "開かれ、")) for each in since)
    if is_held or not (any(each.is_somebody for each in topics) or _PASSIVE.search(kept[-1].text)):
        is_clear = not (later and later[-1] in closed and later[-1].is_somebody)
        doer = [p for p in free[-1:] if p.is_somebody or not _is_done_with(p, since, kept)]
        return Needs(topics + doer, True, 0.0) if is_clear else _UNSURE
    return Needs(topics, True, 0.0)


def _is_done_with(subject: Phrase, dropped: list[Phrase], kept: list[Phrase]) -> bool:
    """It was only that of a cause or an occasion: 株価は、伸びが鈍ったことから、上がった."""
    later = [*dropped[dropped.index(subject) :], *kept]
    return any(_CAUSE.search(each.text) for each in later)


def _under(head: Phrase) -> list[Phrase]:
    """What modifies it, or a verb that is joined to it: the 少年が of 少年が転落して死亡した."""
    verbs = (each for each in head.modifiers if each.is_predicate and not each.has_comma)
    joined = (each for each in verbs if each.link is Link.CLAUSE or each.particle == "と")
    return head.modifiers + [phrase for each in joined for phrase in _under(each)]


def _local_topics(phrases: list[Phrase], closed: set[Phrase]) -> list[Phrase]:
    """Those that may hold only in their own clause, as in 県が集まり、対策は不十分だとして、…."""
    found, has_doer = list[Phrase](), False
    for at, phrase in enumerate(phrases):
        if phrase.link is Link.TOPIC and not phrase.has_comma:
            end = next((each for each in phrases[at:] if each.has_comma), phrase)
            is_aside = _QUOTED.search(end.text) or (
                end.link is Link.CLAUSE and not phrase.is_somebody
            )
            found += [phrase] * bool(has_doer and is_aside)
        has_doer |= _is_subject(phrase) and phrase not in closed and phrase.is_somebody
        has_doer |= phrase.link is Link.TOPIC and phrase.has_comma and _has_reason(phrases[at:])
    return found


def _has_reason(phrases: list[Phrase]) -> bool:
    """Then the topic is somebody, who gives it."""
    return any(_REASON.search(each.text) for each in phrases)


def _topics(phrases: list[Phrase]) -> list[Phrase]:
    """Those that are still in force after these."""
    found, has_turned, is_contrast = list[Phrase](), False, False
    for phrase in phrases:
        is_topic = phrase.link is Link.TOPIC and not _FOR_NOW.match(phrase.text)
        is_contrast |= CONTRAST.search(phrase.text) is not None
        if is_topic or ((found or is_contrast) and _WHERE.search(phrase.text)):
            # In 庁は…北部では警戒を求めた both hold, but not in 南部は晴れるが北部では荒れる.
            is_over = has_turned and (is_topic or not found[-1].is_somebody)
            found, has_turned = [*found[-1:] * (not is_over), phrase], False
        elif _QUOTED.search(phrase.text) or (found[1:] and _BUT.search(phrase.text)):
            del found[1:]  # it was part of what is quoted, or conceded
        else:
            has_turned |= bool(found) and phrase.link is Link.CLAUSE
    return sorted(found, key=lambda each: each.link is Link.TOPIC)  # where, and then who


def _is_subject(phrase: Phrase) -> bool:
    return phrase.link is Link.TOPIC or _is_a_doer(phrase)


def _is_a_doer(phrase: Phrase) -> bool:
    return phrase.particle == "が" and phrase.link is Link.CASE


def _is_a_condition(phrase: Phrase) -> bool:
    return CONDITION.search(phrase.text) is not None


def _is_a_deed(subject: Phrase) -> bool:
    """ことが or 死亡が, which leave open whose it is."""
    first = subject.words[0]
    is_alone = len(subject.words) == 2 and not subject.modifiers
    return first.spelling == "こと" or (is_alone and first.use.startswith("サ変"))
