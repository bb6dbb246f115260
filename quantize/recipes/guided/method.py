"""The guided method in float, from samples to samples: what is trained, and the core's reference.

The core looks at one group of bands in each hop, and solves a few bins' filters in each. Here all bands
share a frame's first hop and all bins a block's last, which lets a block of frames be computed at once.
"""

import numpy as np
import torch
from torch import Tensor

from pyhearing import constants as c
from pyhearing.constants import PH_GUIDED_BINS, PH_GUIDED_FRAME_HOPS, PH_GUIDED_HOP, PH_GUIDED_SIZE
from pyhearing.reference.stft import analysis_window, synthesis_window
from pyhearing.scenes.pair import PairScene
from quantize.recipes.guided.bands import to_bins
from quantize.recipes.guided.features import Features
from quantize.recipes.guided.network import GuidedNetwork, trained_network
from quantize.recipes.guided.post import post_filter
from quantize.recipes.guided.wiener import PAST_HOPS, Wiener

BLOCK_HOPS = c.PH_GUIDED_SOLVE_FRAMES * PH_GUIDED_FRAME_HOPS
BLOCK_SAMPLES = BLOCK_HOPS * PH_GUIDED_HOP
DEFAULT_FLOOR = 10 ** (-c.PH_DEFAULT_ATTENUATION_CDB / 2000)

_STFT = (c.PH_WINDOW_LOW_DELAY, PH_GUIDED_SIZE, PH_GUIDED_HOP)
_ANALYSIS = torch.tensor(analysis_window(*_STFT)).float()
# From a spectrum's real and imaginary parts to the windowed end of its frame.
_PARTS = np.kron(np.eye(PH_GUIDED_BINS), [[1], [1j]])
_SYNTHESIS = torch.tensor(
    np.fft.irfft(_PARTS, PH_GUIDED_SIZE)[:, -2 * PH_GUIDED_HOP :] * synthesis_window(*_STFT)
).float()
_STARTS = (c.PH_GUIDED_TRUST, c.PH_GUIDED_GAINS_RE, c.PH_GUIDED_GAINS_IM, c.PH_GUIDED_SLOPES)
_SIZES = np.diff([0, *_STARTS, c.PH_GUIDED_DECISIONS]).tolist()


def _at_frames(signal: Tensor) -> Tensor:
    return signal[:, ::PH_GUIDED_FRAME_HOPS].detach().contiguous()


def enhance(
    network: GuidedNetwork,
    mixture: Tensor,
    looks_deg: Tensor,
    spacing_m: Tensor,
    floor: float = DEFAULT_FLOOR,
) -> Tensor:
    """`mixture` is `(streams, 2, blocks * BLOCK_SAMPLES)`, and `looks_deg` `(streams, blocks)`.

    The result is in step with the first microphone, and one hop shorter.
    """
    padding = PH_GUIDED_SIZE - PH_GUIDED_HOP
    windows = torch.nn.functional.pad(mixture, (padding, 0)).unfold(-1, PH_GUIDED_SIZE, PH_GUIDED_HOP)
    radians_per_bin = 2 * np.pi * c.PH_RATE_HZ / PH_GUIDED_SIZE * spacing_m / (c.PH_SOUND_MM_PER_S / 1000)
    aperture = radians_per_bin[:, None, None] * torch.arange(PH_GUIDED_BINS)
    equaliser = (0.5 / aperture.clamp(1 / c.PH_GUIDED_MAX_BOOST, 1)).to(torch.cfloat)
    features, wiener, state = (
        Features(radians_per_bin),
        Wiener(len(mixture)),
        network.first_state(len(mixture)),
    )
    pieces, past = [], torch.zeros(len(mixture), 2, PAST_HOPS, PH_GUIDED_BINS, dtype=torch.cfloat)
    for block, cosine in zip(
        windows.split(BLOCK_HOPS, 2), looks_deg.deg2rad().cos().T[..., None, None], strict=True
    ):
        first, second = torch.fft.rfft(block * _ANALYSIS)[..., :PH_GUIDED_BINS].unbind(1)
        aligner = torch.polar(2 ** (-features.balance / 2), aperture * cosine)
        first = first.contiguous()
        blocked = (first * equaliser).addcmul_(second, -aligner * equaliser)
        pair = first.new_empty(len(first), 2, PAST_HOPS + BLOCK_HOPS, PH_GUIDED_BINS)
        pair[:, :, :PAST_HOPS], pair[:, 0, PAST_HOPS:] = past, first
        torch.mul(first - second, equaliser, out=pair[:, 1, PAST_HOPS:])
        past = pair[:, :, -PAST_HOPS:]
        filtered = wiener.filter(pair)

        x, y = _at_frames(first), _at_frames(filtered)
        decisions, state = network(features(x, _at_frames(second), _at_frames(blocked), y, cosine), state)
        logit, shares, real, imaginary, slopes = (
            decisions.permute(3, 1, 0, 2).contiguous().split_with_sizes(_SIZES)
        )
        out = post_filter((filtered, first, blocked), logit[0], torch.complex(real, imaginary), slopes, floor)
        pieces.append(torch.view_as_real(out).flatten(-2) @ _SYNTHESIS)

        trust, from_first, from_filtered, keep = shares.sigmoid()
        wiener.adapt(pair, x * to_bins(from_first) + y * to_bins(from_filtered), trust, keep[:, -1])
    rising, falling = torch.cat(pieces, 1).chunk(2, -1)
    return (rising[:, 1:] + falling[:, :-1]).flatten(1)


def enhance_in_float(scene: PairScene) -> np.ndarray:
    """The shipped weights in float, given the angle. The scene must be a whole number of blocks long."""
    mixture = torch.tensor(scene.mixture.T)[None]
    looks_deg = torch.full((1, mixture.shape[2] // BLOCK_SAMPLES), float(scene.angle_deg))
    with torch.no_grad():
        return enhance(trained_network(), mixture, looks_deg, torch.tensor([scene.spacing_m]))[0].numpy()
