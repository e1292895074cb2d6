"""Turns a unit into morae, words and evidence for each topic."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.japanese import morae as spoken
from radioseg_stream.japanese.doubts import Doubts
from radioseg_stream.japanese.phrases import OPENINGS, SENTENCE_END, ending_likeness
from radioseg_stream.japanese.reading import Word, clean
from radioseg_stream.japanese.sentences import has_stop
from radioseg_stream.topics.encoder import WIDTH, direction, shipped_encoder
from radioseg_stream.topics.lexicon import UNKNOWN, UNKNOWN_COST, Span
from radioseg_stream.topics.respelling import LATELY, as_spoken, respelled
from radioseg_stream.topics.sense import DIMENSIONS, Role, Vector, shipped_sense
from radioseg_stream.topics.vocabulary import Vocabulary
from radioseg_stream.units import Origin, Proofreader, Unit

# A tally is a vector that adds up over units: these sums, then for each topic the evidence of
# the words, and then for each topic that of the gist.
TALLY_SUMS = 2
_MORAE, _MASS = range(TALLY_SUMS)

_PRIOR_MASS = 100.0  # as if four ordinary words had said nothing, so that one word is never sure
_LEAD = 1.75  # the weight of a lead's gist, beside that of its whole story
_SHARPNESS = 2.0  # turns strengths into chances that are about calibrated
_WORTH_A_THREAD = 8  # units
_LONG_PAUSE = 3.0  # seconds, after which a sentence does not go on
_LONGEST_SENTENCE = 160  # morae; by then its end has been misheard
_NEARLY_AN_ENDING = 0.5  # in likeness: one phoneme of it is wrong
_WESTERN_MARK = re.compile(r"(?<!\d)[，．]|[，．](?!\d)")
_FALSE_STOP = re.compile("[^ぁ-ゖ][ではをにがの]。")  # a recogniser puts one wherever its clip ends
_REPORTING = [Role.LEAD, Role.BODY, Role.FLASH]

Tally = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class ScoredUnit:
    unit: Unit
    morae: str
    folded: str
    written: list[Word]  # the words of its text, if it has any
    spans: list[Span]  # the words that its morae decode to
    known: list[int]  # those of them that are not UNKNOWN
    content: NDArray[np.intp]  # the distinct content words among them
    tally: Tally
    meaning: Vector  # the encoder's vector, or for phonemes the light model's
    sentence: str  # the text of its sentence, as far as it has been said
    sound: str  # and its folded morae
    roles: Vector  # of that sentence: the chance of each
    roles_by_sound: Vector  # the light model's opinion; from phonemes, of the unit alone
    closes: tuple[float, float]  # the log odds of each that the sentence is its story's last
    ends_sentence: bool
    pause: float | None  # before it, in seconds, if that is known to have been silent
    sure: str  # its text, less what the recogniser doubted
    lately: str  # the same of the last minutes, as evidence of spellings

    @property
    def unknown_cost(self) -> float:
        return UNKNOWN_COST * (len(self.spans) - len(self.known))

    @property
    def opening(self) -> str:
        """The longest of OPENINGS that its first words make, whole."""
        lengths = [len(word.reading) for word in self.written[:4]]
        ends = accumulate(lengths) if lengths else (end for _, end, _ in self.spans[:4])
        return max((self.folded[:end] for end in ends if self.folded[:end] in OPENINGS), default="")


def score(
    unit: Unit,
    vocabulary: Vocabulary,
    pause: float | None = None,
    last: ScoredUnit | None = None,
    reported: Callable[[Unit], str] = lambda unit: "",
    proofreader: Proofreader | None = None,
) -> ScoredUnit:
    """`last` is the unit before it, whose sentence it may go on with. `reported` tells what other
    reports of its event have said.
    """
    lately = last.lately if last else ""
    if unit.text and unit.recogniser:
        heard = clean(text := vocabulary.listed.respelled(unit.text))
        origin = unit.origins[0] if unit.origins else Origin()
        if not origin.spelled or origin.spelled[0] != heard:  # one recording keeps one spelling
            better = respelled(heard, unit.doubts, vocabulary, lately, reported(unit), proofreader)
            origin.spelled = heard, as_spoken(better)
        better = origin.spelled[1]
        unit = replace(unit, text=text if better == heard else better)
        sure = Doubts(better, unit.doubts).sure()
        lately = (lately + sure)[-LATELY:]
    else:
        sure = clean(unit.text) if unit.text else ""
    written = vocabulary.reader.read(unit.text) if unit.text else []
    morae = spoken.from_phonemes(unit.phonemes) or "".join([word.reading for word in written])
    folded = spoken.fold(morae)
    spans = vocabulary.lexicon.decode(morae)
    known = [word for _, _, word in spans if word != UNKNOWN]
    content = np.array(list({vocabulary.meanings[word] for word in known} - {-1}), np.intp)
    tally, idf = empty_tally(vocabulary), vocabulary.idf[content]
    of_words, of_gist = _topic_parts(tally)
    tally[:TALLY_SUMS] = len(morae), idf.dot(idf)
    of_words[:] = np.add.reduce(vocabulary.weights.take(content, 0))

    sentence, sound = _unfinished(last, pause)
    sense, ends = shipped_sense(), SENTENCE_END.search(folded[-8:]) is not None
    if unit.text and morae:
        text = _for_encoder(unit.text)
        meaning, roles, closes = shipped_encoder().read(text, sentence)
        is_cut = _FALSE_STOP.search(text[-3:]) and roles[_REPORTING].sum() > 0.1
        sentence, ends = sentence + text, ends or (has_stop(text) and not is_cut)
        by_sound, also = sense.roles(sound + folded, ends)
        of_gist[:] = vocabulary.topic_gists @ direction(meaning) * len(morae)
    else:
        ends = ends or ending_likeness(folded) > _NEARLY_AN_ENDING
        meaning = np.zeros(WIDTH, np.float32)
        meaning[:DIMENSIONS] = sense.meanings.of("".join([vocabulary.spellings[w] for w in known]))
        roles, closes = sense.roles(sound + folded, ends)
        by_sound, also = sense.roles(folded, ends) if sound else (roles, closes)
    words = (morae, folded, written, spans, known, content, tally, meaning)
    of_sentence = (sentence, sound + folded, roles, by_sound, (closes, also), ends)
    return ScoredUnit(unit, *words, *of_sentence, pause, sure, lately)


def scoring_ahead(units: Sequence[Unit]) -> AbstractContextManager[None]:
    """For a run of written units that are about to be scored. It changes no result."""
    texts, sentence = [], ""
    for text in (_for_encoder(unit.text) for unit in units if unit.text and not unit.recogniser):
        texts.append((text, sentence))
        sentence = "" if has_stop(text) or len(sentence) > _LONGEST_SENTENCE else sentence + text
    return (
        shipped_encoder().reading_ahead(texts) if len(texts) >= _WORTH_A_THREAD else nullcontext()
    )


def _for_encoder(text: str) -> str:
    return clean(_WESTERN_MARK.sub(_japanese_mark, text))


def _japanese_mark(mark: re.Match[str]) -> str:
    return "、" if mark[0] == "，" else "。"


def _unfinished(last: ScoredUnit | None, pause: float | None) -> tuple[str, str]:
    if last is None or last.ends_sentence or (pause or 0) > _LONG_PAUSE:
        return "", ""
    needs_no_ending = last.roles[Role.ADVERT] + last.roles[Role.SONG] > 0.8
    is_over = needs_no_ending or len(last.sound) > _LONGEST_SENTENCE
    return ("", "") if is_over else (last.sentence, last.sound)


def empty_tally(vocabulary: Vocabulary) -> Tally:
    return np.zeros(TALLY_SUMS + 2 * len(vocabulary.topics), np.float32)


def _topic_parts(tallies: Tally) -> tuple[Tally, Tally]:
    middle = (tallies.shape[-1] + TALLY_SUMS) // 2
    return tallies[..., TALLY_SUMS:middle], tallies[..., middle:]


def length(tallies: Tally) -> Tally:
    return tallies[..., _MORAE]


def leaning(tally: Tally) -> float:
    """How far its words favour some topic, as those of news do."""
    of_words = _topic_parts(tally)[0].tolist()
    excess = max(of_words) - sum(of_words) / len(of_words)
    return math.tanh(excess / math.sqrt(tally.item(_MASS) + _PRIOR_MASS) / 2)


def judge(tallies: Tally) -> Tally:
    """For each tally, the chance of each topic."""
    of_words, of_gist = _topic_parts(tallies)
    scores = _SHARPNESS * of_words / np.sqrt(tallies[:, _MASS, None] + _PRIOR_MASS)
    scores += of_gist / (tallies[:, _MORAE, None] + 4)
    chances = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


def of_story(tally: Tally, lead: Tally, counts: dict[int, int], vocabulary: Vocabulary) -> Tally:
    """The tally with more weight on the lead's gist, and with words as training saw them in
    articles: n uses of one count 1 + log n.
    """
    words = np.fromiter(counts, np.intp)
    uses = 1 + np.log(np.fromiter(counts.values(), np.float32))
    damped = tally.copy()
    damped[_MASS] = np.square(vocabulary.idf[words] * uses).sum()
    _topic_parts(damped)[0][:] = uses @ vocabulary.weights[words]
    _topic_parts(damped)[1][:] += _topic_parts(lead)[1] * _LEAD * length(tally) / length(lead)
    return damped
