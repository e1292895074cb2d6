"""The words of a story, and the chance that an editor would put each in its title.

`tools/training/fit_headlines.py` learns that from the titles of the corpus.
"""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from radioseg_stream.japanese.dictionary import Morpheme, morphemes

WEIGHTS_FILE = Path(__file__).parent.parent / "data" / "titles.json"
WORD = re.compile(r"[一-鿿々]{2,}|[ァ-ヶー]{2,}|[A-Za-z]{2,}")

_NOMINAL = ("名詞", "接頭辞", "接尾辞", "形状詞")
_KANA = re.compile("[ぁ-ゖ]")
_KATAKANA = re.compile("[ァ-ヶ]")


class Compound(NamedTuple):
    """A run of nouns."""

    parts: tuple[Morpheme, ...]
    sentence: int
    place: float  # in that sentence, from 0 to 1
    particle: str  # that follows it

    @property
    def text(self) -> str:
        return "".join([part.spelling for part in self.parts])


def compounds_of(sentences: Sequence[str]) -> Iterator[Compound]:
    for number, sentence in enumerate(sentences):
        words, done = morphemes(sentence), 0
        for is_noun, run in groupby(words, _is_nominal):
            done += len(parts := tuple(run))
            if is_noun:
                following = "".join(word.spelling for word in words[done : done + 1])
                yield Compound(parts, number, done / len(words), following)


def _is_nominal(word: Morpheme) -> bool:
    is_time = word.group == "普通名詞" and word.use == "副詞可能"
    is_kana = not _KANA.sub("", word.spelling) and len(word.spelling) < 3 and word.part != "名詞"
    return word.part in _NOMINAL and not (is_time or is_kana)


def features_of(compounds: Sequence[Compound]) -> dict[str, dict[str, float]]:
    """By word."""
    counts, sentences, found = Counter[str](), dict[str, set[int]](), dict[str, dict[str, float]]()
    for compound in compounds:
        for at, part in enumerate(compound.parts):
            for word in WORD.findall(part.spelling):
                counts[word] += 1
                sentences.setdefault(word, set()).add(compound.sentence)
                if word not in found:
                    found[word] = _of_first_use(word, compound, at)
    length = 1 + max((compound.sentence for compound in compounds), default=0)
    for word, facts in found.items():
        uses, in_lead = math.log(counts[word]), facts["in lead"]
        facts |= {"uses": uses, "uses, if in lead": uses * in_lead, "length": math.log(length)}
        facts |= {"spread": (len(sentences[word]) - 1) / length, "in second": 1 in sentences[word]}
    return found


def _of_first_use(word: str, compound: Compound, at: int) -> dict[str, float]:
    part, in_lead = compound.parts[at], compound.sentence == 0
    return {
        "any": 1,
        "in lead": in_lead,
        "lateness": math.log1p(compound.sentence),
        "place in lead": compound.place * in_lead,
        "ends lead": in_lead and compound.place > 0.8,
        "letters": min(len(word), 6) / 3,
        "katakana": bool(_KATAKANA.match(word)),
        "alone": len(compound.parts) == 1,
        "first": at == 0,
        "last": at == len(compound.parts) - 1,
        "crowded": math.log(len(compound.parts)),
        "after a name": at > 0 and compound.parts[at - 1].use == part.use == "人名",
        f"is {part.group} {part.use}": 1,
        f"before {compound.particle[:1]}": 1,
        f"word {word}": 1,
    }


def chances(compounds: Sequence[Compound]) -> dict[str, float]:
    weights = _weights()
    return {
        word: 1 / (1 + math.exp(-sum([weights.get(k, 0) * v for k, v in facts.items()])))
        for word, facts in features_of(compounds).items()
    }


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS_FILE.read_bytes()))
