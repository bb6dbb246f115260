"""SNR of the fixed-point STFT against float64, in dB: the lowest over peak levels from 0 to -60 dBFS."""

import numpy as np
from tabulate import tabulate

from pyhearing.constants import PH_WINDOW_HANN
from pyhearing.reference import stft as reference
from pyhearing.samples import from_core, to_core
from pyhearing.scenes.voices import synthetic_speech
from pyhearing.stft import Stft

SIZES = (128, 256, 512, 1024, 2048)
LEVELS_DB = range(0, -61, -10)


def snr_db(wave: np.ndarray, size: int, level_db: int) -> float:
    x = from_core(to_core(wave[:, None] / np.abs(wave).max() * 10 ** (level_db / 20)), float)
    expected = reference.analyse(x, size, size // 2, PH_WINDOW_HANN)
    return float(20 * np.log10(np.linalg.norm(expected) / np.linalg.norm(Stft(size).process(x) - expected)))


def main() -> None:
    speech = synthetic_speech()
    n = np.arange(len(speech))
    waves = {
        "speech": speech,
        "white noise": np.random.default_rng(0).normal(size=len(n)),
        "tone": np.sin(0.3 * n),
        "lone clicks": 1.0 * (n % 5000 == 777),
    }
    lines = [
        [name, *(min(snr_db(wave, size, level) for level in LEVELS_DB) for size in SIZES)]
        for name, wave in waves.items()
    ]
    print(tabulate(lines, ["Size", *map(str, SIZES)], "github", floatfmt=".0f"))


if __name__ == "__main__":
    main()
