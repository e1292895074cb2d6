"""Turns a unit into morae, words and evidence for each topic."""

import re
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.japanese import morae as spoken
from radioseg_stream.japanese.phrases import SENTENCE_END, SMALL_TALK
from radioseg_stream.japanese.reading import Word, clean
from radioseg_stream.japanese.sentences import has_stop
from radioseg_stream.topics.encoder import WIDTH, Gist, direction, shipped_encoder
from radioseg_stream.topics.lexicon import UNKNOWN, UNKNOWN_COST, Span
from radioseg_stream.topics.respelling import respelled
from radioseg_stream.topics.sense import DIMENSIONS, Role, shipped_sense
from radioseg_stream.topics.vocabulary import Vocabulary
from radioseg_stream.units import Unit

# A tally is a vector that adds up over units: these sums, then for each topic the evidence of
# the words, and then for each topic that of the gist.
TALLY_SUMS = 4
_MORAE, _MASS, _STYLE, _COST = range(TALLY_SUMS)

_PRIOR_MASS = 100.0  # as if four ordinary words had said nothing, so that one word is never sure
_PRIOR_MORAE = 4  # likewise, for shares of a passage's length
_SHARPNESS, _NEWS_SHARPNESS = 2.0, 3  # turn strengths into chances that are about calibrated
_GIST_SHARPNESS = 6.0  # likewise, for cosines with the gists of the topics
_NOUN_STYLE, _TALK_STYLE = 4.5, -35  # for a mora of a familiar noun; for a phrase of small talk
_LEANING_GAIN, _LEAST_LEANING = 4, 0.6  # whatever its style, news must lean towards some topic
_ENDING = 8  # the last morae, in which a sentence's polite ending lies
LONG_PAUSE = 3.0  # seconds, after which a sentence does not go on
_LONGEST_SENTENCE = 130  # characters; by then its end has been misheard
_WESTERN_MARK = re.compile(r"(?<!\d)[，．]|[，．](?!\d)")
_FALSE_STOP = re.compile("[^ぁ-ゖ][ではをにがの]。")  # a recogniser puts one wherever its clip ends
# Decoding cost per mora: news is cheap; then come talk, misheard news and noise.
_NEWS_BY_COST = (
    np.array((2.9, 3.35, 3.7, 4.5, 5.8, 6.8)),
    np.array((-1.3, -1.9, -1.9, -1.25, -1.25, -3.0)),
)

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
    meaning: NDArray[np.float32]  # the gist's vector, or for phonemes the light model's
    gist: Gist | None  # if it has text
    sentence: str  # the text of its sentence, as far as it has been said
    ends_sentence: bool
    pause: float | None  # before it, in seconds, if that is known to have been silent


def score(
    unit: Unit, vocabulary: Vocabulary, pause: float | None = None, last: ScoredUnit | None = None
) -> ScoredUnit:
    """`last` is the unit before it, whose sentence it may go on with."""
    written = vocabulary.reader.read(unit.text) if unit.text else []
    if unit.text and unit.recogniser:
        heard = clean(unit.text)
        if (better := respelled(heard, written, vocabulary)) != heard:
            unit, written = replace(unit, text=better), vocabulary.reader.read(better)
    morae = spoken.from_phonemes(unit.phonemes) or "".join([word.reading for word in written])
    folded = spoken.fold(morae)
    spans = vocabulary.lexicon.decode(morae)
    known = [word for _, _, word in spans if word != UNKNOWN]
    meanings, nouns, costs = vocabulary.meanings, vocabulary.noun_morae, vocabulary.costs
    content = np.array(list({meanings[word] for word in known} - {-1}), np.intp)
    tally = empty_tally(vocabulary)
    of_words, of_gist = _topic_parts(tally)
    idf = vocabulary.idf[content]
    tally[:TALLY_SUMS] = (
        len(morae),
        idf.dot(idf),
        _NOUN_STYLE * sum([nouns[word] for word in known])
        + _TALK_STYLE * len(SMALL_TALK.findall(folded)),
        sum([costs[word] for word in known]) + UNKNOWN_COST * (len(spans) - len(known)),
    )
    of_words[:] = np.add.reduce(vocabulary.weights.take(content, 0))
    gist, sentence, has_ended = None, "", False
    if unit.text and morae:
        text, earlier = (
            clean(_WESTERN_MARK.sub(_japanese_mark, unit.text)),
            _unfinished(last, pause),
        )
        gist, sentence = shipped_encoder().read(text, earlier), earlier + text
        is_cut = _FALSE_STOP.search(text[-3:]) and not _may_trail_off(gist)
        meaning, has_ended = gist.vector, has_stop(text) and not is_cut
        of_gist[:] = vocabulary.topic_gists @ direction(meaning) * len(morae)
    else:
        spellings, meaning = vocabulary.spellings, np.zeros(WIDTH, np.float32)
        meaning[:DIMENSIONS] = shipped_sense().meaning("".join([spellings[word] for word in known]))
    ends = has_ended or SENTENCE_END.search(folded[-_ENDING:]) is not None
    return ScoredUnit(
        unit,
        morae,
        folded,
        written,
        spans,
        known,
        content,
        tally,
        meaning,
        gist,
        sentence,
        ends,
        pause,
    )


def _may_trail_off(gist: Gist) -> bool:
    """As in よい一日を。"""
    return gist.roles[Role.FRAME] + gist.roles[Role.ANNOUNCE] > 0.9


def _japanese_mark(mark: re.Match[str]) -> str:
    return "、" if mark[0] == "，" else "。"


def _unfinished(last: ScoredUnit | None, pause: float | None) -> str:
    if last is None or last.ends_sentence or (pause or 0) > LONG_PAUSE:
        return ""
    is_first = len(last.sentence) <= len(last.unit.text or "")
    if last.gist and last.gist.roles[Role.ADVERT] > (0.9 if is_first else 0.5):
        return ""  # slogans and lyrics need no ending
    return last.sentence if len(last.sentence) < _LONGEST_SENTENCE else ""


def empty_tally(vocabulary: Vocabulary) -> Tally:
    return np.zeros(TALLY_SUMS + 2 * len(vocabulary.topics), np.float32)


def _topic_parts(sums: Tally) -> tuple[Tally, Tally]:
    middle = (len(sums) + TALLY_SUMS) // 2
    return sums[TALLY_SUMS:middle], sums[middle:]


def length(tallies: Tally) -> Tally:
    return tallies[..., _MORAE]


def judge(tallies: Tally) -> tuple[Tally, Tally]:
    """For each tally, the chance of each topic if it is news, and the chance that it is.

    News leans towards some topic, is dense in familiar nouns and is free of small talk. A high
    decoding cost means that phonemes were misheard, which thins the nouns out and is allowed for,
    up to the point where nothing is left but noise.
    """
    sums = np.moveaxis(tallies, -1, 0).copy()  # NumPy is quicker with a row for each topic
    of_words, of_gist = _topic_parts(sums)
    morae = sums[_MORAE] + _PRIOR_MORAE
    strengths = of_words / np.sqrt(sums[_MASS] + _PRIOR_MASS)
    strongest = np.maximum.reduce(strengths)
    strengths -= strongest
    chances = np.exp(_SHARPNESS * strengths + _GIST_SHARPNESS * of_gist / morae)
    chances /= np.add.reduce(chances)
    leaning = np.add.reduce(strengths) / -len(strengths)
    by_cost = np.interp(sums[_COST] / morae, *_NEWS_BY_COST).astype(np.float32)
    news = np.minimum(
        leaning + sums[_STYLE] / morae + by_cost, _LEANING_GAIN * leaning - _LEAST_LEANING
    )
    return np.moveaxis(chances, 0, -1).copy(), 0.5 + 0.5 * np.tanh(_NEWS_SHARPNESS * news)


def with_damped_repeats(tally: Tally, counts: dict[int, int], vocabulary: Vocabulary) -> Tally:
    """A long passage's tally as training saw articles: a word's n uses count 1 + log n."""
    words = np.fromiter(counts, np.intp)
    uses = 1 + np.log(np.fromiter(counts.values(), np.float32))
    damped = tally.copy()
    damped[_MASS] = np.square(vocabulary.idf[words] * uses).sum()
    _topic_parts(damped)[0][:] = uses @ vocabulary.weights[words]
    return damped
