"""Logistic models on named facts. `tools/training/logistic.py` fits them."""

import math
from collections.abc import Mapping

Facts = dict[str, float]


def log_odds(facts: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum([weights.get(name, 0.0) * value for name, value in facts.items()])


def chance_of(odds: float) -> float:
    return 1 / (1 + math.exp(-odds))
