"""The set phrases of spoken news, as patterns over folded morae."""

import re
from functools import lru_cache

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne

from radioseg_stream.japanese.morae import fold, from_kana, to_phonemes


def _any(kana: str) -> str:
    return f"(?:{'|'.join(fold(from_kana(phrase)) for phrase in kana.split())})"


# Announcers say these all the time, and written news hardly does: (spelling, kana, per million
# words). Without them 明日 (ashita) would be found in every -mashita.
SPOKEN_FORMS = (
    ("ました", "ました", 7000), ("ます", "ます", 5000), ("です", "です", 2500),
    ("でした", "でした", 400), ("ません", "ません", 400), ("でしょう", "でしょう", 100),
    ("ください", "ください", 100), ("まして", "まして", 50), ("ましょう", "ましょう", 50),
    ("しました", "しました", 2500), ("されました", "されました", 800),
    ("ています", "ています", 2500), ("ていました", "ていました", 800),
    ("しています", "しています", 1700), ("していました", "していました", 400),
    ("としています", "としています", 400), ("になりました", "になりました", 300),
    ("ということです", "とゆうことです", 800), ("ということです", "ということです", 800),
    ("によりますと", "によりますと", 800), ("と話していました", "とはなしていました", 200),
    ("と述べました", "とのべました", 200), ("が分かりました", "がわかりました", 200),
    ("ありません", "ありません", 200), ("と思います", "とおもいます", 200),
    ("ていきたい", "ていきたい", 100), ("ことし", "ことし", 400), ("きょう", "きょう", 400),
    ("きのう", "きのう", 400), ("おととし", "おととし", 80), ("けさ", "けさ", 80),
    ("わたし", "わたし", 100),
)  # fmt: skip

SENTENCE_END = re.compile(
    _any("ました ます です でした ません ください でしょう ましょう") + _any("か ね よ よね") + "?$"
)
REPORTS = re.compile(_any("た ます です ません ている ください") + "$")
FLASH = re.compile(_any("ました ています みられます みこみです おそれがあります ください") + "$")
REFERS_BACK = re.compile(
    _any(
        "その この これ それ しかし ただ こうした そこで なお おなじ ところが いずれも "
        "ぐたいてきに なかでも あわせて とくに ほか"
    )
)
NUMBERED = re.compile(".{1,3}" + _any("つめ ほんめ ぽんめ ぼんめ けんめ ばんめ"))
RECAP = re.compile(_any("まとめ おさらい ふりかえ もういちど"))
_AND = _any("まず そして つぎに さいごに") + "?"
FIRST_POINT = re.compile(_AND + _any("ひとつめ いってんめ"))
LATER_POINT = re.compile(_AND + _any("ふたつめ みっつめ よっつめ いつつめ にてんめ さんてんめ"))
_COUNTS = ("ふたつ にてん", "みっつ さんてん", "よっつ", "いつつ")  # from two
_PROMISE = re.compile(
    f"(?:{'|'.join(f'({_any(count)})' for count in _COUNTS)})"
    f"(?:$|{_any('です あり ある に の')}(?!{_any('にゅうす わだい てえま とぴっく')}))"
)
ADDS = re.compile(_any("また そして いっぽう さらに"))  # to a story, or to a run of brief ones
QUOTE = re.compile(_any("とはなして とのべ ですと ますと") + f"(?<!{_any('よりますと')})")
ATTRIBUTION = re.compile(_any("によりますと によると"))
WRAP_UP = re.compile(
    _any(
        "としています ことにしています はなしていました はなしています しらべています "
        "よびかけています ほうしんです よていです みとおしです のべました そうです しめしました"
    )
    + "$"
)
# A comment on what a story means or may lead to, with which a brief item often ends.
REMARK = re.compile(
    _any(
        "ちゅうもく かんしん けねん きたい しんぱい かだい しょうてん ねらい じゅうよう "
        "じゅうし もとめられ とわれ きゅうむ たかまって つよまって ふとうめい うごきです "
        "かたちです いっぽです いっかん ためのもの そちです そちと つづいています なりそうです"
    )
    + ".{0,10}$"
)
MOVES_ON = re.compile(
    _any("でわ それでわ さて さあ じゃあ そして で はい ええ")
    + "{0,2}"
    + _any(
        "つぎに つぎわ おつぎわ つぎですが つぎなんです つづいて つづきまして かわって "
        "はなしわかわ はなしがかわ さいごに さいごわ"
    )
)
# It moves on and names something, and has no verb to say what happened.
NAMES_ITEM = re.compile(f"{MOVES_ON.pattern}.+(?<!{_any('こと')})(?<!{_any('そう')}){_any('です')}")
PERSONAL = re.compile(_any("わたし ぼくわ おれわ おれも おれら あなた とおもいます でしょうか"))
SMALL_TALK = re.compile(
    _any(
        "わたし ぼくわ ぼくも あなた ですよ ですね ますよ ますね ましたね ましたよ ですか ますか "
        "ませんか んですけど だけど なんか ちょっと やっぱり じゃない ありがとう そうそう だよね"
    )
)

_ENDINGS = [
    ending.split()
    for ending in (
        *("i m a sh i t a", "e m a sh i t a", "i m a s u", "e m a s u"),
        *("o d e s u", "N d e s u", "i d e s u"),
    )
]


def points_promised(folded: str) -> int:
    """Three, for "there are three reasons"."""
    promise = _PROMISE.search(folded)
    return promise.lastindex + 1 if promise and promise.lastindex else 0


@lru_cache(maxsize=1 << 12)
def ending_likeness(tail: str) -> float:
    """From 0 to 1, how much the last morae sound like a polite ending that was misheard."""
    heard = to_phonemes(tail).split()
    suffixes = [heard[start:] for start in range(len(heard) + 1)]
    least = min(
        extractOne(ending, suffixes, scorer=Levenshtein.distance)[1] / len(ending)
        for ending in _ENDINGS
    )
    return max(0.0, 1 - 2 * least)
