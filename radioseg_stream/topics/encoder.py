"""A small Transformer that reads written news. `tools/training/train_encoder.py` makes it.

It comes with the package. Phonemes have no spelling for it to read, and make do with `sense`.
"""

import json
import math
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from radioseg_stream.plumbing.cpus import usable_cpus
from radioseg_stream.topics.sense import verdict

if TYPE_CHECKING:
    from tokenizers import Tokenizer

ENCODER_FILE = Path(__file__).parent.parent / "data" / "encoder.onnx"
WIDTH = 128  # of a gist's vector
START, PADDING, UNKNOWN = 0, 1, 3  # tokens
MOST_EARLIER, MOST_OWN = 40, 64  # tokens; they bound what a unit costs

_READERS = 2  # threads, which keep up with all the rest of the work
_LONGEST = 400  # characters, which are always more than that many tokens


class Gist(NamedTuple):
    vector: NDArray[np.float32]  # those of one story point the same way, and add up
    roles: NDArray[
        np.float32
    ]  # the chance of each Role, for the sentence as far as it has been said
    closes: float  # log odds that the sentence is its story's last


class Encoder:
    def __init__(self, path: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        facts = self._session.get_modelmeta().custom_metadata_map
        self._tokenizer = Tokenizer.from_str(facts["tokenizer"])
        # The direction of each built-in topic. It knows where a thing happened, as words do not.
        self.topics: dict[str, list[float]] = json.loads(facts["topics"])
        self._ahead: dict[tuple[str, str], Future[Gist]] = {}

    def read(self, text: str, earlier: str = "") -> Gist:
        """`earlier` is what came before the text in its sentence."""
        ahead = self._ahead.pop((text, earlier), None)
        return ahead.result() if ahead and not ahead.cancel() else self._read(text, earlier)

    @contextmanager
    def reading_ahead(self, texts: Iterable[tuple[str, str]]) -> Iterator[None]:
        """On other cores, what `read` is likely to be given meanwhile."""
        with ThreadPoolExecutor(min(usable_cpus(), _READERS), "encoder") as thread:
            ahead = {each: thread.submit(self._read, *each) for each in dict.fromkeys(texts)}
            self._ahead.update(ahead)
            try:
                yield
            finally:
                for key, future in ahead.items():
                    future.cancel()
                    self._ahead.pop(key, None)

    def _read(self, text: str, earlier: str) -> Gist:
        before, own = tokens_of(self._tokenizer, text, earlier)
        rows = self._session.run(None, {"tokens": np.array([before + own])})[0][0]
        return Gist(rows[len(before) :, :WIDTH].sum(axis=0), *verdict(rows[:, WIDTH:].mean(axis=0)))


def tokens_of(tokenizer: "Tokenizer", text: str, earlier: str) -> tuple[list[int], list[int]]:
    before = [START, *tokenizer.encode(earlier[-_LONGEST:]).ids[-MOST_EARLIER:]]
    return before, tokenizer.encode(text[:_LONGEST]).ids[:MOST_OWN] or [UNKNOWN]


def direction(vector: NDArray[np.float32]) -> NDArray[np.float32]:
    return vector / (math.sqrt(vector.dot(vector)) + 1e-9)


@cache
def shipped_encoder() -> Encoder:
    return Encoder(ENCODER_FILE)
