"""Makes data/titles.json: which of a story's words its editors put in the title.

python -m tools.training.fit_headlines CORPORA
"""

import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from radioseg_stream.japanese.reading import clean
from radioseg_stream.japanese.sentences import SENTENCE
from radioseg_stream.stories.terms import WEIGHTS_FILE, compounds_of, features_of
from tools.training import written

RIDGE, LEAST_USES, SMALLEST = 3.0, 8, 0.05  # a smaller weight is dropped
SENTENCES = 13


def main(corpora):
    rows, kept = [], []
    for article in written.articles(corpora):
        sentences = SENTENCE.findall(written.read_out(article))[:SENTENCES]
        for word, facts in features_of(list(compounds_of(sentences))).items():
            rows.append(facts)
            kept.append(word in clean(article.title))
    uses = Counter(name for facts in rows for name in facts)
    names = {name: n for n, name in enumerate(sorted(n for n in uses if uses[n] >= LEAST_USES))}
    cells = [
        (v, n, names[k]) for n, facts in enumerate(rows) for k, v in facts.items() if k in names
    ]
    values, *places = zip(*cells, strict=True)
    table, truth = sparse.csr_matrix((np.array(values, float), places)), np.array(kept, float)

    def loss(weights):
        odds = table @ weights
        slope = table.T @ (expit(odds) - truth) + RIDGE * weights
        return (np.logaddexp(0, odds) - truth * odds).sum() + RIDGE / 2 * weights @ weights, slope

    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x.round(2).tolist()
    weights = {name: w for name, w in zip(names, found, strict=True) if abs(w) >= SMALLEST}
    WEIGHTS_FILE.write_text(json.dumps(weights, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
