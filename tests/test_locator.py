"""The default method's C processor."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings

from pyhearing import constants as c
from pyhearing import locate, samples, sphere
from pyhearing.backends import numba_locator
from pyhearing.model import shipped_model
from pyhearing.reference import intensity, locator, mixture, stft
from pyhearing.scenes.direction_scores import matched_errors
from quantize import weights
from quantize.recipes.locator.network import LocatorNetwork
from tests.sensor_signals import room_scene
from tests.signals import hard_audio


class Firmware:
    """Only the public header's calls."""

    def __init__(self, native):
        self.ffi, self.lib, self.pointer = native.ffi, native.lib, native.pointer
        self.memory = np.full(c.PH_LOCATOR_BYTES + 8, 0x55, np.uint8)
        self.layout = self.ffi.new("ph_layout *", self.lib.ph_layout_avs)
        self.models = {
            name: self.ffi.new("ph_model *", getattr(self.lib, f"ph_model_{name}"))
            for name in ("locator", "tlsb")
        }
        self.handle = self.ffi.new("ph_locator **")

    def init(self, offset=0, short=0, model="locator"):
        config = self.ffi.new("ph_locator_config *", (self.layout, self.models.get(model, self.ffi.NULL)))
        size = self.lib.ph_locator_size(config) - short
        return self.lib.ph_locator_init(self.pointer(self.memory[offset:]), size, config, self.handle)

    def talkers(self, wanted):
        talkers = self.ffi.new("ph_talker[]", c.PH_LOCATOR_MAX_TALKERS)
        found = self.lib.ph_locator_talkers(self.handle[0], wanted, talkers)
        rows = [(one.azimuth_cdeg / 100, one.elevation_cdeg / 100, one.weight_q15 / 2**15) for one in talkers]
        return rows[:found] if found >= 0 else found


@settings(max_examples=20)
@given(audio=hard_audio(4, 6000, most_bits=31))
def test_c_and_numba_agree(native, audio):
    from pyhearing.backends.native_locator import LocatorCore

    cores = [kind("fuma", shipped_model("locator")) for kind in (LocatorCore, numba_locator.LocatorCore)]
    for core in cores:
        core.process(audio)
    np.testing.assert_array_equal(*(core.sums for core in cores))
    np.testing.assert_array_equal(*(core.fit(core.sums, 2) for core in cores))


def test_follows_the_float_reference():
    audio, network = room_scene().mixture, LocatorNetwork().eval().requires_grad_(False)
    weights.load_float(network, weights.CHECKOUT / weights.TRAINED_DIR / "locator.safetensors")
    cues = intensity.analyse(stft.analyse(audio, 256, 128, c.PH_WINDOW_HANN))
    votes = locator.vote(cues, network(torch.from_numpy(cues.features).float()).numpy())
    lobes = mixture.fit(votes.directions.reshape(-1, 3), votes.weights.ravel(), votes.evidence, None)
    talkers = locate(audio, 8000, "avs")
    assert len(talkers) == len(lobes.centres) == 2
    assert matched_errors(talkers, sphere.unit(lobes.centres * np.exp(-votes.log_gains)))[:, 0].max() < 0.7


def test_firmware_gets_what_python_does_in_any_blocks_and_can_forget(native):
    firmware, audio = Firmware(native), samples.from_core(samples.to_core(room_scene().mixture), np.int16)
    assert firmware.init() == native.lib.PH_OK
    handle = firmware.handle[0]
    for block in np.split(audio, [0, 1, 38, 166, 966]):
        native.lib.ph_locator_process_s16(handle, native.pointer(block), len(block))
        firmware.talkers(1)
    assert firmware.talkers(c.PH_LOCATOR_COUNT) == locate(audio, 8000, "avs") != []
    assert firmware.talkers(-1) == firmware.talkers(13) == native.lib.PH_ERROR_SETTING
    assert native.lib.ph_locator_delay(handle) == c.PH_LOCATOR_HOP - 1
    assert np.all(firmware.memory[c.PH_LOCATOR_BYTES :] == 0x55)
    native.lib.ph_locator_forget(handle, 1)
    assert len(firmware.talkers(c.PH_LOCATOR_COUNT)) == 2
    native.lib.ph_locator_forget(handle, c.PH_LOCATOR_FORGET_ALL)
    assert firmware.talkers(2) == []


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        ({"offset": 4}, "ALIGNMENT"),
        ({"short": 1}, "SIZE"),
        ({"model": "tlsb"}, "MODEL"),
        ({"model": None}, "NULL"),
    ],
)
def test_init_names_its_refusals(native, fault, status):
    assert Firmware(native).init(**fault) == getattr(native.lib, f"PH_ERROR_{status}")


@pytest.mark.parametrize(
    ("channels", "gain"), [([0, 0, 1, 2], 1), ([0, 1, 2, 40], 1), ([0, 1, 2, 3], 2**30 + 1)]
)
def test_init_refuses_an_impossible_layout(native, channels, gain):
    firmware = Firmware(native)
    firmware.layout[0] = channels, gain
    assert firmware.init() == native.lib.PH_ERROR_SETTING
