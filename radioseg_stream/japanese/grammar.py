"""Kinds of words that decide what a part of a sentence means without the rest."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from radioseg_stream.japanese.dictionary import Morpheme

# Nouns that only join clauses; and all those that mean nothing without what comes before them.
JOINING = re.compile(
    "こと|もの|なか|まま|ため|ところ|中|うち|点|結果|場合|際|前|後|あと|間|ほう|方|とき|よう|ほか|上|うえ|一方"
)
FORMAL = re.compile(
    f"{JOINING.pattern}|自分|方針|考え|見通し|見込み|恐れ|おそれ|疑い|認識|意向|予定|計画|可能性|方向|"
    "ねらい|姿勢|動き|取り組み|視野|立場|現状|状況|状態|必要|影響|一部|罪|声|場?所|分野|問題|中心"
)
BARE = 2  # characters of a noun that says too little
PERSON = re.compile(
    "(?:[者員官長相臣氏男女人性手領告事問生師士客王親]|さ[んま]|[俳女声]優|[作論説画治築]家|幹部|トップ|代表|総[理裁統]|主席|党首|監督|教授|陛下|巡査)ら?$"
)
BODY = re.compile(
    "(?:(?<!大)会|(?<![一全内外間岸東西南北中])部|金庫|生命|気象台|消防|[省庁府党軍社局署団県都道市区町村国]|[判究務健引]所|大学|機関|企業|銀行|警察?|グループ)$"
)
CONDITION = re.compile("(?:(?<!例)[えけげせてねべめれ]ば|たら|なら|場合.?|限り)、?$")
# What came before one of these may not be so.
HEDGE = re.compile(
    "[すた]が、|疑|として|見通し|見込|おそれ|恐れ|可能性|方針|予定|計画|[うる]こと|考え|意向|ない|なか|ません|[せれ]ず|否定|"
    "と(?:述|話|み|見|い|の|す|決|発表|主張)|よう|べき|かどうか|[^い]ます$"
)
CONTRAST = re.compile("一方で?、|ものの|のに対し")  # what came before is the other case
UNDONE = re.compile(
    "見送|中止|否定|否認|断念|撤回|延期|回避|避け|[せわかさら]ず|ない|ません|なし|なく|なかっ"
)


def is_role(text: str, words: Iterable[Morpheme]) -> bool:
    """A person with no name, which would be taken for that of a name beside it."""
    return PERSON.search(text) is not None and all(word.use != "人名" for word in words)


def is_vague(words: Iterable[Morpheme]) -> bool:
    """None is a name, or a noun that tells what a story is about: 経緯 and 最新の情報 do not."""
    return not any(
        word.group == "固有名詞" or (len(word.spelling) > 1 and word.spelling not in _vague())
        for word in words
        if word.part == "名詞" and word.use != "副詞可能" and not JOINING.fullmatch(word.spelling)
    )


@cache
def _vague() -> frozenset[str]:
    """Those among the 4,500 commonest nouns. They are model-labelled."""
    return frozenset(files("radioseg_stream").joinpath("data/vague.txt").read_text("utf-8").split())
