"""Runs of nouns, such as 日本銀行: the candidates for a story's keywords."""

import re
from collections.abc import Iterator

from radioseg_stream.japanese.reading import Kind
from radioseg_stream.topics.lexicon import UNKNOWN
from radioseg_stream.topics.scorer import ScoredUnit
from radioseg_stream.topics.vocabulary import Vocabulary

_LONGEST = 16  # morae
_RAREST = 6.5  # in inverse frequency; a rarer word is no better a keyword, and often misheard
_PART_BONUS, _MOST_PARTS = 0.5, 3  # in rarity, for each noun: a compound says more than its parts
# A word decoded from morae is trusted up to this cost, in nats, and this much more for each mora.
_TRUSTED_COST, _TRUSTED_PER_MORA = 4.5, 2.2
_NOUNS = frozenset((Kind.SUFFIX, Kind.NOUN, Kind.NAME))
_NEGATIONS = ("不", "非", "無", "未", "反", "脱")  # prefixes, without which a word is its opposite
# Times, amounts, and the words with which a programme speaks of itself.
_NO_SUBJECT = re.compile(
    r"[〇一二三四五六七八九十百千\d]+[年月日時分円人本つ度]|.曜日?$|あす|あさって|おととし|明日|本日|今[日朝]|(さん|氏|たち|ら|ごろ|頃|以[上下降])$|"
    r"(話題|お?伝え|お?届け|ニュース|トピック|情報|注目|動き|最新|最後|一方|お?話|一言|発表|予定|見込み|可能性|必要|関係|影響)$|"
    r"午[前後]|[今先来去昨][年月週日]|今[夜朝回後]|現在|けさ|きょう|きのう|ことし|昨夜|(あと|後|際|中|うち|前)$"
)

_Noun = tuple[str, str, int, int]  # reading, spelling if written, word number, kind


def compounds(
    scored: ScoredUnit, vocabulary: Vocabulary
) -> Iterator[tuple[str, str | None, float]]:
    """Each one's reading, its spelling if the unit has text, and its rarity."""
    run: list[_Noun] = []
    for noun in (*_nouns(scored, vocabulary), None):
        if noun is not None:
            run.append(noun)
            while run and (run[0][3] == Kind.SUFFIX or sum([len(n[0]) for n in run]) > _LONGEST):
                del run[0]
        elif run:
            reading, spelling = "".join([n[0] for n in run]), "".join([n[1] for n in run])
            if len(spelling) > 1 or (not spelling and len(reading) > 2):
                rarities = [_RAREST if n[2] == UNKNOWN else vocabulary.idf.item(n[2]) for n in run]
                bonus = _PART_BONUS * min(len(run), _MOST_PARTS)
                yield reading, spelling or None, min(_RAREST, max(rarities)) + bonus
            run = []


def _nouns(scored: ScoredUnit, vocabulary: Vocabulary) -> list[_Noun | None]:
    """The unit's words, with None for each that cannot be part of a keyword."""
    if scored.written:
        return [
            (reading, spelling, vocabulary.lexicon.number(reading), kind)
            if (kind in _NOUNS or spelling in _NEGATIONS)
            and reading
            and not _NO_SUBJECT.match(spelling)
            else None
            for spelling, reading, kind, _ in scored.written
        ]
    kinds, costs, spellings = vocabulary.kinds, vocabulary.costs, vocabulary.spellings
    # A short or very rare word decoded from morae is too often a piece of something else.
    return [
        (scored.morae[start:end], "", word, kinds[word])
        if word != UNKNOWN
        and kinds[word] in _NOUNS
        and costs[word] < _TRUSTED_COST + _TRUSTED_PER_MORA * (end - start)
        and not _NO_SUBJECT.match(spellings[word])
        else None
        for start, end, word in scored.spans
    ]
