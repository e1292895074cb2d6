"""Makes data/sense.npz from the corpus and training/.

    python -m tools.training.train_sense CORPORA

Meanings: a vector for each character and pair of characters, fitted so that a text's add up to
the encoder's vector for it: as written, as it is spelled from its morae, and as it is spelled when
those are misheard. Subjects: the same for MiniLM's vector of written text, which serves search
better. Roles, and whether a sentence closes its story: logistic models on runs of morae, some of
them misheard.
"""

import random
import re
import sys
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from radioseg_stream.japanese.morae import fold, from_phonemes, to_phonemes
from radioseg_stream.japanese.reading import Kind, reading_of
from radioseg_stream.topics.encoder import direction, shipped_encoder
from radioseg_stream.topics.lexicon import UNKNOWN
from radioseg_stream.topics.sense import (
    BITS,
    DIMENSIONS,
    SENSE_FILE,
    meaning_slots,
    role_slots,
)
from radioseg_stream.topics.vocabulary import load_vocabulary
from tools.training import written
from tools.training.corrupt_phonemes import corrupt
from tools.training.lessons import Lessons
from tools.training.minilm import MiniLM

MEANING_FIT, SUBJECT_FIT = (1.5, 20), (0.3, 40)  # ridge, and steps
ROLE_RIDGE, CLOSING_RIDGE = 0.15, 1.0
PARTS, WRITTEN_COPIES = 20_000, 3
MISHEARD, ERRORS = 0.5, 0.1  # shares of sentences, and of their phonemes


def matrix(rows):
    lengths = np.array([len(row) for row in rows])
    values = np.repeat(lengths.clip(1) ** -0.5, lengths).astype(np.float32)
    starts = np.append(0, lengths.cumsum())
    return sparse.csr_matrix((values, np.concatenate(rows), starts), (len(rows), 1 << BITS))


def misheard(morae, chance):
    return from_phonemes(corrupt(to_phonemes(morae).split(), ERRORS, chance))


def fit_subjects(texts):
    vectors = MiniLM().embed(texts)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return table_for(texts, narrowed(vectors - vectors.mean(axis=0)), *SUBJECT_FIT)


def fit_meanings(clauses, words, chance):
    def spelled(morae):
        spans = vocabulary.lexicon.decode(morae)
        return "".join([vocabulary.spellings[word] for *_, word in spans if word != UNKNOWN])

    texts, vocabulary = [*clauses, *words], load_vocabulary(None, None)
    with shipped_encoder().reading_ahead((text, "") for text in texts):
        vectors = np.array([direction(shipped_encoder().read(text).vector) for text in texts])
    targets = np.tile(narrowed(vectors - vectors[: len(clauses)].mean(axis=0)), (3, 1))
    sounds = list(map(reading_of, texts))
    sounds += [misheard(each, chance) for each in sounds[: len(clauses)]] + sounds[len(clauses) :]
    return table_for([*texts, *map(spelled, sounds)], targets, *MEANING_FIT)


def narrowed(vectors):
    return vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -DIMENSIONS:]


def table_for(texts, targets, ridge, steps):
    """And its scale. It is ridge regression by conjugate gradients, all dimensions at once."""
    counts = matrix([meaning_slots(text) for text in texts])
    scale = 1 / (counts.multiply(counts).sum(axis=0).A.T + ridge)
    residual = counts.T @ targets
    table, way = np.zeros_like(residual), residual * scale
    for _ in range(steps):
        pushed = counts.T @ (counts @ way) + ridge * way
        before = (residual**2 * scale).sum(axis=0)
        step = before / (way * pushed).sum(axis=0)
        table += step * way
        residual -= step * pushed
        way = residual * scale + (residual**2 * scale).sum(axis=0) / before * way
    unit = np.quantile(np.abs(table), 0.9999) / 127
    return np.rint(table / unit).clip(-127, 127).astype(np.int8), unit


def heard(text, is_whole, chance):
    morae = reading_of(text)
    morae = misheard(morae, chance) if chance.random() < MISHEARD else morae
    return role_slots(fold(morae), is_whole)


def fit_roles(sentences, chance):
    rows, roles, closings = [], [], []
    for text, role, closes in sentences:
        for end in (*(comma.end() for comma in list(re.finditer("、", text))[:2]), len(text)):
            rows.append(heard(text[:end], end == len(text) and chance.random() > 0.1, chance))
            roles.append(role)
        closings += [(rows[-1], int(closes))] if closes is not None else []
    closing = logistic(*zip(*closings, strict=True), CLOSING_RIDGE)
    return np.column_stack([logistic(rows, roles, ROLE_RIDGE), closing[:, 1] - closing[:, 0]])


def logistic(rows, classes, ridge):
    """The first row is the bias."""
    width = max(classes) + 1
    counts, truth = matrix(rows), np.eye(width, dtype=np.float32)[list(classes)]

    def loss(flat):
        weights = flat.reshape(-1, width).astype(np.float32)
        chances = log_softmax(counts @ weights[1:] + weights[0], axis=1)
        error = np.exp(chances) - truth
        slope = np.vstack([error.sum(axis=0), counts.T @ error]).ravel()
        return float(-(chances * truth).sum()) + ridge / 2 * flat @ flat, slope + ridge * flat

    start = np.zeros((1 + (1 << BITS)) * width)
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 120})
    return found.x.reshape(-1, width)


def main(corpora):
    lessons = Lessons(corpora, random.Random(0))
    parts = list(lessons.parts(PARTS))
    own = [*lessons.written, *(written.story(None, text) for _, text in written.reports())]
    clauses = [
        clause
        for story in (*lessons.corpus, *own)
        for sentence in story.sentences
        for clause in re.findall(r".{12,}?[、。]", sentence.text)
    ]
    clauses = list(dict.fromkeys(clauses + [part.text for part in parts[::4]]))
    words = dict.fromkeys(s for s, kind, _ in lessons.entries if kind >= Kind.VERB and len(s) > 1)
    reports = [
        lessons.reworded(sentence)
        for _, (lead, *later) in (*lessons.corpus, *own * WRITTEN_COPIES)
        for sentence in (lead, *lessons.chance.sample(later, min(3, len(later))))
    ]
    tables = {}
    tables["subjects"], tables["subjects_scale"] = fit_subjects([*clauses, *words])
    tables["meanings"], tables["meanings_scale"] = fit_meanings(clauses, words, random.Random(1))
    roles = fit_roles(parts + reports, lessons.chance)
    np.savez_compressed(SENSE_FILE, **tables, roles=roles[1:].astype(np.float16), bias=roles[0])


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
