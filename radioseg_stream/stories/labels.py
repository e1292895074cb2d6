"""What may stand before a headline's clause: names, subjects and events, as they were said."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from radioseg_stream.japanese.dictionary import Morpheme
from radioseg_stream.japanese.grammar import BARE, CONTRAST, FORMAL, HEDGE, PERSON
from radioseg_stream.stories.terms import Parsed, Telling

# Each word is a letter: a Prefix, Suffix, Digit, Noun, deed (V), Adjective, Time, Human name or
# Other name; a dot that joins names; or x.
_COMPOUND = re.compile("[PDNVAHO](?:[PSDNVAHO]|(?<=[DNHO])[.](?=[DNHO]))*")
_PARTS = {"接頭辞": "P", "接尾辞": "S", "形状詞": "A"}
_MARKS = {"・": ".", ".": ".", "ー": "S"}
_GRAMMAR = re.compile("(?!さん|ら|ぶり)[ぁ-ゖ]{1,2}")
_OWNS, _PAIRS = ("の", "への", "との", "での", "からの"), ("と", "や")
_CASES = ("が", "を", "に", "へ", "で", "と", "から")

# What follows a compound tells how it is meant.
_UNDONE = re.compile(
    "見送|中止|否定|否認|断念|撤回|延期|回避|避け|せず|ない|ません|なし|なく|なかっ"
)
_IS_NONE = re.compile("は(?:あり|い)ません(?:でした)?(?:。|$)")
_IS_NO_SUBJECT = re.compile(
    "し[たて、ま]|され|する|な[^ど]|"  # a verb or an adjective
    "を(?:目指|めざ|ねら|狙|求め)|がかか|が焦点|に(?:迫|挑)|"  # only hoped for
    "と(?:[み見]られ|され)|らしき|のよう|から\\d|[^、]*(?:を除|以外)|"  # not so, or no longer
    "への取材|によ(?:ると|りますと)"
)
_HAPPENS = re.compile("が(?:あり|起き|発生)")
_IS_A_CHARGE = re.compile("の疑い|を(?:繰り返し|行っ|はたらい|し)(?:てい)?た疑い")
_IS_SUSPECTED = re.compile(
    "(?:し|され)(?:てい)?た(?:など)?の?(?:疑い|として、?[^、]{0,16}(?:逮捕|疑い|送検))"
)
_IS_DONE = re.compile("(?:し|され)(?:て?、|ました|た?$)")
_SUPPOSED = re.compile("想定|仮定")
_UNPROVEN = re.compile("|".join(each.pattern for each in (HEDGE, _UNDONE, _SUPPOSED)))
_IS_BACKGROUND = re.compile("た、?[一-鿿ァ-ヶ]")  # it may only tell which noun is meant
_NEAR = 12  # characters after a deed

_NO_LABEL = re.compile(r"\d+[年月日時]|取材")
_STATUS = re.compile("容疑者|被告|^[元前]")  # a name is not shown without it


class Label(NamedTuple):
    sentence: int  # counted back from the lead, which goes next to the clause
    start: int  # in characters
    end: int
    text: str
    is_bare: bool  # one common noun, which says little by itself
    is_name: bool
    is_role: bool  # of a person with no name, which would be taken for the next name's

    def clashes(self, other: "Label") -> bool:
        """They overlap; or one is a charge, and the other a person who may be its victim."""
        if self.sentence == other.sentence and self.start < other.end and other.start < self.end:
            return True
        pairs = ((self.text, other.text), (other.text, self.text))
        return any(a in b or (a.endswith("の疑い") and PERSON.search(b)) for a, b in pairs)


def labels_of(telling: Telling) -> list[Label]:
    found = dict[str, Label]()
    for number, sentence in enumerate(telling.sources):
        for label in _Finder(sentence, number, telling.whole).labels():
            # What the lead lacks is a detail unless it recurs; and a person or a place would be
            # read as who did it, or where.
            recurs = telling.whole.count(label.text) > 1 or label.text.endswith("なし")
            if not number or (recurs and not (label.is_bare or label.is_name or label.is_role)):
                found.setdefault(label.text, label)
    return list(found.values())


def _letter(word: Morpheme) -> str:
    if word.part != "名詞":
        letter = _PARTS.get(word.part) or _MARKS.get(word.spelling, "x")
        return "x" if letter != "x" and _GRAMMAR.fullmatch(word.spelling) else letter
    if word.group == "固有名詞":
        return "H" if word.use == "人名" else "O"
    if word.group == "数詞":
        return "D"
    return "T" if word.use == "副詞可能" else "V" if word.use.startswith("サ変") else "N"


class _Finder:
    """In one sentence. Places count words."""

    def __init__(self, sentence: Parsed, number: int, whole: str) -> None:
        self._text, self._words, self._at = sentence
        self._number, self._whole = number, whole
        self._letters = re.sub("T(?=[NV])", self._time, "".join(map(_letter, sentence.words)))

    def _time(self, word: re.Match[str]) -> str:
        """It is part of a name in 新年一般参賀, which recurs, and not in 今後政府は."""
        return "N" if self._whole.count(self._said(word.start(), word.end() + 1)) > 1 else "T"

    def _said(self, first: int, end: int) -> str:
        return self._text[self._at[first] : self._at[end]]

    def _label(self, first: int, end: int, text: str) -> Label:
        is_bare = len(text) <= BARE and self._letters[first] not in "HO"
        is_role = PERSON.search(text) is not None and "H" not in self._letters[first:end]
        is_name = not {"H", "O"}.isdisjoint(self._letters[first:end])
        kinds = (is_bare, is_name, is_role)
        return Label(-self._number, self._at[first], self._at[end], text, *kinds)

    def labels(self) -> Iterator[Label]:
        owners, last = list[int](), 0  # where the last compound may start, and where it ends
        for compound in _COMPOUND.finditer(self._letters):
            first, end = compound.span()
            joint, rest = self._said(last, first), self._text[self._at[end] :]
            starts, ends = self._cuts(first, end)
            if self._is_a_subject(first, end, rest):
                is_charge = _IS_A_CHARGE.match(rest) and (rest[0] == "の" or compound[0][-1] == "V")
                mood = "の疑い" if is_charge else "なし" if _IS_NONE.match(rest) else ""
                firsts = [at for at in starts if self._stands_alone(at, end, bool(is_charge))]
                is_scene = joint == "で" and _HAPPENS.match(rest) is not None
                firsts += owners * (is_scene or (joint in _OWNS and not rest.startswith("の")))
                yield from (self._label(at, end, self._said(at, end) + mood) for at in firsts)
                yield from (self._label(first, at, self._said(first, at)) for at in ends)
            elif joint in _CASES and compound[0][-1] == "V":
                yield from self._events(owners, last, first, end)
            if joint not in _PAIRS:  # 日本と中国の関係 is not 中国の関係
                owners = [at for at in starts if self._is_an_owner(at, end)]
            last = end

    def _cuts(self, first: int, end: int) -> tuple[list[int], list[int]]:
        """The places in a compound where a label may start, and those inside where one may end."""
        starts, ends, uses = [first], list[int](), self._whole.count(text := self._said(first, end))
        for at in range(first + 1, first if _STATUS.search(text) else end):
            before, after = self._letters[at - 1], self._letters[at]
            left, right = self._said(first, at), self._said(at, end)
            if before in "PDH." or after in "SD." or len(self._words[at].spelling) < BARE:
                continue
            is_apart = before == "O" or self._whole.count(right) > uses
            if after in "OH" or (is_apart and len(right) > BARE):
                starts.append(at)
            is_whole = before == "O" or (at > first + 1 and self._whole.count(left) > uses)
            if is_whole and left != "日本":
                ends.append(at)
        return starts, ends

    def _is_a_subject(self, first: int, end: int, rest: str) -> bool:
        text, last = self._said(first, end), self._letters[end - 1]
        is_other_case = _SUPPOSED.search(rest) or CONTRAST.search(rest)
        if is_other_case or _UNDONE.search(text) or _NO_LABEL.match(text):
            return False
        if _UNDONE.search(rest, 0, _NEAR if last == "V" else _NEAR // 2):
            return _IS_NONE.match(rest) is not None  # 利下げ is no label for 利下げを見送った
        return not (last in "PDA" or text.endswith("的") or _IS_NO_SUBJECT.match(rest))

    def _stands_alone(self, first: int, end: int, is_charge: bool) -> bool:
        """A bare deed such as 逮捕 does not, as it would stick to the name beside it."""
        text, letters = self._said(first, end), self._letters[first:end]
        if letters[0] == "D" or len(text) < BARE or text == "日本" or FORMAL.fullmatch(text):
            return False
        recurs = self._whole.count(text) > BARE
        is_doubted = _UNPROVEN.search(self._text, self._at[end])
        return letters != "V" or is_charge or (recurs and not is_doubted)

    def _is_an_owner(self, first: int, end: int) -> bool:
        text, is_modified = self._said(first, end), self._words[first - 1].form in ("連体", "終止")
        is_bare = len(text) < BARE + is_modified and self._letters[first] not in "HO"
        return not (
            is_bare or FORMAL.fullmatch(text) or _NO_LABEL.match(text) or _UNDONE.search(text)
        )

    def _events(self, owners: list[int], last: int, first: int, end: int) -> Iterator[Label]:
        """堤防が決壊, if it is told as a fact; or 大麻所持の疑い."""
        text, at, joint = self._text, self._at[end], self._said(last, first)
        # Whose deed it is would be unclear beside another's name.
        if joint != "が" and (self._number or len(re.findall("(?<![ぁ-ゖ])[がは]", text[:at])) > 1):
            return
        if _IS_SUSPECTED.match(text, at):
            deed = joint.strip("がを") + self._said(first, end) + "の疑い"
        elif (done := _IS_DONE.match(text, at)) and not _UNPROVEN.search(text, at):
            if _IS_BACKGROUND.search(text, at):
                return
            is_active = done[0][0] == "し"  # or 職員逮捕, as 職員が逮捕 would be read so
            deed = self._said(last, end) if is_active else self._said(first, end) * (joint == "が")
        else:
            return
        yield from (
            self._label(each, end, self._said(each, last) + deed) for each in owners if deed
        )
