"""Writing an int8 ONNX graph from a safetensors file, one weight at a time."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, helper, numpy_helper
from scipy.linalg import hadamard

Floats = NDArray[np.float32]

_RUNTIME = "com.microsoft"
# Larger weights overflow in x86's quickest product, and the runtime then takes a slower one.
_LARGEST_WEIGHT = 64
_MIXED_TOGETHER = 64


class Graph:
    """Each method adds nodes and returns the name of their result."""

    def __init__(self, weight: Callable[[str], Floats]) -> None:
        self.weight = weight
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME, 1)]
        self._model = helper.make_model(helper.make_graph([], "encoder", [], []), opset_imports=opsets)
        self._model.ir_version = 10
        self._graph = self._model.graph

    def input(self, name: str, shape: Sequence[int | str]) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, TensorProto.INT64, shape))
        return name

    def finish(self, result: str) -> ModelProto:
        self._graph.output.append(helper.make_tensor_value_info(result, TensorProto.FLOAT, None))
        return self._model

    def constant(self, value: Any) -> str:
        name = f"c{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """An input that is not a name becomes a constant."""
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        result = f"n{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(kind, names, [result], **attributes))
        return result

    def fused(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """One of ONNX Runtime's own operators."""
        return self.op(kind, *inputs, domain=_RUNTIME, **attributes)

    def look_up(self, table: str, ids: str) -> str:
        rows, scales = _quantize(self.weight(f"{table}.weight"), 127)
        found = self.op("Cast", self.op("Gather", rows, ids), to=TensorProto.FLOAT)
        return self.op("Mul", found, self.op("Gather", scales, ids))

    def dense(self, x: str, layer: str, *, has_spikes: bool = False) -> str:
        weights = self.weight(f"{layer}.weight")
        if has_spikes:
            x, weights = self._rotate(x, weights)
        # The runtime gives all tokens one scale, which the outliers in [SEP] would set. Scaling each
        # token first costs a twentieth more time and leaves a tenth of the error.
        size = self.op("ReduceMax", self.op("Abs", x), [-1])
        rows, scales = _quantize(weights, _LARGEST_WEIGHT)
        product = self.fused("DynamicQuantizeMatMul", self.op("Div", x, size), rows.T, scales.ravel())
        return self.op("Add", self.op("Mul", product, size), self.weight(f"{layer}.bias"))

    def _rotate(self, x: str, weights: Floats) -> tuple[str, Floats]:
        """The same product with each spike spread over its neighbours, which rounding then harms less."""
        width = weights.shape[1]
        block = math.gcd(width, _MIXED_TOGETHER)
        rotation = (hadamard(block) / math.sqrt(block)).astype(np.float32)
        mixed = self.op("MatMul", self.op("Reshape", x, [-1, block]), rotation)
        return self.op("Reshape", mixed, [1, -1, width]), (weights.reshape(-1, block) @ rotation).reshape(
            -1, width
        )

    def exact_dense(self, x: str, layer: str) -> str:
        product = self.op("MatMul", x, self.weight(f"{layer}.weight").T)
        return self.op("Add", product, self.weight(f"{layer}.bias"))

    def add_and_normalize(self, x: str, skip: str, layer: str, epsilon: float) -> str:
        # The runtime's SkipLayerNormalization takes several times as long as these two.
        return self.normalize(self.op("Add", x, skip), layer, epsilon)

    def normalize(self, x: str, layer: str, epsilon: float) -> str:
        scale, shift = self.weight(f"{layer}.weight"), self.weight(f"{layer}.bias")
        return self.op("LayerNormalization", x, scale, shift, epsilon=epsilon)


def _quantize(values: Floats, limit: int) -> tuple[NDArray[np.int8], Floats]:
    """Bytes, and a scale for each row. Overwrites `values`."""
    largest = np.maximum(values.max(axis=-1, keepdims=True), -values.min(axis=-1, keepdims=True))
    scales = (np.maximum(largest, 1e-12) / limit).astype(np.float32)
    values /= scales
    return np.rint(values, out=values).astype(np.int8), scales
