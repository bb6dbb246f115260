"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

from bench.targets import call
from pyhearing.cli import main

ROOT = Path(__file__).parents[1]
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md")])
# These need a sound device or a training run, or are tested by themselves.
NOT_HERE = re.compile(r"pyhearing (live|demo)|--model|--sweep")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture
def users_folder(tmp_path, monkeypatch, still_scene):
    monkeypatch.chdir(tmp_path)
    Path("demo").mkdir()
    pair = still_scene.mixture[:48000]
    for name in ("in.wav", "talk.wav", "phone.wav", "aid.wav", "demo/before.wav"):
        soundfile.write(name, pair, 16000)
    soundfile.write("meeting.wav", still_scene.talker[:48000, :1] * np.array([1, 0.6, 0, 0.8]), 16000)
    Path("ears.csv").write_text(blocks(ROOT / "docs" / "fitting.md", "csv")[0])


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[pytest.mark.lc3] * ("le-audio" in page.read_text()))
        for page in PAGES
    ],
)
def test_commands_and_python_examples_run(page, users_folder):
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        if line.startswith("pyhearing ") and not NOT_HERE.search(line):
            assert main(shlex.split(line, comments=True)[1:]) == 0, line
    names = {}
    for example in blocks(page, "python"):
        exec(example, names)


@pytest.mark.skipif(not shutil.which("cc"), reason="needs: apt-get install gcc")
def test_the_porting_example_compiles(tmp_path):
    (tmp_path / "example.c").write_text(blocks(ROOT / "docs" / "porting.md", "c")[0])
    call(["cc", "-std=c99", "-Wall", "-Werror", f"-I{ROOT}/core_c/include", "-c", "example.c"], tmp_path)
    assert "ph_enhancer_init" in call(["nm", "-u", "example.o"], tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", text.lower().replace(" ", "-")) for text in headings], (
                anchor
            )
