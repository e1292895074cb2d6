"""What a text is about, as a short vector."""

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.japanese.matching import Passage
from radioseg_stream.japanese.reading import Kind
from radioseg_stream.topics.lexicon import UNKNOWN
from radioseg_stream.topics.sense import DIMENSIONS, Vector, shipped_sense
from radioseg_stream.topics.vocabulary import Vocabulary


def evidence_of(passage: Passage, vocabulary: Vocabulary) -> Vector:
    """What its words mean, and then the news in which they occur. Those of a text add up."""
    words = (word for word in passage.words if word.kind >= Kind.VERB)
    numbers = [n for word in words if (n := vocabulary.lexicon.number(word.reading)) != UNKNOWN]
    halves = (shipped_sense().subjects.of(passage.text), vocabulary.vectors[numbers].sum(axis=0))
    return np.concatenate(halves, dtype=np.float32)


def subject_of(evidence: Vector) -> NDArray[np.int8]:
    """Both halves count alike. 127 is 1."""
    halves = (half / (np.linalg.norm(half) + 1e-9) for half in np.split(evidence, [DIMENSIONS]))
    return np.asarray(np.rint(127 / np.sqrt(2) * np.concatenate([*halves])), np.int8)
