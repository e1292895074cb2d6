"""Logistic regression on named facts."""

from collections import Counter

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit


def fit(rows, truths, ridge, least_uses=1, worths=1.0):
    """The weight of each name. `worths` are those of the rows."""
    uses = Counter(name for facts in rows for name in facts)
    names = {name: n for n, name in enumerate(sorted(n for n in uses if uses[n] >= least_uses))}
    cells = [
        (v, n, names[k]) for n, facts in enumerate(rows) for k, v in facts.items() if k in names
    ]
    values, *places = zip(*cells, strict=True)
    table, truth = sparse.csr_matrix((np.array(values, float), places)), np.array(truths, float)

    def loss(weights):
        odds = table @ weights
        slope = table.T @ ((expit(odds) - truth) * worths) + ridge * weights
        losses = (np.logaddexp(0, odds) - truth * odds) * worths
        return losses.sum() + ridge / 2 * weights @ weights, slope

    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x.round(2).tolist()
    return dict(zip(names, found, strict=True))
