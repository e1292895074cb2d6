"""Other ways to write a word that no normal form brings together: 日銀, グーグル, 10km."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from itertools import islice, product

from radioseg_stream.japanese import dictionary
from radioseg_stream.japanese.morae import to_kana

_UNITS = [
    each.split()
    for each in (
        *("% パーセント", "°C 度", "km キロメートル キロ", "kg キログラム キロ", "m メートル"),
        *("cm センチメートル センチ", "mm ミリメートル ミリ", "g グラム", "t トン", "L リットル"),
        *("hPa ヘクトパスカル", "ha ヘクタール", "kW キロワット", "pt ポイント"),
        *("m/s メートル", "m2 平方メートル", "km2 平方キロメートル 平方キロ"),
    )
]
_SIGNS = {unit.lower() for units in _UNITS for unit in units}
_ANY_SIGN = "|".join(sorted(_SIGNS, key=len, reverse=True))
_UNIT = re.compile(
    rf"(?<=[\d十百千万億一二三四五六七八九])({_ANY_SIGN})(?![a-zァ-ー]|(?<=2)\d)", re.I
)
_OTHERWISE = [
    (re.compile(pattern, re.I), others)
    for pattern, *others in (
        (r"(?<![a-z])(?:m|マグニチュード)(?=\d)", "M", "マグニチュード"),
        (r"(?:^[-−]|マイナス|氷点下)(?=\d)", "-", "マイナス", "氷点下"),
        (r"\$([\d,.万億]+)|([\d,.万億]+)ドル", r"$\1\2", r"\1\2ドル"),
        (r"¥([\d,.万億]+)|([\d,.万億]+)円", r"¥\1\2", r"\1\2円"),
        ("五輪|オリンピック", "五輪", "オリンピック"),
    )
]
_SIGN = re.compile(r"[a-z\d.,]+|.")  # as a part, it stands for too many things
_LARGE = str.maketrans("ァィゥェォャュョ", "アイウエオヤユヨ")  # キヤノン is said キャノン
_KANJI = re.compile(r"[一-鿿々]+")
_MOST = 30  # for one word


def variants(word: str, by_parts: bool = True) -> list[str]:
    """Each differs from it in one of its parts."""
    parts = dictionary.nouns_in(word) if by_parts else ()
    nouns = (span for span in parts if not _SIGN.fullmatch(word, *span))
    changes = [
        *(
            (m.span(), m.expand(o))
            for it, others in _OTHERWISE
            for m in it.finditer(word)
            for o in others
        ),
        *(
            (span, new)
            for span in ((0, len(word)), *nouns)
            for new in _other_names(word[slice(*span)])
        ),
    ]
    forms = [word, *(word[:start] + other + word[end:] for (start, end), other in changes)]
    forms += [each for form in forms for each in _in_other_units(form)]
    others = {form.lower(): form for form in forms if form.lower() != word.lower()}
    return list(others.values())[:_MOST]


def finders(word: str) -> set[str]:
    """The words of which it is a variant, as a whole."""
    others = {
        other for group, _ in dictionary.groups_of(word) for other, _ in dictionary.members(group)
    }
    others.update(variants(word, by_parts=False), _table()[1].get(word.lower(), ()))
    return {
        each for each in others if word.lower() in map(str.lower, variants(each, by_parts=False))
    }


def _other_names(word: str) -> list[str]:
    return [*_table()[0].get(word.lower(), ()), *namesakes(word)]


@cache
def _table() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """What each word finds, and what finds it. A model-written row has the spellings of one name,
    and perhaps the compounds in which it is hidden, as クマ is in ヒグマ.
    """
    finds, found_by = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    table = files("radioseg_stream").joinpath("data/aliases.tsv").read_text("utf-8")
    for row in table.splitlines():
        for word, other in product(row.partition("\t")[0].split(), row.split()):
            finds[word.lower()].append(other)
            found_by[other.lower()].append(word)
    return finds, found_by


def _in_other_units(word: str) -> Iterator[str]:
    """Every one of them may be written in any way: 1m20cm."""
    ways = [
        [each for units in _UNITS if part.lower() in map(str.lower, units) for each in units]
        if at % 2
        else [part]
        for at, part in enumerate(_UNIT.split(word))
    ]
    return islice(map("".join, product(*ways)), _MOST)


@lru_cache(maxsize=1 << 12)
def namesakes(word: str) -> list[str]:
    """Of its synonyms, those that are the same word or name, or that shorten it or spell it out."""
    groups, found = dictionary.groups_of(word), dict[str, None]()
    own = dictionary.noun(word) if groups else None
    for group, reading in groups:
        for other, sound in dictionary.members(group):
            if (theirs := dictionary.noun(other)) is None or len(other) < 2 - bool(
                _KANJI.match(other)
            ):
                continue
            is_plain = own is not None and own.groups == theirs.groups == (group,)
            short, long = sorted((word, other), key=len)
            is_short = len(short) > 1 and re.search(".*".join(map(re.escape, short)), long)
            sounds_alike = len({to_kana(each).translate(_LARGE) for each in (sound, reading)}) == 1
            is_akin = is_short or short[:2] == long[:2] or theirs.is_name or (own and own.is_name)
            if _KANJI.fullmatch(short) and short in long:  # 最高裁判所; but 民主 is not 民主党
                is_same = len(short) > 2 or (is_plain and short == word)
            else:
                is_same = bool((is_plain and is_akin) or (is_short and _KANJI.fullmatch(short)))
            if is_same or (sounds_alike and not _KANJI.fullmatch(word + other)):
                found[other] = None
    return list(found)
