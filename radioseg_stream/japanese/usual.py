"""What each of some 5,000 words that have homophones is usually said with. It is model-written."""

import math
from collections import defaultdict
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from radioseg_stream.japanese.morae import fold, from_kana

_NEAR = 40  # characters


class Usual(NamedTuple):
    phrases: str = ""  # in each of which ~ stands for the word
    subjects: str = ""  # words of the stories in which it turns up

    def longest_phrase(self, left: str, right: str) -> int:
        """The most characters around the word that one of its phrases accounts for."""
        sides = (phrase.split("~") for phrase in self.phrases.split())
        fits = (len(a + b) for a, b in sides if left.endswith(a) and right.startswith(b))
        return max(fits, default=0)

    def fit(self, left: str, right: str, said: str) -> dict[str, float]:
        """How well the word goes between `left` and `right`, after all that was `said`."""
        longest = self.longest_phrase(left, right)
        near = f"{left[-_NEAR:]} {right}"
        subjects = [each for each in self.subjects.split() if each in f"{said} {left} {right}"]
        return {
            "phrase": longest > 1,
            "ending": longest == 1,
            "subjects": math.log1p(len(subjects)),
            "subjects near": math.log1p(sum(each in near for each in subjects)),
        }


def usual(word: str) -> Usual:
    return _table()[1].get(word, Usual())


def homophones(folded: str) -> list[str]:
    return _table()[0].get(folded, [])


@cache
def _table() -> tuple[dict[str, list[str]], dict[str, Usual]]:
    by_sound, by_word = defaultdict(list), {}
    table = files("radioseg_stream").joinpath("data", "homophones.tsv").read_text(encoding="utf-8")
    for line in table.splitlines():
        kana, word, *columns = line.split("\t")
        by_sound[fold(from_kana(kana))].append(word)
        by_word[word] = Usual(*columns)
    return dict(by_sound), by_word
