"""The paper's 484-512-512-512 network over 3 s of time-frequency points, beside ONNX Runtime's int8."""

import itertools
from typing import Any

import numpy as np
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper

from pyhearing.backends.native import BEST_ISA, lib, pointer
from pyhearing.backends.native_layers import NativeModel
from pyhearing.model import Layer, Model

WIDTHS = (484, 512, 512, 512)
ROWS = 24_000
BLOCK_ROWS = 128
SHIFT = 10
PATHS = ("plain", "avx2", "avx-vnni", "avx512-vnni")

pytestmark = pytest.mark.benchmark(group="484-512-512-512, 24,000 rows")

rng = np.random.default_rng(0)
WEIGHTS = [rng.integers(-127, 128, shape[::-1], np.int8) for shape in itertools.pairwise(WIDTHS)]
FEATURES = rng.integers(0, 128, (ROWS, WIDTHS[0]), np.int8)


@pytest.mark.parametrize("isa", range(1, BEST_ISA + 1), ids=PATHS.__getitem__)
def test_pyhearing(benchmark: Any, isa: int) -> None:
    width = WIDTHS[-1]
    ones = np.ones(width, np.int32)
    scales = ones, ones << (SHIFT - 1), ones * SHIFT
    layers = (Layer(str(index), weights, *scales, relu=True) for index, weights in enumerate(WEIGHTS))
    model = NativeModel(Model("speed", tuple(layers)))
    features, result = np.pad(FEATURES, [(0, 0), (0, width - WIDTHS[0])]), np.zeros((ROWS, width), np.int8)
    between = [pointer(block) for block in np.zeros((2, BLOCK_ROWS * width), np.int8)]

    def run() -> Any:
        for first in range(0, ROWS, BLOCK_ROWS):
            rows, buffers = (
                min(BLOCK_ROWS, ROWS - first),
                [pointer(features[first:]), *between, pointer(result[first:])],
            )
            for index, (x, y) in enumerate(itertools.pairwise(buffers)):
                lib.ph_dense8(isa, model.pointer.layers + index, x, width, rows, y, width)

    benchmark(run)
    x = FEATURES[-5:].astype(np.int64)
    for weights in WEIGHTS:
        x = ((x @ weights.T + (1 << (SHIFT - 1))) >> SHIFT).clip(0, 127)
    np.testing.assert_array_equal(result[-5:], x)


def test_onnx_runtime(benchmark: Any) -> None:
    """QLinearMatMul on uint8 activations, its fastest form. Saturation at zero is the ReLU."""
    constants: dict[str, Any] = {"one": np.float32(1), "step": np.float32(2.0**-SHIFT)}
    constants |= {"u0": np.uint8(0), "i0": np.int8(0)}
    constants |= {f"w{index}": weights.T for index, weights in enumerate(WEIGHTS)}
    nodes = [
        helper.make_node(
            "QLinearMatMul", [f"x{n}", "one", "u0", f"w{n}", "step", "i0", "one", "u0"], [f"x{n + 1}"]
        )
        for n in range(len(WEIGHTS))
    ]
    inputs, outputs = (
        [helper.make_tensor_value_info(f"x{n}", TensorProto.UINT8, [ROWS, WIDTHS[n]])]
        for n in (0, len(WEIGHTS))
    )
    tensors = [numpy_helper.from_array(np.array(value), name) for name, value in constants.items()]
    graph = helper.make_graph(nodes, "network", inputs, outputs, tensors)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    (result,) = benchmark(session.run, None, {"x0": FEATURES.view(np.uint8)})
    assert result.any()
