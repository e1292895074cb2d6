"""What may stand before a headline's clause: names, subjects and deeds, in the words said."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from radioseg_stream.japanese.grammar import BARE, BODY, FORMAL, JOINING, PERSON, is_role, is_vague
from radioseg_stream.japanese.syntax import Link, Phrase, phrases_of
from radioseg_stream.stories.cuts import BOUND, cost_of_cutting
from radioseg_stream.stories.moods import (
    DENIED,
    HAZARD,
    SUSPECTED,
    is_proven,
    mood_of_deed,
    mood_of_noun,
)
from radioseg_stream.stories.nouns import Noun, Nouns, is_unfit
from radioseg_stream.stories.statements import reach_of
from radioseg_stream.stories.terms import Telling

_LONGEST = 20  # characters
_TAIL = 4  # characters of a label; if another has them too, the two name one thing
_APART = 3  # phrases between a deed and its object, at most
_OWNS = ("の", "への", "との", "での", "からの")
_IS_BARE = re.compile("P?[NVA]S?")
_IS_OWNED = re.compile("[NV]+x[NV]S?")
_IS_A_DEED = re.compile("P?V?V")  # and no adverb, as in 事実上解任
# These accuse nobody, so they need no object.
_IS_AN_OCCASION = re.compile("(?:会談|会見|面会|演説|講演|訓示|視察|訪問|出席|協議|開幕)し[、「]")
HAPPENS = re.compile("が(?:あり|起き|発生)")

_IS_OUTDONE = re.compile(
    "を(?:上回|下回|抜[いきく]|破[っりる]|下[しす]|[抑おさ]+えて|退け)|"
    "に(?:[^、]{0,8}(?:敗れ|勝[っち])|次[いぐ]|代わ|比べ)|より"
)
_IS_HOPED = re.compile("[^、]*(?:見込|見通|目指|めざ|に向け|ため|たい|必要)")
_WHEN = re.compile("(?:午[前後]|[日週月年]|きのう|ことし|前回|当時)の$")  # 午前の終値
_CODE = re.compile(r"[A-Z]\d+$|\d号$")  # J1 and 台風19号 are names
_QUANTITY = re.compile("D[NS]{0,2}$")  # 生後4か月の and 2位の only describe another


class Label(NamedTuple):
    sentence: int  # counted back from the lead, which goes next to the clause
    start: int  # in characters
    end: int
    text: str
    is_bare: bool  # one common noun, which says little by itself
    is_name: bool
    is_role: bool
    is_vague: bool
    mark: str  # if a headline has this already, the label would repeat it

    def clashes(self, other: "Label") -> bool:
        """They overlap; or one is a person, and the other a role or charge of somebody else."""
        if self.sentence == other.sentence and self.start < other.end and other.start < self.end:
            return True
        pairs = ((self.text, other.text), (other.text, self.text))
        if self.is_role != other.is_role and all(PERSON.search(a) for a, _ in pairs):
            return True
        return any(a in b or (a.endswith(SUSPECTED) and PERSON.search(b)) for a, b in pairs)


def labels_of(telling: Telling) -> list[Label]:
    found = dict[str, Label]()
    for number, sentence in enumerate(telling.sources):
        for label in _Finder(Nouns(sentence, telling.whole), number).labels():
            # A short bare noun is a detail unless it recurs, and so is a name that the lead lacks.
            recurs = telling.whole.count(label.text) > 1 or label.text.endswith(DENIED)
            is_plain = number or len(label.text) <= BARE or label.is_vague or label.is_role
            is_detail = (label.is_bare and is_plain) or (number and label.is_name)
            recurs |= not number and HAZARD.fullmatch(label.text) is not None
            recurs |= telling.headed and number == 1
            is_astray = number and _is_astray(label, sentence.text, telling.texts[0])
            if (recurs or not is_detail) and not is_astray:
                found.setdefault(label.text, label)
    return list(found.values())


def _is_astray(label: Label, sentence: str, lead: str) -> bool:
    """One from a later sentence would pass for the lead's own: 大企業の非製造業 for its 製造業."""
    owner, joint, _ = label.text.rpartition("の")
    is_rival = bool(joint) and owner + joint in lead and label.text not in lead
    is_opposite = label.text[0] in "非不無未" and label.text[1:] in lead
    is_narrowed = label.is_bare and _WHEN.search(sentence, 0, label.start) is not None
    is_other = is_rival or is_opposite or is_narrowed
    return label.is_role or label.is_vague or is_other or "疑い" in label.text


class _Finder:
    """In one sentence. Places count words."""

    def __init__(self, nouns: Nouns, number: int) -> None:
        self._nouns, self._number = nouns, number
        self._phrases = phrases_of(nouns.words)
        self._firsts = [0, *accumulate([len(each.words) for each in self._phrases])]
        self._heads = dict[int, Noun]()  # the last noun of each phrase so far
        self._rivals = set[Phrase]()  # what is only compared with, which would get the credit
        for at, phrase in reversed(list(enumerate(self._phrases))):
            rest = nouns.after(self._firsts[at])[len(phrase.name) :]
            if phrase in self._rivals or _IS_OUTDONE.match(rest):
                self._rivals.update([phrase, *phrase.modifiers])

    def labels(self) -> Iterator[Label]:
        nouns, last = self._nouns, Noun(0, 0, [], [], [])
        for noun in nouns:
            phrase, is_deed = bisect_left(self._firsts, noun.end) - 1, self._ends(noun, "V")
            rest = nouns.after(noun.end)
            mood = mood_of_noun(rest, is_deed) if self._is_whole(noun) else None
            is_hoped = self._number and is_deed and _IS_HOPED.match(rest)
            if self._phrases[phrase] in self._rivals or is_hoped:
                pass
            elif mood is not None:
                firsts = [at for at in noun.starts if self._stands_alone(at, noun.end, mood)]
                joint = nouns.said(last.end, noun.first)
                if (joint in _OWNS and rest[:1] != "の") or (joint == "で" and HAPPENS.match(rest)):
                    firsts += last.owners
                firsts += [] if mood else self._descriptions(phrase, noun.end)
                yield from (self._label(at, noun.end, mood=mood) for at in firsts)
                yield from (self._label(noun.first, at) for at in noun.ends)
            elif is_deed and not self._number:
                yield from self._deeds(phrase, noun)
                if _IS_AN_OCCASION.match(nouns.after(noun.end - 1)):
                    yield self._label(noun.end - 1, noun.end)._replace(is_bare=False)
            self._heads[phrase] = last = noun

    def _is_whole(self, noun: Noun) -> bool:
        nouns = self._nouns
        text, rest = nouns.said(noun.first, noun.end), nouns.after(noun.end)
        is_code = _CODE.search(text) is not None
        if (self._ends(noun, "PDA") and not is_code) or text.endswith("的") or is_unfit(text):
            return False
        is_amount = _QUANTITY.search(nouns.letters, noun.first, noun.end) and not is_code
        if is_amount and rest[:1] == "の":
            return False
        before = nouns.said(0, noun.first)
        if len(text) <= BARE and (before.endswith("という") or before[-1:] + rest[:1] == "をに"):
            return False  # 法律を根拠に
        return nouns.letters[noun.end : noun.end + 1] != "T" or self._ends(noun, "OHS")

    def _ends(self, noun: Noun, letters: str) -> bool:
        return self._nouns.letters[noun.end - 1] in letters

    def _label(self, first: int, end: int, text: str = "", mood: str = "") -> Label:
        words, letters = self._nouns.words[first:end], self._nouns.letters[first:end]
        text = (text or self._nouns.said(first, end)) + mood
        person = next((word.spelling[:BARE] for word in words if word.use == "人名"), "")
        is_event = HAPPENS.match(self._nouns.after(end)) and not self._number
        is_plain = _IS_BARE.fullmatch(letters) or (self._number and _IS_OWNED.fullmatch(letters))
        head = re.split("[のたる]", text)[-1] or text
        return Label(
            *(-self._number, self._nouns.at[first], self._nouns.at[end], text),
            is_bare=not (mood or is_event) and _IS_BARE.fullmatch(letters) is not None,
            is_name="H" in letters or "O" in letters,
            is_role=is_role(text, words),
            is_vague=not mood and bool(is_plain) and is_vague(words),
            mark=person if PERSON.search(text) and person else head[-_TAIL:],
        )

    def _stands_alone(self, first: int, end: int, mood: str) -> bool:
        """A bare deed such as 逮捕 does not, as it would stick to the name beside it."""
        text, letters = self._nouns.said(first, end), self._nouns.letters[first:end]
        if letters[0] == "D" or len(text) < BARE or text == "日本" or FORMAL.fullmatch(text):
            return False
        recurs = self._nouns.whole.count(text) > 1
        rest = self._nouns.after(end)
        is_field = rest[:1] == "の" and not first  # 体操の
        return letters != "V" or mood == SUSPECTED or is_field or (recurs and is_proven(rest))

    def _descriptions(self, last: int, end: int) -> Iterator[int]:
        """Where a clause may start that describes the noun, as in 台風で決壊した堤防."""
        phrases, head = self._phrases[: last + 1], self._phrases[last]
        is_owner = head.link is Link.NOUN and not head.has_comma
        is_joint = JOINING.fullmatch(head.words[0].spelling)
        if is_owner or is_joint or head.is_predicate or "「" in head.text:
            return
        inside, has_verb = set(head.modifiers), False
        for at in reversed(range(last)):
            phrase, first = phrases[at], self._firsts[at]
            is_apart = (
                phrase not in inside
                or phrase.has_comma
                or JOINING.fullmatch(phrase.words[0].spelling)
            )
            if is_apart or len(self._nouns.said(first, end)) > _LONGEST:
                return
            if phrase.particle == "が" and not _is_by_its_verb(phrases[at + 1 : last]):
                return
            inside.update(phrase.modifiers)
            has_verb |= phrase.has_verb and phrase.link is Link.NOUN and not phrase.particle
            if has_verb and cost_of_cutting(phrases[:at], phrases[at:]) <= BOUND:
                yield first

    def _deeds(self, at: int, deed: Noun) -> Iterator[Label]:
        """Each with what it was done to, as an editor joins them: 堤防決壊, 大麻所持の疑い."""
        nouns, phrases = self._nouns, self._phrases
        rest, cases = nouns.after(deed.end), [each.particle for each in phrases[at].modifiers]
        reach = reach_of(phrases[: at + 1], phrases[at + 1 :])
        mood = mood_of_deed(rest, rest if reach is None else reach)
        if mood is None or not _IS_A_DEED.fullmatch(nouns.letters, deed.first, deed.end):
            return
        for place in range(at - 1, max(-1, at - _APART - 1), -1):
            phrase, noun = phrases[place], self._heads.get(place)
            if (
                noun
                and phrase.particle == ("を" if "を" in cases else "が")
                and not phrase.has_comma
            ):
                # 職員逮捕 is what was done to one, and 職員が殺害 what one did.
                is_doer = phrase.particle == "が" and rest[0] == "し"
                if (is_doer and BODY.search(phrase.name)) or phrase.name in ("賛成", "反対"):
                    return  # 県が整備 lacks its object
                what = "が" * is_doer + nouns.said(deed.first, deed.end)
                for first in noun.owners:
                    yield self._label(first, deed.end, nouns.said(first, noun.end) + what, mood)
            if phrase.has_comma or phrase.is_predicate or phrase.particle in ("を", "が"):
                return


def _is_by_its_verb(after: list[Phrase]) -> bool:
    """Of a subject. One further off is often the main verb's."""
    return next((each.has_verb for each in after if each.particle != "を"), False)
