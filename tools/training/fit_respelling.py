"""Makes data/respelling.json, from Whisper's mistakes on articles in a synthetic voice.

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

from rapidfuzz.distance import Levenshtein

from radioseg_stream.japanese.doubts import Doubts
from radioseg_stream.japanese.sentences import SENTENCE
from radioseg_stream.recognition.choice import load_recogniser
from radioseg_stream.recognition.whisper.prepare import voiced
from radioseg_stream.topics.respelling import LATELY, WEIGHTS_FILE, Evidence, chosen
from radioseg_stream.topics.training import train
from radioseg_stream.topics.vocabulary import Vocabulary
from tools.running import report
from tools.training import logistic, written
from tools.training.bulletins import TRANSCRIPTS

ARTICLES, SENTENCES, LONGEST = 360, 6, 110  # the last in characters
RIDGE, FOLDS = 0.6, 5
SLACK = 3  # characters by which a word may be out of place


def heard(number, sentences, load):
    """What Whisper writes for each, and its doubts."""
    path = TRANSCRIPTS / "voiced" / f"{number}.pickle"
    if not path.exists():
        clips = [voiced(each, random.Random(number).uniform(-6, 0)) for each in sentences]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(load().transcribe(clips)))
    clips = pickle.loads(path.read_bytes())
    return [
        ("".join(t.text or "" for t in clip), [doubt for t in clip for doubt in t.doubts])
        for clip in clips
    ]


def cases(stories, vocabulary, is_doubting):
    """For each sentence, its choices; and whether each mends a word, spoils one or neither."""
    said = ""
    for sentence, (text, doubts) in (pair for each in stories for pair in zip(*each, strict=True)):
        doubts, blocks, outcomes = doubts * is_doubting, Levenshtein.opcodes(text, sentence), {}
        words = vocabulary.reader.read(text)
        choices = list(Evidence(text, words, doubts, vocabulary, said).choices())
        for start, end, other, _ in choices:
            block = next(each for each in blocks if each.src_end > start)
            at = min(block.dest_start + start - block.src_start, block.dest_end)
            there = sentence[max(0, at - SLACK) : at + end - start + SLACK]
            outcome = "mended" if other in there else "neither"
            outcomes[start, end, other] = "spoiled" if text[start:end] in there else outcome
        yield choices, outcomes
        said = (said + Doubts(text, doubts).sure())[-LATELY:]


def fitted(name, sentences):
    """It reports what is done to each fold by the weights of the others."""
    counts, size = Counter(), len(sentences) // FOLDS + 1
    for first in range(0, len(sentences), size):
        weights = _fit(sentences[:first] + sentences[first + size :])
        for choices, outcomes in sentences[first : first + size]:
            counts.update(outcomes[choice[:3]] for choice in chosen(choices, weights))
    report(name, **counts)
    return _fit(sentences)


def _fit(sentences):
    rows = [(c.facts, outcomes[c[:3]] == "mended") for each, outcomes in sentences for c in each]
    return logistic.fit(*zip(*rows, strict=True), RIDGE)


def main(corpora):
    articles = written.articles(corpora)
    voiced_ones = random.Random(0).sample(range(len(articles)), ARTICLES)
    load, stories = cache(lambda: load_recogniser(None, "cpu", 1)), []
    for number in voiced_ones:
        sentences = SENTENCE.findall(written.read_out(articles[number]))
        sentences = [each for each in sentences if len(each) <= LONGEST][:SENTENCES]
        stories.append((sentences, heard(number, sentences, load)))
    vocabulary = Vocabulary(
        train([a for n, a in enumerate(articles) if n not in voiced_ones], None)
    )
    weights = {
        name: fitted(name, list(cases(stories, vocabulary, name == "doubting")))
        for name in ("doubting", "plain")
    }
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=0) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
