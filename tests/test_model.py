"""The model file and the C table."""

import ctypes
import dataclasses
import shutil
import subprocess

import numpy as np
import pytest
import safetensors.numpy

from pyhearing.constants import CORE_DIR
from pyhearing.errors import InputError
from pyhearing.model import Layer, Model, load_model, model_bytes, pack, read_tensors, save_model
from pyhearing.tables import table_source

AWKWARD_TEXT = "*/ int x; /* ??/\n#error \\\n\u00e9 \\"


@pytest.fixture
def model():
    rng = np.random.default_rng(0)
    weights = rng.integers(-127, 128, (7, 21)).astype(np.int8)
    scales = (rng.integers(*span, 7).astype(np.int32) for span in [(1, 99), (-9999, 9999), (6, 12)])
    layers = (Layer("first", weights, *scales, relu=True),)
    return Model("toy", layers, np.array([5, -(2**31)], np.int32), {AWKWARD_TEXT: AWKWARD_TEXT})


@pytest.fixture
def path(model, tmp_path):
    save_model(model, tmp_path / "model.safetensors")
    return tmp_path / "model.safetensors"


def test_a_saved_model_comes_back(model, path):
    loaded = load_model(path, "toy")
    assert (loaded.notes, loaded.constants.tolist()) == (model.notes, model.constants.tolist())
    np.testing.assert_equal(dataclasses.asdict(loaded.layers[0]), dataclasses.asdict(model.layers[0]))
    assert model_bytes(loaded) == path.read_bytes()


def test_damage_to_any_byte_is_noticed(path):
    whole = path.read_bytes()
    for index in range(len(whole)):
        for damaged in (whole[:index], whole[:index] + bytes([whole[index] ^ 1]) + whole[index + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(InputError, match=r"^cannot use the model [^\n]*$"):
                load_model(path)


@pytest.mark.parametrize(
    ("name", "array", "cause"),
    [
        ("first.multipliers", np.full(7, 2**20, np.int32), "layer first: the accumulator .* can overflow"),
        ("first.biases", np.full(7, -(2**31), np.int32), "layer first: the accumulator .* can overflow"),
        ("first.multipliers", np.zeros(7, np.int32), "layer first: a multiplier or shift"),
        ("first.shifts", np.full(7, 32, np.int32), "layer first: a multiplier or shift"),
        ("first.shifts", np.ones(6, np.int32), "layer first: its shifts"),
        ("first.weights", np.full((7, 21), -128, np.int8), "layer first: a weight is below"),
        ("first.weights", np.zeros((7, 5000), np.int8), "layer first: it has 5000 inputs"),
        ("first.weights", np.zeros((7, 21), np.int16), "layer first: its weights"),
        ("first.weights", np.full((7, 21), np.nan), "first.weights' holds NaN"),
        ("first.weights", np.zeros((7, 21)), "float weights"),
        ("first.weights", None, "lacks 'first.weights'"),
        ("constants", np.zeros(2), "float weights"),
    ],
)
def test_a_sound_file_with_a_bad_layer_is_refused(path, name, array, cause):
    header, tensors = read_tensors(path)
    changed = {key: value for key, value in {**tensors, name: array}.items() if value is not None}
    path.write_bytes(pack(header, changed))
    with pytest.raises(InputError, match=cause):
        load_model(path)


@pytest.mark.parametrize("change", [{"kind": 'a"b'}, {"layers": 3}, {"layers": []}, {"notes": {"a": 1}}])
def test_a_bad_header_is_refused(path, change):
    header, tensors = read_tensors(path)
    path.write_bytes(pack({**header, **change}, tensors))
    with pytest.raises(InputError):
        load_model(path)


@pytest.mark.parametrize(
    ("setting", "value", "cause"),
    [("FORMAT_VERSION", 2, "its format is 1"), ("MAX_FILE_BYTES", 99, "larger")],
)
def test_version_and_size_limits(path, monkeypatch, setting, value, cause):
    monkeypatch.setattr(f"pyhearing.model.{setting}", value)
    with pytest.raises(InputError, match=cause):
        load_model(path)


def test_the_wrong_file_is_named_as_such(path):
    with pytest.raises(InputError, match="it is a toy model, and this method needs a guided model"):
        load_model(path, "guided")
    with pytest.raises(InputError, match="No such file"):
        load_model(path.with_name("missing"))
    with pytest.raises(InputError, match="directory"):
        load_model(path.parent)
    safetensors.numpy.save_file({"x": np.zeros(3, np.int8)}, path)
    with pytest.raises(InputError, match="not a pyhearing model"):
        load_model(path)


def test_a_model_of_other_sizes_is_refused(model):
    model.require([(21, None)], constants=2)
    for shapes, constants, cause in [
        ([(21, 8)], None, "layer first has 7 outputs, not 8"),
        ([(21, 7), (7, 2)], None, "1 layers, not 2"),
        ([(21, 7)], 3, "2 constants, not 3"),
    ]:
        with pytest.raises(InputError, match=cause):
            model.require(shapes, constants)


@pytest.mark.skipif(not shutil.which("cc"), reason="no C compiler")
def test_the_table_compiles_to_the_same_model_whatever_its_notes(native, model, tmp_path):
    (tmp_path / "toy.c").write_text(table_source(model, "toy"), "ascii")
    flags = ["-std=c99", "-Wall", "-Wpedantic", "-Werror", "-shared", "-fPIC", f"-I{CORE_DIR}/include"]
    subprocess.run(["cc", *flags, "toy.c", "-o", "toy.so"], cwd=tmp_path, check=True)
    symbol = ctypes.c_char.in_dll(ctypes.CDLL(str(tmp_path / "toy.so")), "ph_model_toy")
    table = native.ffi.cast("ph_model *", ctypes.addressof(symbol))
    assert native.lib.ph_model_is(table, b"toy", 1, 2)
    assert list(table.constants[0:2]) == model.constants.tolist()

    layer, x, y = model.layers[0], np.arange(-16, 16, dtype=np.int8), np.zeros(7, np.int16)
    native.lib.ph_dense16(0, table.layers, native.pointer(x), 32, 1, native.pointer(y), 7)
    scaled = (layer.weights.astype(int) @ x[:21] * layer.multipliers + layer.biases) >> layer.shifts
    np.testing.assert_array_equal(y, scaled.clip(0))


def test_a_table_needs_a_c_name(model):
    with pytest.raises(InputError, match="cannot name a C table"):
        table_source(model, "my model")
