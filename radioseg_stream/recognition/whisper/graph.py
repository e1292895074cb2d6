"""Builds ONNX graphs out of the few operations that Whisper needs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from radioseg_stream.recognition.whisper.checkpoint import Weight
from radioseg_stream.recognition.whisper.runner import HEAD

_OPSETS = {"": 20, "com.microsoft": 1}
_IR_VERSION = 9
_LARGEST_WEIGHT = 63  # of seven bits; with eight, sums overflow on processors without VNNI
_INLINE = 1024  # bytes; larger constants go straight to the file of weights
_ALIGNMENT = 1 << 16  # bytes, so that each can be mapped, and unmapped once it is repacked


class Graph:
    """Values are names. With `by_row`, each row of a linear layer's input is scaled by itself.

    That costs a little, and keeps one clip of a batch from coarsening the others.
    """

    def __init__(self, path: Path, *, by_row: bool) -> None:
        self._path, self._by_row = path, by_row
        self._weights = path.with_suffix(".weights")
        self._weights.write_bytes(b"")
        self._inputs: list[Any] = []
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def input(self, name: str, whole: bool = False) -> str:
        kind = TensorProto.INT64 if whole else TensorProto.FLOAT
        self._inputs.append(helper.make_tensor_value_info(name, kind, None))
        return name

    def op(self, kind: str, *arguments: Any, **attributes: Any) -> str:
        inputs = [each if isinstance(each, str) else self.constant(each) for each in arguments]
        name = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def constant(self, value: Any) -> str:
        array, name = np.asarray(value), f"constant{len(self._constants)}"
        if array.nbytes <= _INLINE:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        with self._weights.open("ab") as file:
            file.write(bytes(-file.tell() % _ALIGNMENT))
            place = {"location": self._weights.name, "offset": file.tell(), "length": array.nbytes}
            file.write(array.tobytes())
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(
            name=name, dims=array.shape, data_type=kind, data_location=TensorProto.EXTERNAL
        )
        for key, text in place.items():
            tensor.external_data.add(key=key, value=str(text))
        self._constants.append(tensor)
        return name

    def linear(self, x: str, weight: Weight, bias: Weight) -> str:
        """In 8-bit integers."""
        whole, scale = _quantised(weight)
        if not self._by_row:
            return self.op(
                "DynamicQuantizeMatMul", x, whole, scale, "", bias, domain="com.microsoft"
            )
        peak = self.op("Add", self.op("ReduceMax", self.op("Abs", x), [-1]), np.float32(1e-6))
        y = self.op(
            "DynamicQuantizeMatMul", self.op("Div", x, peak), whole, scale, domain="com.microsoft"
        )
        return self.op("Add", self.op("Mul", y, peak), bias)

    def heads(self, x: str, *, keys: bool = False) -> str:
        """From batch × time × width to batch × head × time × HEAD; for keys, time comes last."""
        split = self.op("Reshape", x, [0, 0, -1, HEAD])
        return self.op("Transpose", split, perm=[0, 2, 3, 1] if keys else [0, 2, 1, 3])

    def attend(self, queries: str, keys: str, values: str, bias: str) -> tuple[str, str]:
        """The result, and the attention that gave it."""
        attention = self.op("Softmax", self.op("Add", self.op("MatMul", queries, keys), bias))
        mixed = self.op("Transpose", self.op("MatMul", attention, values), perm=[0, 2, 1, 3])
        return self.op("Reshape", mixed, [0, 0, -1]), attention

    def save(self, outputs: Mapping[str, str]) -> Path:
        names = {value: name for name, value in outputs.items()}
        for node in self._nodes:
            for values in (node.input, node.output):
                values[:] = [names.get(value, value) for value in values]
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(
            self._nodes, self._path.stem, self._inputs, results, self._constants
        )
        opsets = [helper.make_opsetid(domain, version) for domain, version in _OPSETS.items()]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        self._path.write_bytes(model.SerializeToString())
        return self._path


def rounding_of(weight: Weight) -> Weight:
    """What it loses by being kept in integers."""
    whole, scale = _quantised(weight)
    return weight - (whole * scale).T


def _quantised(weight: Weight) -> tuple[NDArray[np.int8], Weight]:
    scale = np.maximum(np.abs(weight).max(axis=1), 1e-9) / np.float32(_LARGEST_WEIGHT)
    return np.rint(weight / scale[:, None]).astype(np.int8).T, scale
