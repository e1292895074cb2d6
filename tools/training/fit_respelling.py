"""Makes data/respelling.json, from Whisper's mistakes on articles and reports in a synthetic voice.

    python -m tools.training.fit_respelling CORPORA

The articles are left out of the counts of words, so that they are as new as the air will be.
"""

import json
import pickle
import random
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from radioseg_stream.japanese.doubts import Doubts
from radioseg_stream.japanese.sentences import SENTENCE
from radioseg_stream.recognition.choice import load_recogniser
from radioseg_stream.recognition.proofreading.cache import USUAL, load_proofreader
from radioseg_stream.recognition.whisper.prepare import voiced
from radioseg_stream.topics.respelling import (
    BARS,
    LATELY,
    WEIGHTS_FILE,
    Evidence,
    chosen,
    named,
    proofread,
)
from radioseg_stream.topics.training import train
from radioseg_stream.topics.vocabulary import Vocabulary
from tools.running import report
from tools.training import logistic, written
from tools.training.bulletins import TRANSCRIPTS

ARTICLES, SENTENCES, LONGEST = 360, 6, 110  # the last in characters
VOICED = ("national", "society")  # of the written reports; hearing more would take hours
RIDGE, FOLDS = 0.6, 5
HARMLESS = 0.3  # the cost of one wrong word for another, beside that of spoiling a right one
SLACK = 3  # characters by which a word may be out of place


def heard(name, text, load):
    """Its sentences, each with what Whisper writes for it, and its doubts."""
    sentences = [each for each in SENTENCE.findall(text) if len(each) <= LONGEST][:SENTENCES]
    path = TRANSCRIPTS / "voiced" / f"{name}.pickle"
    if not path.exists():
        clips = [voiced(each, random.Random(name).uniform(-6, 0)) for each in sentences]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(load().transcribe(clips)))
    clips = pickle.loads(path.read_bytes())
    return [
        (said, "".join(t.text or "" for t in clip), [doubt for t in clip for doubt in t.doubts])
        for said, clip in zip(sentences, clips, strict=True)
    ]


class Case(NamedTuple):
    text: str
    lately: str
    choices: list
    outcomes: dict  # whether each mends a word, spoils one or neither


def cases(stories, vocabulary, is_doubting):
    """One for each sentence."""
    said = ""
    for sentence, text, doubts in (each for story in stories for each in story):
        doubts, blocks, outcomes = doubts * is_doubting, Levenshtein.opcodes(text, sentence), {}
        text, words = named(text, vocabulary, said)
        choices = list(Evidence(text, words, doubts, vocabulary, said).choices())
        for start, end, other, *_ in choices:
            block = next(each for each in blocks if each.src_end > start)
            at = min(block.dest_start + start - block.src_start, block.dest_end)
            there = sentence[max(0, at - SLACK) : at + end - start + SLACK]
            outcome = "mended" if other in there else "neither"
            outcomes[start, end, other] = "spoiled" if text[start:end] in there else outcome
        yield Case(text, said, choices, outcomes)
        said = (said + Doubts(text, doubts).sure())[-LATELY:]


def fitted(name, cases, harmless=1.0):
    """It reports what is done to each fold by the weights of the others."""
    counts, size = Counter(), len(cases) // FOLDS + 1
    for first in range(0, len(cases), size):
        weights = _fit(cases[:first] + cases[first + size :], harmless)
        for *_, choices, outcomes in cases[first : first + size]:
            counts.update(outcomes[choice[:3]] for choice in chosen(choices, weights, BARS[name]))
    report(name, **counts)
    return _fit(cases, harmless)


def _fit(cases, harmless):
    rows = [(each.facts, case.outcomes[each[:3]]) for case in cases for each in case.choices]
    facts, outcomes = zip(*rows, strict=True)
    worths = [harmless if each == "neither" else 1 for each in outcomes]
    return logistic.fit(facts, [each == "mended" for each in outcomes], RIDGE, worths=worths)


def main(corpora):
    articles = written.articles(corpora)
    voiced_ones = random.Random(0).sample(range(len(articles)), ARTICLES)
    texts = {number: written.read_out(articles[number]) for number in voiced_ones}
    texts |= {f"report-{number}": text for number, (_, text) in enumerate(written.reports(VOICED))}
    load = cache(lambda: load_recogniser(None, "cpu", 1))
    stories = [heard(name, text, load) for name, text in texts.items()]
    random.Random(0).shuffle(stories)
    vocabulary = Vocabulary(
        train([a for n, a in enumerate(articles) if n not in voiced_ones], None)
    )
    doubting, plain = (list(cases(stories, vocabulary, each)) for each in (True, False))
    weights = {"doubting": fitted("doubting", doubting), "plain": fitted("plain", plain)}
    model = load_proofreader(USUAL)
    read = [
        case._replace(choices=list(proofread(case.choices, weights["doubting"], *case[:2], model)))
        for case in doubting
    ]
    weights["proofread"] = fitted("proofread", read, HARMLESS)
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=0) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
