"""Twin of `guided.c`."""

from typing import Any, NamedTuple

import numpy as np

from pyhearing import constants as c
from pyhearing.constants import (
    PH_GUIDED_GROUP_BANDS,
    PH_GUIDED_PANEL_BINS,
    PH_GUIDED_SIZE,
    PH_GUIDED_SOLVE_FRAMES,
)
from pyhearing.fallback import (
    guided_features,
    guided_guard,
    guided_network,
    guided_post,
    guided_steering,
    guided_wiener,
    kernel,
    layers,
)
from pyhearing.fallback.arith import clamp, scale
from pyhearing.fallback.guided_types import FIRST, SECOND, new_spectra
from pyhearing.model import Model

STFT = (PH_GUIDED_SIZE, c.PH_GUIDED_HOP, c.PH_WINDOW_LOW_DELAY)

_ONE_Q15 = 32768
_LONG_HOPS = PH_GUIDED_PANEL_BINS // PH_GUIDED_SOLVE_FRAMES
_SCALARS = ("started", "aimed", "phase", "frame", "stale_frames", "restart", "floor_q15", "dry_q15")


class Guided(NamedTuple):
    now: Any
    layers: layers.Network
    edges: np.ndarray
    signals: np.ndarray
    steering: Any
    features: Any
    network: Any
    wiener: Any
    post: Any
    guard: Any


def create(spacing_um: int, model: Model) -> Guided:
    edges, steering = model.constants.astype(np.int64), guided_steering.create(spacing_um)
    return Guided(
        np.zeros(1, [(name, np.int64) for name in _SCALARS])[0],
        layers.network(model),
        edges,
        new_spectra(SECOND + 1),
        steering,
        guided_features.create(edges, int(steering["phase_step"])),
        np.zeros(1, guided_network.NETWORK)[0],
        guided_wiener.create(),
        np.zeros(1, guided_post.POST)[0],
        guided_guard.create(),
    )


@kernel
def _follow_settings(now: Any, steering: Any) -> None:
    sure_q15 = min(steering.confidence_q15 * _ONE_Q15 // c.PH_GUIDED_SURE_Q15, _ONE_Q15)
    dry_q15 = max(_ONE_Q15 - sure_q15, 2 * steering.floor_q15 - _ONE_Q15)
    step = c.PH_GUIDED_FADE_Q15 if now.started else _ONE_Q15
    now.floor_q15 += clamp(steering.floor_q15 - now.floor_q15, -step, step)
    now.dry_q15 += clamp(dry_q15 - now.dry_q15, -step, step)


@kernel
def enhance(state: Guided, spectra: np.ndarray, exponent: int, steering: Any, out: np.ndarray) -> int:
    now, edges, signals, features, wiener = (
        state.now,
        state.edges,
        state.signals,
        state.features,
        state.wiener,
    )
    look_cdeg, decisions, group = steering.look_cdeg, state.network.decisions[:], now.phase
    _follow_settings(now, steering)
    if not now.started:
        now.started, now.aimed = 1, steering.confidence_q15 > 0
        guided_steering.steer(state.steering, look_cdeg, features.balance, 1)
    if steering.recovered or exponent == c.PH_GUIDED_SILENT_EXPONENT:
        now.restart = 1
    if steering.recovered:
        now.stale_frames = PH_GUIDED_SOLVE_FRAMES + 1

    guided_steering.split(state.steering, spectra, exponent, signals)
    guided_wiener.run_filter(wiener, signals)
    if group < c.PH_GUIDED_GROUPS:
        bands = range(group * PH_GUIDED_GROUP_BANDS, (group + 1) * PH_GUIDED_GROUP_BANDS)
        for band in bands:
            guided_features.measure(features, signals, edges, band, state.steering.cosine_q15)
        guided_network.decide(state.network, state.layers, features.values[:], group)
        for band in bands:
            guided_wiener.observe(
                wiener, signals, edges[band], edges[band + 1], decisions[band * c.PH_GUIDED_DECISIONS :]
            )
    else:
        if now.aimed:
            guided_network.advance(state.network, state.layers)
            guided_wiener.advance(wiener)
        else:
            guided_network.forget(state.network)
        guided_features.advance(features, now.restart)
        now.frame = (now.frame + 1) % PH_GUIDED_SOLVE_FRAMES
        now.stale_frames, now.restart = max(now.stale_frames - 1, 0), 0
        guided_steering.steer(state.steering, look_cdeg, features.balance, 1 - now.aimed)
        now.aimed = steering.confidence_q15 > 0
    lane = now.frame * _LONG_HOPS
    if now.phase < _LONG_HOPS:
        guided_wiener.solve(wiener, lane + now.phase, now.stale_frames == 0)
    elif now.phase == _LONG_HOPS:
        for start in range(PH_GUIDED_PANEL_BINS + lane, c.PH_GUIDED_BINS, PH_GUIDED_PANEL_BINS):
            for k in range(start, start + _LONG_HOPS):
                guided_wiener.solve(wiener, k, now.stale_frames == 0)
    limits = now.floor_q15, now.dry_q15, state.guard.extra_q15
    guided_post.run(state.post, signals, edges, decisions, now.phase, limits, out)
    if now.phase >= _LONG_HOPS:
        guided_guard.listen(state.guard, signals[FIRST], out, now.floor_q15)
    now.phase = (now.phase + 1) % c.PH_GUIDED_FRAME_HOPS

    last = spectra[PH_GUIDED_SIZE] * max(now.floor_q15, now.dry_q15) >> 15
    out[PH_GUIDED_SIZE], out[PH_GUIDED_SIZE + 1] = scale(last, exponent - c.PH_GUIDED_OUT_EXPONENT), 0
    return c.PH_GUIDED_OUT_EXPONENT
