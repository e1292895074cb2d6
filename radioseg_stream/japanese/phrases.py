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
PAST = re.compile(_any("ました") + "$")
CONNECTIVE = re.compile(
    _any(
        "また その この これ それ そして いっぽう さらに しかし ただ こうした そこで なお おなじ "
        "ところが いずれも ぐたいてきに なかでも あわせて とくに ほか"
    )
)
QUOTE = re.compile(_any("とはなして とのべ ですと ますと") + f"(?<!{_any('よりますと')})")
TIME_OF_DAY = re.compile(_any("ごぜん ごご けさ") + "..?.?.?ジ")
ATTRIBUTION = re.compile(_any("によりますと によると"))
WRAP_UP = re.compile(
    _any(
        "としています ことにしています はなしていました はなしています しらべています "
        "よびかけています ほうしんです よていです みとおしです のべました そうです しめしました"
    )
    + "$"
)
HEARSAY = re.compile(_any("とゆうことです ということです") + "$")
NEXT_ITEM = re.compile(
    _any("でわ さて") + "?" + _any("つぎのにゅーす つづいてのにゅーす つぎわ つづいてわ かわって")
)
SMALL_TALK = re.compile(
    _any(
        "わたし ぼくわ ぼくも あなた ですよ ですね ますよ ますね ましたね ましたよ ですか ますか "
        "ませんか んですけど だけど なんか ちょっと やっぱり じゃない ありがとう そうそう だよね"
    )
)

_DIGIT = _any(
    "れい ぜろ いち いっ に さん よん よ ご ろく ろっ なな しち はち はっ きゅう く "
    "じゅう じゅっ じっ"
)
_CLOCK = (
    f"(?:{_any('ごぜん ごご あさ よる')}?{_DIGIT}+{_any('じ')}"
    f"(?:{_any('はん')}|{_DIGIT}+{_any('ふん ぷん')})?|{_any('しょうご')})"
)
_NEWS = _any("にゅーす")
_NHK = _any("えぬえいちけい えぬえっちけい")
_THIS_HOUR = f"(?:{_CLOCK}ノ|{_any('このじかんの ここまで いじょう')})"
_TELL = _any("おつたえ") + _any("いたします します")
_TOLD = _any("おつたえ") + _any("いたしました しました")
# A unit that holds one of these, and little else, frames the bulletin.
FRAME = re.compile(
    "|".join(
        (
            f"{_THIS_HOUR}*{_NHK}?{_any('らじお')}?{_NEWS}"
            f"(?:{_any('です でした おおわります のじかんです')}|オ?{_TELL}|オ?{_TOLD})",
            f"(?:{_THIS_HOUR}+{_NHK}?|{_NHK}){_NEWS}",
            _TOLD,
            f"(?:{_any('じこくわ')}{_any('まもなく')}?|{_any('まもなく')}){_CLOCK}",
            f"^{_CLOCK}{_any('になりました になります です おまわりました おすぎました')}",
            _any("おはようございます こんにちわ こんにちは こんばんわ こんばんは さようなら"),
            _NHK + _any("らじおだいいち らじお えふえむ です"),
        )
    )
)
_FRAME_SLACK = 9  # morae left over, enough for an announcer's name

_LONGEST_FRAME, _LONGEST_ANNOUNCEMENT = 80, 20  # morae
_FRAME_SHARE = 1.2  # what is left over may be this many times as long as the set phrases

_ENDINGS = [
    ending.split()
    for ending in (
        *("i m a sh i t a", "e m a sh i t a", "i m a s u", "e m a s u"),
        *("o d e s u", "N d e s u", "i d e s u"),
    )
]


def only_announces(folded: str) -> bool:
    """Whether a unit says that the next story follows, and nothing of the story."""
    return len(folded) < _LONGEST_ANNOUNCEMENT and NEXT_ITEM.match(folded) is not None


def is_frame(folded: str) -> bool:
    """Whether a unit is part of an opening or sign-off, such as 5時のニュースです."""
    if len(folded) > _LONGEST_FRAME or NEXT_ITEM.match(folded):
        return False
    rest, found = FRAME.subn("", folded)
    allowed = min(_FRAME_SLACK * found, _FRAME_SHARE * (len(folded) - len(rest)))
    return found > 0 and len(rest) <= allowed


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
