"""Corrects words that a recogniser heard rightly, or nearly, and spelled wrongly.

The dictionary, the story and the recogniser's second choices each offer words. A logistic model
weighs each against what was written. If there is a proofreader, it reads the likelier ones in their
sentence, and a second model has the last word. `tools/training/fit_respelling.py` fits both.
"""

import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from heapq import nlargest
from itertools import islice, pairwise, product
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from radioseg_stream.japanese.dictionary import is_familiar, morphemes, nouns_read, readings_of
from radioseg_stream.japanese.doubts import Doubts
from radioseg_stream.japanese.morae import fold
from radioseg_stream.japanese.names import names_in
from radioseg_stream.japanese.reading import Kind, Word, reading_of
from radioseg_stream.japanese.usual import homophones, usual
from radioseg_stream.plumbing.odds import Facts, log_odds
from radioseg_stream.topics.known_names import with_names
from radioseg_stream.topics.place_names import with_places
from radioseg_stream.topics.vocabulary import Vocabulary
from radioseg_stream.units import FAINTEST_DOUBT, Doubt, Proofreader

WEIGHTS_FILE = Path(__file__).parent.parent / "data" / "respelling.json"
LATELY = 600  # characters that serve as evidence, or about two minutes

# Log odds; above even, as a spoiled word is worse than one left wrong. With each, over ten are
# mended for one that is spoiled.
BARS = {"plain": 0.8, "doubting": 0.8, "proofread": 0.25}
_WORTH_READING, _MOST_READ = -4.0, 8  # the log odds, and the choices of a unit, that are proofread
_STILL_TELLING = ("any", "shorter", "same sound", "second choice", "heard: word", "name")  # facts
_WORD = re.compile("[一-鿿ァ-ヶ][一-鿿々ァ-ヶー]{1,9}")
_TERM = re.compile("[一-鿿々]{3,}|[ァ-ヶー]{4,}")
_TITLE = re.compile(
    "さん|氏|君|選手|容疑者|被告|社長|会長|監督|教授|総理|首相|大臣|長官|知事|総裁|幹事長|代表|議員"
)
_LONGEST, _MOST_READINGS = 5, 60  # words of one stretch, and ways to read it
_AROUND = 12  # characters
_WELL_KNOWN = 3  # uses of a person's name in the corpus
_MEASURES = {"mm": "ミリ", "cm": "センチ", "m": "メートル"}  # キロ would not say which
_MEASURE = re.compile(rf"(?<=[\d万千百])({'|'.join(_MEASURES)})(?![A-Za-z/]|[23](?![\d.]))")


class Choice(NamedTuple):
    start: int
    end: int
    spelling: str
    facts: Facts
    is_in_question: bool  # or only a proofreader may make it

    def odds(self, weights: Facts) -> float:
        return log_odds(self.facts, weights)


def respelled(
    text: str,
    doubts: Sequence[Doubt],
    vocabulary: Vocabulary,
    lately: str,
    reported: str = "",
    proofreader: Proofreader | None = None,
) -> str:
    """`lately` came before it, and `reported` is from other reports of its event."""
    text, words = named(text, vocabulary, lately)
    choices = Evidence(text, words, doubts, vocabulary, f"{reported} {lately}").choices()
    judge = "doubting" if doubts else "plain"
    if proofreader:
        choices = proofread(choices, _weights()[judge], text, lately, proofreader)
        judge = "proofread"
    for start, end, spelling, *_ in chosen(choices, _weights()[judge], BARS[judge]):
        text = text[:start] + spelling + text[end:]
    return text


def named(text: str, vocabulary: Vocabulary, lately: str) -> tuple[str, Sequence[Word]]:
    """The text with the names that are known, and its words."""
    words = vocabulary.reader.read(text)
    for speller in (with_places, with_names):
        if (better := speller(text, words, vocabulary, lately)) != text:
            text, words = better, vocabulary.reader.read(better)
    return text, words


def proofread(
    choices: Iterable[Choice], weights: Facts, text: str, lately: str, proofreader: Proofreader
) -> Iterator[Choice]:
    """The likelier ones, with new facts."""
    for choice in nlargest(_MOST_READ, choices, key=lambda each: each.odds(weights)):
        start, end, other, known, is_in_question = choice
        # It would give every name its commonest spelling, and copy any homophone that is near.
        may_judge = is_in_question or not (known["name"] or known["said"] or other in text)
        if may_judge and (odds := choice.odds(weights)) > _WORTH_READING:
            left = lately.replace(" ", "") + text[:start]
            ours, theirs = proofreader(left, text[start:end], other, text[end:])
            bare_ours, bare_theirs = proofreader("", text[start:end], other, "")
            gain, anyway = (theirs - ours) / 4, (bare_theirs - bare_ours) / 4
            facts = {name: known.get(name, 0) for name in _STILL_TELLING}
            facts |= {f"gain: {name}": gain * value for name, value in facts.items()}
            facts |= {
                "odds": odds,
                "in question": is_in_question,
                "more used": known["uses"] - known["heard: uses"],
                "anyway": anyway,  # what it gains merely by being the commoner word
                "anyway: heard: word": anyway * known["heard: word"],
                "some gain": math.tanh(gain),
                "great gain": max(0, gain - 0.75),
                "heard fits": math.exp(ours / 5),
                "fits": math.exp(theirs / 5),
            }
            yield Choice(start, end, other, facts, True)


def chosen(choices: Iterable[Choice], weights: Facts, bar: float) -> list[Choice]:
    """The best that do not overlap, from the end of the text to its start."""
    good = (each for each in choices if each.is_in_question and each.odds(weights) > bar)
    taken: list[Choice] = []
    for choice in sorted(good, key=lambda each: -each.odds(weights)):
        if all(choice.end <= other.start or other.end <= choice.start for other in taken):
            taken.append(choice)
    return sorted(taken, key=lambda choice: -choice.start)


class Evidence:
    def __init__(
        self,
        text: str,
        words: Sequence[Word],
        doubts: Sequence[Doubt],
        vocabulary: Vocabulary,
        said: str,
    ) -> None:
        self._text, self._words, self._said = text, words, said
        self._usage, self._listed = vocabulary.usage, vocabulary.listed
        self._doubts = Doubts(text, doubts)
        self._runners_up, self._terms = self._doubts.runners_up(), set(_TERM.findall(said))
        self._sure = f"{said} {self._doubts.sure()}"

    def choices(self) -> Iterator[Choice]:
        text, words, start = self._text, self._words, 0
        known = {at for span in names_in(text) for at in range(*span)}
        for first, word in enumerate(words):
            if word.kind == Kind.NUMBER or (at := text.find(word.spelling, start)) < 0:
                continue  # numbers are read out in other characters
            start = end = at
            for stop, last in enumerate(words[first : first + _LONGEST], first + 1):
                is_fixed = last.spelling in self._listed or end in known
                if is_fixed or not text.startswith(last.spelling, end):
                    break
                if _WORD.fullmatch(text, start, end := end + len(last.spelling)):
                    yield from self._for(start, end, first, stop)
            start += len(word.spelling)

    def _for(self, start: int, end: int, first: int, stop: int) -> Iterator[Choice]:
        left, heard, right = self._text[:start], self._text[start:end], self._text[end:]
        span, usage = self._words[first:stop], self._usage
        sound = fold("".join(word.reading for word in span))
        if not (offers := self._offers(span, sound, left, right)):
            return
        before, after = (
            "".join(word.spelling for word in each)
            for each in (self._words[:first][-1:], self._words[stop : stop + 1])
        )

        is_real = bool(readings_of(heard))  # then a homophone beside it was told apart from it
        is_firm = span[0].kind == Kind.NAME and all(
            w.spelling[1:] and readings_of(w.spelling) for w in span
        )

        def fit(word: str) -> Facts:
            longer = [each for each in (before + word, word + after) if each != word]
            return usual(word).fit(left, right, self._said) | {
                "said": word in (self._said if word == heard or is_real else self._sure),
                "uses": math.log1p(usage.count(word)),
                "pairs": usage.has_pair(before, word) + usage.has_pair(word, after),
                "compound": any(_WORD.fullmatch(each) and readings_of(each) for each in longer),
                "word": bool(readings_of(word)),
                "familiar": is_familiar(word),
                "usual": any(usual(word)),
            }

        own = {f"heard: {name}": value for name, value in fit(heard).items()} | {
            "any": 1,
            "morae": min(len(sound), 8),
            "name": any(word.kind == Kind.NAME for word in span),
            "titled": bool(_TITLE.match(right)),
            "joined": len(span) > 1
            and all(usage.has_pair(a.spelling, b.spelling) for a, b in pairwise(span)),
        }
        cuts = _cuts(left, heard, right)
        for other, source in offers.items():
            odds, facts = self._doubts.odds(left + other + right), fit(other)
            differs = source in ("second choice", "story")
            facts |= {
                source: 1,
                "odds": odds,
                "no odds": odds == FAINTEST_DOUBT,
                "distance": differs
                and Levenshtein.normalized_distance(sound, fold(reading_of(other))),
                "shared": len(set(other) & set(heard)) / len(heard),
                "shorter": len(other) < len(heard),
                "cuts": max(-3, min(3, _cuts(left, other, right) - cuts)),
            }
            may_go = not (is_real or is_firm) or _is_in_question(facts, own)
            yield Choice(start, end, other, own | facts, may_go and not (is_real and differs))

    def _offers(self, span: Sequence[Word], sound: str, left: str, right: str) -> dict[str, str]:
        """Each with where it comes from."""
        heard, offers = "".join(word.spelling for word in span), dict[str, str]()
        if not readings_of(heard):
            alike = (t for t in self._terms if Levenshtein.distance(t, heard, score_cutoff=1) == 1)
            offers |= {t: "story" for t in sorted(alike) if t not in heard and heard not in t}
        inside = (t for t in self._runners_up if t.startswith(left) and t.endswith(right))
        for word in filter(readings_of, (t[len(left) : len(t) - len(right)] for t in inside)):
            # A real word never loses a part, as 与野党 would to 与党: that always reads smoothly.
            if len(word) == len(heard) or not readings_of(heard):
                offers[word] = "second choice"
        if heard < "一":  # katakana has no homophones to speak of
            return _words_among(offers, heard)
        # Kanji that were chosen for their sound may be read otherwise.
        ways = [dict.fromkeys([word.reading, *readings_of(word.spelling)]) for word in span]
        odd = (fold("".join(each)) for each in islice(product(*ways), _MOST_READINGS))
        sounds = dict.fromkeys(odd, "odd reading")
        sounds |= dict.fromkeys([sound, *readings_of(heard)], "same sound")
        # "same sound" comes last, and so wins.
        for each, source in sorted(sounds.items(), key=lambda pair: pair[1]):
            for word, kind in nouns_read(each):
                if kind != "人名":
                    offers[word] = source
                elif _TITLE.match(right) and self._is_known(word):
                    offers[word] = "person"
            offers |= dict.fromkeys(homophones(each), source)
        return _words_among(offers, heard)

    def _is_known(self, person: str) -> bool:
        return person in self._sure or self._usage.count(person) >= _WELL_KNOWN


def _words_among(offers: dict[str, str], heard: str) -> dict[str, str]:
    return {word: offers[word] for word in offers if word != heard and _WORD.fullmatch(word)}


def _is_in_question(other: Facts, own: Facts) -> bool:
    """A real word stands unless the recogniser doubted it, or its very neighbours speak against it.
    That its homophone is in the story is not enough: 避難 and 非難 are often in one.
    """
    if own["heard: phrase"] and not other["phrase"]:
        return False
    is_out_of_place = any(other[name] > own[f"heard: {name}"] for name in ("phrase", "compound"))
    return other["odds"] > FAINTEST_DOUBT or (is_out_of_place and not own["name"])


def as_spoken(text: str) -> str:
    """Whisper writes 30センチ and 30cm by turns."""
    return _MEASURE.sub(lambda found: _MEASURES[found[0]], text)


def _cuts(left: str, word: str, right: str) -> int:
    """Sense takes fewer words than nonsense does."""
    return sum([2 - each.is_known for each in morphemes(left[-_AROUND:] + word + right[:_AROUND])])


@cache
def _weights() -> dict[str, Facts]:
    return dict(json.loads(WEIGHTS_FILE.read_bytes()))
