"""Cuts a story's first sentence down to a headline, in the words that were said.

Japanese says what happened last. So the sentence keeps its end and its subject, and loses whole
phrases in between.
"""

import re
from collections.abc import Sequence

LENGTH = 44  # characters

_LEAST, _LONGEST_SUBJECT = 12, 20  # characters
_ROUGH_CUT = 10  # characters that a cut must save to be made at a weaker break
_WHEN = (
    r"(?:日本時間の?|現地時間の?)?(?:きょう|今日|本日|きのう|昨日|けさ|今朝|昨夜|今夜|先ほど|このほど|先月|今月|"
    r"[\d一二三四五六七八九十]+[月日時分]|午[前後]|正午|未明|早く|朝|夜|夕方|半|ごろ|頃|すぎ|過ぎ|前|の)+"
)
_FILLER = re.compile(
    rf"(?:^|(?<=、))(?:続いて|次に|まず|最後に|さて|また|そして|さらに|一方|ところで|{_WHEN}|[^、]{{1,14}}によ(?:りますと|ると))は?、"
    r"|^(?:また|さらに|そして)(?=[^ぁ-ゖ])"
)
_HEARSAY = re.compile(r"(?:ということです|とのことです|と報じられています|との報道がありました)$")
_VERBAL_NOUN = re.compile(r"(?<=[一-鿿]{2})(?:しました|いたしました|した)$")  # 発表しました → 発表
# Where a phrase may start: after a comma, or a particle that does not tie it to the next noun.
_AFTER_COMMA = re.compile("、")
_AFTER_PARTICLE = re.compile(
    r"(?:[はがをにでへ]|から|まで|として|について|ため|たり|し)(?=[^ぁ-ゖ、])"
)
_ANY_PHRASE = re.compile(r"[ぁ-ゖ](?=[^ぁ-ゖ、])")
# A verb that describes the next noun makes no sense without what came before it.
_DEPENDENT = re.compile(
    r"[^ぁ-ゖ、]*[ぁ-ゖ]*[うくすつむるたてしり](?<!から)(?:[^ぁ-ゖ]|$)|[ぁ-ゖ]{1,3}、|[一-鿿]{1,2}[かさわら]れ(?!ま)"
)
_PLACE = re.compile(r"(?:[ァ-ー]{3,}|[一-鿿]{1,8}[都道府県市町村])で(?=[^ぁ-ゖ]|は)")
_TOPIC = re.compile(r"(?<=[^ぁ-ゖ、])(?:さん|ら|など)?は(?=[^ぁ-ゖ]|$)")
_SUBJECT = re.compile(r"(?<=[^ぁ-ゖ、])(?:さん|ら|など)?が(?=[^ぁ-ゖ]|$)")


def headline_of(sentences: Sequence[str]) -> str:
    trimmed = [_trimmed(sentence) for sentence in sentences]
    text = next(
        (each for each in trimmed if len(each) >= _LEAST), max(trimmed, key=len, default="")
    )
    if len(text) <= LENGTH:
        return text
    choices = []
    for rank, marks in enumerate((_AFTER_COMMA, _AFTER_PARTICLE, _ANY_PHRASE)):
        for cut in (mark.end() for mark in marks.finditer(text)):
            before, end = text[:cut], text[cut:]
            headline = _subject(before, end) + end
            whole = end.count("」") <= end.count("「") and not _DEPENDENT.match(end)
            if len(headline) <= LENGTH and whole:
                choices.append((len(headline) - _ROUGH_CUT * rank, _with_place(before, headline)))
    return max(choices)[1] if choices else text[-LENGTH:]


def _with_place(before: str, headline: str) -> str:
    places = [] if _TOPIC.search(headline) else _PLACE.findall(before)
    place = next((each for each in places if each[:-1] not in headline), "")
    return place + headline if len(place + headline) <= LENGTH else headline


def _trimmed(sentence: str) -> str:
    text = _FILLER.sub(
        "", sentence.replace(",", "、") if not re.search(r"\d,\d", sentence) else sentence
    )
    text = _HEARSAY.sub("", text.strip("、。!? "))
    return _VERBAL_NOUN.sub("", text) or sentence.strip("。")


def _subject(before: str, end: str) -> str:
    """The phrase that says who, if the end of the sentence does not."""
    mark = None if _TOPIC.search(end) else _TOPIC.search(before)
    if mark is None and not _TOPIC.search(end) and not _SUBJECT.search(end):
        # One whose own verb has been cut away is no subject of this one.
        marks = (
            m
            for m in _SUBJECT.finditer(before)
            if not re.search("[きしりちみれ]、", before[m.end() :])
        )
        mark = next(marks, None)
    if mark is None:
        return ""
    phrase = before[: mark.end()].rpartition("、")[2]
    starts = (0, *(each.end() for each in _ANY_PHRASE.finditer(phrase)))
    parts = (phrase[at:] for at in starts if len(phrase) - at <= _LONGEST_SUBJECT)
    return next((part + "、" for part in parts if not _DEPENDENT.match(part)), "")
