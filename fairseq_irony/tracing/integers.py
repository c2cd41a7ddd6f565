"""A graph's large products and tables in 8-bit integers, for ONNX Runtime.

Each row of an input has its own scale. ONNX Runtime's own dynamic quantisation takes one for the whole batch,
so that a line's result would depend on its neighbours.
"""

from itertools import count
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from fairseq_irony.checkpoints.int8 import quantised
from fairseq_irony.tokens.arrays import Array

_MICROSOFT = "com.microsoft"
_LEAST = 4096  # weights in a matrix that is worth it
# Without VNNI, x86 adds two products in 16 bits, which larger weights could overflow. So every CPU gets the same.
_LARGEST_WEIGHT = 64
_ZERO = np.uint8(128)


def in_eight_bits(model: onnx.ModelProto) -> bytes:
    graph = model.graph
    matrices = _matrices(graph)
    rewritten = _Nodes()
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in matrices:
            rewritten.product(node.input[0], numpy_helper.to_array(matrices[node.input[1]]), node.output[0])
        elif node.op_type == "Gather" and node.input[0] in matrices and not any(axis.i for axis in node.attribute):
            rewritten.lookup(matrices[node.input[0]], node.input[1], node.output[0])
        else:
            rewritten.nodes.append(node)

    used = {name for node in rewritten.nodes for name in node.input}
    nodes = [node for node in rewritten.nodes if node.output[0] in used or node.output[0] not in matrices]
    used = {name for node in nodes for name in node.input}
    constants = [tensor for tensor in graph.initializer if tensor.name in used] + rewritten.constants
    smaller = helper.make_graph(nodes, graph.name, graph.input, graph.output, constants)
    opsets = [*model.opset_import, helper.make_opsetid(_MICROSOFT, 1)]
    return bytes(helper.make_model(smaller, opset_imports=opsets, ir_version=model.ir_version).SerializeToString())


def _matrices(graph: onnx.GraphProto) -> dict[str, onnx.TensorProto]:
    """The large constant ones, by each of their names."""
    constants = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "Constant":
            constants[node.output[0]] = node.attribute[0].t
        elif node.op_type == "Identity" and node.input[0] in constants:
            constants[node.output[0]] = constants[node.input[0]]
    return {
        name: tensor
        for name, tensor in constants.items()
        if tensor.data_type == onnx.TensorProto.FLOAT and len(tensor.dims) == 2 and np.prod(tensor.dims) >= _LEAST
    }


class _Nodes:
    """A graph in the making. Its values go by their names."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self._names = (f"integers.{number}" for number in count())
        self._rounded: dict[str, tuple[str, str]] = {}  # attention's three products share their input
        self._tables: dict[bytes, list[str]] = {}  # a table that is read in several places is stored once

    def product(self, rows: str, weight: Array, output: str) -> None:
        """output = rows @ weight"""
        if rows not in self._rounded:
            self._rounded[rows] = self._round(rows)
        integers, row_scales = self._rounded[rows]
        columns, scales = quantised(torch.tensor(weight.T), _LARGEST_WEIGHT)
        factors = integers, columns.numpy().T, np.float32(1), scales.numpy()[:, 0], _ZERO
        self._add("Mul", self._add("MatMulIntegerToFloat", *factors, domain=_MICROSOFT), row_scales, output=output)

    def lookup(self, table: onnx.TensorProto, indices: str, output: str) -> None:
        """output = table[indices]"""
        rows = numpy_helper.to_array(table)
        if (key := rows.tobytes()) not in self._tables:
            self._tables[key] = [self._constant(part.numpy()) for part in quantised(torch.tensor(rows))]
        integers, scales = (self._add("Gather", part, indices) for part in self._tables[key])
        self._add("Mul", self._add("Cast", integers, to=onnx.TensorProto.FLOAT), scales, output=output)

    def _round(self, rows: str) -> tuple[str, str]:
        """The rows as integers around _ZERO, and their scales."""
        largest = self._add("ReduceMax", self._add("Abs", rows), np.array([-1], np.int64))
        scales = self._add("Mul", self._add("Max", largest, np.float32(1e-12)), np.float32(1 / 127))
        scaled = self._add("Mul", rows, self._add("Reciprocal", scales))
        return self._add("QuantizeLinear", scaled, np.float32(1), _ZERO), scales

    def _add(self, operation: str, *inputs: Any, output: str | None = None, **options: Any) -> str:
        """An input is a name or a constant."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = output or next(self._names)
        self.nodes.append(helper.make_node(operation, names, [output], **options))
        return output

    def _constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), next(self._names)))
        return str(self.constants[-1].name)
