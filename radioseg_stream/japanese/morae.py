"""Morae, and the ways of writing them.

Inside the program a reading is a string with one character per mora, so that matching words is
plain string work and can never split a mora. Sounds that speakers and dictionaries do not keep
apart are merged: devoiced vowels with voiced ones, v with b, and a vowel that lengthens the one
before it (ou, ei) with that vowel.
"""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

VOWELS = "aiueo"
CONSONANTS = (
    *("k", "g", "s", "z", "t", "d", "n", "h", "b", "p", "m", "y", "r", "w", "f", "j"),
    *("sh", "ch", "ts", "ky", "gy", "ny", "hy", "by", "py", "my", "ry", "ty", "dy", "fy"),
    *("kw", "gw"),
)
PAUSES = frozenset({"sil", "pau", "sp", "silB", "silE"})

_ROWS = {
    "": "アイウエオ", "k": "カキクケコ", "g": "ガギグゲゴ", "s": "サ・スセソ", "z": "ザ・ズゼゾ",
    "t": "タ・・テト", "d": "ダ・・デド", "n": "ナニヌネノ", "h": "ハヒ・ヘホ", "b": "バビブベボ",
    "p": "パピプペポ", "m": "マミムメモ", "y": "ヤ・ユ・ヨ", "r": "ラリルレロ", "w": "ワ・・・・",
    "sh": "・シ・・・", "ch": "・チ・・・", "j": "・ジ・・・", "ts": "・・ツ・・",
    "f": "・・フ・・",
}  # fmt: skip
# A consonant's other morae are written as this kana and a small one.
_STEMS = {
    "s": "ス", "z": "ズ", "t": "テ", "d": "デ", "h": "ホ", "y": "イ", "w": "ウ", "ts": "ツ",
    "f": "フ", "kw": "ク", "gw": "グ", "sh": "シ", "ch": "チ", "j": "ジ", "ky": "キ", "gy": "ギ",
    "ny": "ニ", "hy": "ヒ", "by": "ビ", "py": "ピ", "my": "ミ", "ry": "リ", "ty": "テ", "dy": "デ",
    "fy": "フ",
}  # fmt: skip


def _kana(consonant: str, vowel: str) -> str:
    column = VOWELS.index(vowel)
    if (plain := _ROWS.get(consonant, "・" * 5)[column]) != "・":
        return plain
    if consonant + vowel in ("tu", "du"):
        return "トゥ" if consonant == "t" else "ドゥ"
    palatal = consonant[1:] == "y" or consonant in ("sh", "ch", "j")
    return _STEMS[consonant] + ("ャィュェョ" if palatal else "ァィゥェォ")[column]


# A mora of one kana is that kana. The others, and consonants that lost their vowel to a
# recogniser, take private-use characters. Model files store these: only ever append to the table.
_PHONEMES = {"ン": "N", "ッ": "cl"}
_KANA: dict[str, str] = {}
for _consonant in ("", *CONSONANTS):
    for _vowel in (*VOWELS, "") if _consonant else VOWELS:
        _written = _kana(_consonant, _vowel or "u")
        _mora = _written if _vowel and len(_written) == 1 else chr(0xE000 + len(_KANA))
        _PHONEMES[_mora] = f"{_consonant} {_vowel}".strip()
        _KANA[_mora] = _written

_BY_PHONEMES = {phonemes.replace(" ", ""): mora for mora, phonemes in _PHONEMES.items()}
_VOWEL_OF = {m: _BY_PHONEMES[p[-1]] for m, p in _PHONEMES.items() if p[-1] in VOWELS}
_BY_KANA = {_KANA.get(m, m): m for m in reversed(_PHONEMES) if m in _VOWEL_OF or m in "ンッ"}
_SAME_SOUND = str.maketrans("ヂヅヲヰヱヮヵヶ", "ジズオイエワカケ", "’")
_SMALL = dict(zip("ァィゥェォャュョ", "アイウエオヤユヨ", strict=True))
_KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}
_V_ROW = {"ヴァ": "バ", "ヴィ": "ビ", "ヴェ": "ベ", "ヴォ": "ボ", "ヴュ": "ビュ", "ヴ": "ブ"}
_LENGTHENED = {
    vowel: re.compile(f"{glide}(?<=[{''.join(m for m, v in _VOWEL_OF.items() if v == vowel)}].)")
    for vowel, glide in (("オ", "ウ"), ("エ", "イ"))
}

# With a consonant held: for each next phoneme, the morae that it finishes and what is then held.
_Held = dict[str, tuple[str, "_Held"]]
_HELD: dict[str, _Held] = {consonant: {} for consonant in ("", *CONSONANTS)}
_NO_CONSONANT = _HELD[""]
for _consonant, _held in _HELD.items():
    _alone = _BY_PHONEMES.get(_consonant, "")
    _held |= {other: (_alone, _HELD[other]) for other in _HELD}
    _held |= {whole: (_alone + _BY_PHONEMES[whole], _NO_CONSONANT) for whole in ("N", "cl")}
    _held |= {vowel: (_BY_PHONEMES[_consonant + vowel], _NO_CONSONANT) for vowel in VOWELS}

_SYMBOLS: dict[str, tuple[str, ...]] = {
    **{symbol: (symbol,) for symbol in (*VOWELS, *CONSONANTS, "N", "cl")},
    **{vowel.upper(): (vowel,) for vowel in VOWELS},
    **{f"{vowel}:": (vowel, vowel) for vowel in VOWELS},
    **dict.fromkeys(PAUSES, ()),
    **{"q": ("cl",), "Q": ("cl",), "v": ("b",), "vy": ("by",), "zy": ("j",), "sy": ("sh",)},
    **{"S": ("sh",), "C": ("ch",), "Z": ("j",), "c": ("ts",)},
}
_UNSPACED = re.compile(
    "|".join(sorted(_SYMBOLS.keys() - PAUSES, key=len, reverse=True)) + "|.", re.DOTALL
)
_KANA_TEXT = re.compile(r"[ぁ-ゖァ-ヶー’\s、。・,.!?「」]+")
_KANA_MORA = re.compile(r"[ァ-ヶ][ァィゥェォャュョ]?|ー")


class UnknownSymbolError(ValueError):
    def __init__(self, symbol: str) -> None:
        super().__init__(f"unknown phoneme symbol {symbol[:20]!r}")


def is_kana(text: str) -> bool:
    return _KANA_TEXT.fullmatch(text) is not None


def parse_symbol(symbol: str) -> tuple[str, ...]:
    """One symbol of Open JTalk or Julius as ours. A pause is no phoneme."""
    if symbol not in _SYMBOLS:
        raise UnknownSymbolError(symbol)
    return _SYMBOLS[symbol]


def parse_phonemes(written: str) -> list[str]:
    """Spaced symbols, the paper's unspaced spelling (`maSita`) or kana, as our symbols."""
    if not written.isascii():
        written = unicodedata.normalize("NFKC", written)
        if is_kana(written):
            return to_phonemes(from_kana(written)).split()
    symbols = written.split()
    if len(symbols) == 1 and symbols[0] not in _SYMBOLS:
        symbols = _UNSPACED.findall(symbols[0])
        # Unspaced, a doubled consonant is a geminate: "happyoo".
        for index, (symbol, following) in enumerate(pairwise(symbols.copy())):
            if symbol in "kstpgdbzf" and following.lower()[0] == symbol:
                symbols[index] = "cl"
    try:
        return [phoneme for symbol in symbols for phoneme in _SYMBOLS[symbol]]
    except KeyError as error:
        raise UnknownSymbolError(error.args[0]) from None


def from_phonemes(phonemes: Iterable[str]) -> str:
    """Group our symbols into morae. Any sequence has a reading, however garbled."""
    morae, held = "", _NO_CONSONANT
    for phoneme in phonemes:
        finished, held = held[phoneme]
        morae += finished
    return morae + held[""][0]


def from_kana(kana: str) -> str:
    """The morae of hiragana or katakana. Other characters are passed over."""
    kana = kana.translate(_KATAKANA).translate(_SAME_SOUND)
    if "ヴ" in kana:
        for written, heard in _V_ROW.items():
            kana = kana.replace(written, heard)
    morae = ""
    for piece in _KANA_MORA.findall(kana):
        if piece == "ー":
            morae += _VOWEL_OF.get(morae[-1:], "")
        else:
            morae += _BY_KANA.get(piece) or "".join(_SMALL.get(each, each) for each in piece)
    return morae


def fold(morae: str) -> str:
    """Merge ou with oo and ei with ee. Readings are compared in this form; its length is kept."""
    for vowel, pattern in _LENGTHENED.items():
        morae = pattern.sub(vowel, morae)
    return morae


def to_phonemes(morae: str) -> str:
    return " ".join(map(_PHONEMES.__getitem__, morae))


def to_kana(morae: str) -> str:
    return "".join([_KANA.get(mora, mora) for mora in morae])


def near_sounds(folded: str) -> set[str]:
    """With one mora dropped, drawn out, or changed in its consonant or its vowel."""
    found = set[str]()
    for at, mora in enumerate(folded):
        head, rest, own = folded[:at], folded[at + 1 :], _PHONEMES[mora]
        alike = (
            m for m in _VOWEL_OF if _PHONEMES[m][-1] == own[-1] or _PHONEMES[m][:-1] == own[:-1]
        )
        longer = (mora + more for more in ("ン", "ッ", _VOWEL_OF.get(mora, "")))
        found.update(fold(head + other + rest) for other in ("", *alike, *longer))
    return found - {folded}
