"""Whether two sentences say the same, however they are spelled.

Each word has a few ways of being taken: as it is spelled, as it may be read, and, if it carries
no fact, as nothing. Two wordings are the same if both can be taken as one string. So a homophone or
a politer ending changes nothing, and any other word, or the same words in another order, does.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from radioseg_stream.japanese.dictionary import readings_of
from radioseg_stream.japanese.morae import fold, from_kana
from radioseg_stream.japanese.reading import Kind, Word

Ways = tuple[str, ...]

_NO_WORD = Word("", "", Kind.FUNCTION)
_PLAIN = {
    **dict.fromkeys(("の", "ます", "まし", "ませ", "です", "でし", "だっ"), ""),
    **{"なかっ": "ない", "ず": "ない", "は": "が", "へ": "に", "頃": "ゴロ"},
    **{"−": "マイナス", "-": "マイナス", "+": "プラス", "キロメートル": "キロ", "km": "キロ"},
    **{"センチメートル": "センチ", "cm": "センチ", "ミリメートル": "ミリ", "mm": "ミリ"},
    **{"m": "メートル", "°": "ド", "hPa": "ヘクトパスカル"},
}
# Words that only lead into a sentence, or say that it is reported.
_FRAMING = re.compile(
    r"^(?:また|そして|さらに|一方|なお)(?=、)|(?:繰り返します|繰り返しお伝えします)(?=[。、]|$)"
    r"|(?:と[いゆ言]う|との)(?:こと|事)です(?=[。、]|$)"
)
_MARK = re.compile(r"[\s、。,.!?・…「」『』()\"'“”]*")
_KANJI = re.compile("[一-鿿]")
_FULL_SIZE = str.maketrans("ィェォ", "イエオ")
_PARTICLES = ("で", "に", "と", "から", "まで", "へ")
_LONG_LOANWORD = re.compile("[ァ-ヶー]{3,}ー")  # its last stroke is often left out


class Wording(NamedTuple):
    words: tuple[Ways, ...]
    sound: str  # folded morae

    @property
    def is_idle(self) -> bool:
        return all("" in ways for ways in self.words)


def wording_of(words: Sequence[Word]) -> Wording:
    framing = {
        at for m in _FRAMING.finditer("".join(w.spelling for w in words)) for at in range(*m.span())
    }
    ways, at, sound, padded = [], 0, "", [_NO_WORD, *words, _NO_WORD]
    for before, word, after in zip(padded, words, padded[2:], strict=False):
        if word.reading or not _MARK.fullmatch(word.spelling):
            plainly = "" if at in framing else _plainly(before, word, after)
            ways.append(_ways(word, sound[-1:], plainly))
        at, sound = at + len(word.spelling), sound + word.reading
    return Wording(tuple(ways), fold(sound))


def wording_of_morae(morae: str) -> Wording:
    return Wording(((fold(morae),),), fold(morae))


def _plainly(before: Word, word: Word, after: Word) -> str:
    """The word as the plainest style has it."""
    match word.spelling:
        case "ん" if before.spelling == "ませ":
            return "ない"
        case "あり" if after.spelling == "ませ":
            return ""
        case "C" if before.spelling == "°":
            return ""
        case "だ":
            return "た" if before.lemma else ""
        case "は" if before.spelling in _PARTICLES:
            return ""
        case "を" if after.lemma == "する":
            return ""
    return _PLAIN.get(word.spelling, word.lemma or word.spelling)


@lru_cache(maxsize=1 << 15)
def _ways(word: Word, last_mora: str, plainly: str) -> Ways:
    spelling, sound = word.spelling, fold(word.reading)
    lengthening = fold(last_mora + sound)[len(last_mora) :]  # as phonemes have it
    ways = [spelling, plainly, *filter(None, (sound, lengthening))]
    if "ィ" in spelling or "ェ" in spelling or "ォ" in spelling:  # ウィルス and ウイルス
        ways.append(fold(from_kana(spelling.translate(_FULL_SIZE))))
    if _LONG_LOANWORD.fullmatch(spelling):
        ways.append(sound[:-1])
    if word.kind != Kind.NUMBER and _KANJI.search(spelling):
        ways += filter(None, readings_of(spelling))
    return tuple(dict.fromkeys(ways))


def shared_run(
    ours: Sequence[Wording], theirs: Sequence[Wording], is_unfinished: bool = False
) -> tuple[int, int] | None:
    """How many of the first sentences of each say the same, if any do.

    It is one of each, unless a stop has been put where the other has none. If our last sentence
    `is_unfinished`, it need only be the start of theirs.
    """
    # For each side: the sentence, the word in it, and what it has said beyond the other side.
    start = ((0, 0, ""), (0, 0, ""))
    sides, seen, waiting = (ours, theirs), {start}, [start]
    for state in waiting:
        ended = [
            word == len(each[n].words) for each, (n, word, _) in zip(sides, state, strict=True)
        ]
        (our, _, our_lead), (their, _, their_lead) = state
        may_go_on = is_unfinished and our == len(ours) - 1
        if ended[0] and not our_lead and (may_go_on or (ended[1] and not their_lead)):
            return our + 1, their + 1
        for side in (0, 1):
            (number, word, lead), (*place, other) = state[side], state[1 - side]
            if lead:
                continue
            if not ended[side]:
                steps = [(number, word + 1, way) for way in sides[side][number].words[word]]
            else:
                steps = [(number + 1, 0, "")] * (number + 1 < len(sides[side]))
            for number, word, way in steps:
                if way.startswith(other) or other.startswith(way):
                    own = (number, word, way[len(other) :])
                    rest = (place[0], place[1], other[len(way) :])
                    if (following := (rest, own) if side else (own, rest)) not in seen:
                        seen.add(following)
                        waiting.append(following)
    return None
