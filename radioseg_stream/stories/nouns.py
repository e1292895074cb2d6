"""The compound nouns of a sentence, and where each may be cut. Places count words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from radioseg_stream.japanese.dictionary import Morpheme
from radioseg_stream.japanese.grammar import BARE, FORMAL, JOINING, UNDONE
from radioseg_stream.stories.terms import Parsed

# Each word is a letter: a Prefix, Suffix, Digit, Noun, deed (V), Adjective, Time, Human name or
# Other name; a dot that joins names; or x. A title in brackets is a Quote and its suffixes.
_COMPOUND = re.compile("[PDNVAHOQ](?:[PSDNVAHOQ]|(?<=[DNHO])[.](?=[DNHO]))*")
_PARTS = {"接頭辞": "P", "接尾辞": "S", "形状詞": "A"}
_MARKS = {"・": ".", ".": ".", "ー": "S", "「": "(", "」": ")"}
_GRAMMAR = re.compile("(?!さん|ら|ぶり|[おご]$)[ぁ-ゖ]{1,2}")
TITLE = re.compile("「([^、。」]{1,14})」(?!と|など)")
_PAIRS = ("と", "や")
_STATUS = re.compile("容疑者|被告|^[元前]")  # a name is not shown without it
_IDLE = re.compile(r"\d+[年月日時]|取材|一時$|.*\d\D{1,2}[後前]$|.*[どと]おり$")


class Noun(NamedTuple):
    first: int
    end: int
    starts: list[int]  # where a label may start in it
    ends: list[int]  # and where one may end inside it
    owners: list[int]  # where it may start if it stands before another, as 県 does in 県の工場


class Nouns:
    """`whole` is the story."""

    def __init__(self, sentence: Parsed, whole: str) -> None:
        self.text, self.words, self.at = sentence
        self.whole = whole
        self.letters = re.sub("T", self._time, "".join(map(_letter, sentence.words)))
        self.letters = re.sub(r"\([^()]*\)", self._title, self.letters)

    def _time(self, word: re.Match[str]) -> str:
        """It is part of 瀬戸内, and of 新年一般参賀 if that recurs, but not of 今後政府は."""
        at, letters = word.start(), word.string
        is_short = len(self.said(at, at + 1)) == 1
        if letters[at + 1 : at + 2] not in ("N", "V"):
            return "S" if is_short and letters[at - 1 : at].isupper() else "T"
        return "N" if is_short or self.whole.count(self.said(at, at + 2)) > 1 else "T"

    def _title(self, quote: re.Match[str]) -> str:
        is_title = TITLE.match(self.text, self.at[quote.start()]) and "x" in quote[0]
        return "Q".ljust(len(quote[0]), "S") if is_title else quote[0]

    def said(self, first: int, end: int) -> str:
        return self.text[self.at[first] : self.at[end]]

    def after(self, end: int) -> str:
        return self.text[self.at[end] :]

    def __iter__(self) -> Iterator[Noun]:
        owners, last = list[int](), 0
        for compound in _COMPOUND.finditer(self.letters):
            first, end = compound.span()
            starts, ends = self._cuts(first, end)
            if self.said(last, first) not in _PAIRS:  # 日本と中国の関係 is not 中国の関係
                owners = [at for at in starts if self._is_an_owner(at, end)]
            yield Noun(first, end, starts, ends, owners)
            last = end

    def _cuts(self, first: int, end: int) -> tuple[list[int], list[int]]:
        starts, ends, uses = [first], list[int](), self.whole.count(text := self.said(first, end))
        for at in range(first + 1, first if _STATUS.search(text) else end):
            before, after = self.letters[at - 1], self.letters[at]
            left, right = self.said(first, at), self.said(at, end)
            if after == "Q":
                starts.append(at)
            if before in "PDH." or after in "SD." or len(self.words[at].spelling) < BARE:
                continue
            is_apart = before == "O" or self.whole.count(right) > uses
            if after in "OH" or (is_apart and len(right) > BARE):
                starts.append(at)
            is_whole = before == "O" or (at > first + 1 and self.whole.count(left) > uses)
            if is_whole and left != "日本":
                ends.append(at)
        return starts, ends

    def _is_an_owner(self, first: int, end: int) -> bool:
        text, is_modified = self.said(first, end), self.words[first - 1].form in ("連体", "終止")
        is_bare = len(text) < BARE + is_modified and self.letters[first] not in "HO"
        return not (is_bare or text.isdigit() or FORMAL.fullmatch(text) or is_unfit(text))


def is_unfit(noun: str) -> bool:
    """It is a date, or it would undo whatever stood beside it."""
    return bool(_IDLE.match(noun) or UNDONE.search(noun))


def _letter(word: Morpheme) -> str:
    if word.spelling == "ノ":
        return "S"
    if word.part in ("副詞", "感動詞") and word.spelling >= "ァ" and word.spelling[-1] in "ンー":
        return "N"  # a foreign name that the dictionary takes for a sound
    if word.part != "名詞":
        letter = _PARTS.get(word.part) or _MARKS.get(word.spelling, "x")
        return "x" if letter != "x" and _GRAMMAR.fullmatch(word.spelling) else letter
    if word.spelling < "ァ" and JOINING.fullmatch(word.spelling):
        return "x"
    if word.group == "固有名詞":
        return "H" if word.use == "人名" else "O"
    if word.group == "数詞":
        return "D"
    return "T" if word.use == "副詞可能" else "V" if word.use.startswith("サ変") else "N"
