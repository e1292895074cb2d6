"""What a text is about, as a short vector."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.japanese.matching import Passage
from radioseg_stream.japanese.reading import Kind
from radioseg_stream.topics.lexicon import UNKNOWN
from radioseg_stream.topics.sense import shipped_sense
from radioseg_stream.topics.vocabulary import Vocabulary


def subject_of(passages: Sequence[Passage], vocabulary: Vocabulary) -> NDArray[np.int8]:
    """Half from what its words mean, and half from the news in which they occur. 127 is 1."""
    words = [word for passage in passages for word in passage.words if word.kind >= Kind.VERB]
    numbers = [n for word in words if (n := vocabulary.lexicon.number(word.reading)) != UNKNOWN]
    halves = (
        shipped_sense().meaning("".join(passage.text for passage in passages)),
        vocabulary.vectors[numbers].sum(axis=0),
    )
    whole = np.concatenate([half / (np.linalg.norm(half) + 1e-9) for half in halves]) / np.sqrt(2)
    return np.asarray(np.rint(127 * whole), np.int8)
