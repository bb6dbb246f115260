"""`guided` away from the scored conditions: the last table of `bench.enhancement`."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from bench.data import disk_cache
from bench.systems import ours
from pyhearing.constants import PH_RATE_HZ
from pyhearing.scenes.alarms import ALARMS, alarm_sound, interference_loss_db
from pyhearing.scenes.corpus import Corpus
from pyhearing.scenes.pair import MACHINE_NOISES, SPACING_M, T60S_S, PairRoom, PairScene, moving_scene, rms
from pyhearing.scenes.scores import SETTLING_FRAMES, gain_db, si_sdr_db

_SCORED = slice(SETTLING_FRAMES, None)
_TURN_FRAMES = 6 * PH_RATE_HZ


def _gains_db(scenes: list[PairScene], **options: Any) -> np.ndarray:
    return np.array([gain_db(ours(scene, **options), scene.mixture, scene.reference) for scene in scenes])


def _level_db(output: np.ndarray, heard: np.ndarray) -> float:
    return 20 * np.log10(rms(output[_SCORED]) / rms(heard[_SCORED]))


def _changes(scenes: list[PairScene]) -> dict[str, float]:
    def with_mixture(change: Callable[[PairScene], np.ndarray]) -> list[PairScene]:
        return [replace(scene, mixture=change(scene).astype(np.float32)) for scene in scenes]

    changed = {
        "input at -60 dBFS": with_mixture(lambda one: one.mixture * 0.001 / rms(one.mixture)),
        "input at -20 dBFS": with_mixture(lambda one: one.mixture * 0.1 / rms(one.mixture)),
        "second microphone 3 dB louder": with_mixture(lambda one: one.mixture * [1, 1.41]),
        "second microphone inverted": with_mixture(lambda one: one.mixture * [1, -1]),
        "look 10 degrees off": [
            replace(one, angle_deg=one.angle_deg + np.copysign(10, 90 - one.angle_deg)) for one in scenes
        ],
    }
    usual = _gains_db(scenes).mean()
    rows = {f"Change in gain: {name}": _gains_db(others).mean() - usual for name, others in changed.items()}
    rows["Change in gain: limit raised to 30 dB"] = _gains_db(scenes, max_attenuation_db=30).mean() - usual
    for snr_db in (-5, 10):
        rest = 10 ** (-snr_db / 20)
        remixed = with_mixture(lambda one, rest=rest: one.talker + rest * (one.mixture - one.talker))  # type: ignore[misc]
        rows[f"Gain at {snr_db} dB SNR"] = _gains_db(remixed).mean()
    return rows


def _alone(scenes: list[PairScene]) -> dict[str, float]:
    clean = [(ours(replace(one, mixture=one.talker), look="auto"), one.talker[:, 0]) for one in scenes]
    passed = [si_sdr_db(output[_SCORED], heard[_SCORED]) for output, heard in clean]
    unwanted = [replace(one, mixture=one.mixture - one.talker) for one in scenes]
    return {
        "Clean speech, look auto: mean SI-SDR": float(np.mean(passed)),
        "Clean speech: lowest SI-SDR": min(passed),
        "Clean speech: largest change of level": max((_level_db(*pair) for pair in clean), key=abs),
        "Interference alone: largest loss": -min(_level_db(ours(one), one.mixture[:, 0]) for one in unwanted),
    }


@disk_cache
def alarm_scenes(corpus: Corpus, device: str, seed: int) -> list[PairScene]:
    """Each alarm from behind, 10 dB above, level with and 10 dB below a talker in front."""
    scenes = []
    for index, (alarm, snr_db, t60_s) in enumerate(itertools.product(ALARMS, (-10, 0, 10), T60S_S[:2])):
        rng = np.random.default_rng([seed, index])
        room = PairRoom.random(t60_s, SPACING_M[device], rng)
        speech = corpus.pick_talkers(1, rng)[0].excerpt(_TURN_FRAMES, rng)
        behind = (alarm_sound(alarm, _TURN_FRAMES), rng.uniform(120, 180), 1.5)
        scenes.append(moving_scene(room, speech, [0], [behind], snr_db, rng)[0])
    return scenes


def _loss_db(scene: PairScene) -> float:
    return interference_loss_db(lambda pair: ours(replace(scene, mixture=pair)), scene)


@disk_cache
def jump_scenes(corpus: Corpus, seed: int) -> list[PairScene]:
    """The talker says the same words twice over the same noise, the second time 60 degrees further on."""
    scenes = []
    for index, t60_s in enumerate(T60S_S * 4):
        rng = np.random.default_rng([seed, index])
        room, start_deg = PairRoom.random(t60_s, SPACING_M["phone"], rng), rng.uniform(0, 70)
        sources = corpus.pick_talkers(1, rng)[0], corpus.pick_noise(MACHINE_NOISES, rng)
        speech, noise = (np.tile(source.excerpt(_TURN_FRAMES, rng), 2) for source in sources)
        angles_deg = [start_deg, start_deg + 60][:: rng.choice([1, -1])]
        machine = noise, rng.uniform(start_deg + 105, 180), 1.5
        scenes.append(moving_scene(room, speech, angles_deg, [machine], 0, rng)[0])
    return scenes


def _tracked(corpus: Corpus, scenes: list[PairScene], seed: int) -> dict[str, float]:
    one_talker = [scene for scene in scenes if scene.kind != "talker"]
    tracked, changes = _gains_db(one_talker, look="auto"), []
    for scene in jump_scenes(corpus, seed):
        turns = (np.split(one, 2) for one in (ours(scene, look="auto"), scene.mixture, scene.reference))
        before, after = (gain_db(*turn) for turn in zip(*turns, strict=True))
        changes.append(after - before)
    return {
        "Change in gain: look auto, machine or babble": (tracked - _gains_db(one_talker)).mean(),
        "Lowest gain of those scenes": tracked.min(),
        "Change in gain: from 2 s after a jump of 60 degrees, look auto": float(np.mean(changes)),
    }


def measure(corpus: Corpus, device: str, scenes: list[PairScene], seed: int) -> dict[str, float]:
    """An aid faces front, so it has no rows for the tracker."""
    losses = {
        "Interference under a talker: largest loss": max(map(_loss_db, scenes)),
        "Alarm behind a talker: largest loss": max(map(_loss_db, alarm_scenes(corpus, device, seed))),
    }
    tracked = _tracked(corpus, scenes, seed) if device == "phone" else {}
    return tracked | _changes(scenes) | _alone(scenes) | losses
