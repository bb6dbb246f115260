"""The default tracker's network, trained through the belief that its votes drive."""

import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from pyhearing import constants as c
from pyhearing.reference import belief, cues
from pyhearing.reference.focus import SURE
from pyhearing.scenes.corpus import Split
from pyhearing.scenes.tracking import TOLERANCE_DEG
from quantize.layers import Dense, Fixed, Gru
from quantize.recipe import Batch, Data, Draw, Recipe
from quantize.recipes.tracking.device import measured_phases
from quantize.recipes.tracking.listening import draw_test_scene
from quantize.recipes.tracking.scenes import scene_maker

_BANDS = c.PH_CUES_BANDS
_ROOMS = {"train": 96, "validation": 8, "test": 16}
_GROUPS_PER_ROOM = 18
_SCENES_PER_GROUP = 8
_GROUPS_PER_BATCH = 3
# Calling noise speech costs more than missing speech, whose direction is held anyway.
_SPEECH_WEIGHT = 0.4


def network_inputs(
    audio: Sequence[np.ndarray], phases: np.ndarray, rounded: bool = True
) -> tuple[Tensor, Tensor, Tensor]:
    """For scenes of one length, with their `(scenes, angles, bands)` phases: cues, coherences and phases."""
    logs, coherence = (np.stack(part, 1) for part in zip(*map(cues.bands, audio), strict=True))
    phases = phases.astype(np.float32)
    values, coherences = cues.cues(logs, coherence, np.cos(phases).mean(1))
    steps = values * 2**c.PH_CUES_BITS
    if rounded:  # As in the core, and a quarter of the memory.
        steps = np.rint(steps).clip(-128, 127).astype(np.int8)
    # (scenes, now / usual / recent, re / im, frames, bands)
    parts = torch.view_as_real(torch.from_numpy(coherences)).permute(1, 3, 4, 0, 2).half()
    return torch.from_numpy(steps).transpose(0, 1).contiguous(), parts.contiguous(), torch.from_numpy(phases)


def filter_belief(votes: Tensor, phases: Tensor) -> Tensor:
    """From votes `(scenes, re / im, frames, bands)`, the chances `(scenes, frames, angles)`."""
    evidence = votes[:, 0] @ phases.cos().mT + votes[:, 1] @ phases.sin().mT
    likelihoods = (evidence - evidence.detach().amax(-1, keepdim=True)).clamp(min=-40).exp2()
    moves = evidence.new_tensor(belief.transitions())
    chances = [torch.full_like(evidence[:, 0], 1 / c.PH_BELIEF_ANGLES)]
    for likelihood in likelihoods.unbind(1):
        joint = chances[-1] @ moves * likelihood
        chances.append(joint / joint.sum(1, keepdim=True))
    return torch.stack(chances[1:], 1)


class SteeredNetwork(nn.Module):
    phases: Tensor  # of a measured device, in the core's units; all zero in free air

    def __init__(self) -> None:
        super().__init__()
        band_cues, gate = Fixed(c.PH_CUES_COUNT, c.PH_CUES_BITS), c.PH_LOGIT_BITS
        self.squeeze = Dense(band_cues, c.PH_STEERED_SQUEEZED, relu=True)
        self.embed = Dense([self.squeeze] * _BANDS, c.PH_STEERED_CONTEXT, relu=True)
        self.gru = Gru(self.embed, c.PH_STEERED_CONTEXT)
        self.hint = Dense(self.gru, c.PH_STEERED_HINTS, bits=gate, wide=True)
        self.band = Dense(band_cues, c.PH_STEERED_HIDDEN, relu=True)
        self.trust = Dense(self.band, c.PH_STEERED_TRUSTS, bits=gate, wide=True)
        self.register_buffer("phases", torch.zeros(c.PH_BELIEF_PHASES, dtype=torch.int32))
        with torch.no_grad():
            self.squeeze.bias.add_(0.5)
            self.hint.weight *= 0.3
            self.trust.weight *= 0.3
            self.trust.bias[:] = torch.tensor([-4.0, 0.0, 0.0])

    def forward(self, steps: Tensor, coherences: Tensor, phases: Tensor) -> tuple[Tensor, Tensor]:
        """The chances `(scenes, frames, angles)` and the log odds of speech `(scenes, frames)`."""
        values = steps.to(torch.float32, copy=True).mul_(2.0**-c.PH_CUES_BITS)
        context, _ = self.gru(self.embed(self.squeeze(values).flatten(2)))
        weight_hint, share_hint, speech = self.hint(context).split(_BANDS, -1)
        log2_weight, usual_share, recent_share = self.trust(self.band(values)).movedim(-1, 0).contiguous()
        weight = (log2_weight + weight_hint).clamp(max=c.PH_STEERED_MAX_LOG2_WEIGHT).exp2()
        shapes = steps[..., c.PH_CUES_SHAPE].float()
        weight = weight * (shapes.amax(-1, keepdim=True) - shapes <= c.PH_STEERED_EMPTY_STEPS)
        now, usual, recent = coherences.float().unbind(1)
        fresh = now - (usual_share + share_hint)[:, None] * usual - recent_share[:, None] * recent
        return filter_belief(weight[:, None] * fresh, phases), speech[..., 0]


class SteeredRecipe(Recipe):
    name = kind = "steered"
    summary = "the default direction tracker"
    steps = 5500
    learning_rate = 8e-3
    max_gradient_norm = 1.0

    def network(self) -> SteeredNetwork:
        return SteeredNetwork()

    def batches(self, data: Data, split: Split) -> Draw:
        """Each holds the network's inputs, the true angles and speech, and whether a device was measured."""
        make = scene_maker(data, split, _ROOMS[split], data.spacing_m)
        responses = data.responses("train")
        device = measured_phases(responses) if responses else None

        @functools.cache
        def group(index: int) -> Batch:
            scenes = [make(index * _SCENES_PER_GROUP + one) for one in range(_SCENES_PER_GROUP)]
            phases = np.array(
                [belief.free_air_phases(one.spacing_m) if one.spacing_m else device for one in scenes]
            )
            targets = np.array([(one.angle_deg, one.speech) for one in scenes], np.float32)
            inputs = network_inputs([one.mixture for one in scenes], phases)
            return *inputs, *torch.from_numpy(targets).unbind(1), torch.tensor([bool(responses)])

        def draw(rng: np.random.Generator) -> Batch:
            chosen = rng.integers(_ROOMS[split] * _GROUPS_PER_ROOM, size=_GROUPS_PER_BATCH)
            return tuple(map(torch.cat, zip(*map(group, chosen.tolist()), strict=True)))

        return draw

    def optimiser(self, network: nn.Module) -> torch.optim.Optimizer:
        return torch.optim.AdamW(network.parameters(), self.learning_rate, (0.9, 0.98), weight_decay=0.02)

    def loss(self, network: SteeredNetwork, batch: Batch) -> Tensor:
        (chances, odds), angle_deg, speech = network(*batch[:3]), batch[3], batch[4]
        squares = (chances.new_tensor(belief.ANGLES_DEG) - angle_deg.nan_to_num()[..., None]).square()
        # A narrow bell asks for precision, and a wide one for the right neighbourhood.
        credit = sum((squares / (-2 * width_deg**2)).clamp(min=-20).exp() for width_deg in (3.5, 9.0)) / 2
        misses = -((chances * credit).sum(-1) + 1e-3).log()
        errors = nn.functional.binary_cross_entropy_with_logits(
            odds, speech.nan_to_num(), reduction="none", pos_weight=odds.new_tensor(_SPEECH_WEIGHT)
        )
        return (misses * angle_deg.isfinite() + 2 * errors * speech.isfinite()).mean()

    def score(self, network: SteeredNetwork, batch: Batch) -> dict[str, float]:
        (chances, odds), angle_deg, speech = network(*batch[:3]), batch[3], batch[4]
        errors_deg = (chances.new_tensor(belief.ANGLES_DEG)[chances.argmax(-1)] - angle_deg).abs()
        shares = {
            f"belief within {TOLERANCE_DEG} degrees, %": errors_deg[speech == 1] <= TOLERANCE_DEG,
            "speech found, %": odds[speech == 1].sigmoid() >= SURE,
            "noise called speech, %": odds[speech == 0].sigmoid() >= SURE,
        }
        return {name: 100 * flags.sum().item() / max(len(flags), 1) for name, flags in shares.items()}

    def finish(self, network: SteeredNetwork, draw: Draw, rng: np.random.Generator) -> None:
        """A model for a measured device carries the phases that it was trained with."""
        _, _, phases, _, _, measured = draw(rng)
        turns = (phases[0] / (2 * np.pi) % 1).flatten() * measured[0]
        network.phases[:] = (turns * 2**c.PH_BELIEF_PHASE_BITS).round()

    def constants(self, network: SteeredNetwork) -> Sequence[int]:
        return network.phases.tolist() if network.phases.any() else ()

    def listen(self, model_file: Path, data: Data, folder: Path) -> None:
        draw_test_scene(self.kind, model_file, data, folder)
