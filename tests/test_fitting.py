import json

import numpy as np
import pytest

from pyhearing import Fitting, InputError
from pyhearing.cli import main
from pyhearing.fitting.audiogram import read_audiogram

CLEAN = "frequency,left,right\n250,20,-5\n1000,42.5,30\n4000,70,65\n"
THRESHOLDS = {"left": {250: 20, 1000: 42.5, 4000: 70}, "right": {250: -5, 1000: 30, 4000: 65}}


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "ears.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize(
    ("loss", "gains"),
    [(10, (0, 0, 0)), (40, (20, 12, 0)), (60, (40, 24, 6.63)), (80, (50, 41, 17.49)), (100, (60, 57, 30.86))],
)
def test_fig6_at_its_three_levels(loss, gains):
    fitting = Fitting({"left": {1000: loss}}, max_gain_db=80)
    assert [fitting.gain_db("left", 1000, level) for level in (40, 65, 95)] == pytest.approx(gains, abs=0.01)


@pytest.mark.parametrize(
    ("losses", "gains"),
    [
        ((45, 45, 35, 45, 60, 65), (3.2, 12.2, 18.1, 19.2, 22.85, 24.4)),
        ((70, 75, 80, 85, 90, 95), (20.66, 31.21, 41.76, 41.31, 41.86, 43.41)),
        ((10, 10, 15, 20, 40, 50), (0, 0, 7.9, 7.45, 12.65, 15.75)),
        ((0, 0, 0, 0, 0, 0), (0, 0, 0, 0, 0, 0)),
    ],
)
def test_nal_r_gives_the_values_of_pyclarity(losses, gains):
    frequencies = (250, 500, 1000, 2000, 4000, 6000)
    fitting = Fitting({"right": dict(zip(frequencies, losses, strict=True))}, "nal-r", max_gain_db=80)
    np.testing.assert_allclose(fitting.gain_db("right", frequencies), gains, atol=0.005)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        ("Pure tone frequency test, left ear worse\n" + CLEAN, "ascii"),
        (CLEAN.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        (CLEAN.replace("\n", "\r").upper(), "ascii"),
        ("sep=;\n" + CLEAN.replace(",", ";").replace(".", ","), "ascii"),
        (
            "Hörtest für Zoë, left and right ear,,\n,,\n\n" + CLEAN + ",,\n\nMean,44,30\nMeasured in May\n",
            "cp1252",
        ),
        ("Right (dB HL), Frequency (Hz), Left (dB HL)\n65, 4000, 70\n-5, 250, 20\n30, 1000, 42.5", "ascii"),
        (
            'frequency,left,right,note\n250 Hz,20 dB,\u22125,ok\n1k,"42,5",30,\n"4,000",70,65,"a, b"\n',
            "utf-8",
        ),
        ("freq_khz;L;R\n0,25;20;-5\n0,5;;n/a\n1;42,5;30\n4;70;65\n4;70;65\n", "ascii"),
        ("frequency  left  right\n250  20  -5\n1000  42.5  30\n4.000  70  65\n", "ascii"),
        (",frequency,left,right\n0,250.0,20.0,-5.0\n1,1000.0,42.5,30.0\n2,4000.0,70.0,65.0\n", "ascii"),
    ],
)
def test_an_audiogram_as_people_save_it_reads_as_the_clean_one(saved, text, encoding):
    assert read_audiogram(saved(text, encoding)) == THRESHOLDS


@pytest.mark.parametrize("text", ["frequency,right\n1000,50\n", "frequency,left,right\n1000,,50\n"])
def test_one_ear_only(saved, text):
    gains = Fitting.from_file(saved(text)).report()["gain_db"]
    assert (set(gains["left"].values()), set(gains["right"].values())) == ({0}, {18})


def test_a_missing_frequency_lies_between_its_neighbours():
    assert Fitting({"left": {500: 30, 2000: 50}}).gain_db("left", [250, 1000, 8000]) == pytest.approx(
        [6, 12, 18]
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "8000,125,20\n", "row 5, left: 125 is outside -10 to 120"),
        (CLEAN + "8000,20,-15\n", "row 5, right: -15 is outside"),
        (CLEAN + "8000,NR,20\n", "row 5, left: 'nr' is not a number"),
        (CLEAN + "8000,inf,20\n", "row 5, left"),
        (CLEAN + "8000,42,5,30\n", "row 5: more values than columns"),
        (CLEAN + "8000;40;30\n", "row 5: .* is not a frequency"),
        (CLEAN + "1000,45,30\n", "row 5: 1000 Hz is given twice"),
        (CLEAN + ",45,30\n", "row 5: '' is not a frequency"),
        ("frequency,left 2025,left 2026\n250,20,30\n", "row 1: two columns could be left"),
        ("frequency,left dB SPL\n250,20\n", "dB HL"),
        ("frequency,left UCL,right UCL\n1000,100,100\n", "no header"),
        ("frequency,left,right,notes\n1000,42,5,40\n", "row 2: more values"),
        ("frequency,left,right,\n1000,42,5,40\n", "row 2: more values"),
        ("frequency,left,rigth\n1000,42,40\n", "row 2: the column 'rigth'"),
        (CLEAN + "Bone conduction\n750,10,10\n", "row 5: only thresholds by air"),
        ("250,20,30\n", "no header"),
        ("", "no header"),
        ("frequency,left,right\n", "no thresholds"),
        pytest.param(CLEAN * 30000, "1 MB", id="huge"),
    ],
)
def test_what_is_ambiguous_or_dangerous_is_refused_by_row(saved, text, cause):
    with pytest.raises(InputError, match=cause):
        read_audiogram(saved(text))


@pytest.mark.parametrize(
    "settings", [{"rule": "dsl"}, {"max_gain_db": 81}, {"output_db_spl": 0}, {"attack_ms": float("nan")}]
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        Fitting(THRESHOLDS, **settings)


def test_fit_prints_and_plots_where_the_cap_bites(saved, tmp_path, capsys):
    path, plot = str(saved("frequency,left,right\n1000,40,40\n4000,100,40\n")), tmp_path / "gains.png"
    assert main(["fit", path, "--json", "--plot", str(plot)]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["rule"], report["gain_db"]["left"]["1000"], report["gain_db"]["left"]["4000"]) == (
        "fig6",
        12,
        40,
    )
    assert report["capped_hz"] == {"left": [3000, 4000, 6000, 8000], "right": []}
    assert plot.read_bytes().startswith(b"\x89PNG")
    assert main(["fit", path]) == 0
    assert "40.0*" in capsys.readouterr().out
