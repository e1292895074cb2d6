"""The terms of a story, and the chance that an editor would put each in its title, as it stands.

A term is any run of whole words within a run of one script: 一般参賀 and 新年一般参賀 are two.
`tools/training/fit_headlines.py` learns the chances from titles.
"""

import json
import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from radioseg_stream.japanese.dictionary import Morpheme, morphemes
from radioseg_stream.japanese.grammar import is_vague
from radioseg_stream.plumbing.odds import chance_of

WEIGHTS_FILE = Path(__file__).parent.parent / "data" / "titles.json"
RUN = re.compile(r"[一-鿿々]{2,}|[ァ-ヶー]{2,}|[A-Za-z]{2,}")
MEASURES = (
    *("any", "sentence", "uses", "spread", "recurs", "sentences", "in second", "uses alone"),
    *("share alone", "uses of its run", "place", "length of sentence", "letters", "katakana"),
    *("quoted", "words", "after a number", "cut short", "in a heading"),
)

_SOURCES, _READ = 3, 13  # sentences that give terms, and in which they are counted
LONGEST = 300  # characters of each
_WORDS = 5  # of a term, at most


class Parsed(NamedTuple):
    text: str
    words: list[Morpheme]
    starts: list[int]  # of each word, and then the end


class Facts(NamedTuple):
    in_lead: bool
    measures: tuple[float, ...]
    marks: list[str]


class Telling:
    """Of a story, its lead first. If it is `headed`, the next was said before the lead."""

    def __init__(self, sentences: Sequence[str], headed: bool = False) -> None:
        self.headed = headed
        self.texts = [each[:LONGEST] for each in sentences[:_READ]]
        self.whole = "\n".join(self.texts)
        self.sources = [_sentence(text) for text in self.texts[:_SOURCES]]

    def chances(self) -> dict[str, float]:
        in_lead, elsewhere, marks = _weights()
        found = {}
        for term, facts in self.facts().items():
            weights = in_lead if facts.in_lead else elsewhere
            odds = sum(
                [weight * each for weight, each in zip(weights, facts.measures, strict=True)]
            )
            odds += sum([marks.get(mark, 0.0) for mark in facts.marks])
            found[term] = chance_of(odds)
        return found

    def facts(self) -> dict[str, Facts]:
        """Of each term, where it is first said."""
        found, alone = dict[str, Facts](), Counter(RUN.findall(self.whole))
        later = self.texts[1:]
        for number, sentence in enumerate(self.sources):
            text, words, starts = sentence
            for run, first, last in _spans(sentence):
                start, end = max(starts[first], run.start()), min(starts[last], run.end())
                if end - start < 2 or (term := text[start:end]) in found:
                    continue
                uses, recurs = self.whole.count(term), [term in each for each in later]
                measures = (
                    *(1, number, math.log(uses), sum(recurs) / len(self.texts), any(recurs)),
                    *(math.log(len(self.texts)), any(recurs[:1]), math.log1p(alone[term])),
                    *(alone[term] / uses, math.log(self.whole.count(run[0])), start / len(text)),
                    *(math.log(len(text)), min(len(term), 8) / 3, "ァ" <= term[0] <= "ヶ"),
                    text.count("「", 0, start) > text.count("」", 0, start),
                    *(last - first - 1, text[start - 1 : start].isdigit(), end < starts[last]),
                    self.headed and term in later[0],
                )
                shape = f"{start == run.start():d}{end == run.end():d}{min(last - first, 3)}"
                marks = _marks(term, shape, words, first, last)
                found[term] = Facts(not number, measures, marks)
        return found


def telling_of(lead: str, number: int, sentences: Sequence[str]) -> Telling:
    """`lead` stands for the sentence of that number."""
    return Telling([lead, *sentences[:number], *sentences[number + 1 :]], headed=number > 0)


def held(text: str, terms: dict[str, float]) -> dict[str, float]:
    return {term: worth for term, worth in terms.items() if term in text}


def _sentence(text: str) -> Parsed:
    words = morphemes(text)
    return Parsed(text, words, [0, *accumulate([len(word.spelling) for word in words])])


def _spans(sentence: Parsed) -> Iterator[tuple[re.Match[str], int, int]]:
    for run in RUN.finditer(sentence.text):
        stop = bisect_left(sentence.starts, run.end())
        for first in range(bisect_right(sentence.starts, run.start()) - 1, stop):
            for last in range(first + 1, min(stop, first + _WORDS) + 1):
                yield run, first, last


def _marks(term: str, shape: str, words: list[Morpheme], first: int, last: int) -> list[str]:
    head, after = words[last - 1], [word.spelling for word in words[last : last + 2]]
    return [
        *(f"is {term}", f"ends {term[-1]}", f"shape {shape}", f"{head.group} {head.use} {shape}"),
        *(f"before {''.join(after[:1])}", f"before two {''.join(after)}"),
        f"after {words[first - 1].spelling if first else ''}",
        *[f"vague {shape}"] * is_vague(words[first:last]),
        *[f"has {word.spelling}" for word in words[first:last]],
    ]


@cache
def _weights() -> tuple[list[float], list[float], dict[str, float]]:
    weights = json.loads(WEIGHTS_FILE.read_bytes())
    usual = [weights.get(name, 0.0) for name in MEASURES]
    more = [weights.get(f"{name}, in a lead", 0.0) for name in MEASURES]
    return [a + b for a, b in zip(usual, more, strict=True)], usual, weights
