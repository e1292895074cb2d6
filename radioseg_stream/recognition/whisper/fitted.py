"""Whisper on a CPU, at the cost of the speech alone.

Whisper learnt on windows of 30 s, and leans on the silence that fills them: up to half of its
attention rests there. Cut that off, and it drops and repeats sentences. But the silence is much the
same behind any clip. So a sample of its keys and values, the *rest*, is made once (see `prepare`)
and shown to every attention layer, and only the speech is computed.

The speech is also squeezed in time, since large models follow far faster talk than anyone's.
"""

import json
import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime

from radioseg_stream.recognition.whisper.runner import (
    FRAMES_PER_SECOND,
    FULL_WINDOW,
    HEAD,
    Draft,
    Table,
    features_of,
    most_tokens,
)
from radioseg_stream.recognition.whisper.tokens import END, START, bytes_of
from radioseg_stream.units import FAINTEST_DOUBT, Doubt, Samples

FACTS_FILE, REST_FILE = "whisper.json", "rest.npz"

_SQUEEZE = {1280: 1.6, 1024: 1.4, 768: 1.15}  # by the model's width; smaller ones bear none
_LEAD, _TAIL = 4, 12  # frames of silence that are computed before and after the speech
_MASKED = -1e4
_REFILL = 0.6  # when no more than this share of a batch is unfinished, the rest are taken out
_NEAR_END, _NEAR_START = 50, 20  # frames
_CHOICES = 20  # second choices for one token
_BEFORE = 6  # bytes that tell where it belongs
_MARK = re.compile("、|。|[ !?]".encode())
_GRAMMAR = re.compile(rb"(?:\xe3[\x80\x81].|\xe3\x82[\x80-\x9f]|[ -~])*")  # marks and hiragana


class Memory(NamedTuple):
    """The rest, for one layer of the decoder. Each is 1 × heads × …"""

    keys: Table  # … HEAD × frames
    values: Table  # … frames × HEAD
    bias: Table  # … 1 × frames: the logarithm of how many frames each stands for


def _session(path: Path) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # each would keep its own
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])


class FittedRunner:
    """One copy of the weights, which any number of threads may use at once."""

    tells_times = True

    def __init__(self, folder: Path) -> None:
        facts = json.loads((folder / FACTS_FILE).read_bytes())
        self.bands, self._heads, self._tokens = facts["bands"], facts["heads"], facts["tokens"]
        self._suppressed, self._aligning = np.array(facts["suppressed"]), facts["aligning"]
        self._start = [self._tokens.index(token) for token in START]
        self._bytes = list(map(bytes_of, self._tokens))
        self._end = self._tokens.index(END)
        self.squeeze = _SQUEEZE.get(self._heads * HEAD, 1.0)
        self.stem, self.bridge, self._decoder = (
            _session(folder / f"{name}.onnx") for name in ("stem", "bridge", "decoder")
        )
        self.layers = [
            _session(folder / f"encoder-{n}.onnx") for n in range(facts["encoder_layers"])
        ]
        self._outputs = [output.name for output in self._decoder.get_outputs()]
        self._depth = facts["decoder_layers"]
        with np.load(folder / REST_FILE) as rest:
            self.encoder_rest = [  # keys and values, each 1 × frames × width
                [rest[f"keys{n}"], rest[f"values{n}"]] for n in range(len(self.layers))
            ]
            self._rest = [
                Memory(*each) for each in zip(*(rest[part] for part in Memory._fields), strict=True)
            ]

    def hear(self, clips: Sequence[Samples], closely: bool) -> list[Draft]:
        squeeze = 1.0 if closely else self.squeeze
        encoded = [self._encode(clip, squeeze) for clip in clips]
        return self.decode(encoded, [most_tokens(clip) for clip in clips], squeeze)

    def embed(self, clip: Samples, squeeze: float) -> Table:
        features = _squeezed(features_of(clip, self.bands), squeeze)
        frames = min(FULL_WINDOW, _LEAD + features.shape[1] // 2 + _TAIL)
        return np.asarray(self.stem.run(None, {"features": in_silence(features, frames, _LEAD)})[0])

    def through(self, layer: int, x: Table, *outputs: str) -> list[Table]:
        keys, values = self.encoder_rest[layer]
        return list(self.layers[layer].run(outputs, {"x": x, "keys": keys, "values": values}))

    def _encode(self, clip: Samples, squeeze: float) -> list[Table]:
        x = self.embed(clip, squeeze)
        for layer in range(len(self.layers)):
            (x,) = self.through(layer, x, "y")
        return list(self.bridge.run(None, {"x": x}))

    def decode(
        self,
        encoded: list[list[Table]],
        limits: list[int],
        squeeze: float,
        watch: Callable[[dict[str, Table]], None] = lambda outputs: None,
    ) -> list[Draft]:
        """Greedily. It empties `encoded`, which is large."""
        lengths = [each[0].shape[3] for each in encoded]
        state, said = self._stacked(encoded, max(lengths)), 0

        def step(tokens: Any) -> tuple[Table, Any]:
            """The chances of the next token, and the frame at which it is heard."""
            nonlocal said
            count = tokens.shape[1]
            mask = np.triu(np.full((count, said + count), _MASKED, np.float32), said + 1)
            given = {"tokens": tokens, "places": np.arange(said, said + count), "mask": mask}
            outputs = dict(zip(self._outputs, self._decoder.run(None, state | given), strict=True))
            said += count
            watch(outputs)
            for name in (f"{part}{layer}" for part in "kv" for layer in range(self._depth)):
                state[f"said_{name}"] = outputs[f"next_{name}"]
            looks = [
                outputs[f"a{layer}"][:, head, -1, : max(lengths)] for layer, head in self._aligning
            ]
            return outputs["log_chances"], np.add.reduce(looks).argmax(axis=1)

        chances, frames = step(np.tile(self._start, (len(lengths), 1)))
        chances[:, self._end] = _MASKED
        paths = [_Path(length, limit) for length, limit in zip(lengths, limits, strict=True)]
        rows = paths
        while True:
            chances[:, self._suppressed] = _MASKED
            best = chances.argmax(axis=1)
            for path, row, frame in zip(rows, chances, frames.tolist(), strict=True):
                path.add(row, frame, self._end)
            going = np.array([not path.done for path in rows])
            if not going.any():
                break
            if going.mean() <= _REFILL:
                state.update({name: table[going] for name, table in state.items()})
                rows, best = [path for path in rows if not path.done], best[going]
            chances, frames = step(best[:, None])
        return [
            Draft(
                [self._tokens[token] for token in path.tokens],
                [max(0, frame - _LEAD) * squeeze / FRAMES_PER_SECOND for frame in path.frames],
                path.log_chances,
                list(self._doubts(path)),
            )
            for path in paths
        ]

    def _doubts(self, path: "_Path") -> Iterator[Doubt]:
        before = b""
        for token, (others, odds) in zip(path.tokens, path.others, strict=True):
            own = self._bytes[token]
            if others and not _GRAMMAR.fullmatch(own):
                yield Doubt(before, own, tuple(self._bytes[each] for each in others), odds)
            before = _MARK.split(before + own)[-1][-_BEFORE:]

    def _stacked(self, encoded: list[list[Table]], frames: int) -> dict[str, Table]:
        """The decoder's inputs. Each clip is padded to `frames`, and followed by the rest."""
        state, size = dict[str, Table](), (len(encoded), self._heads)
        for layer, rest in enumerate(self._rest):
            total = frames + rest.bias.shape[3]
            keys, values = (
                np.zeros((*size, HEAD, total), "f4"),
                np.zeros((*size, total, HEAD), "f4"),
            )
            bias = np.full((*size, 1, total), _MASKED, "f4")
            keys[..., frames:], values[:, :, frames:], bias[..., frames:] = rest
            for row, tables in enumerate(encoded):
                own_keys, own_values = tables.pop(0), tables.pop(0)
                length = own_keys.shape[3]
                keys[row, ..., :length], values[row, :, :length] = own_keys[0], own_values[0]
                bias[row, ..., :length] = 0
            state |= {f"k{layer}": keys, f"v{layer}": values, f"b{layer}": bias}
            state |= {
                f"said_k{layer}": keys[..., :0].copy(),
                f"said_v{layer}": values[:, :, :0].copy(),
            }
        return state


class _Path:
    """One clip's tokens so far."""

    def __init__(self, length: int, limit: int) -> None:
        self._length, self._limit = length, limit
        self.tokens: list[int] = []
        self.frames: list[int] = []
        self.log_chances: list[float] = []
        self.others: list[tuple[list[int], Sequence[float]]] = []  # second choices, and their odds
        self.done = False

    def add(self, log_chances: Table, frame: int, end: int) -> None:
        if self.done:
            return
        odds = log_chances - log_chances.max()
        near = np.flatnonzero(odds > FAINTEST_DOUBT)
        token, *others = near[np.argsort(-odds[near], kind="stable")[: 1 + _CHOICES]].tolist()
        # At the end of a short clip, Whisper is apt to go back and say it all again.
        furthest = max(self.frames, default=0)
        at_end = furthest > self._length - _NEAR_END
        again = self.tokens[:1] == [token] and at_end and frame < min(_NEAR_START, furthest / 2)
        self.done = token == end or again or len(self.tokens) >= self._limit
        if not self.done:
            self.tokens.append(token)
            self.frames.append(frame)
            self.log_chances.append(float(log_chances[token]))
            self.others.append((others, array("f", odds[others].tolist())))


def in_silence(features: Table, frames: int, lead: int = 0) -> Table:
    window = np.full((1, len(features), 2 * frames), features.min(), np.float32)
    kept = features[:, : 2 * (frames - lead)]
    window[0, :, 2 * lead : 2 * lead + kept.shape[1]] = kept
    return window


def _squeezed(features: Table, times: float) -> Table:
    last = features.shape[1] - 1
    places = np.linspace(0, last, max(1, int((last + 1) / times)))
    before, share = places.astype(int), (places % 1).astype(np.float32)
    return np.asarray(
        features[:, before] * (1 - share) + features[:, np.minimum(before + 1, last)] * share
    )
