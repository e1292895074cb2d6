"""Makes data/sense.npz from the corpus and training/.

    python tools/train_sense.py CORPUS.jsonl

Meanings: a vector for each character and pair of characters, fitted so that a text's add up to
MiniLM's vector for it. Roles: a logistic model on runs of morae.
"""

import random
import re
import sys
from pathlib import Path

import numpy as np
from lessons import Lessons
from minilm import MiniLM
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from radioseg_stream.japanese.morae import fold
from radioseg_stream.japanese.reading import Kind, reading_of
from radioseg_stream.topics.sense import (
    BITS,
    DIMENSIONS,
    SENSE_FILE,
    Role,
    meaning_slots,
    role_slots,
)

CACHE = Path(__file__).parent.parent / "build" / "meanings.npy"  # delete it to fit them again
MEANING_RIDGE, ROLE_RIDGE = 0.3, 0.15
PARTS, WRITTEN_COPIES = 20_000, 3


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


def fit_roles(examples):
    rows, roles = [], []
    for text, role, _ in examples:
        for end in (*(comma.end() for comma in list(re.finditer("、", text))[:2]), len(text)):
            rows.append(role_slots(fold(reading_of(text[:end])), end == len(text)))
            roles.append(role)
    counts, truth = matrix(rows), np.eye(len(Role), dtype=np.float32)[roles]

    def loss(flat):
        weights = flat.reshape(-1, len(Role)).astype(np.float32)
        chances = log_softmax(counts @ weights[1:] + weights[0], axis=1)
        error = np.exp(chances) - truth
        slope = np.vstack([error.sum(axis=0), counts.T @ error]).ravel()
        return float(
            -(chances * truth).sum()
        ) + ROLE_RIDGE / 2 * flat @ flat, slope + ROLE_RIDGE * flat

    start = np.zeros((1 + (1 << BITS)) * len(Role))
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 120})
    return found.x.reshape(-1, len(Role))


def main(corpus):
    lessons = Lessons(corpus, random.Random(0))
    parts = list(lessons.parts(PARTS))
    if not CACHE.exists():
        clauses = [
            clause
            for story in (*lessons.corpus, *lessons.written)
            for sentence in story.sentences
            for clause in re.findall(r".{12,}?[、。]", sentence.text)
        ]
        rarer = [s for s, kind, _ in lessons.entries if kind >= Kind.VERB and len(s) > 1]
        texts = dict.fromkeys([*clauses, *rarer, *(part.text for part in parts[::4])])
        CACHE.parent.mkdir(exist_ok=True)
        np.save(CACHE, fit_meanings(list(texts)))
    reports = [
        lessons.reworded(sentence)
        for _, (lead, *later) in (*lessons.corpus, *lessons.written * WRITTEN_COPIES)
        for sentence in (lead, *lessons.chance.sample(later, min(3, len(later))))
    ]
    meanings, roles = np.load(CACHE), fit_roles(parts + reports)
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
