"""The set phrases of spoken news, in folded morae."""

import re
from functools import lru_cache

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne

from radioseg_stream.japanese.morae import fold, from_kana, to_phonemes


def _all(kana: str) -> frozenset[str]:
    return frozenset(fold(from_kana(phrase)) for phrase in kana.split())


def _any(kana: str) -> str:
    return f"(?:{'|'.join(sorted(_all(kana)))})"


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
# Words that may open a sentence.
ADDS = _all("また そして いっぽう さらに")  # to a story, or to a run of brief ones
MOVES_ON = _all("つぎに つぎわ おつぎわ つづいて つづきまして かわって さいごに さいごわ さて")
GOES_ON = _all("つまり ようするに すなわち こうした こうして しかし ですから")
OPENINGS = ADDS | MOVES_ON | GOES_ON

_ENDINGS = [
    ending.split()
    for ending in (
        *("i m a sh i t a", "e m a sh i t a", "i m a s u", "e m a s u"),
        *("o d e s u", "N d e s u", "i d e s u"),
    )
]


def ending_likeness(folded: str) -> float:
    """From 0 to 1, how much the last morae sound like a polite ending that was misheard."""
    return _likeness(folded[-6:])


@lru_cache(maxsize=1 << 12)
def _likeness(tail: str) -> float:
    heard = to_phonemes(tail).split()
    suffixes = [heard[start:] for start in range(len(heard) + 1)]
    least = min(
        extractOne(ending, suffixes, scorer=Levenshtein.distance)[1] / len(ending)
        for ending in _ENDINGS
    )
    return max(0.0, 1 - 2 * least)
