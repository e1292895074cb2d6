"""Makes data/sense.npz from the corpus and training/.

    python -m tools.training.train_sense CORPORA

Meanings: a vector for each character and pair of characters, fitted so that a text's add up to
MiniLM's vector for it. Roles, and whether a sentence closes its story: logistic models on runs of
morae, some of them misheard.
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
from radioseg_stream.topics.sense import (
    BITS,
    DIMENSIONS,
    SENSE_FILE,
    meaning_slots,
    role_slots,
)
from tools.training.corrupt_phonemes import corrupt
from tools.training.lessons import Lessons
from tools.training.minilm import MiniLM

MEANING_RIDGE, ROLE_RIDGE, CLOSING_RIDGE = 0.3, 0.15, 1.0
PARTS, WRITTEN_COPIES = 20_000, 3
MISHEARD, ERRORS = 0.15, 0.1  # shares of sentences, and of their phonemes


def matrix(rows):
    lengths = np.array([len(row) for row in rows])
    values = np.repeat(lengths**-0.5, lengths).astype(np.float32)
    starts = np.append(0, lengths.cumsum())
    return sparse.csr_matrix((values, np.concatenate(rows), starts), (len(rows), 1 << BITS))


def fit_meanings(texts):
    vectors = MiniLM().embed(texts)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors.mean(axis=0)
    targets = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, -DIMENSIONS:]
    counts = matrix([meaning_slots(text) for text in texts])
    # Ridge regression by conjugate gradients, all dimensions at once.
    scale = 1 / (counts.multiply(counts).sum(axis=0).A.T + MEANING_RIDGE)
    residual = counts.T @ targets
    table, direction = np.zeros_like(residual), residual * scale
    for _ in range(40):
        pushed = counts.T @ (counts @ direction) + MEANING_RIDGE * direction
        before = (residual**2 * scale).sum(axis=0)
        step = before / (direction * pushed).sum(axis=0)
        table += step * direction
        residual -= step * pushed
        direction = residual * scale + (residual**2 * scale).sum(axis=0) / before * direction
    return table


def heard(text, is_whole, chance):
    morae = reading_of(text)
    if chance.random() < MISHEARD:
        morae = from_phonemes(corrupt(to_phonemes(morae).split(), ERRORS, chance))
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
    clauses = [
        clause
        for story in (*lessons.corpus, *lessons.written)
        for sentence in story.sentences
        for clause in re.findall(r".{12,}?[、。]", sentence.text)
    ]
    rarer = [s for s, kind, _ in lessons.entries if kind >= Kind.VERB and len(s) > 1]
    texts = dict.fromkeys([*clauses, *rarer, *(part.text for part in parts[::4])])
    reports = [
        lessons.reworded(sentence)
        for _, (lead, *later) in (*lessons.corpus, *lessons.written * WRITTEN_COPIES)
        for sentence in (lead, *lessons.chance.sample(later, min(3, len(later))))
    ]
    meanings, roles = fit_meanings(list(texts)), fit_roles(parts + reports, lessons.chance)
    scale = np.quantile(np.abs(meanings), 0.9999) / 127
    np.savez_compressed(
        SENSE_FILE,
        meanings=np.rint(meanings / scale).clip(-127, 127).astype(np.int8),
        scale=scale,
        roles=roles[1:].astype(np.float16),
        bias=roles[0],
    )


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
