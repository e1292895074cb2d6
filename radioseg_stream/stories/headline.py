"""Cuts a story's lead sentence down to a headline, in the words that were said.

The sentence keeps its last phrase, which says what happened, and loses whole branches of its parse
tree. So no phrase is left without the one that it modifies.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from radioseg_stream.japanese.syntax import Link, Phrase, parse

LENGTH = 44  # characters

_LEAST, _LONGEST = 12, 300  # characters
_WHEN = (
    r"(?:日本時間の?|現地時間の?)?(?:きょう|今日|本日|きのう|昨日|けさ|今朝|昨夜|今夜|先ほど|このほど|先月|今月|"
    r"[\d一二三四五六七八九十]+[月日時分]|午[前後]|正午|未明|早く|朝|夜|夕方|半|ごろ|頃|すぎ|過ぎ|前|の)+"
)
_FILLER = re.compile(
    rf"(?:^|(?<=、))(?:続いて|次に|まず|最後に|さて|また|そして|さらに|一方|ところで|それから|あと|えー|で|{_WHEN}|[^、]{{1,14}}によ(?:りますと|ると))は?、"
    r"|^(?:(?:トピック|ニュース|その)\d|[\d一二三四五六七八九][つ本件]目は?)、"
    r"|^(?:また|さらに|そして|次に|続いて)(?=[^ぁ-ゖ])"
)
_HEARSAY = re.compile(
    r"(?:ということです|とのことです|と報じられています|との報道がありました|"
    r"ことが(?:、?[^、]{1,16}で)?(?:分か|わか|明らかにな)りました)$"
)
_VERBAL_NOUN = re.compile(r"(?<=[一-鿿]{2})(?:しました|いたしました|した)$")  # 発表しました → 発表
# Nouns that mean nothing without what comes before them.
_FORMAL = re.compile(
    "こと|もの|ため|ところ|中|うち|点|方針|考え|見通し|見込み|恐れ|おそれ|疑い|認識|意向|予定|計画|"
    "可能性|結果|方向|姿勢|動き|取り組み|状況|状態|必要|影響|場合|際|前|後|あと|間|一部|ほう|方|罪|声|場所|分野|問題|中心|とき"
)
_KATAKANA = re.compile("[ァ-ヶ]")
_AMOUNT_OF_TIME = re.compile(rf"(?>{_WHEN}|今年|ことし|去年|\d+年)+(?:に|から|まで|は)?、?")
# What a phrase is worth: in itself, if it only says when or how, and more for the first keyword.
_WORTH, _LITTLE_WORTH, _WORTH_OF_KEYWORD = 1.0, 0.1, 6.0
_DEPTH, _CLAUSE_DEPTH = 0.85, 0.7  # what is left of that for each step away from the root
# What it costs to lose a phrase but keep the one that it modifies.
_NEEDED, _SUBJECT, _MISSED = 14.0, 7.0, 3.0
_LEAP = 2.0  # and to join two phrases that were apart, which goes wrong if the parse has


class _Choice(NamedTuple):
    length: int
    worth: float
    text: str
    is_cut: bool  # whether something was lost just before the text


def headline_of(sentences: Sequence[str], keywords: Sequence[str] = ()) -> str:
    trimmed = [_trimmed(sentence) for sentence in sentences]
    text = next(
        (each for each in trimmed if len(each) >= _LEAST), max(trimmed, key=len, default="")
    )
    if len(text) <= LENGTH:
        return text
    return _choices(parse(text[-_LONGEST:])[-1], keywords, 1.0)[-1].text[-LENGTH:]


def _choices(phrase: Phrase, keywords: Sequence[str], weight: float) -> list[_Choice]:
    """The best ways to shorten the branch that ends in `phrase`. The longer are the better."""
    choices = [_Choice(len(phrase.text), weight * _worth(phrase, keywords), phrase.text, False)]
    for modifier in phrase.modifiers:
        loss, is_minor = _loss(modifier, phrase), _is_minor(modifier)
        depth = _CLAUSE_DEPTH if modifier.link is Link.CLAUSE else _DEPTH
        leap = _LEAP / 3 if modifier.particle == "は" or loss == _SUBJECT else _LEAP
        without = [
            _Choice(length, worth - loss, text, is_cut or not is_minor)
            for length, worth, text, is_cut in choices
        ]
        with_it = [
            _Choice(length + more, worth + gain - leap * is_cut, earlier + text, cut_again)
            for more, gain, earlier, cut_again in _choices(modifier, keywords, weight * depth)
            for length, worth, text, is_cut in choices
            if length + more <= LENGTH
        ]
        choices = _best(without + with_it)
    return choices


def _best(choices: list[_Choice]) -> list[_Choice]:
    best: list[_Choice] = []
    for choice in sorted(choices, key=lambda each: (each.length, -each.worth)):
        if not best or choice.worth > best[-1].worth:
            best.append(choice)
    return best


def _worth(phrase: Phrase, keywords: Sequence[str]) -> float:
    if _is_minor(phrase):
        return _LITTLE_WORTH
    rank = next((n for n, word in enumerate(keywords) if word in phrase.text), None)
    return _WORTH + (0 if rank is None else _WORTH_OF_KEYWORD / (1 + rank / 2))


def _is_minor(phrase: Phrase) -> bool:
    is_adverb = phrase.words[0].part in ("副詞", "接続詞")
    return is_adverb or _AMOUNT_OF_TIME.fullmatch(phrase.text) is not None or _is_doubtful(phrase)


def _is_doubtful(phrase: Phrase) -> bool:
    """A foreign name that the dictionary lacks is often misheard."""
    return any(not word.is_known and _KATAKANA.search(word.spelling) for word in phrase.words)


def _loss(modifier: Phrase, head: Phrase) -> float:
    is_next = modifier is head.modifiers[0]
    if modifier.link is Link.NOUN:
        if is_next and _FORMAL.fullmatch(head.words[0].spelling):
            return _NEEDED
        is_name = any(word.group == "固有名詞" for word in head.words)
        return _MISSED if is_next and not is_name else _MISSED / 3 * (modifier.particle == "の")
    if modifier.link is Link.TOPIC or (modifier.particle == "が" and modifier.link is Link.CASE):
        return _SUBJECT if head.link is not Link.NOUN or not is_next else _NEEDED
    if is_next and head.link is Link.NOUN and head.is_predicate and head.words[0].part == "動詞":
        return _NEEDED
    completes = modifier.particle in ("に", "と") or modifier.text.endswith(("よう", "く", "に"))
    if modifier.particle == "を" or (
        is_next and completes and not modifier.has_comma and not _is_doubtful(modifier)
    ):
        return _NEEDED
    return _MISSED if is_next or modifier.particle == "と" else 0.0


def _trimmed(sentence: str) -> str:
    text = _FILLER.sub(
        "", sentence.replace(",", "、") if not re.search(r"\d,\d", sentence) else sentence
    )
    text = _HEARSAY.sub("", text.strip("、。!? "))
    return _VERBAL_NOUN.sub("", text) or sentence.strip("。")
