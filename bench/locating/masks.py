"""The paper's Table 4 and Figure 5: how well the methods choose points."""

import dataclasses
import functools

import numpy as np
import torch
from sklearn.manifold import TSNE
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from bench.locating.trials import Setup
from bench.tables import show
from pyhearing import constants as c
from pyhearing import samples
from pyhearing.backends import choose_backend
from pyhearing.files.pictures import picture
from pyhearing.locating import DEFAULT_METHOD, locator_model
from pyhearing.locating.paper import PaperLocator
from pyhearing.reference import intensity, stft
from pyhearing.scenes.vector_sensor import SensorScene
from quantize import weights
from quantize.recipes.locator.network import LocatorNetwork
from quantize.recipes.tlsb import TlsbNetwork
from quantize.recipes.tlsb.samples import make_samples

T60S_S = (0.15, 0.25, 0.35, 0.45, 0.55)
PUBLISHED_F1 = {
    "isdr": (0.242, 0.082, 0.038, 0.024, 0.021),
    "lrss": (0.478, 0.108, 0.056, 0.054, 0.036),
    "dnn": (0.669, 0.357, 0.280, 0.230, 0.192),
    "dnn-svm": (0.701, 0.382, 0.313, 0.258, 0.225),
}
_PROJECTED = 1000


@functools.cache
def _trained(name: str) -> torch.nn.Module:
    network = {"locator": LocatorNetwork, "tlsb": TlsbNetwork}[name]().eval()
    weights.load_float(network, weights.CHECKOUT / weights.TRAINED_DIR / f"{name}.safetensors")
    return network.requires_grad_(False)


def _f1(chosen: np.ndarray, ideal: np.ndarray) -> float:
    """Equation 25."""
    return 2 * np.sum(chosen & ideal) / max(chosen.sum() + ideal.sum(), 1)


def _default_scores(scene: SensorScene) -> np.ndarray:
    """The default method has no mask. This is its float network's weight for a band, given to both bins."""
    spectra = stft.analyse(scene.mixture, c.PH_SENSOR_FFT_SIZE, c.PH_LOCATOR_HOP, c.PH_WINDOW_HANN)
    outputs = _trained("locator")(torch.from_numpy(intensity.analyse(spectra).features).float())
    scores = np.zeros((len(spectra), c.PH_SENSOR_BINS))
    scores[:, c.PH_INTENSITY_FIRST_BIN :][:, : 2 * c.PH_INTENSITY_BANDS] = (
        outputs[..., c.PH_LOCATOR_WEIGHT].sigmoid().numpy().repeat(2, 1)
    )
    return scores


def _default_threshold(setup: Setup) -> float:
    held_out, thresholds = dataclasses.replace(setup, corpus=setup.validation), np.arange(0.02, 0.6, 0.02)
    trials = [scene for t60_s in T60S_S for scene in held_out.simulated(1, t60_s, 5, 4)]
    pairs = [(_default_scores(scene), scene.spectra_and_mask()[1]) for scene in trials]
    return max(thresholds, key=lambda level: sum(_f1(scores > level, ideal) for scores, ideal in pairs))


def chosen_points(scene: SensorScene, method: str) -> np.ndarray:
    engine = PaperLocator(method, "avs", locator_model(method), choose_backend(None))
    audio = samples.to_core(np.pad(scene.mixture, [(0, engine.tail_frames), (0, 0)]))
    return engine.points(audio).weights[c.PH_TLSB_REACH :] > 0


def table_4(setup: Setup) -> None:
    threshold = _default_threshold(setup)

    def scores(scene: SensorScene) -> list[float]:
        ideal = scene.spectra_and_mask()[1]
        chosen = (
            _default_scores(scene) > threshold if method == DEFAULT_METHOD else chosen_points(scene, method)
            for method in setup.methods
        )
        return [_f1(one, ideal) for one in chosen]

    means = [np.mean([*map(scores, setup.simulated(1, t60_s, 5, setup.trials))], 0) for t60_s in T60S_S]
    rows = []
    for method, row in zip(setup.methods, np.transpose(means), strict=True):
        published = [f" ({value:.3f})" for value in PUBLISHED_F1.get(method, ())] or [""] * len(row)
        rows.append([method, *(f"{ours:.3f}{theirs}" for ours, theirs in zip(row, published, strict=True))])
    show("Table 4: F1 at 5 dB (published)", ["T60, s", *T60S_S], rows, 3)


def figure_5(setup: Setup) -> None:
    """As many talker-dominated samples as others, from Table 3's rooms."""
    pool, network = make_samples(setup.corpus, 200 * _PROJECTED, setup.seed), _trained("tlsb")
    chosen = np.concatenate(
        [np.flatnonzero(pool.labels == label)[: _PROJECTED // 2] for label in (False, True)]
    )
    blocks, labels, _ = pool.take(chosen)
    hidden, accuracies = torch.from_numpy(blocks) / 2**c.PH_TLSB_FEATURE_BITS, []
    with picture(setup.pictures / "locating-layers.png", size_inches=(9, 3.1)) as figure:
        for depth, layer in enumerate(list(network.children())[:3], 1):
            hidden = layer(hidden)
            points = TSNE(3, max_iter=400, random_state=setup.seed).fit_transform(hidden.numpy())
            accuracies.append(f"{cross_val_score(KNeighborsClassifier(), points, labels).mean():.0%}")
            axes = figure.add_subplot(1, 3, depth, projection="3d", title=f"Hidden layer {depth}")
            for label, name in enumerate(("interference", "talker")):
                axes.scatter(*points[labels == label].T, s=3, label=name if depth == 1 else None)
            axes.set(xticks=[], yticks=[], zticks=[])
        figure.legend(loc="outside lower center", ncols=2, frameon=False, markerscale=4)
    show(
        "Figure 5: projected points labelled right by their neighbours",
        ["Layer 1", "Layer 2", "Layer 3"],
        [accuracies],
    )
