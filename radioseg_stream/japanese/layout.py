"""A text cut into its smallest whole words, as they are spelled and in their normal forms."""

import re
import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from radioseg_stream.japanese import dictionary
from radioseg_stream.japanese.numbers import NUMBER, value_of
from radioseg_stream.japanese.reading import usual_kanji

_ONE_FORM = str.maketrans("ヶヵABCDEFGHIJKLMNOPQRSTUVWXYZ", "ケカabcdefghijklmnopqrstuvwxyz")
_IGNORED = re.compile(r"[\s・=]|(?<=[a-z])[-‐−](?=[a-z\d])|(?<=台風)第")  # inside a name
# A Latin word is whole, and so is a unit: 10ミリ is not in 10ミリリットル.
_IN_A_WORD = re.compile(r"(?<=[a-z])[a-z]|(?<=\d(?:キロ|ミリ))[ァ-ー]|(?<=\d度)目")
_HUMP = re.compile(r"(?<=[a-z]{2})[A-Z]|(?<=\d)[一-鿿]")  # ChatGPT, 2人
_KANJI = re.compile(r"[一-鿿々]+")
_KATAKANA = re.compile(r"[ァ-ヶー]+")
_KANA = re.compile(r"[ぁ-ゖ]{2,}|[ァ-ヶー]{2,}")
_SEEMS_A_DEED = re.compile("[ぁ-ゖ]{2,}[さしす]")
_GREAT = "大豪"  # 大|雪, 豪|雨
_LANDFORMS, _SUFFIXES = {*"島山岳湖湾海洋"}, {"スト", "リング", "シップ", "アン"}
# A number is compared as one private character, so that 5 is never found in 15.
_SMALL_NUMBERS, _OTHER_NUMBERS, _PLANE = 0xF0000, 0x100000, 0xFFFE
NUMBER_MARK = re.compile(f"[{chr(_SMALL_NUMBERS)}-{chr(0x10FFFF)}]")
_ENDINGS = {"ます": "", "た": "", "て": "", "ず": "ない"}  # politeness and tense do not count
_ABRIDGED = 3  # kanji
_LONG_PART = 4  # kana; プロ and グラム are both words, but no parts of プログラム


class Span(NamedTuple):
    form: str
    start: int  # in the text
    end: int


class Layer:
    """The forms of the words, run together."""

    def __init__(self, spans: list[Span]) -> None:
        self.spans, self.text = spans, "".join([span.form for span in spans])
        self.edges = [0, *accumulate([len(span.form) for span in spans])]

    def find(self, form: str) -> Iterator[tuple[int, int]]:
        """Where in the text it stands as whole words."""
        if form and form in self.text:
            numbers = {edge: number for number, edge in enumerate(self.edges)}
            for edge, number in numbers.items():
                if self.text.startswith(form, edge) and (stop := numbers.get(edge + len(form))):
                    yield self.spans[number].start, self.spans[stop - 1].end


def layers(text: str, words: Iterable[tuple[int, int, bool]]) -> tuple[Layer, Layer]:
    """`words` are another reader's, whose edges count too: start, end, and whether it is a noun."""
    text, words = usual_kanji(text), list(words)
    units, lower = dictionary.short_units(text), text.translate(_ONE_FORM)
    edges = {0, len(text), *(at for start, end, _ in words for at in (start, end))}
    for unit in units:
        word = text[unit.start : unit.end]
        cuts = _cuts(word, unit.group, unit.is_known) if unit.is_noun else _stem(word)
        edges.update([unit.start, unit.end], [unit.start + cut for cut in cuts])
    edges = {at for at in edges if not _IN_A_WORD.match(lower, at)}
    edges.update(hump.start() for hump in _HUMP.finditer(text))
    for start, end, is_noun in words:  # the other reader's 最高裁判所 begins with 最高裁
        ends = (
            range(start + _ABRIDGED, end) if is_noun and _KANJI.fullmatch(text, start, end) else ()
        )
        edges.update(at for at in ends if dictionary.readings_of(text[start:at]))
    letters = list(lower)
    # In 震度5千葉県, the word 千葉 keeps 5千 from being one number.
    nouns = (start for start, end, is_noun in words if is_noun and end - start > 1)
    for start, end in pairwise([0, *nouns, len(text)]):
        for number in NUMBER.finditer(lower, start, end):
            letters[number.start() : number.end()] = [
                _mark(number[0]),
                *[""] * (len(number[0]) - 1),
            ]
            edges.difference_update(range(number.start() + 1, number.end()))
    for ignored in (found for found in _IGNORED.finditer(lower) if letters[found.start()]):
        letters[ignored.start()] = ""
        edges.update(ignored.span())
    spelled = [
        Span(form, start, end)
        for start, end in pairwise(sorted(edges))
        if (form := "".join(letters[start:end]))
    ]
    return Layer(spelled), Layer(list(_normal(spelled, units, lower, edges)))


def _normal(
    spelled: list[Span], units: list[dictionary.ShortUnit], text: str, edges: set[int]
) -> Iterator[Span]:
    changed, done = {}, 0
    for unit in units:
        own, form = text[unit.start : unit.end], _IGNORED.sub("", unit.normal.translate(_ONE_FORM))
        form = _ENDINGS.get(form, form) if unit.is_ending else form
        if form != own and {unit.start, unit.end} <= edges and not NUMBER.search(own):
            changed[unit.start] = Span(form, unit.start, unit.end)
    for span in spelled:
        if span.start >= done:
            whole = changed.get(span.start, span)
            done = whole.end
            yield from [whole] if whole.form else ()


@lru_cache(maxsize=1 << 14)
def _cuts(noun: str, group: str, is_known: bool) -> list[int]:
    """Within a compound that the dictionary does not divide: 胃|がん, サイバー|テロ, 新|幹線."""
    is_name, familiar, known = group == "固有名詞", dictionary.is_familiar, dictionary.readings_of

    def joins(left: str, right: str) -> bool:
        short, long = sorted((left, right), key=len)
        if _KANJI.fullmatch(noun):  # 石垣 is a part of 石垣島, but 小田 is none of 小田原
            return bool(known(long)) and (not is_name or right in _LANDFORMS)
        if _KATAKANA.fullmatch(noun):
            if len(short) < 2 or len(long) < _LONG_PART or right in _SUFFIXES:
                return False
            if not is_known and len(short) > 2:  # a new name, perhaps with a plain word in it
                return familiar(left) or familiar(right)
            return familiar(left) and familiar(right) and not (is_name and is_known)
        kana = [part for part in (left, right) if not _KANJI.fullmatch(part)]
        return len(kana) == 1 and bool(_KANA.fullmatch(kana[0])) and familiar(kana[0])

    if len(noun) == 2 and noun[0] in _GREAT and not is_name:
        return [1]
    return [at for at in range(1, len(noun) * (2 < len(noun) < 20)) if joins(noun[:at], noun[at:])]


@lru_cache(maxsize=1 << 12)
def _stem(verb: str) -> list[int]:
    """A deed in kana can pass for part of another verb: 足をけがした is taken for 汚した."""
    stem = dictionary.morphemes(verb[:-1]) if _SEEMS_A_DEED.fullmatch(verb) else []
    return [len(verb) - 1] * (len(stem) == 1 and stem[0].use.startswith("サ変"))


@lru_cache(maxsize=1 << 12)
def _mark(number: str) -> str:
    value = value_of(number)
    if value < _PLANE and value == int(value):
        return chr(_SMALL_NUMBERS + int(value))
    return chr(_OTHER_NUMBERS + zlib.crc32(str(value.normalize()).encode()) % _PLANE)
