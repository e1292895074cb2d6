"""Whose deed a clause tells, once the start of its sentence is cut off."""

import re
from itertools import takewhile
from typing import NamedTuple

from radioseg_stream.japanese.grammar import CONTRAST, FORMAL, PERSON
from radioseg_stream.japanese.syntax import Link, Phrase
from radioseg_stream.stories.cuts import BOUND, NEEDED

QUOTED = re.compile("(?:[るたいうくぐすつぶむだか」]|ない)(?:など)?と(?:して|いう|述べ)?、?$")
_REASON = re.compile("[るたいだ」](?:など)?として、?$")
_WISHED = re.compile("(?:たい|[こそろよお]う)と")  # by the speaker
_FOR_NOW = re.compile("(?:当面|ふだん|今後|現在|今回|きょう|あす|ことし|日中|一時|.*時代|\\d+日)は")
_BUT = re.compile(f"{CONTRAST.pattern}|[すた]が、|ま[すし]た?が$")
_CAUSE = re.compile("(?:ことから|ため|影響で|受けて?|行われ|開かれ)、$")
_WHERE = re.compile("(?<![ぁ-ゖ])(?:など)?では、?$")
_PASSIVE = re.compile("され|られ")


class Doers(NamedTuple):
    phrases: list[Phrase]
    is_open: bool  # whether the clause has no subject, so that a label may be read as that
    doubt: float  # the cost, if the parse is unsure of them
    is_reported: bool = False  # if the last two are who tells, and whose deed it is


_UNSURE = Doers([], True, NEEDED / 2)  # it names nobody


def doers_of(dropped: list[Phrase], kept: list[Phrase]) -> Doers:
    doers = _doers(dropped, kept)
    if kept[0].link is Link.TOPIC:
        doers = doers._replace(is_open=False)
    if doers.is_open and doers.phrases and not _carries(doers.phrases[-1], dropped, kept):
        doers = _UNSURE
    if any(QUOTED.search(each.text) for each in kept[-2:]) and not _PASSIVE.search(kept[-1].text):
        doers = _with_teller(doers, dropped, kept)
    return doers


def _carries(subject: Phrase, dropped: list[Phrase], kept: list[Phrase]) -> bool:
    """Whether it is surely still the subject after the cut. People go on acting from one clause to
    the next, but a thing seldom does unless it is the sentence's one topic.
    """
    since = dropped[dropped.index(subject) + 1 :]
    others = filter(_is_another, since + kept)
    if any(each.is_somebody or not PERSON.search(subject.name) for each in others):
        return False
    has_topic = any(each.link is Link.TOPIC and each.is_somebody for each in kept)
    if subject.is_doer and (has_topic or any(each.text.endswith("てから") for each in since)):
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
    is_thing = phrase.noun.part in ("名詞", "代名詞", "接尾辞") and not phrase.noun.use.startswith(
        "サ変"
    )
    return phrase.particle == "も" and is_thing


def _with_teller(doers: Doers, dropped: list[Phrase], kept: list[Phrase]) -> Doers:
    """A view is that of the person who opened the sentence, whatever topics it holds itself."""
    topics = (each for each in dropped if each.link is Link.TOPIC and each.has_comma)
    teller = next((each for each in topics if PERSON.search(each.name)), None)
    since = dropped[dropped.index(teller) :] if teller else []
    is_over = doers.doubt or any(_BUT.search(each.text) for each in since)
    if teller and teller not in doers.phrases and not is_over:
        if doers.is_open:
            return _UNSURE
        doers = Doers([teller], False, 0.0)
    has_teller = any(each.link is Link.TOPIC and PERSON.search(each.name) for each in kept)
    is_told = any(each.link is Link.TOPIC and each.is_somebody for each in doers.phrases[-1:])
    return doers._replace(is_open=True) if is_told and not has_teller else doers


def _doers(dropped: list[Phrase], kept: list[Phrase]) -> Doers:
    nouns = (each for each in (*dropped, *kept[:-1]) if _is_in_a_noun(each))
    # These only tell which noun is meant. The 投手が of 投手が2回目となる手術を受け does not.
    closed = {each for head in nouns if head.text != "なる" for each in _under(head)}
    opening = list(takewhile(lambda each: each.link is not Link.CLAUSE, kept[:-1]))
    local = _local_topics([*dropped, *kept], closed)
    own = [p for p in opening if p.is_subject and not (_is_a_deed(p) or p in local)]
    has_own = any(each not in closed or FORMAL.match(kept[-1].text) for each in own)
    if any(each.is_somebody for each in local if each in dropped):
        return _UNSURE
    topics = _topics([each for each in dropped if each not in local])
    is_other_case = any(_BUT.search(each.text) for each in dropped[-1:]) or (
        kept[0].text.endswith("では") and any(CONTRAST.search(each.text) for each in dropped)
    )
    if is_other_case and (has_own or any(each.particle == "は" for each in opening)):
        return Doers([], False, 0.0)
    is_a_view = any(each.text.endswith("という") for each in opening)
    if is_a_view and [each.is_somebody for each in topics] == [True]:  # 県は、再開は早いという考え
        return Doers(topics, True, 0.0)
    if has_own:  # a topic still tells whose matter it is
        return Doers(topics * all(each.particle == "が" for each in own), False, 0.0)
    if topics:
        return _under_topics(topics, dropped[min(map(dropped.index, topics)) :], kept, closed)
    subjects = [each for each in dropped if each.is_doer]
    if own:  # the parse gives them to a noun, but one may be the clause's
        return Doers([], True, BOUND * any(each.is_somebody for each in subjects))
    free = [each for each in subjects if each not in closed]
    if free and any(_BUT.search(each.text) for each in dropped[dropped.index(free[-1]) :]):
        return Doers([], True, BOUND)  # its sentence is as good as over
    is_clear = not subjects or len(free) == 1 or dropped[-1] in free
    return Doers(free[-1:], True, 0.0) if is_clear else _UNSURE


def _under_topics(
    topics: list[Phrase], since: list[Phrase], kept: list[Phrase], closed: set[Phrase]
) -> Doers:
    """For a clause with no subject. `since` is what was dropped from the first topic on."""
    # A subject inside a reason that has been given in full is that reason's.
    given = max((at for at, each in enumerate(since) if _REASON.search(each.text)), default=0)
    later = [p for at, p in enumerate(since) if p.is_doer and (at > given or p.has_comma)]
    free = [each for each in later if each not in closed]
    if free and any(_BUT.search(each.text) for each in since[: since.index(free[-1])]):
        return _UNSURE  # 党は賛成したが、与党が反対し、否決された
    if any(QUOTED.search(each.text) and not _WISHED.search(each.text) for each in kept):
        # The 投手が of 球団は、投手が手術を受け、…休むと発表
        if not (others := [each for each in later if each.is_somebody]):
            is_quoted = sum(each.link is Link.TOPIC for each in topics) > 1  # 知事は、国は…と述べた
            return _UNSURE if is_quoted else Doers(topics, True, 0.0)
        turns = any(each.is_condition or _BUT.search(each.text) for each in since)
        goes_on = since[-1].link is Link.CLAUSE or since[-1] in others
        is_clear = others == free and not others[1:] and goes_on and not turns
        return Doers(topics[-1:] + others, False, 0.0, True) if is_clear else _UNSURE
    if later and kept[0].text[0].isdigit() and not kept[0].is_subject:
        return _UNSURE  # 会社は決算を発表し、利益が減って、9億円となった
    # The 力士が of 大会は、力士が勝ち、優勝した
    is_held = any(each.text.endswith(("行われ、", "開かれ、")) for each in since)
    if is_held or not (any(each.is_somebody for each in topics) or _PASSIVE.search(kept[-1].text)):
        is_clear = not (later and later[-1] in closed and later[-1].is_somebody)
        doer = [p for p in free[-1:] if p.is_somebody or not _is_done_with(p, since, kept)]
        return Doers(topics + doer, True, 0.0) if is_clear else _UNSURE
    return Doers(topics, True, 0.0)


def _is_done_with(subject: Phrase, dropped: list[Phrase], kept: list[Phrase]) -> bool:
    """It was only that of a cause or an occasion: 株価は、伸びが鈍ったことから、上がった."""
    later = [*dropped[dropped.index(subject) :], *kept]
    return any(_CAUSE.search(each.text) for each in later)


def _is_in_a_noun(phrase: Phrase) -> bool:
    return phrase.link is Link.NOUN or (phrase.is_predicate and phrase.text.endswith("のを"))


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
            is_aside = QUOTED.search(end.text) or (
                end.link is Link.CLAUSE and not phrase.is_somebody
            )
            found += [phrase] * bool(has_doer and is_aside)
        has_doer |= phrase.is_subject and phrase not in closed and phrase.is_somebody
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
        elif QUOTED.search(phrase.text) or (found[1:] and _BUT.search(phrase.text)):
            del found[1:]  # it was part of what is quoted, or conceded
        else:
            has_turned |= bool(found) and phrase.link is Link.CLAUSE
    return sorted(found, key=lambda each: each.link is Link.TOPIC)  # where, and then who


def _is_a_deed(subject: Phrase) -> bool:
    """ことが or 死亡が, which leave open whose it is."""
    first = subject.words[0]
    is_alone = len(subject.words) == 2 and not subject.modifiers
    return (
        first.spelling == "こと"
        or subject.text.endswith("のが")
        or (is_alone and first.use.startswith("サ変"))
    )
