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
from minilm import MiniLM
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax
from written import filled, kinds, sentences_of, written_news

from radioseg_stream.formats.corpora import read_corpus
from radioseg_stream.japanese.morae import fold
from radioseg_stream.japanese.reading import Kind, reading_of
from radioseg_stream.topics.model import load_model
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
EXAMPLES = {
    "frame": 3500,
    "announce": 3500,
    "preview": 400,
    "advert": 1200,
    "talk": 2000,
    "body": 3000,
    "remark": 800,
}
NAMES = "佐藤 鈴木 高橋 田中 伊藤 渡辺 山本 中村 小林 加藤 吉田 林 森あかり 石川健".split()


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
    for text, role in examples:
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
    chance, language = random.Random(0), load_model().language
    articles = [sentences_of(article) for article in read_corpus(corpus)]
    news = [sentences_of(article) for article in written_news()]
    entries = list(zip(language.spellings, language.entry_kind, language.entry_count, strict=True))
    words, names = (
        [s for s, k, n in entries if k == kind and n > 4 and len(s) > 1]
        for kind in (Kind.NOUN, Kind.NAME)
    )
    fillers = {
        "X": words,
        "P": names,
        "W": NAMES,
        "N": list(map(str, [*range(1, 13), *range(1, 31)])),
    }
    written = [
        (
            filled(chance.choice(patterns), fillers, chance),
            Role.__members__.get(kind.upper(), Role.BODY),
        )
        for kind, patterns in kinds().items()
        for _ in range(EXAMPLES[kind])
    ]
    if not CACHE.exists():
        sentences = [sentence for story in (*articles, *news) for sentence in story]
        clauses = [
            part for sentence in sentences for part in re.findall(r".{12,}?[、。]", sentence)
        ]
        rarer = [s for s, kind, _ in entries if kind >= Kind.VERB and len(s) > 1]
        CACHE.parent.mkdir(exist_ok=True)
        np.save(
            CACHE,
            fit_meanings(
                list(dict.fromkeys([*clauses, *rarer, *(text for text, _ in written[::4])]))
            ),
        )
    reports = []
    for story in (*articles, *news * 8):
        later = [
            (sentence, Role.BODY) for sentence in chance.sample(story[1:], min(3, len(story[1:])))
        ]
        # Some programmes lead into an item with a word or two, and some do not.
        opener = chance.choice(
            [
                "続いて、",
                "次に、",
                "まず、",
                "最後に、",
                "さて、",
                "また、",
                "そして、",
                "さらに、",
                "一方、",
                *[""] * 60,
            ]
        )
        reports += [*((opener + lead, Role.LEAD) for lead in story[:1]), *later]
    meanings, roles = np.load(CACHE), fit_roles(written + reports)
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
