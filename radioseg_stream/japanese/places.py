"""Japan's towns by prefecture, from the addresses in Sudachi's dictionary; and the peninsulas,
bases and motorways that it lacks.
"""

import re
from collections import Counter
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from radioseg_stream.japanese.dictionary import morphemes, places_read, readings_of
from radioseg_stream.japanese.morae import fold, from_kana

_NAMES = """
    青森 岩手 宮城 秋田 山形 福島 茨城 栃木 群馬 埼玉 千葉 神奈川 新潟 富山 石川 福井 山梨 長野
    岐阜 静岡 愛知 三重 滋賀 兵庫 奈良 和歌山 鳥取 島根 岡山 広島 山口 徳島 香川 愛媛 高知 福岡
    佐賀 長崎 熊本 大分 宮崎 鹿児島 沖縄
"""
PREFECTURE = re.compile(f"北海道|東京都|京都府|大阪府|(?:{'|'.join(_NAMES.split())})県")

RANKS = ("市", "町", "村")

_FOREIGN = re.compile("[ァ-ヶー・]{2,}|中国|韓国|台湾|香港|北朝鮮|米国|英国")
_SCENE = re.compile("(?:[東西南北中]+部)?(?:で|の(?!男|女|会社|企業)|・)")
_OURS = re.compile("気象庁|警視庁|地検|台風")  # they make it news at home, wherever it is
_DISTRICTS = 2  # addresses in a place, without which it is itself only a district


class Place(NamedTuple):
    stem: str
    sound: str  # of the stem, folded
    ending: str  # 市, 郡, 半島 and so on


@cache
def towns_of(prefecture: str) -> list[Place]:
    """Some have since been merged, but the land keeps their names."""
    addresses = {
        spelling.removeprefix(prefecture): reading.removeprefix(sound)
        for sound in readings_of(prefecture)
        for spelling, reading in places_read(sound)
        if spelling.startswith(prefecture)
    }
    inside = Counter(each[:length] for each in addresses for length in range(2, len(each)))
    whole = {name for name in addresses if name[-1:] in RANKS and inside[name] >= _DISTRICTS}
    towns = set[Place]()
    for name in whole:
        if any(name[:length] in whole for length in range(2, len(name))):
            continue
        endings = (end for end in readings_of(name[-1]) if addresses[name].endswith(end))
        stem, sound = name[:-1], addresses[name].removesuffix(max(endings, key=len, default=""))
        if name[-1] != "市" and "郡" in stem[1:-1]:
            (county, _, stem), (own, _, sound) = stem.partition("郡"), sound.rpartition("グン")
            towns.add(Place(county, own, "郡"))
        towns.add(Place(stem, sound, name[-1]))
    return sorted(towns)


@cache
def landmarks() -> list[Place]:
    table = files("radioseg_stream").joinpath("data", "landmarks.tsv").read_text(encoding="utf-8")
    rows = map(str.split, table.splitlines())
    return [Place(stem, fold(from_kana(kana)), ending) for stem, ending, kana in rows]


def regions_of(text: str) -> set[str]:
    """The prefectures and the foreign places that it names."""
    words = morphemes(text) if _FOREIGN.search(text) else ()
    foreign = (w.spelling for w in words if w.use == "地名" and _FOREIGN.fullmatch(w.spelling))
    return {*PREFECTURE.findall(text), *foreign}


def is_set_abroad(sentence: str) -> bool:
    """Whether it names the scene, and every place that it names is foreign."""
    places, done = [], 0
    for word in morphemes(sentence):
        done += len(word.spelling)
        if word.use == "地名":
            places.append((_FOREIGN.fullmatch(word.spelling), _SCENE.match(sentence, done)))
    is_foreign = all(foreign for foreign, _ in places) and not _OURS.search(sentence)
    return is_foreign and any(scene for _, scene in places)
