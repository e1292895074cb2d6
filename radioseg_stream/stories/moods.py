"""How a noun or a deed is meant, by what follows it.

A mood is the ending that a label needs to say no more than the sentence does, or None if none will.
"""

import re

from radioseg_stream.japanese.grammar import BARE, CONTRAST, HEDGE, UNDONE

SUSPECTED, FEARED, DENIED = "の疑い", "のおそれ", "なし"

_NEAR = 12  # characters after a deed
_SUPPOSED = re.compile("想定|仮定")
_TOPIC = re.compile("(?<![でにと])は、|について|をめぐ")
_IS_FEARED = re.compile("(?:の|[とに]なる|が(?:発生する|起きる)|する)(?:おそれ|恐れ)")
_IS_NONE = re.compile("は(?:あり|い)ません(?:でした)?(?:。|$)")
_IS_NO_SUBJECT = re.compile(
    "し[たて、ま]|され|する|な[^ど]|"  # a verb or an adjective
    "を(?:目指|めざ|ねら|狙|求め)|がかか|が焦点|に(?:迫|挑)|"  # only hoped for
    "と(?:[み見]られ|され)|らしき|の(?:よう|可能性)|から\\d|[^、]*(?:を除|以外)|"  # not so
    "[^、]*(?:かどうか|の有無|かと|と思っ|と言われ)|"  # not known
    "など\\d+(?:つの|[かカ]国|[都道府県])|"  # one place of several
    "[はも][^、]{0,12}(?:ません|ない)|"  # denied
    "[をはが][^、]{0,24}(?:解除|切り替え)|"  # no longer so
    "始め|への取材|によ(?:ると|りますと)"
)
_IS_A_CRIME = re.compile("を(?:繰り返し|行っ|はたらい|し)(?:てい)?た疑い")
_PAST = "(?:し|され)(?:てい)?た"
_IS_LONG_AGO = re.compile(r"(?:し|され)て(?:から)?、?(?:\d+日で|\d+(?:年|か月))")
_IS_GRANTED = re.compile(
    f"{_PAST}(?:(?!約束|合意|場合|際|とき|時|疑い|罪|容疑|可能性|よう|方)、?[一-鿿ァ-ヶA-Z\\d「]|こと|"
    "と、?[^、]{0,24}(?:発表|明らかに|認め))"
)
_IS_REPORTED = re.compile(f"{_PAST}(?:など)?の?(?:と(?!き|すれ|したら|しても)|疑い|罪|容疑|可能性)")
_GOES_ON = re.compile(
    f"(?:し|され)(?:て?、|て(?![いもほ])|ていて|てい[るま]|ました)|{_PAST}(?:$|ほか|あと|うえ)"
)
_CHARGES = re.compile("疑い|逮捕|送検|起訴|罪に問")
_UNSURE = re.compile("疑い|として|と[み見]られ")
HAZARD = re.compile("地震|津波|噴火|大[雨雪]|豪雨|土砂|氾濫|洪水|高潮|竜巻|特別警報|避難指示")
DANGER = re.compile(f"{HAZARD.pattern}|[一-鿿]{{2,}}(?={_IS_FEARED.pattern})")


def mood_of_noun(rest: str, is_deed: bool) -> str | None:
    if _SUPPOSED.search(rest) or _is_conceded(rest):
        return None
    if UNDONE.search(rest, 0, _NEAR if is_deed else _NEAR // BARE):
        return DENIED if _IS_NONE.match(rest) else None  # 利下げ is no label for 利下げを見送った
    if _IS_FEARED.match(rest):
        return FEARED
    if _IS_NO_SUBJECT.match(rest):
        return None
    return SUSPECTED if rest.startswith(SUSPECTED) or (is_deed and _IS_A_CRIME.match(rest)) else ""


def mood_of_deed(rest: str, reach: str) -> str | None:
    """Only what is done or under way has one. `reach` is the part of the rest that bears on it."""
    if _SUPPOSED.search(rest) or _is_conceded(rest) or UNDONE.search(rest, 0, _NEAR):
        return None
    if _IS_LONG_AGO.match(rest):
        return None
    if _IS_GRANTED.match(rest):
        return ""
    goes_on = _GOES_ON.match(rest)
    if _IS_REPORTED.match(rest) or (goes_on and _UNSURE.search(reach) and "た" in reach):
        return SUSPECTED if _CHARGES.search(rest) and not UNDONE.search(rest) else None
    return "" if goes_on and is_proven(reach) else None


def _is_conceded(rest: str) -> bool:
    """The sentence's topic, and what leads up to that, belong to both of its cases."""
    contrast = CONTRAST.search(rest)
    return contrast is not None and not _TOPIC.search(rest, 0, contrast.start())


def is_proven(rest: str) -> bool:
    return not any(each.search(rest) for each in (HEDGE, UNDONE, _SUPPOSED))
