import numpy as np
import pytest
import torch

from pyhearing.constants import PH_COEFFICIENT_BITS, PH_GCC_POINTS
from pyhearing.fallback import layers, paper
from pyhearing.model import shipped_model
from pyhearing.reference import paper as reference
from quantize import weights
from quantize.layers import set_quantised
from quantize.recipes.tracking.paper import PaperNetwork

ONE = 1 << PH_COEFFICIENT_BITS
POINTS = np.concatenate(
    [
        np.random.default_rng(0).integers(-ONE, ONE, (300, PH_GCC_POINTS)),
        ONE * np.eye(PH_GCC_POINTS, dtype=int),
        np.full((3, PH_GCC_POINTS), [[0], [ONE], [-ONE]]),
    ]
)


@pytest.fixture(scope="module")
def estimates():
    """Numba's directions for POINTS: by the peak, and by the network."""
    state, net = paper.create(130000), layers.network(shipped_model("paper"))
    peaks, classes = np.zeros((2, len(POINTS), 3), np.int64)
    for points, peak, classed in zip(POINTS, peaks, classes, strict=True):
        state.gcc.points[:] = points
        paper.peak(state.gcc.points, peak)
        paper.classify(state, net, classed)
    return peaks, classes


def test_c_equals_numba(native, isa, estimates):
    lib, direction = native.lib, native.ffi.new("ph_direction *")
    model = native.ffi.new("ph_model *", lib.ph_model_paper)
    for points, peak, classed in zip(POINTS.astype(np.int32), *estimates, strict=True):
        lib.ph_paper_peak(native.pointer(points), direction)
        assert [direction.angle_cdeg, direction.confidence_q15] == peak[::2].tolist()
        lib.ph_paper_classify(isa, model, native.pointer(points), direction)
        assert [direction.angle_cdeg, direction.confidence_q15] == classed[::2].tolist()


def test_the_peak_is_the_references(estimates):
    assert np.abs(estimates[0][:, 0] / 100 - reference.peak_deg(POINTS)).max() <= 0.005


def test_the_network_is_the_quantised_torch_model(estimates):
    network = PaperNetwork()
    weights.load_float(network, weights.CHECKOUT / weights.TRAINED_DIR / "paper.safetensors")
    set_quantised(network, True)
    with torch.no_grad():
        scores = network(torch.tensor(reference.features(POINTS), dtype=torch.float32))
    assert (estimates[1][:, 0] == 3000 * scores.argmax(1).numpy()).all()
    assert np.abs(estimates[1][:, 2] / 2**15 - scores.softmax(1).amax(1).numpy()).max() < 2e-3
