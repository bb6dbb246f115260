import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from bench.targets import call
from pyhearing import Fitting
from pyhearing.cli import main
from pyhearing.export import MANIFEST, export
from pyhearing.model import Layer, Model, save_model

PROGRAM = """
#include <stdio.h>
#include "layers.h"
extern const ph_model ph_model_custom_my_net;
int main(void)
{
    const int8_t input[16] = {1, 2, 3};
    int8_t output[2];
    ph_dense8(ph_isa_detect(), ph_model_custom_my_net.layers, input, 16, 1, output, 2);
    printf("%d %d", output[0], output[1]);
}
"""


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def model_file(tmp_path):
    ones = np.ones(2, np.int32)
    layer = Layer("only", np.array([[1, 1, 1], [10, 0, -20]], np.int8), ones, 0 * ones, 0 * ones)
    save_model(Model("test", (layer,)), tmp_path / "my net.safetensors")
    return tmp_path / "my net.safetensors"


@pytest.mark.skipif(not shutil.which("cc"), reason="needs: apt-get install gcc")
def test_is_a_whole_build_that_carries_a_model(tmp_path, model_file, capsys):
    folder = tmp_path / "vendor" / "héaring core"
    assert main(["export", str(folder), "--model", str(model_file)]) == 0
    assert "ph_model_custom_my_net" in capsys.readouterr().out
    assert [path.name for path in (folder / "include").iterdir()] == ["pyhearing.h"]
    call(["cc", "-std=c99", "-I", folder / "include", "-c", *folder.glob("src/**/*.c")], tmp_path)
    (tmp_path / "main.c").write_text(PROGRAM)
    call(["cc", "-I", folder / "include", "-I", folder / "src", "main.c", *tmp_path.glob("*.o")], tmp_path)
    assert call([tmp_path / "a.out"]) == "6 -50"
    assert len(list(tmp_path.glob("*.o"))) == len(list(folder.glob("src/**/*.c")))


@pytest.mark.skipif(not shutil.which("cc"), reason="needs: apt-get install gcc")
def test_carries_a_fitting(tmp_path, capsys):
    (tmp_path / "ears.csv").write_text(
        "frequency,left,right\n500,30,30\n1000,40,40\n2000,50,50\n4000,60,60\n"
    )
    assert main(["export", str(tmp_path), "--audiogram", str(tmp_path / "ears.csv"), "--rule", "nal-r"]) == 0
    assert "extern const ph_fitting ph_fitting_user;" in capsys.readouterr().out
    program = (
        "#include <stdio.h>\nint main(void) { fwrite(&ph_fitting_user, sizeof ph_fitting_user, 1, stdout); }"
    )
    (tmp_path / "main.c").write_text(f'#include "src/custom/fitting.c"\n{program}')
    call(["cc", "-std=c99", "-Wall", "-Werror", "-Iinclude", "main.c"], tmp_path)
    expected = Fitting.from_file(tmp_path / "ears.csv", rule="nal-r").table
    assert subprocess.check_output(tmp_path / "a.out") == expected.tobytes()


def test_a_second_export_keeps_the_users_files_and_models(tmp_path, model_file):
    export(tmp_path, [model_file])
    (tmp_path / "src" / "mine.c").write_text("mine")
    before = snapshot(tmp_path)
    export(tmp_path)
    assert snapshot(tmp_path) == before


def test_an_older_export_is_brought_up_to_date(tmp_path):
    export(tmp_path)
    fresh = snapshot(tmp_path)
    empty_sha256 = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
    names = ["src/fft.c", "src/retired.c"]
    for name in names:
        (tmp_path / name).write_text("")
    (tmp_path / MANIFEST).write_text(json.dumps(dict.fromkeys(names, empty_sha256)))
    export(tmp_path)
    assert snapshot(tmp_path) == fresh


@pytest.mark.parametrize("exported_before", [False, True])
def test_an_edited_file_stops_the_export(tmp_path, capsys, exported_before):
    (tmp_path / "src").mkdir()
    if exported_before:
        export(tmp_path)
    (tmp_path / "src" / "stft.c").write_text("mine")
    before = snapshot(tmp_path)
    assert main(["export", str(tmp_path)]) == 2
    assert "stft.c is yours" in capsys.readouterr().err
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["file"], "it is a file"), (["file/below"], "cannot write"), (["new", "--model", "file"], "file")],
)
def test_bad_input_leaves_nothing_behind(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    Path("file").write_text("not a model")
    assert main(["export", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_a_full_disk_leaves_nothing_behind(tmp_path, monkeypatch):
    def write_bytes(path, content, write=Path.write_bytes):
        if b"ph_stft_analyse" in content:
            raise OSError(28, "No space left on device")
        write(path, content)

    monkeypatch.setattr(Path, "write_bytes", write_bytes)
    with pytest.raises(ValueError, match="No space"):
        export(tmp_path / "new")
    assert not any(tmp_path.iterdir())
